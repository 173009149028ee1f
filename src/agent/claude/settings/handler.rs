//! The entries that register hookguard: which events, and how the client starts it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::matcher::Matcher;
use crate::model::path::file_name;

/// Each event that the hook serves, with the tools or sources that it is wanted for. None stands for all.
pub const EVENTS: [(&str, &[&str]); 7] = [
    ("PreToolUse", &[]),
    ("PostToolUse", &[]),
    ("PostToolUseFailure", &[]),
    ("Stop", &[]),
    ("SubagentStop", &[]),
    ("SessionStart", &["compact"]),
    ("SessionEnd", &[]),
];

/// Stands for the tools that no list names.
const ANY_TOOL: &str = "every tool";

pub const NAME: &str = "hookguard";
/// A line that projects have committed. It fails in PowerShell, so `install` replaces it.
const POSIX_LINE: &str = "command -v hookguard >/dev/null && exec hookguard hook; cat >/dev/null";
/// In seconds. The hook ends itself well before, even with copying to do.
const TIMEOUT: u32 = 30;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    #[serde(rename = "type")]
    kind: String,
    pub command: String,
    /// With these the client starts `command` itself, and without them through a shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<serde_json::Number>,
    #[serde(rename = "async", skip_serializing)]
    background: Option<Value>,
    #[serde(rename = "asyncRewake", skip_serializing)]
    waking_background: Option<Value>,
    #[serde(rename = "if", skip_serializing)]
    condition: Option<Value>,
}

impl Handler {
    fn new(command: String, args: Option<Vec<String>>) -> Self {
        Self { kind: "command".into(), command, args, timeout: Some(TIMEOUT.into()), ..Self::default() }
    }

    /// Starts the binary at an absolute path.
    ///
    /// Old clients and other agents drop `args` and give `command` to a shell, so only a path that needs no quotes goes
    /// without one. Windows has no one shell to quote for.
    pub fn at(path: &str) -> Self {
        let direct = |path: String| Self::new(path, Some(vec!["hook".into()]));
        if cfg!(windows) {
            direct(path.replace('\\', "/"))
        } else if path.chars().all(|c| c.is_alphanumeric() || "/._-+@:,".contains(c)) {
            direct(path.into())
        } else {
            Self::new(format!("{} hook", shlex::try_quote(path).unwrap_or_default()), None)
        }
    }

    /// Finds the binary on PATH. Where there is none, the client says so and lets the call through.
    pub fn portable() -> Self {
        Self::new(NAME.into(), Some(vec!["hook".into()]))
    }

    pub fn is_portable(&self) -> bool {
        self.command == POSIX_LINE || self.starts_like(&Self::portable())
    }

    pub fn starts_like(&self, other: &Self) -> bool {
        (&self.command, &self.args) == (&other.command, &other.args)
    }

    /// The `NAME=value` words that lead up to the program, and the words from it on.
    fn words(&self) -> (Vec<String>, Vec<String>) {
        let mut words = match &self.args {
            _ if self.is_portable() => vec![NAME.into()],
            Some(args) => [std::slice::from_ref(&self.command), args].concat(),
            None => shlex::split(&self.command).unwrap_or_default(),
        };
        let leads = |word: &&String| is_assignment(word) || matches!(file_name(word), "env" | "exec");
        let rest = words.split_off(words.iter().take_while(leads).count());
        words.retain(|word| is_assignment(word));
        (words, rest)
    }

    pub fn variables(&self) -> Vec<String> {
        self.words().0
    }

    /// The program, if all that the handler does is to start one as hookguard is started.
    pub fn program(&self) -> Option<String> {
        match self.words().1.as_slice() {
            [program] => Some(program.clone()),
            [program, word] if word == "hook" => Some(program.clone()),
            _ => None,
        }
    }

    /// What in the handler keeps the hook from its work, and how.
    pub fn hindrance(&self) -> Option<(&'static str, &'static str)> {
        let is_set = |field: &Option<Value>| field.as_ref().is_some_and(|value| value != false && value != "");
        let is_off = self.variables().iter().any(|variable| variable.eq_ignore_ascii_case("HOOKGUARD=off"));
        let unawaited = "lets calls go on without waiting for it";
        let hindrances = [
            (is_set(&self.background), ("`async`", unawaited)),
            (is_set(&self.waking_background), ("`asyncRewake`", unawaited)),
            (is_set(&self.condition), ("`if`", "hides calls from it")),
            (is_off, ("HOOKGUARD=off", "turns it off")),
        ];
        hindrances.into_iter().find_map(|(applies, hindrance)| applies.then_some(hindrance))
    }

    /// `binary` is the running one, whatever its name. A user's script around hookguard is the user's.
    pub fn is_own(&self, binary: &str) -> bool {
        self.program().is_some_and(|program| {
            matches!(file_name(&program), NAME | "hookguard.exe") || Some(program) == Self::at(binary).program()
        })
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// One handler under one event.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub event: String,
    pub matcher: Matcher,
    pub handler: Handler,
}

impl Entry {
    /// All that `handler` must be registered for.
    pub fn all(handler: &Handler) -> [Self; EVENTS.len()] {
        EVENTS.map(|(event, tools)| Self {
            event: event.into(),
            matcher: Matcher(tools.join("|")),
            handler: handler.clone(),
        })
    }

    /// Whether some call would set off both.
    pub fn overlaps(&self, other: &Self) -> bool {
        let mut tools = EVENTS.iter().flat_map(|(_, tools)| *tools).chain(&["Edit", "Write", "Bash", ANY_TOOL]);
        self.event == other.event
            && tools.any(|tool| [self, other].iter().all(|entry| entry.matcher.matches(tool) == Some(true)))
    }
}

/// The events, and tools of an event, that none of the entries covers.
pub fn uncovered(entries: &[&Entry]) -> Vec<String> {
    let gap = |(event, tools): &(&str, &[&str])| {
        let present: Vec<_> = entries.iter().filter(|entry| entry.event == *event).collect();
        let needed = if event.contains("ToolUse") { &[ANY_TOOL] } else { *tools };
        let missed: Vec<&str> = needed
            .iter()
            .copied()
            .filter(|tool| !present.iter().any(|entry| entry.matcher.matches(tool) != Some(false)))
            .collect();
        match (present.is_empty(), missed.is_empty()) {
            (true, _) => Some((*event).to_owned()),
            (_, true) => None,
            _ => Some(format!("{event} of {}", missed.join("|"))),
        }
    };
    EVENTS.iter().filter_map(gap).collect()
}
