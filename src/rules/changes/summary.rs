//! What is said of a call's changes, each kind once.

use std::collections::BTreeMap;

use super::discard::Whose;
use super::emptied;
use crate::model::call::Name;
use crate::model::call::Pending;
use crate::model::decision::{Decision, Message, Note, Voice};
use crate::model::file::{FileChange, NoCopy};
use crate::model::finding::{Finding, Rule};
use crate::model::lines::plural;
use crate::model::path::{FilePath, printable, suggest};
use crate::rules::after::receipt::Rewrite;
use crate::rules::case::Case;
use crate::rules::wording::{MOST_NAMED, list, way_back};

/// How many files get line numbers in a receipt, or a warning of their own from one rule.
const FEW: usize = 3;

#[derive(Default)]
pub struct Summary<'a> {
    pub discarded: Vec<(&'a FileChange, Whose)>,
    /// The other sessions whose work went, with their files.
    pub lost_by_session: BTreeMap<String, Vec<&'a FilePath>>,
    /// Work that went while another call ran too.
    pub vanished: Vec<&'a FileChange>,
    pub stashed: Vec<&'a FileChange>,
    pub emptied: Vec<(&'a FileChange, Option<&'a Name>)>,
    /// Existing files that were changed or removed, each with whether the command named it.
    pub changed: Vec<(&'a FileChange, bool)>,
    pub findings: Vec<(&'a FileChange, Finding)>,
    /// What was removed, and has no copy.
    pub uncopied: Vec<&'a FileChange>,
}

impl Summary<'_> {
    pub fn tell(self, case: &Case<'_>, decision: &mut Decision, call: &Pending) {
        let id = &call.caller.id;
        let is_at_hand = call.caller.is_same_call(&case.caller);
        let subject =
            if is_at_hand { "this command".to_owned() } else { format!("an earlier {} call ({id})", call.caller.tool) };
        self.tell_discarded(case, decision, id, &subject);
        if let Some(finding) = emptied::finding(id, &self.emptied) {
            case.say(decision, Voice::Warn, &finding);
        }
        self.tell_findings(case, decision, id);
        if !self.vanished.is_empty() {
            let files = list(self.vanished.iter().map(|change| &change.path));
            let way_back = way_back(id, self.vanished.iter().map(|change| change.no_copy));
            decision
                .receipt
                .push(format!("while {subject} and another call ran, uncommitted work went from {files}. {way_back}"));
        }
        if !self.stashed.is_empty() {
            let files = list(self.stashed.iter().map(|change| &change.path));
            decision
                .receipt
                .push(format!("{subject} put the uncommitted work in {files} into a git stash, where it is safe"));
        }
        if let Some(why) = self.uncopied.iter().find_map(|change| change.no_copy).filter(|why| *why != NoCopy::Off) {
            let files = list(self.uncopied.iter().map(|change| &change.path));
            decision.receipt.push(format!("what {files} held cannot be restored ({why})"));
        }
        if is_at_hand {
            decision.receipt.extend(self.receipt(case, id));
        }
    }

    fn tell_discarded(&self, case: &Case<'_>, decision: &mut Decision, id: &str, subject: &str) {
        let Some(whose) = self.discarded.iter().map(|(_, whose)| *whose).max() else { return };
        let mut files: Vec<_> = self.discarded.iter().collect();
        files.sort_by_key(|(_, whose)| std::cmp::Reverse(*whose));
        let paths = list(files.iter().map(|(change, _)| &change.path));
        let way_back = way_back(id, files.iter().map(|(change, _)| change.no_copy));
        let owner = match whose {
            Whose::Users => "the user's",
            Whose::EarlierSessions => "another session's",
            Whose::Own | Whose::OwnByName => {
                decision.receipt.push(format!("{subject} discarded your uncommitted changes to {paths}. {way_back}"));
                return;
            }
        };
        let is_all = self.discarded.iter().all(|(_, other)| *other == whose);
        let text = format!(
            "{subject} threw away work that git does not have, {} {owner}, in {}: {paths}. {way_back}",
            if is_all { "which is" } else { "some of it" },
            plural(files.len(), "file"),
        );
        case.say(decision, Voice::Warn, &Rule::Discarded.says(text));

        if case.is_on(Rule::Reverted) {
            self.tell_other_sessions(case, decision, &way_back);
        }
    }

    /// Leaves a note for each session that lost work and is in a turn.
    fn tell_other_sessions(&self, case: &Case<'_>, decision: &mut Decision, way_back: &str) {
        for (session, paths) in &self.lost_by_session {
            if !case.lookup.progress(session).is_some_and(|progress| progress.is_in_turn()) {
                continue;
            }
            let files = list(paths.iter().copied());
            let finding = Rule::Reverted
                .says(format!("a command of another session threw away your changes to {files}. {way_back}"));
            decision.notes.push(Note {
                session: session.clone(),
                message: Message { voice: Voice::Warn, text: finding.to_string() },
            });
        }
    }

    fn tell_findings(&self, case: &Case<'_>, decision: &mut Decision, id: &str) {
        let mut by_rule: BTreeMap<Rule, Vec<(&FileChange, &Finding)>> = BTreeMap::new();
        for (change, finding) in &self.findings {
            by_rule.entry(finding.rule).or_default().push((change, finding));
        }
        for (rule, found) in by_rule {
            let (told, untold) = found.split_at(found.len().min(FEW));
            let mut text = told.iter().map(|(_, finding)| finding.text.as_str()).collect::<Vec<_>>().join(" Also, ");
            if !untold.is_empty() {
                text += &format!(" The same goes for {}.", list(untold.iter().map(|(change, _)| &change.path)));
            }
            if matches!(rule, Rule::Encoding | Rule::Omission | Rule::WrongWorktree) {
                text += &format!(" {}", way_back(id, found.iter().map(|(change, _)| change.no_copy)));
            }
            case.say(decision, Voice::Warn, &rule.says(text));
        }
    }

    /// Line numbers for a few files, and otherwise how many there are and where.
    fn receipt(&self, case: &Case<'_>, id: &str) -> Option<String> {
        let describe = |change: &FileChange, is_named: bool| {
            if change.is_removal() {
                return Some(format!("{}: removed", change.path));
            }

            let Some((old, new)) = case.texts(change).filter(|(old, _)| !old.contains('\0')) else {
                return (!is_named).then(|| format!("{}: changed", change.path));
            };
            let rewrite = Rewrite::between(&old, &new);
            // An edit of one place in one file is what the model expects.
            let is_expected = is_named && self.changed.len() == 1 && rewrite.places() <= 1;
            if is_expected { None } else { rewrite.receipt(&change.path) }
        };
        if self.changed.len() <= FEW {
            let parts: Vec<String> =
                self.changed.iter().filter_map(|(change, is_named)| describe(change, *is_named)).collect();
            return (!parts.is_empty()).then(|| parts.join("; "));
        }
        let removed = self.changed.iter().filter(|(change, _)| change.is_removal()).count();
        let counts = [("changed", self.changed.len() - removed), ("removed", removed)];
        let counts: Vec<String> = counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(verb, count)| format!("{verb} {}", plural(*count, "existing file")))
            .collect();
        let holds_all = |folder: &FilePath| self.changed.iter().all(|(change, _)| change.path.is_within(folder));
        let (first, _) = self.changed.first()?;
        let folder = first.path.ancestors().map(FilePath::from_text).find(holds_all).unwrap_or_default();
        let names = self.changed.iter().filter_map(|(change, _)| change.path.below(&folder)).map(printable);
        let which = match self.changed.len() {
            ..=MOST_NAMED => format!(": {}", names.collect::<Vec<_>>().join(", ")),
            _ => format!("; `{}` lists them", suggest("show", id)),
        };
        Some(format!("this command {} in {folder}{which}", counts.join(" and ")))
    }
}
