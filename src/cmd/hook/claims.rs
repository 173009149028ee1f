//! Checking what a closing message or a subagent's report claims against the disk.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Hook;
use crate::agent::claude::context;
use crate::host::{env, file, tree};
use crate::model::finding::{Level, Rule};
use crate::model::path::resolve;
use crate::model::record::{Kind, Record};
use crate::rules::end::challenge::{self, Unfounded};
use crate::rules::end::claims;
use crate::store::session::{Flag, Turn};

const MOST_CLAIMS: usize = 100;

impl Hook<'_> {
    pub fn check_closing_message(&mut self) {
        let (unfounded, remembered) = self.unfounded_claims("closing");
        if let Some(finding) = challenge::of_closing_message(&unfounded) {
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
        if let Some(finding) = challenge::of_report(&self.unfounded_claims(&format!("report {agent}")).0) {
            self.session.leave_note(agent, &finding.to_string());
        }
    }

    pub fn after_agent(&mut self) {
        let agent = self.payload.subagent();
        let found = challenge::of_report(&self.unfounded_claims(&format!("report {agent}")).0)
            .map(|finding| finding.to_string());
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
        let mut names = if self.policy.level(Rule::FalseClaim) == Level::Off {
            Vec::new()
        } else {
            claims::named(&self.payload.message())
        };
        names.truncate(MOST_CLAIMS);
        let mut unfounded = if names.is_empty() { Vec::new() } else { self.weigh(&names) };
        let mut remembered = true;
        unfounded.retain(|claim| {
            let turn = self.session.once(&["claim", source, &claim.path]);
            remembered &= turn != Turn::Unknown;
            turn != Turn::Later
        });
        for claim in &unfounded {
            let (reason, rules) = (claim.reason().into(), vec![Rule::FalseClaim.to_string()]);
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

    fn weigh(&self, names: &[String]) -> Vec<Unfounded> {
        let watch = self.session.watch();
        let mut names: Vec<PathBuf> = names.iter().map(|name| as_path(name)).collect();
        names.retain(|name| !watch.paths().any(|path| ends_like(Path::new(path), tail(name))));
        if names.is_empty() {
            return Vec::new();
        }
        let started = self.session_start();
        let is_changed = |path: &Path| {
            let is_fresh = |it: &Metadata| started.is_none_or(|started| file::changed_at(it) > started);
            path.metadata().is_ok_and(|it| is_fresh(&it) && !self.idle_rewrite(&it).is_set())
        };
        // A leading slash often means the top of the project.
        let places = |name: &Path| {
            [resolve(&self.payload.cwd, name), resolve(&self.project, name), resolve(&self.project, tail(name))]
        };
        names.retain(|name| !places(name).iter().any(|path| is_changed(path) || self.ignores(path)));
        if names.is_empty() {
            return Vec::new();
        }
        let (matches, searched_all) =
            tree::ending_with(&self.project, &names.iter().map(|name| tail(name)).collect::<Vec<_>>());
        let weigh = |name: &PathBuf| {
            let meant: Vec<PathBuf> = places(name)
                .into_iter()
                .chain(matches.iter().filter(|path| path.ends_with(tail(name))).cloned())
                .collect();
            let is_anchored = name.is_absolute()
                || name.iter().count() > 1 && meant[..2].iter().any(|path| path.parent().is_some_and(Path::exists));
            let existing = meant.iter().find(|path| path.exists());
            let path = existing.unwrap_or(&meant[0]).to_string_lossy().into_owned();
            (!meant.iter().any(|path| is_changed(path)) && (searched_all || is_anchored))
                .then_some(Unfounded { path, exists: existing.is_some() })
        };
        names.iter().filter_map(weigh).collect()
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

/// `Path::ends_with`, whatever the case.
fn ends_like(path: &Path, end: &Path) -> bool {
    let mut parts = path.iter().rev();
    end.iter().rev().all(|wanted| parts.next().is_some_and(|part| part.eq_ignore_ascii_case(wanted)))
}

/// The name without a leading `/`, `./` or `../`.
fn tail(name: &Path) -> &Path {
    let mut parts = name.components();
    while parts.clone().next().is_some_and(|part| !matches!(part, std::path::Component::Normal(_))) {
        parts.next();
    }
    parts.as_path()
}
