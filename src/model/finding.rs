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
    MaskedValue,
    ToolTags,
    Encoding,
    WrongWorktree,
    NoCopy,
    Irreversible,
    Lost,
    Corrupt,
    FalseClaim,
    Space,
    LineEndings,
    Bom,
    HardLink,
    ExecutableBit,
    BrokenWords,
    Indentation,
    Unchanged,
    Emptied,
    Reverted,
    Discarded,
    Removed,
    Backticks,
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
        match self {
            Self::FusedWords
            | Self::JoinedLines
            | Self::CurledQuotes
            | Self::Omission
            | Self::UnreadOverwrite
            | Self::NulBytes
            | Self::ReplacementChar
            | Self::ConflictMarkers
            | Self::LineNumbers
            | Self::MaskedValue
            | Self::ToolTags
            | Self::Encoding
            | Self::WrongWorktree
            | Self::NoCopy
            | Self::Irreversible
            | Self::Lost
            | Self::Corrupt
            | Self::FalseClaim => Level::Block,
            Self::Space
            | Self::LineEndings
            | Self::Bom
            | Self::HardLink
            | Self::ExecutableBit
            | Self::BrokenWords
            | Self::Indentation
            | Self::Unchanged
            | Self::Emptied
            | Self::Reverted
            | Self::Discarded
            | Self::Removed
            | Self::Backticks
            | Self::Uncovered => Level::Warn,
        }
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
