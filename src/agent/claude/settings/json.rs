//! JSON that can be edited and still prints every untouched byte as it was.

use std::fmt::{self, Display};

use anyhow::anyhow;
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::ser::{PrettyFormatter, Serializer};

/// A value with the text that leads up to it. Its fields, from `gap` on, are that text in order.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Empty outside an object.
    pub name: String,
    /// Where the value began in the parsed text.
    pub offset: usize,
    /// Blanks, and the comma after the previous item.
    gap: String,
    /// The quoted name, through the colon.
    key: String,
    /// An opening bracket, or the whole of a scalar.
    open: String,
    items: Vec<Node>,
    /// Blanks before the closing bracket.
    pub padding: String,
    close: &'static str,
}

/// How a document lays out its items. Without a line break, it is all on one line.
pub struct Layout {
    newline: &'static str,
    indent: String,
}

pub fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n')
}

impl Layout {
    pub fn of(root: &Node, text: &str) -> Self {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        match root.items.last().map(Node::margin) {
            None => Self { newline, indent: "  ".into() },
            Some(Some(margin)) => Self { newline, indent: margin.into() },
            Some(None) => Self { newline: "", indent: String::new() },
        }
    }
}

impl Node {
    /// Blanks after the value are not kept.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        // jsonc-parser lets through much that the client refuses.
        serde_json::from_str::<IgnoredAny>(text)?;
        // It refuses a lone surrogate, though, which the client may write. Hiding them all moves no offset.
        let masked = text.replace(r"\ud", r"\u0").replace(r"\uD", r"\u0");
        let parsed = jsonc_parser::parse_to_ast(&masked, &Default::default(), &Default::default())?;
        let root = parsed.value.ok_or_else(|| anyhow!("no value"))?;
        Ok(Self::build(text, 0, ("", root.start()), &root))
    }

    fn build(text: &str, from: usize, (name, start): (&str, usize), value: &Value<'_>) -> Self {
        let mut node = Self { name: name.into(), offset: value.start(), ..Self::default() };
        (node.gap, node.key) = (text[from..start].into(), text[start..value.start()].into());
        let (open, items, close): (_, Vec<_>, _) = match value {
            Value::Object(object) => {
                let members = object.properties.iter();
                ("{", members.map(|member| ((member.name.as_str(), member.start()), &member.value)).collect(), "}")
            }
            Value::Array(array) => ("[", array.elements.iter().map(|item| (("", item.start()), item)).collect(), "]"),
            scalar => (scalar.text(text), Vec::new(), ""),
        };
        let mut from = value.start() + open.len();
        for (key, item) in items {
            node.items.push(Self::build(text, from, key, item));
            from = item.end();
        }
        Self { open: open.into(), padding: text[from..value.end() - close.len()].into(), close, ..node }
    }

    pub fn is_object(&self) -> bool {
        self.close == "}"
    }

    pub fn is_array(&self) -> bool {
        self.close == "]"
    }

    pub fn items(&self) -> &[Self] {
        &self.items
    }

    /// Of two members with one name the last counts, as in JavaScript.
    fn position(&self, name: &str) -> Option<usize> {
        self.items.iter().rposition(|item| item.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.items.get(self.position(name)?)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Self> {
        self.position(name).map(|at| &mut self.items[at])
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(&self.to_string()[self.gap.len() + self.key.len()..]).ok()
    }

    /// The indentation, if the item begins a line.
    fn margin(&self) -> Option<&str> {
        self.gap.rsplit_once('\n').map(|(_, margin)| margin).filter(|margin| !margin.contains(','))
    }

    /// Adds an item at the end, laid out like its neighbours. `retain` undoes it exactly, but for an empty node's padding.
    pub fn push(&mut self, name: &str, value: &impl Serialize, layout: &Layout) -> anyhow::Result<()> {
        let line = match self.items.last() {
            Some(last) => last.margin().map(|margin| [layout.newline, margin].concat()).unwrap_or_default(),
            None if layout.newline.is_empty() => String::new(),
            None => {
                self.padding = [layout.newline, self.margin().unwrap_or_default()].concat();
                [&*self.padding, &layout.indent].concat()
            }
        };
        let (colon, text) = if line.contains('\n') {
            let mut bytes = Vec::new();
            let formatter = PrettyFormatter::with_indent(layout.indent.as_bytes());
            value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))?;
            (": ", String::from_utf8(bytes)?.replace('\n', &line))
        } else {
            (":", serde_json::to_string(value)?)
        };
        let key = if self.is_object() { serde_json::to_string(name)? + colon } else { String::new() };
        let gap = if self.items.is_empty() { line } else { format!(",{line}") };
        self.items.push(Self { name: name.into(), gap, key, ..Self::parse(&text)? });
        Ok(())
    }

    /// Drops the items that `keep` refuses, and says whether that has left the node empty.
    pub fn retain(&mut self, keep: impl FnMut(&mut Self) -> bool) -> bool {
        let Some(gap) = self.items.first().map(|first| first.gap.clone()) else { return false };
        self.items.retain_mut(keep);
        self.items.first_mut().map(|first| first.gap = gap).is_none()
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.gap, self.key, self.open)?;
        self.items.iter().try_for_each(|item| item.fmt(f))?;
        write!(f, "{}{}", self.padding, self.close)
    }
}
