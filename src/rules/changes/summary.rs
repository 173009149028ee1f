//! What is said of a call's changes, each kind once.

use std::collections::BTreeMap;

use super::emptied;
use super::item::Item;
use super::loss::Loss;
use super::maker::Certainty;
use crate::model::call::{Name, Pending};
use crate::model::decision::{Decision, Message, Note, Voice};
use crate::model::file::{FileChange, NoCopy};
use crate::model::finding::{Finding, Rule};
use crate::model::hints::Intent;
use crate::model::lines::plural;
use crate::model::path::{FilePath, printable, suggest};
use crate::model::repository::{CommitLoss, part};
use crate::rules::after::receipt::Rewrite;
use crate::rules::case::Case;
use crate::rules::wording::{MOST_NAMED, list, way_back};
use crate::rules::work::Whose;

/// How many files get line numbers in a receipt, or a warning of their own from one rule.
const FEW: usize = 3;

/// How a loss is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Telling {
    /// To the model and the user, as a fault.
    Warning,
    /// To the user alone.
    Notice,
    /// To the model alone.
    Receipt,
    Nothing,
}

impl Telling {
    /// `is_softened`: the call named the file, or may not have made the change.
    pub fn of(is_softened: bool, whose: Whose) -> Self {
        match (whose, is_softened) {
            (Whose::Own, true) => Self::Nothing,
            (Whose::Own, false) => Self::Receipt,
            (_, true) => Self::Notice,
            (_, false) => Self::Warning,
        }
    }
}

struct LostFile<'a> {
    change: &'a FileChange,
    whose: Whose,
    telling: Telling,
    certainty: Certainty,
    no_copy: Option<NoCopy>,
}

