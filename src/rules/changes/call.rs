//! The changes that one call made: a record for each, and what is said of them.

use foldhash::HashMap;

use super::discard::{self, Taken, Whose};
use super::names::Names;
use super::ran::Ran;
use super::summary::Summary;
use super::{emptied, harm, idle, moves};
use crate::model::call::{Name, Pending};
use crate::model::decision::{Decision, WriteFate};
use crate::model::file::{FileChange, Holder, is_same};
use crate::model::file_types::is_scratch;
use crate::model::finding::{Level, Rule};
use crate::model::hints::{GitUse, Intent};
use crate::model::record::{BY_GIT, Kind, Record, Verdict};
use crate::model::text::Text;
use crate::model::tracked::{Author, Layer, Tracked};
use crate::rules::before::guard::{self, unread};
use crate::rules::book::{self, Effect};
use crate::rules::case::Case;
use crate::rules::end::conflict;
use crate::rules::facts::Repository;

/// How many bytes of one call's files are inspected for harm.
const MOST_INSPECTED: u64 = 128 << 20;

pub struct Owned {
    pub change: FileChange,
    /// Another call, or a person, may just as well have made it.
    pub is_shared: bool,
}

/// One change, with all that bears on it.
struct Item<'a> {
    change: &'a FileChange,
    name: Option<&'a Name>,
    tracked: Tracked,
    record: Record<'static>,
}

/// Joins what other sweeps found while the call ran to what its own did, so that each file's net change is judged.
pub fn with_handed(case: &Case<'_>, decision: &mut Decision, call: &Pending, own: Vec<Owned>) -> Vec<Owned> {
    let mut net: Vec<Owned> = Vec::new();
    let mut latest: HashMap<_, usize> = HashMap::default();
    let handed = call.handed.iter().map(|change| Owned { change: change.clone(), is_shared: false });
    for Owned { change, is_shared } in handed.chain(own) {
        match latest.get(&change.path).map(|position| &mut net[*position]) {
            Some(earlier) if is_same(earlier.change.after, change.before) => {
                let git = crate::model::file::GitView { was_committed: earlier.change.git.was_committed, ..change.git };
                earlier.change = FileChange { after: change.after, at: change.at, git, ..earlier.change.clone() };
                earlier.is_shared |= is_shared;
            }
            _ => {
                latest.insert(change.path.clone(), net.len());
                net.push(Owned { change, is_shared });
            }
        }
    }
    // The files are remembered as those sweeps saw them, with the layers that they had before.
    for change in call.handed.iter().rev() {
        let known = decision.tracked.get(&change.path).or(case.tracked.get(&change.path));
        if let Some(tracked) = known.filter(|tracked| is_same(tracked.state, change.after)).cloned() {
            decision.tracked.insert(change.path.clone(), Tracked { state: change.before, ..tracked });
        }
    }
    // What another call has changed since stays in the log as an outside change.
    net.retain(|owned| {
        let known = decision.tracked.get(&owned.change.path);
        known.is_none_or(|tracked| is_same(tracked.state, owned.change.before))
    });
    net
}

