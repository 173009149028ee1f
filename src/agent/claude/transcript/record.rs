//! One record of a transcript, with only the fields that tell of calls.

use std::borrow::Cow;
use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{Before, Call, Entry, Failure, Tool};
use crate::agent::json::{Lossy, Object};
use crate::model::change::{Change, Replacement};

/// No file that a model edits has this many lines.
const MOST_LINES: usize = 1 << 20;
/// Far more than subagents nest, and far less than the stack holds.
const MOST_NESTED: u8 = 16;

#[derive(Deserialize)]
pub struct Record<'a> {
    #[serde(borrow)]
    message: Option<Message<'a>>,
    #[serde(borrow)]
    data: Option<Progress<'a>>,
    #[serde(borrow, rename = "toolUseResult")]
    result: Option<&'a RawValue>,
}

/// A subagent's record inside its parent's transcript.
#[derive(Deserialize)]
struct Progress<'a> {
    #[serde(borrow)]
    message: Option<Box<Record<'a>>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Option<Content<'a>>,
}

enum Content<'a> {
    Text(String),
    Blocks(Vec<Block<'a>>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    #[serde(borrow, rename = "type")]
    kind: Lossy<'a>,
    #[serde(borrow, alias = "tool_use_id")]
    id: Lossy<'a>,
    #[serde(borrow)]
    name: Lossy<'a>,
    #[serde(borrow)]
    input: Option<Object<'a>>,
    is_error: Option<bool>,
    #[serde(borrow)]
    content: Option<Content<'a>>,
    #[serde(borrow)]
    text: Option<Lossy<'a>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Content<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of blocks")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Content::Text(String::from_utf8_lossy(bytes).into_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Content::Blocks)
            }
        }
        // Asked for bytes, serde_json takes a string, even with a lone surrogate, or a list.
        deserializer.deserialize_bytes(Either)
    }
}

impl Content<'_> {
    fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Blocks(blocks) => blocks.iter().find_map(|block| block.text.as_ref()).map_or("", |text| &text.0),
        }
    }
}

impl<'a> Record<'a> {
    /// The slow way to read one, in which a field of another type counts as missing.
    pub fn salvage(record: &Object<'a>, depth: u8) -> Self {
        let block = |raw: &'a RawValue| {
            let block: Object<'a> = serde_json::from_str(raw.get()).ok()?;
            Some(Block {
                kind: block.get("type")?,
                id: block.get("id").or_else(|| block.get("tool_use_id")).unwrap_or_default(),
                name: block.get("name").unwrap_or_default(),
                input: block.get("input"),
                is_error: block.get("is_error"),
                content: block.get("content"),
                text: None,
            })
        };
        let blocks: Vec<&RawValue> = record.object("message").get("content").unwrap_or_default();
        let nested = if depth < MOST_NESTED { record.object("data").get("message") } else { None };
        Self {
            message: Some(Message { content: Some(Content::Blocks(blocks.into_iter().filter_map(block).collect())) }),
            data: Some(Progress { message: nested.map(|nested| Box::new(Self::salvage(&nested, depth + 1))) }),
            result: record.raw("toolUseResult"),
        }
    }

    pub fn entries(self, with_successes: bool, visit: &mut impl FnMut(Entry<'_>)) {
        if let Some(nested) = self.data.and_then(|data| data.message) {
            nested.entries(with_successes, visit);
        }
        let Some(Message { content: Some(Content::Blocks(blocks)) }) = self.message else { return };
        for block in &blocks {
            let id = &*block.id.0;
            let entry = match &*block.kind.0 {
                "tool_use" => call(block).map(|call| Entry::Call { id, call }),
                "tool_result" if block.is_error == Some(true) => {
                    Some(Entry::Failed { id, failure: Failure::of(block.content.as_ref().map_or("", Content::text)) })
                }
                "tool_result" if with_successes => {
                    self.result.and_then(before).map(|before| Entry::Succeeded { id, before })
                }
                _ => None,
            };
            if let Some(entry) = entry {
                visit(entry);
            }
        }
    }
}

/// A call whose input is incomplete was still made, and counts.
fn call(block: &Block<'_>) -> Option<Call> {
    let tool = block.name.0.parse().ok()?;
    let empty = Object::default();
    let input = block.input.as_ref().unwrap_or(&empty);
    let text = |object: &Object<'_>, key: &str| Cow::Owned(object.text(key).unwrap_or_default().into_owned());
    let replacement = |edit: &Object<'_>| Replacement {
        old: text(edit, "old_string"),
        new: text(edit, "new_string"),
        all: edit.flag("replace_all"),
    };
    let change = match tool {
        Tool::Edit => Change::Replace(vec![replacement(input)]),
        Tool::MultiEdit => {
            Change::Replace(input.get::<Vec<Object<'_>>>("edits").iter().flatten().map(replacement).collect())
        }
        Tool::Write => Change::Write(text(input, "content")),
        Tool::NotebookEdit => Change::Cell { source: text(input, "new_source"), replaces: None, notebook: None },
    };
    let path = input.text("file_path").or_else(|| input.text("notebook_path")).unwrap_or_default().into_owned();
    Some(Call { tool, path, change })
}

fn before(result: &RawValue) -> Option<Before> {
    let result: Object<'_> = serde_json::from_str(result.get()).ok()?;
    if result.text("type").as_deref() == Some("create") {
        return Some(Before::Whole(String::new()));
    }
    let original = result.text("originalFile").or_else(|| result.text("originalFileContents"));
    match original.filter(|text| !text.is_empty()) {
        Some(text) => Some(Before::Whole(text.into_owned())),
        None => excerpt(&result.get::<Vec<Object<'_>>>("structuredPatch")?).map(Before::Excerpt),
    }
}

/// The old lines of the hunks, each at its own number, with empty lines between.
fn excerpt(hunks: &[Object<'_>]) -> Option<String> {
    let mut text = String::new();
    let mut next = 1;
    for hunk in hunks {
        let start = hunk.get::<usize>("oldStart").filter(|start| *start < MOST_LINES)?.max(next);
        text.push_str(&"\n".repeat(start - next));
        next = start;
        for Lossy(line) in hunk.get::<Vec<Lossy<'_>>>("lines")? {
            if let Some(line) = line.strip_prefix([' ', '-']) {
                text.extend([line, "\n"]);
                next += 1;
            }
        }
    }
    (!text.is_empty()).then_some(text)
}