#[derive(Default)]
pub struct Summary<'a> {
    lost_files: Vec<LostFile<'a>>,
    pub lost_commits: Vec<(&'a CommitLoss, Whose, Telling)>,
    /// The other sessions whose work went, with their files.
    lost_by_session: BTreeMap<String, Vec<&'a FilePath>>,
    pub stashed: Vec<&'a FileChange>,
    pub emptied: Vec<(&'a FileChange, Option<&'a Name>)>,
    /// Existing files that were changed or removed, each with whether the command named it.
    pub changed: Vec<(&'a FileChange, bool)>,
    pub findings: Vec<(&'a FileChange, Finding)>,
    /// What was removed, and has no copy.
    pub uncopied: Vec<&'a FileChange>,
}

impl<'a> Summary<'a> {
    pub fn add_loss(&mut self, item: &Item<'a>, loss: &Loss, telling: Telling) {
        let Item { call, change, certainty, .. } = *item;
        let no_copy = if item.intent() == Some(Intent::Shred) { Some(NoCopy::Shredded) } else { change.no_copy };
        self.lost_files.push(LostFile { change, whose: loss.whose, telling, certainty, no_copy });
        let others =
            loss.pieces.iter().filter(|piece| piece.whose(&call.caller.session) == Some(Whose::AnotherSessions));
        for link in others.filter_map(|piece| piece.link.as_ref()) {
            let files = self.lost_by_session.entry(link.session.to_string()).or_default();
            if files.last() != Some(&&change.path) {
                files.push(&change.path);
            }
        }
    }

    /// What is said of another session's call waits for that session's next event.
    pub fn tell(self, case: &Case<'_>, decision: &mut Decision, call: &Pending) {
        let session = &call.caller.session;
        if *session == case.caller.session {
            return self.tell_here(case, decision, call);
        }
        let mut apart = Decision::default();
        self.tell_here(case, &mut apart, call);
        decision.notes.append(&mut apart.notes);
        if case.lookup.turn_under_way(session).is_none() && !case.caller.session.is_empty() {
            // That session may never have another event, and its user is this one's too.
            let for_user = apart.messages.into_iter().map(|message| Message { voice: Voice::User, ..message });
            decision.messages.extend(for_user);
        } else {
            decision.notes.extend(apart.messages.into_iter().map(|message| Note { session: session.clone(), message }));
        }
    }

    fn tell_here(self, case: &Case<'_>, decision: &mut Decision, call: &Pending) {
        let id = &call.caller.id;
        let is_at_hand = call.caller.is_same_call(&case.caller);
        let subject =
            if is_at_hand { "this command".to_owned() } else { format!("an earlier {} call ({id})", call.caller.tool) };

        for telling in [Telling::Warning, Telling::Notice, Telling::Receipt] {
            self.tell_losses(case, decision, telling, id, &subject);
        }
        if case.is_on(Rule::Reverted) {
            self.tell_other_sessions(case, decision, id);
        }
        if let Some(finding) = emptied::finding(id, &self.emptied) {
            case.say(decision, Voice::Warn, &finding);
        }
        self.tell_findings(case, decision, id);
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

    fn tell_losses(&self, case: &Case<'_>, decision: &mut Decision, telling: Telling, id: &str, subject: &str) {
        let mut files: Vec<&LostFile<'_>> = self.lost_files.iter().filter(|file| file.telling == telling).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.whose));
        let commits: Vec<_> = self.lost_commits.iter().filter(|(.., told)| *told == telling).collect();
        let owners = || files.iter().map(|file| file.whose).chain(commits.iter().map(|(_, whose, _)| *whose));
        let Some(whose) = owners().max() else { return };

        let paths = list(files.iter().map(|file| &file.change.path));
        let mut places = Vec::new();
        if !files.is_empty() {
            places.push(format!("in {}: {paths}", plural(files.len(), "file")));
        }
        places.extend(commits.iter().take(MOST_NAMED).map(|(loss, ..)| format!("in {}", describe_commits(loss))));
        if commits.len() > MOST_NAMED {
            places.push(format!("in {}", plural(commits.len() - MOST_NAMED, "more place")));
        }
        let places = places.join("; and ");
        let can_be_restored = commits.iter().filter(|(loss, ..)| !loss.is_by_push()).map(|_| None);
        let no_copy: Vec<Option<NoCopy>> = files.iter().map(|file| file.no_copy).chain(can_be_restored).collect();
        let way_back = match commits.first() {
            Some((loss, ..)) if no_copy.is_empty() => {
                let latest = loss.commits.first().map_or("", String::as_str);
                format!("This repository still has that work: git branch rescued {latest}")
            }
            _ => way_back(id, no_copy),
        };

        let share = if owners().all(|other| other == whose) { "which is" } else { "some of it" };
        let owner = if whose == Whose::Users { "the user's" } else { "another session's" };
        let kind = if files.is_empty() { "committed work" } else { "work that git does not have" };
        let work = format!("{kind}, {share} {owner}, {places}. {way_back}");
        let is_unsure = files.iter().any(|file| !file.certainty.is_sure());
        match telling {
            Telling::Warning => {
                case.say(decision, Voice::Warn, &Rule::Discarded.says(format!("{subject} threw away {work}")));
            }
            Telling::Notice => {
                let who =
                    if is_unsure { format!("{subject}, or somebody else meanwhile,") } else { subject.to_owned() };
                case.say(decision, Voice::User, &Rule::Removed.says(format!("{who} removed or replaced {work}")));
            }
            Telling::Receipt if commits.is_empty() => {
                decision.receipt.push(format!("{subject} discarded your uncommitted changes to {paths}. {way_back}"));
            }
            Telling::Receipt => decision.receipt.push(format!("{subject} discarded your work {places}. {way_back}")),
            Telling::Nothing => {}
        }
    }

    /// Leaves a note for each session that lost work and is in a turn.
    fn tell_other_sessions(&self, case: &Case<'_>, decision: &mut Decision, id: &str) {
        for (session, paths) in &self.lost_by_session {
            if case.lookup.turn_under_way(session).is_none() {
                continue;
            }
            let lost = self.lost_files.iter().filter(|file| paths.contains(&&file.change.path));
            let way_back = way_back(id, lost.map(|file| file.no_copy));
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

/// As in "2 commits of the branch idea (1a2b3c4, 5d6e7f8), which changed /shop/tax.py".
fn describe_commits(loss: &CommitLoss) -> String {
    let count = plural(loss.count, "commit");
    let place = match (loss.part.as_str(), loss.part.strip_prefix("refs/").and_then(|name| name.split_once('/'))) {
        (part::STASH, _) => "the stash".to_owned(),
        (part::REPOSITORY, _) => "the repository".to_owned(),
        (part::OPERATION, _) => "the merge or rebase that was under way".to_owned(),
        (_, Some(("heads", name))) => format!("the branch {}", printable(name)),
        (_, Some(("tags", name))) => format!("the tag {}", printable(name)),
        (_, Some(("remotes", name))) => format!("{} that a push dropped", printable(name)),
        (other, _) => printable(other).into_owned(),
    };
    let more = if loss.commits.len() > MOST_NAMED { " and more" } else { "" };
    let ids = loss.commits[..loss.commits.len().min(MOST_NAMED)].join(", ");
    match loss.files.as_slice() {
        [] => format!("{count} of {place} ({ids}{more})"),
        files => format!("{count} of {place} ({ids}{more}), with {}", list(files.iter().map(|(path, _)| path))),
    }
}
