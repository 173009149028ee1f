//! Before a file tool: put the target aside, and apply the guard rules.

use std::path::Path;

use super::Hook;
use crate::agent::claude::{context, edit};
use crate::host::{file, tree};
use crate::model::change::Change;
use crate::model::file::Found;
use crate::model::finding::{Finding, Level, Rule};
use crate::model::hash::Hash;
use crate::model::plan::Intent;
use crate::model::record::{Record, Verdict};
use crate::model::text::Text;
use crate::rules::before::guard::{self, unread};
use crate::rules::before::ruling::Ruling;
use crate::store::session::calls::{Call, Opening, Pending};

/// The start of a transcript has `CLAUDE.md` and the first prompt, and the end has what the agent still remembers.
const TRANSCRIPT_HEAD: u64 = 1 << 20;
const TRANSCRIPT_TAIL: u64 = 8 << 20;

impl Hook<'_> {
    pub fn before_file(&mut self, target: &Path, call: &Call, opening: Option<Opening>, mut pending: Pending) {
        let (path, found) = (target.to_string_lossy(), file::look(target));
        let ruling = self.payload.change().map(|change| self.rule_on(target, &found, &change)).unwrap_or_default();
        let Some(opening) = opening else {
            // Of two hooks that block, the model hears only one, so the twin gives the same reason.
            return self.reply.objections.extend(ruling.blocks.iter().map(Finding::to_string));
        };
        let names = |findings: &[Finding]| findings.iter().map(|finding| finding.rule.to_string()).collect::<Vec<_>>();
        let mut record = Record { before: found.hash(), temp_free: pending.temp_free, ..self.record(&path) };
        record.rules = [names(&ruling.blocks), names(&ruling.warnings)].concat();
        if let Some(first) = ruling.blocks.first() {
            record = Record {
                verdict: Some(Verdict::Blocked),
                reason: first.rule.to_string().into(),
                after: record.before,
                ..record
            };
        } else {
            record.overridden = names(&ruling.overridden);
            pending.files.push(self.hold(call, &path, &found, Intent::Other, 0));
            if let Found::Unreadable(why) = &found {
                pending.files[0].no_copy = (*why).to_owned();
                record = Record { verdict: Some(Verdict::Unverified), reason: (*why).into(), ..record };
            }
            self.leave_pending(call, opening, &pending);
        }
        ruling.blocks.iter().for_each(|finding| self.reply.object(finding.to_string()));
        ruling.warnings.iter().for_each(|finding| self.reply.warn(finding.to_string()));
        self.records.push(record);
    }

    fn rule_on(&self, target: &Path, found: &Found, change: &Change<'_>) -> Ruling {
        let (path, before) = (target.to_string_lossy(), Text::decode(found.bytes().unwrap_or_default()));
        let mut findings = Vec::from_iter(self.wrong_worktree(target));
        if !matches!(found, Found::Unreadable(_)) {
            findings.extend(guard::inspect(&path, &before, change, edit::apply(&before.body, change).as_ref()));
            findings.extend(self.unread_overwrite(&path, &before.body, change));
        }
        Ruling::on(findings, &self.policy, || {
            let change = Hash::of(format!("{change:?}").as_bytes()).to_string();
            let same_call = ["block", &self.payload.agent, &path, &format!("{:?}", found.hash()), &change];
            self.session.first_blocked(&same_call, &self.payload.id).ok().map(|first| first != self.payload.id)
        })
    }

    fn wrong_worktree(&self, target: &Path) -> Option<Finding> {
        let own = tree::checkout(&self.payload.cwd).filter(|own| own.is_worktree)?;
        let other = tree::checkout(target).filter(|other| other.root != own.root)?;
        let same = |a: &Path, b: &Path| file::real_path(a) == file::real_path(b);
        (same(&own.repository, &other.repository) && !same(&own.root, &other.root))
            .then(|| guard::wrong_worktree(target, &own.root, &other.root))?
    }

    fn unread_overwrite(&self, path: &str, before: &str, change: &Change<'_>) -> Option<Finding> {
        if !matches!(change, Change::Write(_))
            || before.is_empty()
            || self.policy.level(Rule::UnreadOverwrite) == Level::Off
        {
            return None;
        }
        let mut unseen = unread::Unseen::dropped_by(before, edit::apply(before, change)?.text());
        if unseen.is_substantial() {
            unseen.forget(self.session.seen(&self.payload.agent, path));
        }
        for (length, from_end) in [(TRANSCRIPT_HEAD, false), (TRANSCRIPT_TAIL, true)] {
            let transcript = self.payload.own_transcript().filter(|_| unseen.is_substantial());
            let piece = transcript.and_then(|path| file::read_part(&path, length, from_end).ok()).unwrap_or_default();
            let mut marks = Vec::new();
            context::texts(&piece, !self.payload.agent.is_empty(), &mut |text| marks.extend(unread::marks_shown(text)));
            unseen.forget(marks);
        }
        unseen.finding(path)
    }
}