/// `ran` is `None` for a call that was not seen to end.
pub fn judge(case: &Case<'_>, decision: &mut Decision, call: &Pending, ran: Option<&Ran<'_>>, owned: Vec<Owned>) {
    let changes: Vec<&FileChange> = owned.iter().map(|owned| &owned.change).collect();
    let names = Names::of(call);
    let moves = moves::find(case, &changes);
    let carried = |(from, to): (&usize, &usize)| (*to, book::tracked(case, decision, changes[*from]).layers);
    let mut arrivals: HashMap<usize, Vec<Layer>> = moves.iter().map(carried).collect();
    let is_own_session = call.caller.session == case.caller.session;
    let ms = call.milliseconds_at(case.now).filter(|_| ran.is_some());
    let mut summary = Summary::default();
    let mut inspected = 0;
    let mut has_noted_one = false;

    for (position, Owned { change, is_shared }) in owned.iter().enumerate().filter(|(_, owned)| !owned.change.is_idle())
    {
        let name = names.covering(change);
        let record = Record {
            verdict: (!change.is_of_folder()).then_some(Verdict::Observed),
            unnamed: name.is_none() && call.snapshot(&change.path).is_none_or(|snapshot| snapshot.prediction.is_none()),
            shared: *is_shared,
            temp_free: call.temp_free,
            ms,
            ..book::record(case, &call.caller, change)
        };
        let mut item = Item { change, name, tracked: book::tracked(case, decision, change), record };
        let is_quiet = *is_shared || change.is_of_folder() || moves.contains_key(&position);
        let loss = if is_quiet { None } else { loss(case, call, ran, &mut item, &mut summary) };
        if *is_shared && matches!(discard::taken(case, call, name, &item.tracked, change), Some(Taken::Discarded(..))) {
            summary.vanished.extend((!moves.contains_key(&position)).then_some(change));
        }
        let fate = if matches!(loss, Some(Effect::Takes { fault: Some(_), .. })) {
            WriteFate::Discarded
        } else {
            WriteFate::Landed
        };
        let effect = match (loss, arrivals.remove(&position).filter(|_| change.is_creation())) {
            (Some(effect), _) => effect,
            (None, Some(layers)) => {
                Effect::Arrives(if layers.is_empty() { vec![Layer::by_person(None)] } else { layers })
            }
            (None, None) => {
                let author = author(case, call, &item);
                if is_brought_by_git(case, call, &item) {
                    item.record.reason = BY_GIT.into();
                }
                if !is_quiet {
                    inspected += change.after.map_or(0, |state| state.size);
                    note_edit(
                        case,
                        decision,
                        call,
                        ran.filter(|_| inspected <= MOST_INSPECTED),
                        author,
                        &mut item,
                        &mut summary,
                    );
                }
                Effect::Adds(author)
            }
        };
        if name.is_some_and(|name| name.intent == Intent::Shred) {
            decision.shredded.push(change.path.clone());
            item.record.no_copy = <&str>::from(crate::model::file::NoCopy::Shredded).into();
        }
        let is_watched =
            item.tracked.has_agents_work() || matches!(effect, Effect::Adds(Author::FileTool | Author::NamedEdit));
        book::enter(case, decision, Some(&call.caller), change, item.record, effect);
        let is_watched = is_watched || decision.tracked[&change.path].has_agents_work();
        // Of a program's files, one is enough to show that the turn changed something.
        if is_own_session && !change.is_of_folder() && (is_watched || !has_noted_one) {
            book::note_write(case, decision, &change.path, fate);
            has_noted_one = true;
        }
    }

    if let Some(ran) = ran.filter(|_| !call.outlives) {
        idle::judge(case, decision, call, ran, &changes);
    }
    if is_own_session {
        summary.tell(case, decision, call);
    }
}

/// The effect of a change that empties its file or takes work out of it.
fn loss<'a>(
    case: &Case<'_>,
    call: &Pending,
    ran: Option<&Ran<'_>>,
    item: &mut Item<'a>,
    summary: &mut Summary<'a>,
) -> Option<Effect> {
    let Item { change, name, tracked, record } = item;
    let spoke = |rule: Rule| Vec::from_iter((case.policy.level(rule) != Level::Off).then(|| rule.to_string()));
    if emptied::is_accident(*name, tracked, change, ran) {
        summary.emptied.push((change, name.map(|name| name.intent)));
        (record.verdict, record.reason, record.rules) =
            (Some(Verdict::Corrupt), "emptied".into(), spoke(Rule::Emptied));
        let fault = (!change.git.was_committed).then_some((Verdict::Discarded, "emptied"));
        return Some(Effect::Takes { first: discard::after_last_held(case, tracked, change), fault });
    }
    let mut without_verdict =
        |reason: &'static str| (record.kind, record.verdict, record.reason) = (Kind::Discard, None, reason.into());
    let (first, whose) = match discard::taken(case, call, *name, tracked, change)? {
        Taken::Harmlessly => return Some(Effect::Takes { first: 0, fault: None }),
        Taken::Stashed => {
            summary.stashed.push(change);
            without_verdict("stashed");
            return Some(Effect::Takes { first: 0, fault: None });
        }
        Taken::Discarded(first, whose) => (first, whose),
    };
    summary.discarded.push((change, whose));
    let sessions = tracked.layers[first..].iter().filter_map(Layer::caller).map(|caller| &caller.session);
    for session in sessions.filter(|session| **session != call.caller.session) {
        let files = summary.bereft.entry(session.clone()).or_default();
        files.extend(Some(&change.path).filter(|path| files.last() != Some(path)));
    }
    match whose {
        Whose::Users => (record.verdict, record.reason) = (Some(Verdict::Discarded), "the user's work".into()),
        _ => without_verdict("the agent's work"),
    }
    if whose >= Whose::EarlierSessions {
        record.rules = spoke(Rule::Discarded);
    }
    let reason = if change.is_removal() { "removed" } else { "put back" };
    Some(Effect::Takes { first, fault: (whose != Whose::OwnByName).then_some((Verdict::Discarded, reason)) })
}

