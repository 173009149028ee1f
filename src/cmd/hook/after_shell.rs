//! After a shell command: see which of its candidates changed, then recheck the session's files.

use std::path::Path;

use super::Hook;
use super::recheck::Cause;
use crate::agent::claude::payload::says_temp_is_full;
use crate::host::file;
use crate::model::file::{Content, Found};
use crate::model::finding::Finding;
use crate::model::hash::Hash;
use crate::model::lines::{self, Difference, plural};
use crate::model::path::suggest;
use crate::model::plan::{Intent, Reach};
use crate::model::record::{Record, Verdict};
use crate::model::text::Text;
use crate::rules::after::command::{self, Finished};
use crate::rules::after::receipt::Rewrite;
use crate::rules::after::revert;
use crate::rules::after::side_effects;
use crate::rules::before::guard::unread::{self, Unseen};
use crate::store::session::calls::{Call, Held, Pending};

/// How many files of one command get a receipt or a warning of their own.
const MOST_TOLD: usize = 12;

/// What the command's files are judged by.
struct Ran<'a> {
    call: &'a Call,
    command: Finished<'a>,
    reach: Reach,
}

impl Hook<'_> {
    pub fn after_shell(&mut self) {
        let call = self.session.call(&self.payload.id);
        if self.payload.in_background() {
            return call.detach();
        }
        let Ok(pending) = call.close() else { return };
        let (pending, output) = (pending.unwrap_or_default(), self.payload.output());
        if says_temp_is_full(&output) {
            self.dispute_full_temp();
        }
        if !pending.shown.is_empty() && !self.payload.output_was_cut() {
            let marks: Vec<_> = unread::marks_shown(&output).collect();
            pending.shown.iter().for_each(|path| self.session.see(&self.payload.agent, path, marks.iter().copied()));
        }
        let (command, reach) = (self.payload.command().unwrap_or_default(), pending.reach.unwrap_or_default());
        let command = Finished { text: &command, output: &output, failed: self.payload.failed() };
        let mut discarded = self.check_targets(&pending, &Ran { call: &call, command, reach });
        call.unstage(&pending.files);
        discarded.extend(self.recheck(Cause::Command(reach, pending.began)));
        if !discarded.is_empty() {
            let paths: Vec<&str> = discarded.iter().map(String::as_str).collect();
            self.give_receipt(Some(revert::discarded(&paths, &self.payload.id)));
        }
    }

    /// Returns the files in which the command threw verified work away.
    fn check_targets(&mut self, pending: &Pending, ran: &Ran<'_>) -> Vec<String> {
        let (mut discarded, mut working_steps, mut idle) = (Vec::new(), Vec::new(), Vec::new());
        let (mut receipts, mut warned) = (Vec::new(), 0);
        let base = Record { temp_free: pending.temp_free, ms: self.milliseconds_since(pending.at), ..self.record("") };
        let record = |held: &Held, verdict: Verdict, after: Option<Hash>| Record {
            path: held.path.clone().into(),
            real: held.real.clone().into(),
            verdict: Some(verdict),
            before: held.state.map(|state| state.hash),
            mode: held.state.map(|state| state.mode),
            after,
            ..base.clone()
        };
        for held in &pending.files {
            let stamp = Path::new(&held.path).metadata().ok().map(|metadata| file::stamp_digest(&metadata));
            let untouched = held.state.filter(|state| Some(state.stamp.digest) == stamp);
            // Where a new link stands, the file that was there is gone, whatever the link leads to.
            let real = if stamp.is_some() { file::behind_links(&held.path) } else { String::new() };
            let now = if !real.is_empty() && real != held.real {
                Some(Found::Missing)
            } else if untouched.is_some_and(|state| state.stamp.settled) {
                None
            } else {
                Some(file::look(Path::new(&held.path)))
            };
            match now.filter(|now| now.hash() != held.state.map(|state| state.hash)) {
                None => idle.push((held, untouched.is_none())),
                Some(Found::Unreadable(why)) => {
                    let no_copy = self.keep_held(ran.call, held).into();
                    self.records.push(Record {
                        reason: why.into(),
                        no_copy,
                        ..record(held, Verdict::Unverified, None)
                    });
                }
                Some(now) => {
                    working_steps.push(held.step);
                    let edits = matches!(held.intent, Intent::Edit | Intent::Touch);
                    let is_discarded = |tracked| self.work(&held.path, &tracked).is_discarded(&now, edits);
                    if ran.reach == Reach::Discards && self.session.tracked(&held.path).is_some_and(is_discarded) {
                        discarded.push(held.path.clone());
                    }
                    let no_copy = self.keep_held(ran.call, held);
                    let record = Record { no_copy: no_copy.into(), ..record(held, Verdict::Observed, now.hash()) };
                    let (findings, receipt) = self.observe(held, &record, &now, ran);
                    receipts.extend(receipt);
                    warned += usize::from(!findings.is_empty());
                    let rules = if warned <= MOST_TOLD {
                        self.speak(findings)
                    } else {
                        findings.iter().map(|it| it.rule.to_string()).collect()
                    };
                    self.records.push(Record { rules, ..record });
                }
            }
        }
        let untold = receipts.split_off(receipts.len().min(MOST_TOLD)).len();
        receipts.extend((untold > 0).then(|| {
            format!("and {} changed; `{}` lists them", plural(untold, "more file"), suggest("show", &self.payload.id))
        }));
        receipts.into_iter().for_each(|receipt| self.give_receipt(Some(receipt)));

        // An edit that matches nothing still rewrites its file, so new timestamps are the proof that it ran.
        idle.retain(|(held, _)| {
            held.intent == Intent::Edit && held.state.is_some() && !working_steps.contains(&held.step)
        });
        let missed: Vec<&str> = idle.iter().filter(|(_, rewritten)| *rewritten).map(|(held, _)| &*held.path).collect();
        let rules = self.speak((!missed.is_empty()).then(|| command::unchanged(&missed)));
        missed.iter().for_each(|path| self.note_idle_rewrite(path));
        for (held, rewritten) in idle {
            let same = held.state.map(|state| state.hash);
            self.records.push(match rewritten {
                true => Record {
                    reason: "changed nothing".into(),
                    rules: rules.clone(),
                    ..record(held, Verdict::Unchanged, same)
                },
                false if self.payload.failed() => record(held, Verdict::Failed, same),
                false => {
                    Record { reason: "the edit may not have run".into(), ..record(held, Verdict::Unverified, same) }
                }
            });
        }
        discarded
    }

    /// Keeps and tracks a file that the command changed. Returns the warnings and the receipt for it.
    fn observe(
        &mut self,
        held: &Held,
        record: &Record<'_>,
        now: &Found,
        ran: &Ran<'_>,
    ) -> (Vec<Finding>, Option<String>) {
        let (path, agent) = (&*held.path, &*self.payload.agent);
        let old = held.state.and_then(|state| self.copies.peek(state.hash));
        let _ = now.content().map(|content| self.keep(path, content));
        let emptied = held.state.filter(|was| was.size > 0 && now.bytes().is_some_and(<[u8]>::is_empty));
        let had = || old.as_deref().map(|old| lines::count(&Text::decode(old).body));
        let emptied = emptied.filter(|_| command::emptied_by_accident(path, held.intent, had(), &ran.command));
        let is_work = emptied.is_none() && ran.reach < Reach::Moves && !command::is_scratch(path);
        let earlier = || held.state.zip(old.clone()).map(|(state, bytes)| Content { bytes, state });
        self.note_change(record, earlier, now.state(), is_work);
        if let Some(was) = emptied {
            return (vec![command::emptied(path, was.size, held.intent, record.no_copy.is_empty())], None);
        }
        let Some(new) = now
            .content()
            .filter(|content| memchr::memchr(0, &content.bytes).is_none() || content.bytes.starts_with(b"\xff\xfe"))
        else {
            return Default::default();
        };
        let (before, after) = (Text::decode(old.as_deref().unwrap_or_default()), Text::decode(&new.bytes));

        // The agent knows the text in its command, and what that made of lines that it knew.
        let mut replaced = Unseen::dropped_by(&before.body, &after.body);
        if replaced.is_substantial() {
            replaced.forget(self.session.seen(agent, path));
        }
        match held.intent != Intent::Other && !replaced.is_substantial() {
            true => self.session.see(
                agent,
                path,
                Difference::between(&before.body, &after.body).added.iter().filter_map(|line| unread::mark(line.text)),
            ),
            false => self.session.see(agent, path, unread::marks_shown(ran.command.text)),
        }

        let (Some(was), Some(old)) = (held.state, &old) else { return Default::default() };
        let rewrite = Rewrite::between(&before.body, &after.body);
        let mut findings = Vec::new();
        let is_own_doing = held.intent == Intent::Edit
            || held.intent != Intent::Touch && rewrite.keeps_much && before.body != after.body;
        if is_own_doing && ran.reach < Reach::Moves {
            findings.extend(side_effects::on_form(path, (old, &before), (&new.bytes, &after)));
            findings.extend(
                side_effects::on_inode(path, was, new.state).into_iter().filter(|_| held.intent == Intent::Edit),
            );
        }
        findings.retain(|finding| !command::is_meant(finding.rule, ran.command.text));
        (findings, rewrite.receipt(path).filter(|_| matches!(held.intent, Intent::Edit | Intent::Touch)))
    }
}
