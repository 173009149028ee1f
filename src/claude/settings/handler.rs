//! The entries that register hookguard: which events, and how the client starts it.

use serde::{Deserialize, Serialize};

use crate::model::path::file_name;

/// Each event that the hook serves, with its tools. None stands for all.
pub const EVENTS: [(&str, &[&str]); 5] = [
    ("PreToolUse", &[]),
    ("PostToolUse", &["Edit", "Write", "MultiEdit", "NotebookEdit", "Bash", "Read", "Agent", "Task"]),
    ("PostToolUseFailure", &["Edit", "Write", "MultiEdit", "NotebookEdit", "Bash"]),
    ("Stop", &[]),
    ("SubagentStop", &[]),
];

pub const NAME: &str = "hookguard";
/// The client takes input that was left unread for an error, hence `cat`.
const PORTABLE: &str = "command -v hookguard >/dev/null && exec hookguard hook; cat >/dev/null";
/// In seconds. The hook ends itself within one, so this matters only if it cannot even start.
const TIMEOUT: u32 = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    #[serde(rename = "type")]
    kind: String,
    pub command: String,
    /// With these the client starts `command` itself, and without them through a shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<serde_json::Number>,
}

impl Handler {
    fn new(command: String, args: Option<Vec<String>>) -> Self {
        Self { kind: "command".into(), command, args, timeout: Some(TIMEOUT.into()) }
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
            Self::new(format!("'{}' hook", path.replace('\'', r"'\''")), None)
        }
    }

    /// Finds the binary on PATH, and does nothing where there is none.
    pub fn portable() -> Self {
        Self::new(PORTABLE.into(), None)
    }

    pub fn is_portable(&self) -> bool {
        self.command == PORTABLE
    }

    pub fn starts_like(&self, other: &Self) -> bool {
        (&self.command, &self.args) == (&other.command, &other.args)
    }

    /// The program, if all that the handler does is to start one as hookguard is started.
    pub fn program(&self) -> Option<String> {
        let words = match &self.args {
            _ if self.is_portable() => return Some(NAME.into()),
            Some(args) => [std::slice::from_ref(&self.command), args].concat(),
            None => shlex::split(&self.command)?,
        };
        match words.as_slice() {
            [program] => Some(program.clone()),
            [program, word] if word == "hook" => Some(program.clone()),
            _ => None,
        }
    }

    /// `binary` is the running one, whatever its name. A user's script around hookguard is the user's.
    pub fn is_own(&self, binary: &str) -> bool {
        self.program().is_some_and(|program| {
            matches!(file_name(&program), NAME | "hookguard.exe") || Some(program) == Self::at(binary).program()
        })
    }
}

/// One handler under one event.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub event: String,
    pub matcher: String,
    pub handler: Handler,
}

impl Entry {
    /// All that `handler` must be registered for.
    pub fn all(handler: &Handler) -> [Self; EVENTS.len()] {
        EVENTS.map(|(event, tools)| Self { event: event.into(), matcher: tools.join("|"), handler: handler.clone() })
    }

    fn tools(&self) -> impl Iterator<Item = &str> {
        self.matcher.split(['|', ',']).map(str::trim)
    }

    fn matches(&self, tool: &str) -> bool {
        self.tools().any(|named| named == tool || matches!(named, "" | "*" | ".*"))
    }

    /// Whether some call would set off both.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.event == other.event
            && self.tools().chain(other.tools()).any(|tool| self.matches(tool) && other.matches(tool))
    }
}

/// The events, and tools of an event, that none of the entries covers.
pub fn uncovered(entries: &[&Entry]) -> Vec<String> {
    let gap = |(event, tools): &(&str, &[&str])| {
        let present: Vec<_> = entries.iter().filter(|entry| entry.event == *event).collect();
        let needed = if *event == "PreToolUse" { &["every tool"] } else { *tools };
        let missed: Vec<&str> =
            needed.iter().copied().filter(|tool| !present.iter().any(|entry| entry.matches(tool))).collect();
        match (present.is_empty(), missed.is_empty()) {
            (true, _) => Some((*event).to_owned()),
            (_, true) => None,
            _ => Some(format!("{event} of {}", missed.join("|"))),
        }
    };
    EVENTS.iter().filter_map(gap).collect()
}
