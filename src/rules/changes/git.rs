//! A change to a repository: its records, and the work that it lost in commits.

use super::maker::Certainty;
use super::names::Names;
use super::summary::{Summary, Telling};
use crate::model::call::{Caller, Pending};
use crate::model::decision::{Decision, WriteFate};
use crate::model::finding::Rule;
use crate::model::latest::Latest;
use crate::model::record::{Kind, Record, Verdict, tool};
use crate::model::repository::{CommitLoss, GitChange};
use crate::rules::book;
use crate::rules::case::Case;
use crate::rules::work::{self, Piece, Whose};

/// More files or steps than this go into further records, so that no line of the log is too long to read.
const MOST_IN_A_RECORD: usize = 1000;
const MOST_COMMITS: usize = 100;

pub fn enter_outside(case: &Case<'_>, decision: &mut Decision, change: &GitChange) {
    let commits = lost_commits(change);
    let changed_at = Some(change.at.min(case.now));
    let nobody = case.caller.nobody(tool::OUTSIDE, case.now);
    enter_as(case, decision, change, &Record { changed_at, commits, ..record(case, &nobody, change) });
}

/// Logs what one of hookguard's own commands did to a repository. The files that it wrote have links of their own.
pub fn enter_rewind(case: &Case<'_>, decision: &mut Decision, caller: &Caller, change: GitChange) {
    let change = GitChange { files: Vec::new(), ..change };
    enter_as(case, decision, &change, &record(case, caller, &change));
}

pub fn enter<'a>(
    case: &Case<'_>,
    decision: &mut Decision,
    call: &Pending,
    change: &'a GitChange,
    certainty: Certainty,
    summary: &mut Summary<'a>,
) {
    let is_named = Names::of(call).removes(&change.store());
    let unsure = !certainty.is_sure();
    let own = Record { unsure, unnamed: !is_named, ..record(case, &call.caller, change) };
    let commits = lost_commits(change);
    enter_as(case, decision, change, &Record { commits: commits.clone(), ..own });
    if call.caller.session == case.caller.session && change.from != change.to {
        book::note_write(case, decision, &change.root, WriteFate::Landed);
    }

    let whose_loss = |loss| if change.is_transient { Whose::Own } else { whose(case, loss, &call.caller.session) };
    let Some(whose) = change.losses.iter().map(whose_loss).max() else { return };
    let telling = Telling::of(is_named || unsure, whose);
    summary.lost_commits.extend(change.losses.iter().map(|loss| (loss, whose, telling)));
    let (verdict, rule) = match telling {
        Telling::Warning => (Verdict::Discarded, Rule::Discarded),
        Telling::Notice => (Verdict::Observed, Rule::Removed),
        Telling::Receipt | Telling::Nothing => return,
    };
    decision.records.push(Record {
        verdict: Some(verdict),
        reason: whose.words().into(),
        rules: vec![rule.to_string()],
        by: call.caller.id.clone().into(),
        commits,
        ..call.caller.record(&change.root, case.now)
    });
}

fn lost_commits(change: &GitChange) -> Vec<String> {
    change.losses.iter().flat_map(|loss| &loss.commits).take(MOST_COMMITS).cloned().collect()
}

/// Commits are this session's only if the chains of their files show that it wrote all that was lost.
fn whose(case: &Case<'_>, loss: &CommitLoss, session: &str) -> Whose {
    if !loss.is_complete || loss.files.is_empty() {
        return Whose::Users;
    }
    let pieces = loss.files.iter().flat_map(|(path, content)| work::pieces(case, path, *content));
    // A turn that began after the commits were made has only copied their content, as a cherry-pick does.
    let is_later = |link: &Record<'_>| link.turn_at.is_some_and(|began| began.as_second() > loss.made_at);
    let of_piece = |piece: Piece| {
        if piece.link.as_ref().is_some_and(is_later) { Some(Whose::Users) } else { piece.whose(session) }
    };
    pieces.filter_map(of_piece).max().unwrap_or(Whose::Own)
}

fn record(case: &Case<'_>, caller: &Caller, change: &GitChange) -> Record<'static> {
    Record {
        kind: Kind::Git,
        from: change.from.clone().into(),
        to: change.to.clone().into(),
        branch: change.branch.clone().into(),
        transient: change.is_transient,
        ..caller.record(&change.root, case.now)
    }
}

/// `first` is the change's record without its steps and files.
fn enter_as(case: &Case<'_>, decision: &mut Decision, change: &GitChange, first: &Record<'static>) {
    if change.steps.is_empty() && change.files.is_empty() && change.from == change.to && change.losses.is_empty() {
        return;
    }
    let mut batches = change.files.chunks(MOST_IN_A_RECORD).map(|files| {
        let below = files.iter().filter_map(|path| path.below(&change.root));
        Record { files: below.map(str::to_owned).collect(), mode: Some(change.mode), ..first.clone() }
    });
    let mut steps = change.steps.chunks(MOST_IN_A_RECORD).map(<[_]>::to_vec);
    let own = batches.next().unwrap_or_else(|| first.clone());
    decision.records.push(Record { steps: steps.next().unwrap_or_default(), ..own });
    decision.records.extend(steps.map(|steps| Record { steps, ..first.clone() }).chain(batches));
    for path in &change.files {
        if let Some(latest) = case.latest.get(path).filter(|latest| !latest.is_moved_by_git) {
            decision.latest.insert(path.clone(), Latest { is_moved_by_git: true, ..*latest });
        }
    }
}
