//! The rules, and what one of them has to say.

use std::fmt;

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    FusedWords,
    JoinedLines,
    CurledQuotes,
    Omission,
    UnreadOverwrite,
    NulBytes,
    ReplacementChar,
    ConflictMarkers,
    LineNumbers,
    Encoding,
    WrongWorktree,
    NoCopy,
    Lost,
    Corrupt,
    FalseClaim,
    // The rules from here on have nothing left to stop, and only warn.
    Space,
    LineEndings,
    Bom,
    HardLink,
    ExecutableBit,
    BrokenWords,
    Unchanged,
    Emptied,
    Reverted,
    Discarded,
    Uncovered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Off,
    Warn,
    Block,
}

impl Rule {
    /// The default, and also the most that the rule can do: some have nothing left to stop.
    pub fn full_level(self) -> Level {
        if self < Self::Space { Level::Block } else { Level::Warn }
    }

    /// Whether the harm is certain, so that repeating the call does not lift the block.
    pub fn is_certain(self) -> bool {
        self == Self::Encoding
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    /// What happened, the evidence and the way forward. It never quotes the file.
    pub text: String,
}

impl Rule {
    pub fn says(self, text: impl Into<String>) -> Finding {
        Finding { rule: self, text: text.into() }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hookguard {}: {}", self.rule, self.text)
    }
}
