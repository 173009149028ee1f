//! `hookguard hook`: decode the payload, observe the disk, decide, record, reply.

mod after_file;
mod after_read;
mod after_shell;
mod before;
mod before_file;
mod before_shell;
mod claims;
mod keep;
mod recheck;
mod safety;
mod settle;
pub mod space;
mod stop;

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use jiff::{Timestamp, TimestampRound, Unit};

use crate::agent::claude::payload::{Event, Payload, Tool, Unusable};
use crate::agent::claude::reply::Reply;
use crate::host::env;
use crate::model::finding::{Finding, Level};
use crate::model::policy::Policy;
use crate::model::record::{FORMAT, Record, Verdict};
use crate::store::copies::Copies;
use crate::store::session::{Session, Turn};
use crate::store::{config, log};

/// Room for a Write of the largest file that is checked.
const MAX_PAYLOAD: usize = 160 << 20;
/// Past this, the end of the input is awaited. Else a text full of braces would be parsed again after every read.
const MAX_PARSED_IN_VAIN: usize = 1 << 20;

struct Hook<'a> {
    payload: &'a Payload<'a>,
    now: Timestamp,
    project: PathBuf,
    policy: Policy,
    state: PathBuf,
    session: Session,
    copies: Copies,
    reply: Reply,
    records: Vec<Record<'static>>,
}

/// Returns the exit status.
pub fn run() -> u8 {
    safety::arm();
    let (mut input, mut filled, mut in_vain) = (vec![0; 64 << 10], 0, 0);
    // The pipe may never be closed, so a payload is served as soon as it is whole.
    loop {
        let count = match io::stdin().read(&mut input[filled..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.unwrap_or(0),
        };
        filled += count;
        if count == 0 || in_vain < MAX_PARSED_IN_VAIN && input[..filled].trim_ascii_end().ends_with(b"}") {
            match Payload::parse(&input[..filled]) {
                Ok(payload) if !env::is_switched_off() => return serve(&payload),
                Err(Unusable::Incomplete) if count > 0 => in_vain += filled,
                _ => return 0,
            }
        }
        if filled == input.len() && filled < MAX_PAYLOAD {
            input.resize(filled + (256 << 10), 0);
        }
    }
}

fn serve(payload: &Payload<'_>) -> u8 {
    // With no home there is no state. Every operation on this path fails, which each of them is ready for.
    let state = env::state_dir().unwrap_or_else(|| PathBuf::from("\0"));
    let now = Timestamp::now();
    let mut hook = Hook {
        payload,
        now: now.round(TimestampRound::new().smallest(Unit::Microsecond)).unwrap_or(now),
        project: env::project(&payload.cwd),
        policy: Policy::default(),
        session: Session::new(&state, &payload.session),
        copies: Copies::new(&state),
        state,
        reply: Reply::default(),
        records: Vec::new(),
    };
    if matches!(payload.tool(), Tool::File | Tool::Shell) {
        safety::identify(&hook.state, hook.record(&payload.target().unwrap_or_default().to_string_lossy()));
    }
    hook.configure();
    match (payload.event, payload.tool()) {
        (Event::PreToolUse, _) => hook.before(),
        (Event::Stop, _) => hook.stop(),
        (Event::SubagentStop, _) => hook.subagent_stop(),
        (_, Tool::File) => hook.after_file(),
        (_, Tool::Shell) => hook.after_shell(),
        (_, Tool::Read) => hook.after_read(),
        (_, Tool::Agent) => hook.after_agent(),
        (_, Tool::Other) => {}
    }
    let output = hook.reply.render(payload.event);
    safety::decided(output.status);
    let _ = io::stdout().write_all(output.stdout.as_bytes());
    let _ = io::stderr().write_all(output.stderr.as_bytes());
    let _ = log::append(&hook.state, &hook.records);
    hook.tidy();
    output.status
}

impl Hook<'_> {
    fn configure(&mut self) {
        let config::Config { policy, problems, lowered } = config::load(&self.project);
        self.policy = policy;
        if self.payload.event != Event::PreToolUse {
            return;
        }
        for problem in problems.iter().map(ToString::to_string) {
            if self.session.once(&["config", &problem]) != Turn::Later {
                self.reply.warn(format!("hookguard config: {problem}"));
            }
        }
        if config::is_news(&self.state, &self.project, lowered.as_ref()) {
            self.reply.shown.extend(lowered.map(|lowered| format!("hookguard config: {lowered}")));
        }
    }

    /// A record of this call, with nothing judged yet.
    fn record(&self, path: &str) -> Record<'static> {
        let own = |text: &str| Cow::Owned(text.to_owned());
        Record {
            v: FORMAT,
            at: self.now,
            id: own(&self.payload.id),
            session: own(&self.payload.session),
            agent: own(&self.payload.agent),
            project: own(&self.project.to_string_lossy()),
            tool: own(&self.payload.tool_name),
            path: own(path),
            ..Record::default()
        }
    }

    fn log_unverified(&mut self, path: &str, reason: &'static str) {
        self.records.push(Record { verdict: Some(Verdict::Unverified), reason: reason.into(), ..self.record(path) });
    }

    fn milliseconds_since(&self, request: Timestamp) -> Option<u64> {
        self.now.duration_since(request).as_millis().try_into().ok()
    }

    fn ignores(&self, path: &Path) -> bool {
        self.policy.ignores(path, &self.project)
    }

    /// Says each finding as loudly as its rule is set, and returns the rules that spoke.
    fn speak(&mut self, findings: impl IntoIterator<Item = Finding>) -> Vec<String> {
        let speak = |finding: Finding| {
            match self.policy.level(finding.rule) {
                Level::Block => self.reply.object(finding.to_string()),
                Level::Warn => self.reply.warn(finding.to_string()),
                Level::Off => return None,
            }
            Some(finding.rule.to_string())
        };
        findings.into_iter().filter_map(speak).collect()
    }

    fn give_receipt(&mut self, text: Option<String>) {
        self.reply.told.extend(text.filter(|_| self.policy.receipts).map(|text| format!("hookguard receipt: {text}")));
    }
}
