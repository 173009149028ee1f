//! Putting hookguard's entries into a file and taking them out, with every other value left as it is spelt.

use anyhow::Context;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp, CstRootNode};

use super::{Entry, Event, Handler, Position, Settings};
use crate::model::text::BOM;

/// jsonc-parser refuses a lone surrogate, which a client may write. So the escapes that may be one are hidden from it,
/// behind noncharacters.
const MASKS: [(&str, &str); 2] = [(r"\ud", "\\/\u{fdd0}"), (r"\uD", "\\/\u{fdd1}")];

impl Settings {
    /// With exactly one entry of hookguard's under each event. One that is there is updated where it stands, since a
    /// client may know other people's hooks by their positions.
    pub fn with(&self, events: &[Event], handler: &Handler, binary: &str) -> anyhow::Result<Self> {
        let mut surplus = self.own_entries(binary);
        self.edited(|root| {
            for event in events {
                let groups = groups(root, event.name);
                if take(&mut surplus, event, |entry| entry.is_current(event, handler)).is_some() {
                    continue;
                }
                if let Some(stale) = take(&mut surplus, event, |entry| entry.is_alone) {
                    group_at(&groups, stale.position)?.replace_with(group(event, handler));
                } else {
                    groups.append(group(event, handler));
                }
            }
            remove(root, &surplus)
        })
    }

    /// Without hookguard's entries, and without the brackets that held nothing else.
    pub fn without(&self, binary: &str) -> anyhow::Result<Self> {
        let own = self.own_entries(binary);
        if own.is_empty() { Ok(self.clone()) } else { self.edited(|root| remove(root, &own)) }
    }

    fn edited(&self, edit: impl FnOnce(&CstObject) -> Option<()>) -> anyhow::Result<Self> {
        let mut text = if self.is_blank() { "{}\n".to_owned() } else { self.body().to_owned() };
        for (escape, mask) in MASKS {
            text = text.replace(escape, mask);
        }
        let document = CstRootNode::parse(&text, &ParseOptions::default())?;
        let root = document.object_value_or_set();
        edit(&root).context("the entries are not where they were read")?;
        if root.properties().is_empty() {
            document.set_value(CstInputValue::Object(Vec::new()));
        }
        let mut text = format!("{}{document}", if self.has_bom() { BOM } else { "" });
        for (escape, mask) in MASKS {
            text = text.replace(mask, escape);
        }
        Self::parse(text.as_bytes(), &[])
    }
}

fn take(entries: &mut Vec<Entry>, event: &Event, fits: impl Fn(&Entry) -> bool) -> Option<Entry> {
    let index = entries.iter().position(|entry| entry.event == event.name && fits(entry))?;
    Some(entries.remove(index))
}

/// Of two members with one name the last counts, as in JavaScript.
fn member(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|member| member.decoded_name().as_deref() == Some(name))
}

/// The event's list, which is made if it is missing.
fn groups(root: &CstObject, event: &str) -> CstArray {
    let hooks = member(root, "hooks").unwrap_or_else(|| root.append("hooks", CstInputValue::Object(Vec::new())));
    let hooks = hooks.object_value_or_set();
    member(&hooks, event).unwrap_or_else(|| hooks.append(event, CstInputValue::Array(Vec::new()))).array_value_or_set()
}

fn group_at(groups: &CstArray, position: Position) -> Option<CstObject> {
    groups.elements().get(position.group)?.as_object()
}

fn group(event: &Event, handler: &Handler) -> CstInputValue {
    let mut fields =
        vec![("type".to_owned(), "command".into()), ("command".to_owned(), handler.command.as_str().into())];
    fields.extend(handler.args.clone().map(|args| ("args".to_owned(), args.into())));
    fields.extend(handler.fields.iter().filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))));
    fields.push(("timeout".to_owned(), event.timeout.into()));

    let mut group = Vec::from_iter(event.matcher().map(|matcher| ("matcher".to_owned(), matcher.into())));
    group.push(("hooks".to_owned(), CstInputValue::Array(vec![CstInputValue::Object(fields)])));
    CstInputValue::Object(group)
}

/// `entries` are in the file's order. They go from the last, so that the positions of the others hold.
fn remove(root: &CstObject, entries: &[Entry]) -> Option<()> {
    for entry in entries.iter().rev() {
        let hooks = member(root, "hooks")?;
        let event = member(&hooks.object_value()?, &entry.event)?;
        let group = group_at(&event.array_value()?, entry.position)?;
        let handlers = member(&group, "hooks")?.array_value()?;
        handlers.elements().get(entry.position.handler)?.clone().remove();
        if handlers.elements().is_empty() {
            group.remove();
        }
        if event.array_value()?.elements().is_empty() {
            event.remove();
        }
        if hooks.object_value()?.properties().is_empty() {
            hooks.remove();
        }
    }
    Some(())
}
