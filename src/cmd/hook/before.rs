//! PreToolUse: check space, put the targets aside, and apply the guard rules.

use std::path::Path;
use std::time::{Duration, Instant};

use super::Hook;
use super::recheck::Cause;
use crate::claude::payload::Tool;
use crate::claude::{context, edit};
use crate::host::{env, file, tree};
use crate::model::change::Change;
use crate::model::file::{Found, MAX_FILE};
use crate::model::finding::{Finding, Level, Rule};
use crate::model::hash::Hash;
use crate::model::plan::Intent;
use crate::model::record::{Record, Verdict};
use crate::model::text::Text;
use crate::rules::guard::{self, unread};
use crate::shell::{self, Entry};
use crate::store::session::calls::{Call, Opening, Pending};

/// The start of a transcript has `CLAUDE.md` and the first prompt, and the end has what the agent still remembers.
const TRANSCRIPT_HEAD: u64 = 1 << 20;
const TRANSCRIPT_TAIL: u64 = 8 << 20;
const TIME_FOR_TARGETS: Duration = Duration::from_millis(350);

/// What the rules have against a call, by what comes of it.
#[derive(Default)]
struct Ruling {
    blocks: Vec<Finding>,
    warnings: Vec<Finding>,
    overridden: Vec<Finding>,
}

impl Hook<'_> {
    pub fn before(&mut self) {
        let (payload, tool) = (self.payload, self.payload.tool());
        if self.session.begin_turn(&payload.prompt) {
            self.close_leftovers(payload.agent.is_empty().then_some(""));
            self.recheck(Cause::BetweenTurns);
        }
        if payload.agent.is_empty() {
            self.session.notes(None, true).into_iter().for_each(|note| self.reply.warn(note));
        }
        let (temp, target) = (env::client_temp(), (tool == Tool::File).then(|| payload.target()).flatten());
        let (temp_free, lows) = self.check_space(&temp, target.as_deref());
        if lows.is_empty() && !matches!(tool, Tool::File | Tool::Shell) {
            return;
        }
        let call = self.session.call(&payload.id);
        let opening = call.open().ok();
        lows.iter().filter(|_| opening.is_some()).for_each(|low| self.warn_of_space(low));
        let pending = Pending {
            id: payload.id.to_string(),
            session: payload.session.to_string(),
            agent: payload.agent.to_string(),
            project: self.project.to_string_lossy().into_owned(),
            tool: payload.tool_name.to_string(),
            at: self.now,
            temp_free,
            ..Pending::default()
        };
        match (tool, target, opening) {
            (_, Some(target), opening) if !self.ignores(&target) => self.before_file(&target, &call, opening, pending),
            (Tool::Shell, _, Some(opening)) => self.before_shell(&call, opening, pending),
            _ => {}
        }
    }

    fn before_file(&mut self, target: &Path, call: &Call, opening: Option<Opening>, mut pending: Pending) {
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

    fn leave_pending(&self, call: &Call, opening: Opening, pending: &Pending) -> bool {
        let described = opening.describe(pending);
        if !described {
            call.unstage(&pending.files);
        }
        described
    }

    fn rule_on(&self, target: &Path, found: &Found, change: &Change<'_>) -> Ruling {
        let (path, before) = (target.to_string_lossy(), Text::decode(found.bytes().unwrap_or_default()));
        let mut findings = Vec::from_iter(self.wrong_worktree(target));
        if !matches!(found, Found::Unreadable(_)) {
            findings.extend(guard::inspect(&path, &before, change));
            findings.extend(self.unread_overwrite(&path, &before.body, change));
        }
        findings.retain(|finding| self.policy.level(finding.rule) != Level::Off);
        let (mut blocks, mut warnings): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| self.policy.level(finding.rule) == Level::Block);
        if blocks.is_empty() || blocks.iter().any(|finding| finding.rule.is_certain()) {
            blocks.iter_mut().take(1).for_each(|finding| {
                finding.text += " Nothing was changed, and repeating the call will not get it through."
            });
            return Ruling { blocks, warnings, ..Ruling::default() };
        }
        let same_call = [
            "block",
            &self.payload.agent,
            &path,
            &format!("{:?}", found.hash()),
            &Hash::of(format!("{change:?}").as_bytes()).to_string(),
        ];
        match self.session.first_blocked(&same_call, &self.payload.id) {
            Ok(first) if first == self.payload.id => {
                blocks.iter_mut().rev().take(1).for_each(|last| {
                    last.text +=
                        " Nothing was changed. If it is meant as sent, repeat the same call and it goes through."
                });
                Ruling { blocks, warnings, ..Ruling::default() }
            }
            Ok(_) => Ruling { overridden: blocks, ..Ruling::default() },
            // A block that cannot be stored could never be lifted.
            Err(_) => {
                warnings.append(&mut blocks);
                warnings.iter_mut().for_each(|finding| finding.text += " The call was not stopped.");
                Ruling { warnings, ..Ruling::default() }
            }
        }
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
        let mut unseen = unread::Unseen::dropped_by(before, &edit::apply(before, change, |_| {})?);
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

    fn before_shell(&mut self, call: &Call, opening: Opening, mut pending: Pending) {
        let Some(command) = self.payload.command() else { return self.log_unverified("", "unreadable payload") };
        let (start, plan) = (Instant::now(), shell::plan(&command, &self.payload.cwd, &Disk));
        let (mut unchecked, mut bytes) = (plan.incomplete.map(|why| ("", why)), 0);
        for target in plan.targets.iter().filter(|target| !self.ignores(&target.path)) {
            let Some(path) = target.path.to_str() else { continue };
            if bytes > MAX_FILE || start.elapsed() > TIME_FOR_TARGETS {
                unchecked = Some(("", "too much to put aside"));
                break;
            }
            match file::look(&target.path) {
                Found::Unreadable(why) => unchecked = unchecked.or(Some((path, why))),
                found => {
                    bytes += found.state().map_or(0, |state| state.size);
                    pending.files.push(self.hold(call, path, &found, target.intent, target.step));
                }
            }
        }
        pending.reach = Some(if unchecked.is_some() { plan.reach.max(Default::default()) } else { plan.reach });
        pending.shown = plan.shown.iter().take(100).filter_map(|path| path.to_str().map(str::to_owned)).collect();
        if !self.leave_pending(call, opening, &pending) && !pending.files.is_empty() {
            unchecked = Some(("", crate::store::copies::UNWRITABLE));
        }
        if let Some((path, why)) = unchecked {
            self.log_unverified(path, why);
        }
    }
}

struct Disk;

fn entry(kind: std::fs::FileType) -> Entry {
    match (kind.is_file(), kind.is_dir()) {
        (true, _) => Entry::File,
        (_, true) => Entry::Folder,
        _ => Entry::Other,
    }
}

impl shell::World for Disk {
    fn variable(&self, name: &str) -> Option<String> {
        env::variable(name)
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        Some(entry(path.metadata().ok()?.file_type()))
    }

    fn list(&self, folder: &Path, most: usize) -> Vec<(String, Entry)> {
        let named =
            |found: std::fs::DirEntry| Some((found.file_name().into_string().ok()?, entry(found.file_type().ok()?)));
        folder.read_dir().into_iter().flatten().flatten().take(most).filter_map(named).collect()
    }
}
