//! Files of hooks, in the shape that the clients share: finding, adding and removing hookguard's entries, and touching
//! nothing else.

mod edit;
mod entry;
pub mod file;
mod handler;
mod matcher;
mod origin;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;

pub use self::entry::{Entry, Event, Position, Subject, TIMEOUT};
pub use self::handler::{Handler, Hindrance, NAME, lines_for_copilot};
pub use self::matcher::Matcher;
pub use self::origin::Origin;
use crate::model::lines::line_at;
use crate::model::text::BOM;

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Managed,
    Local,
    Project,
    User,
}

impl Scope {
    /// Whether the file may have come with a clone.
    pub fn is_in_project(self) -> bool {
        matches!(self, Self::Local | Self::Project)
    }
}

/// One of the files that a client reads.
pub struct Layer {
    pub scope: Scope,
    pub path: PathBuf,
    pub settings: Settings,
}

impl Layer {
    /// `binary` is the path of the running one.
    pub fn registration(&self, binary: &str) -> Option<Registration> {
        let entries = self.settings.own_entries(binary);
        (!entries.is_empty()).then(|| Registration {
            scope: self.scope,
            path: self.path.clone(),
            plugin: None,
            entries,
        })
    }
}

/// hookguard's entries in one file, or in a plugin that the file enables.
pub struct Registration {
    pub scope: Scope,
    pub path: PathBuf,
    pub plugin: Option<Plugin>,
    pub entries: Vec<Entry>,
}

pub struct Plugin {
    pub id: String,
    pub root: PathBuf,
    /// The file that has its entries.
    pub hooks: PathBuf,
}

/// A file's text, which is blank or a JSON object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// None if there is no file.
    text: Option<String>,
}

/// Values stay unread, since they may hold lone surrogates. Of two members with one name the last counts.
type Members<'a> = BTreeMap<String, &'a RawValue>;

fn read<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    serde_json::from_str(value.get()).ok()
}

impl Settings {
    /// `events` are those that entries must be able to go under.
    pub fn parse(bytes: &[u8], events: &[Event]) -> anyhow::Result<Self> {
        let text = str::from_utf8(bytes).map_err(|error| {
            anyhow!("line {} is not UTF-8", line_at(&String::from_utf8_lossy(bytes), error.valid_up_to()))
        })?;
        let settings = Self { text: Some(text.to_owned()) };
        if !settings.is_blank() {
            check_shape(settings.body(), events)?;
        }
        Ok(settings)
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.text.as_deref().map(str::as_bytes)
    }

    pub fn has_bom(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.starts_with(BOM))
    }

    fn body(&self) -> &str {
        let text = self.text.as_deref().unwrap_or_default();
        text.strip_prefix(BOM).unwrap_or(text)
    }

    fn is_blank(&self) -> bool {
        self.body().trim_ascii().is_empty()
    }

    /// The value under these names, if it is there and of that type.
    pub fn value<'a, T: Deserialize<'a>>(&'a self, names: &[&str]) -> Option<T> {
        let mut text = self.body();
        for name in names {
            let members: Members<'a> = serde_json::from_str(text).ok()?;
            text = members.get(*name)?.get();
        }
        serde_json::from_str(text).ok()
    }

    /// Every hook that is a command.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (event, groups) in self.value::<Members<'_>>(&["hooks"]).unwrap_or_default() {
            let groups: Vec<&RawValue> = read(groups).unwrap_or_default();
            for (index, group) in groups.into_iter().enumerate() {
                entries.extend(entries_of_group(&event, index, group));
            }
        }
        entries
    }

    /// `binary` is the path of the running one.
    pub fn own_entries(&self, binary: &str) -> Vec<Entry> {
        self.entries().into_iter().filter(|entry| entry.handler.is_own(binary)).collect()
    }
}

fn entries_of_group(event: &str, index: usize, group: &RawValue) -> Vec<Entry> {
    let group: Members<'_> = read(group).unwrap_or_default();
    let matcher = Matcher(group.get("matcher").and_then(|matcher| read(matcher)));
    let handlers: Vec<&RawValue> = group.get("hooks").and_then(|handlers| read(handlers)).unwrap_or_default();
    let entry = |(place, handler): (usize, &&RawValue)| {
        Some(Entry {
            event: event.to_owned(),
            matcher: matcher.clone(),
            handler: read(handler)?,
            position: Position { group: index, handler: place },
            is_alone: handlers.len() == 1,
        })
    };
    handlers.iter().enumerate().filter_map(entry).collect()
}

fn check_shape(body: &str, events: &[Event]) -> anyhow::Result<()> {
    let line = |value: &RawValue| line_at(body, value.get().as_ptr().addr() - body.as_ptr().addr());
    let root: &RawValue = serde_json::from_str(body).context("invalid JSON")?;
    let members: Members<'_> =
        read(root).with_context(|| format!("line {}: the settings must be an object", line(root)))?;
    let Some(&hooks) = members.get("hooks") else { return Ok(()) };
    let hooks: Members<'_> = read(hooks).with_context(|| format!("line {}: `hooks` must be an object", line(hooks)))?;
    for Event { name, .. } in events {
        if let Some(groups) = hooks.get(*name) {
            ensure!(groups.get().starts_with('['), "line {}: `{name}` must be an array", line(groups));
        }
    }
    Ok(())
}
