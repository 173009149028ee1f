//! The client's settings files: finding, adding and removing hookguard's entries, and touching nothing else.

pub mod files;
mod handler;
mod json;
mod layers;
mod matcher;

use std::collections::BTreeMap;

use anyhow::{anyhow, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::handler::{Entry, Handler, NAME, uncovered};
use self::json::{Layout, Node, is_blank};
pub use self::layers::{Layer, Layers, Registration, Scope};
use self::matcher::Matcher;
use crate::model::lines::line_at;
use crate::model::text::BOM;

/// What was there but empty before the entries went in. The filled text cannot tell, and removal must know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Vacancies {
    pub no_folder: bool,
    no_file: bool,
    /// The text of a file without a value.
    blank_file: Option<String>,
    /// The blanks in each empty object or array, by its name.
    brackets: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// None if there is no file.
    text: Option<String>,
    root: Node,
}

#[derive(Serialize)]
struct Group<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    matcher: &'a str,
    hooks: [&'a Handler; 1],
}

impl Settings {
    pub fn parse(bytes: Option<&[u8]>) -> anyhow::Result<Self> {
        let text = bytes.map(|bytes| {
            str::from_utf8(bytes).map_err(|error| {
                anyhow!("line {} is not UTF-8", line_at(&String::from_utf8_lossy(bytes), error.valid_up_to()))
            })
        });
        Self::of(text.transpose()?.map(str::to_owned))
    }

    fn of(text: Option<String>) -> anyhow::Result<Self> {
        let mut settings = Self { text, root: Node::parse("{}")? };
        if !settings.is_blank() {
            settings.root = Node::parse(settings.body()).map_err(|error| anyhow!("invalid JSON: {error}"))?;
        }
        let (root, hooks) = (&settings.root, settings.root.get("hooks"));
        let line = |node: &Node| line_at(settings.body(), node.offset);
        ensure!(root.is_object(), "line {}: the settings must be an object", line(root));
        if let Some(hooks) = hooks {
            ensure!(hooks.is_object(), "line {}: `hooks` must be an object", line(hooks));
            for event in handler::EVENTS.iter().filter_map(|(event, _)| hooks.get(event)) {
                ensure!(event.is_array(), "line {}: `{}` must be an array", line(event), event.name);
            }
        }
        Ok(settings)
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.text.as_deref().map(str::as_bytes)
    }

    fn bom(&self) -> &'static str {
        if self.text.as_ref().is_some_and(|text| text.starts_with(BOM)) { BOM } else { "" }
    }

    fn body(&self) -> &str {
        &self.text.as_deref().unwrap_or_default()[self.bom().len()..]
    }

    fn is_blank(&self) -> bool {
        self.body().chars().all(is_blank)
    }

    /// The same file with another value in it.
    fn holding(&self, root: &Node) -> anyhow::Result<Self> {
        let body = self.body();
        let end = if body.is_empty() { "\n" } else { &body[body.trim_end_matches(is_blank).len()..] };
        Self::of(Some(format!("{}{root}{end}", self.bom())))
    }

    /// The value under these names, if it is there and of that type.
    pub fn value<T: DeserializeOwned>(&self, names: &[&str]) -> Option<T> {
        names.iter().try_fold(&self.root, |node, name| node.get(name))?.read()
    }

    /// hookguard's own entries. `binary` is the path of the running one.
    pub fn entries(&self, binary: &str) -> Vec<Entry> {
        self.all_entries().into_iter().filter(|entry| entry.handler.is_own(binary)).collect()
    }

    /// Every hook that is a command.
    fn all_entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for event in self.root.get("hooks").map(Node::items).unwrap_or_default() {
            for group in event.items() {
                let matcher = Matcher(group.get("matcher").and_then(Node::read).unwrap_or_default());
                let handlers = group.get("hooks").map(Node::items).unwrap_or_default();
                let entry = |handler| Entry { event: event.name.clone(), matcher: matcher.clone(), handler };
                entries.extend(handlers.iter().filter_map(Node::read).map(entry));
            }
        }
        entries
    }

    /// The settings with `handler` added under every event, each time in a group of its own.
    pub fn with(&self, handler: &Handler) -> anyhow::Result<(Self, Vacancies)> {
        let mut vacancies = Vacancies { no_file: self.text.is_none(), ..Vacancies::default() };
        vacancies.blank_file = self.text.clone().filter(|_| self.is_blank());
        let mut root = self.root.clone();
        let layout = Layout::of(&root, self.body());
        let hooks = root.get("hooks");
        let events = handler::EVENTS.iter().filter_map(|(event, _)| hooks?.get(event));
        let padded_root = Some(&root).filter(|root| !root.padding.is_empty());
        for empty in events.chain(hooks).chain(padded_root).filter(|node| node.items().is_empty()) {
            vacancies.brackets.insert(empty.name.clone(), empty.padding.clone());
        }
        for Entry { event, matcher, handler } in &Entry::all(handler) {
            let group = Group { matcher: &matcher.0, hooks: [handler] };
            match root.get_mut("hooks") {
                None => root.push("hooks", &BTreeMap::from([(event, [group])]), &layout)?,
                Some(hooks) => match hooks.get_mut(event) {
                    None => hooks.push(event, &[group], &layout)?,
                    Some(groups) => groups.push("", &group, &layout)?,
                },
            }
        }
        Ok((self.holding(&root)?, vacancies))
    }

    /// The settings without hookguard's entries, and without whatever was made only to hold them.
    pub fn without(&self, binary: &str, vacancies: &Vacancies) -> anyhow::Result<Self> {
        let was_there = |node: &mut Node| {
            vacancies.brackets.get(&node.name).map(|padding| node.padding.clone_from(padding)).is_some()
        };
        let keep_group = |group: &mut Node| {
            !group.get_mut("hooks").is_some_and(|handlers| handlers.retain(|node| own(node, binary).is_none()))
        };
        let keep_event = |event: &mut Node| !event.retain(keep_group) || was_there(event);
        let mut root = self.root.clone();
        if root.retain(|member| member.name != "hooks" || !member.retain(keep_event) || was_there(member)) {
            if vacancies.no_file || vacancies.blank_file.is_some() {
                return Self::of(vacancies.blank_file.clone());
            }
            root.padding = vacancies.brackets.get("").cloned().unwrap_or_default();
        }
        if self.is_blank() { Ok(self.clone()) } else { self.holding(&root) }
    }
}

fn own(node: &Node, binary: &str) -> Option<Handler> {
    node.read().filter(|handler: &Handler| handler.is_own(binary))
}
