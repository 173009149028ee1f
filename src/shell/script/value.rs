//! What an expression in a script may be.

use std::rc::Rc;

use crate::shell::MAX_TARGETS;
use crate::shell::flow::{UNKNOWN, UNLISTED, derive};
use crate::shell::paths::join;

/// Longer text is no path.
const MAX_TEXT: usize = 1024;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Unknown,
    /// One of these strings or paths.
    Text(Rc<[String]>),
    /// A list, a tuple or the like, by position.
    List(Rc<[Value]>),
    /// Any number of these, as a glob gives.
    Many(Rc<Value>),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::any_of([text.to_owned()])
    }

    pub fn any_of(texts: impl IntoIterator<Item = String>) -> Self {
        let short = |text: String| if text.len() > MAX_TEXT { UNKNOWN.into() } else { text };
        let mut texts: Vec<_> = texts.into_iter().take(MAX_TARGETS + 2).map(short).collect();
        if texts.len() > MAX_TARGETS + 1 {
            texts[MAX_TARGETS + 1] = UNLISTED.into();
        }
        Self::Text(texts.into())
    }

    /// Nesting is cut off, so that a script cannot build a value of any size or depth from itself.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().map(|item| if item.depth() > 2 { Self::Unknown } else { item }).collect())
    }

    pub fn many(self) -> Self {
        if self.depth() > 2 { Self::Unknown } else { Self::Many(self.into()) }
    }

    fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Many(item) => 1 + item.depth(),
            _ => 0,
        }
    }

    /// The work of going through it.
    pub fn weight(&self) -> usize {
        match self {
            Self::Unknown => 16,
            Self::Text(texts) => texts.iter().map(|text| 48 + text.len()).sum(),
            Self::List(items) => 16 + items.iter().map(Self::weight).sum::<usize>(),
            Self::Many(item) => item.weight(),
        }
    }

    pub fn texts(&self) -> Vec<String> {
        match self {
            Self::Text(texts) => texts.to_vec(),
            _ => vec![UNKNOWN.into()],
        }
    }

    pub fn only(&self) -> Option<&str> {
        if let Self::Text(texts) = self
            && let [only] = &texts[..]
        {
            Some(only)
        } else {
            None
        }
    }

    pub fn map(&self, change: impl Fn(&str) -> String) -> Self {
        Self::any_of(self.texts().iter().map(|text| derive(text, &change)))
    }

    /// Every text of this with every text of the other.
    pub fn cross(&self, other: &Self, join: impl Fn(&str, &str) -> String) -> Self {
        let (left, right, join) = (self.texts(), &other.texts(), &join);
        Self::any_of(left.iter().flat_map(|left| right.iter().map(move |right| join(left, right))))
    }

    /// A value that may be any of these. Tuples keep their positions.
    pub fn either(values: &[Self]) -> Self {
        match values {
            [] => Self::Unknown,
            [only] => only.clone(),
            [Self::List(first), ..] => {
                let column = |at| Self::either(&Vec::from_iter(values.iter().map(|value| value.at(at))));
                Self::list((0..first.len().min(8)).map(column))
            }
            [Self::Many(_), ..] => Self::either(&Vec::from_iter(values.iter().map(Self::element))).many(),
            _ => Self::any_of(values.iter().flat_map(Self::texts)),
        }
    }

    /// What a loop over it gets.
    pub fn element(&self) -> Self {
        match self {
            Self::List(items) => Self::either(items),
            Self::Many(item) => (**item).clone(),
            _ => Self::Unknown,
        }
    }

    pub fn at(&self, position: usize) -> Self {
        match self {
            Self::List(items) => items.get(position).cloned().unwrap_or_default(),
            _ => self.element(),
        }
    }
}

pub fn join_paths(left: &Value, right: &Value) -> Value {
    left.cross(right, |left, right| if right.starts_with('/') { right.into() } else { join(left, right) })
}