fn author(case: &Case<'_>, call: &Pending, item: &Item<'_>) -> Author {
    let change = item.change;
    let is_named_edit = match item.name.map(|name| name.intent) {
        _ if call.reach == crate::model::call::Reach::Targets => return Author::FileTool,
        _ if is_scratch(&change.path) => false,
        Some(Intent::Edit | Intent::Tidy | Intent::Append | Intent::Overwrite | Intent::Clobber) => true,
        Some(Intent::Mention) => call.has_inline_script,
        None => call.edits_unnamed && !change.is_creation(),
        Some(_) => false,
    };
    let has_markers = || case.text(change.after_hash()).is_some_and(|text| conflict::has_markers(&text));
    let is_merged = || case.lookup.repository(&change.path) == Repository::InOperation || has_markers();
    match call.git {
        _ if is_named_edit => Author::NamedEdit,
        GitUse::None => Author::Program,
        _ if change.git.is_committed || is_merged() => Author::Git,
        // What git brings that is in no commit comes from a stash.
        GitUse::Moves if !change.git.is_ignored && !is_scratch(&change.path) => Author::Person,
        _ => Author::Program,
    }
}

/// Whether a merge, a rebase or a pull brought the change from other commits.
fn is_brought_by_git(case: &Case<'_>, call: &Pending, Item { change, name, .. }: &Item<'_>) -> bool {
    let is_own_commit = change.git.saved_in == Some(Holder::Commit);
    let is_merging = || case.lookup.repository(&change.path) == Repository::InOperation;
    call.git == GitUse::Moves && name.is_none() && !is_own_commit && (change.git.has_new_base || is_merging())
}

/// Notes what is to be said of a change that takes no work away. Its content is inspected only if `ran` is given.
fn note_edit<'a>(
    case: &Case<'_>,
    decision: &mut Decision,
    call: &Pending,
    ran: Option<&Ran<'_>>,
    author: Author,
    item: &mut Item<'a>,
    summary: &mut Summary<'a>,
) {
    let (change, intent) = (item.change, item.name.map(|name| name.intent));
    let is_precious = !change.git.is_ignored && !is_scratch(&change.path);
    if change.no_copy.is_some() && change.is_removal() && is_precious && intent != Some(Intent::Shred) {
        summary.uncopied.push(change);
    }
    let is_gits = matches!(author, Author::Git | Author::Person) || change.is_removal() && call.git != GitUse::None;
    let is_output = author == Author::Program
        && (change.git.is_ignored || is_scratch(&change.path) || item.tracked.is_own_output());
    if is_gits || is_output {
        return;
    }
    let has_new_content = !change.is_creation() && change.before_hash() != change.after_hash();
    let is_told = match intent {
        None => true,
        Some(Intent::Edit | Intent::Tidy | Intent::Mention) => !change.is_removal(),
        Some(_) => false,
    };
    if has_new_content && is_told {
        summary.changed.push((change, intent.is_some()));
    }

    let elsewhere = case.lookup.other_checkout(&call.cwd, &change.path);
    let mut findings =
        Vec::from_iter(elsewhere.and_then(|(own, other)| guard::changed_elsewhere(&change.path, &own, &other)));
    if let Some((ran, (old, new))) = ran.and_then(|ran| Some((ran, harm::contents(case, change)?))) {
        findings.extend(harm::findings(case, call, ran.text, item.name, change, &old, &new));
        if author == Author::NamedEdit {
            let (before, after) = (Text::decode(&old).body, Text::decode(&new).body);
            decision.seen.push((
                change.path.clone(),
                unread::known_after_command(case, &change.path, &before, &after, ran.text),
            ));
            decision.marks.extend(conflict::has_markers(&before).then(|| conflict::mark(&case.progress.turn.id)));
        }
    } else if let Some(ran) = ran.filter(|_| author == Author::NamedEdit && !change.is_removal()) {
        decision.seen.push((change.path.clone(), unread::marks_shown(ran.text).collect()));
    }
    findings.retain(|finding| case.policy.level(finding.rule) != Level::Off);
    item.record.rules = findings.iter().map(|finding| finding.rule.to_string()).collect();
    summary.findings.extend(findings.into_iter().map(|finding| (change, finding)));
}
