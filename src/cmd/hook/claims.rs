//! Checking what a closing message or a subagent's report claims against the disk.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Hook;
use crate::agent::claude::context;
use crate::host::{env, file, tree};
use crate::model::finding::{Level, Rule};
use crate::model::path::{file_name, resolve};
use crate::model::record::{Kind, Record};
use crate::rules::end::claims::{self, Candidate, Evidence, Statement, Unfounded, Write};
use crate::store::session::{Flag, Turn};

impl Hook<'_> {
    pub fn check_closing_message(&mut self) {
        let (unfounded, remembered) = self.unfounded_claims("closing");
        if let Some(finding) = claims::of_closing_message(&unfounded) {
            // Sent back with no memory of it, the model could be sent back for ever.
            if remembered { drop(self.speak([finding])) } else { self.reply.shown.push(finding.to_string()) }
        }
    }

    /// A subagent that is sent back loses its report, so the facts wait for its parent.
    pub fn subagent_stop(&mut self) {
        let agent = &*self.payload.agent;
        if !agent.is_empty() {
            self.close_leftovers(agent);
        }
        if let Some(finding) = claims::of_report(&self.unfounded_claims(&format!("report {agent}")).0) {
            self.session.leave_note(agent, &finding.to_string());
        }
    }

    pub fn after_agent(&mut self) {
        let agent = self.payload.subagent();
        let found =
            claims::of_report(&self.unfounded_claims(&format!("report {agent}")).0).map(|finding| finding.to_string());
        self.session.notes(Some(&agent), true).into_iter().chain(found).for_each(|note| self.reply.warn(note));
    }

    /// Notes that the file's fresh timestamps are no sign of a change.
    pub fn note_idle_rewrite(&self, path: &str) {
        Path::new(path).metadata().iter().for_each(|metadata| self.idle_rewrite(metadata).set());
    }

    fn idle_rewrite(&self, metadata: &Metadata) -> Flag {
        self.session.mark(&["idle", &file::stamp_digest(metadata).to_string()])
    }

    /// The claims that nothing bears out and that were not raised before, and whether that is now on record.
    fn unfounded_claims(&mut self, source: &str) -> (Vec<Unfounded>, bool) {
        let statements = if self.policy.level(Rule::FalseClaim) == Level::Off {
            Vec::new()
        } else {
            claims::statements(&self.payload.message())
        };
        let mut unfounded = if statements.is_empty() { Vec::new() } else { self.weigh(&statements) };
        let mut remembered = true;
        unfounded.retain(|claim| {
            let turn = self.session.once(&["claim", source, &claim.path]);
            remembered &= turn != Turn::Unknown;
            turn != Turn::Later
        });
        for claim in &unfounded {
            let (reason, rules) = (claim.why.to_string().into(), vec![Rule::FalseClaim.to_string()]);
            let id = if self.payload.id.is_empty() {
                format!("stop-{}", self.now.as_millisecond())
            } else {
                self.payload.id.to_string()
            };
            let tool =
                if self.payload.id.is_empty() { <&str>::from(self.payload.event) } else { &self.payload.tool_name }
                    .to_owned();
            self.records.push(Record {
                kind: Kind::Claim,
                id: id.into(),
                tool: tool.into(),
                reason,
                rules,
                ..self.record(&claim.path)
            });
        }
        (unfounded, remembered)
    }

    fn weigh(&self, statements: &[Statement]) -> Vec<Unfounded> {
        let watch = self.session.watch();
        let started = self.session_start();
        let last_components: Vec<&Path> = statements.iter().map(|it| Path::new(file_name(&it.name))).collect();
        let (on_disk, is_complete) = tree::ending_with(&self.project, &last_components);
        let known: Vec<PathBuf> = on_disk.into_iter().chain(watch.paths().map(PathBuf::from)).collect();
        let candidate = |path: &PathBuf| {
            let metadata = path.metadata().ok();
            let is_idle = metadata.as_ref().is_some_and(|it| self.idle_rewrite(it).is_set());
            let is_fresh = |it: &Metadata| started.is_none_or(|started| file::changed_at(it) > started);
            let write = match watch.paths().any(|written| path == written) {
                true => Some(Write::Landed),
                false => is_idle.then_some(Write::Lost),
            };
            Candidate {
                path: path.to_string_lossy().into_owned(),
                exists: metadata.is_some(),
                write,
                has_recent_work: metadata.as_ref().is_some_and(is_fresh),
            }
        };
        let weigh = |statement: &Statement| {
            let name = as_path(&statement.name);
            let places = [resolve(&self.payload.cwd, &name), resolve(&self.project, &name)];
            if places.iter().any(|path| self.ignores(path)) {
                return None;
            }
            let is_namesake =
                |path: &&PathBuf| file_name(&path.to_string_lossy()).eq_ignore_ascii_case(file_name(&statement.name));
            let paths = places.iter().filter(|path| path.exists()).chain(known.iter().filter(is_namesake));
            let evidence = Evidence {
                candidates: paths.map(candidate).collect(),
                is_complete,
                turn_changed_something: watch.paths().next().is_some(),
            };
            let Unfounded { path, why } = claims::challenge(statement, &evidence)?;
            Some(Unfounded { path: resolve(&self.payload.cwd, as_path(&path)).to_string_lossy().into_owned(), why })
        };
        statements.iter().filter_map(weigh).collect()
    }

    /// A resumed or forked session began when its transcript did.
    fn session_start(&self) -> Option<SystemTime> {
        let head = self.payload.session_transcript().and_then(|path| file::read_part(&path, 256 << 10, false).ok());
        head.and_then(|head| context::started(&head))
            .and_then(|at| SystemTime::try_from(at).ok())
            .into_iter()
            .chain(self.session.started())
            .min()
    }
}

fn as_path(name: &str) -> PathBuf {
    let in_home = name.strip_prefix("~/").and_then(|rest| Some(env::home()?.join(rest)));
    in_home.unwrap_or_else(|| name.replace('\\', "/").into())
}
