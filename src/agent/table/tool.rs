//! The kinds of tool, each with the names that a client gives to its fields.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::edit;
use crate::agent::codex::patch;
use crate::agent::json::Object;
use crate::agent::payload::Payload;
use crate::host::env;
use crate::model::change::{Apply, Change, Replacement, Request};
use crate::model::event::Action;
use crate::model::hints::Dialect;
use crate::model::lines;

type Field = &'static str;

pub enum Tool {
    /// Its `command` runs in the session's folder, or in the one that the field `folder` names.
    Shell {
        dialect: Dialect,
        folder: Option<Field>,
    },
    /// It shows `limit` lines from line `offset`, or those of `view_range`.
    Read {
        path: Field,
    },
    Write {
        path: Field,
        content: Field,
    },
    Edit(EditFields),
    /// With the notation of Codex's `apply_patch`. Without a field, the whole input is the patch.
    Patch {
        text: Option<Field>,
        apply: Apply,
    },
    /// One name for two tools: the first takes a string as its input, and the second an object.
    Either(&'static Tool, &'static Tool),
    /// A file tool whose result is not known for the paths that pass the test. There it is only watched, like a command.
    UnknownIf(fn(&Path) -> bool, &'static Tool),
    Delegate,
    Inert,
}

pub struct EditFields {
    pub path: Field,
    /// The list whose members have the fields below, for a tool that takes several replacements.
    pub list: Option<Field>,
    pub old: Field,
    pub new: Field,
    pub all: Option<Field>,
    pub apply: Apply,
}

/// What a client's file tools take a path's leading `~` for.
#[derive(Clone, Copy, PartialEq)]
pub enum Tilde {
    Home,
    /// A folder of that name.
    Literal,
}

impl Tool {
    /// For a client that uses the system's usual shell, whatever it calls the tool.
    pub const SYSTEM_SHELL: Dialect = if cfg!(windows) { Dialect::PowerShell } else { Dialect::Posix };

    pub(super) fn action<'a>(&self, payload: &Payload<'a>, tilde: Tilde) -> Action<'a> {
        let input = &payload.input;
        let target = |field| target(payload, field, tilde);
        match self {
            Self::Shell { dialect, .. } => {
                input.text("command").map_or(Action::Unknown(Vec::new()), |text| Action::Shell(text, *dialect))
            }
            Self::Read { path } => target(*path).map_or(Action::Inert, Action::Read),
            Self::Write { path, content } => {
                file_change(target(*path), input.text(content).map(Change::Write), edit::exactly)
            }
            Self::Edit(fields) => file_change(target(fields.path), fields.change(input), fields.apply),
            Self::Patch { text, apply } => {
                let text = text.map_or_else(|| payload.fields.text("tool_input"), |field| input.text(field));
                let requests = text.and_then(|text| patch::requests(payload, &text, *apply));
                requests.map_or(Action::Unknown(Vec::new()), Action::Edit)
            }
            Self::Either(of_string, _) if payload.fields.raw("tool_input").is_some() => {
                of_string.action(payload, tilde)
            }
            Self::Either(_, of_object) => of_object.action(payload, tilde),
            Self::UnknownIf(test, tool) => match tool.action(payload, tilde) {
                Action::Edit(requests) if requests.iter().any(|request| test(&request.path)) => {
                    Action::Unknown(requests.into_iter().map(|request| request.path).collect())
                }
                action => action,
            },
            Self::Delegate => Action::Delegate,
            Self::Inert => Action::Inert,
        }
    }

    /// Where the call runs, if it names a folder for that.
    pub(super) fn folder(&self, payload: &Payload<'_>) -> Option<PathBuf> {
        let Self::Shell { folder, .. } = self else { return None };
        payload.path(&payload.input.text((*folder)?)?)
    }

    /// Counted from 0. A client may stop short of what was asked for, which the length of its `output` shows.
    pub(super) fn lines_read(&self, payload: &Payload<'_>, output: &str) -> Option<Range<usize>> {
        let Self::Read { .. } = self else { return None };
        let input = &payload.input;
        let first = input.get("offset").or_else(|| input.get::<(usize, i64)>("view_range").map(|(first, _)| first));
        let start = first.unwrap_or(1_usize).saturating_sub(1);
        let count = lines::count(output).min(input.get("limit").unwrap_or(usize::MAX));
        Some(start..start.saturating_add(count))
    }
}

impl EditFields {
    fn change<'a>(&self, input: &Object<'a>) -> Option<Change<'a>> {
        let replacement = |fields: &Object<'a>| {
            let all = self.all.is_some_and(|field| fields.flag(field));
            Some(Replacement { old: fields.text(self.old)?, new: fields.text(self.new)?, all })
        };
        let replacements = match self.list {
            Some(list) => input.get::<Vec<Object<'a>>>(list)?.iter().map(replacement).collect::<Option<_>>()?,
            None => vec![replacement(input)?],
        };
        Some(Change::Replace(replacements))
    }
}

fn target(payload: &Payload<'_>, field: Field, tilde: Tilde) -> Option<PathBuf> {
    let text = payload.input.text(field)?;
    match env::below_home(Path::new(&*text)).filter(|_| tilde == Tilde::Home) {
        Some(path) => payload.path(path.to_str()?),
        None => payload.path(&text),
    }
}

fn file_change(path: Option<PathBuf>, change: Option<Change<'_>>, apply: Apply) -> Action<'_> {
    match (path, change) {
        (Some(path), Some(change)) => Action::Edit(vec![Request { path, source: None, change, apply }]),
        (path, _) => Action::Garbled(path),
    }
}
