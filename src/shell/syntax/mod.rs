//! Shell text as a tree. All grammars give the same tree, which keeps only what hints need.

mod cmd;
mod commands;
mod powershell;
mod redirects;
mod scanner;
mod words;

use std::cell::OnceCell;
use std::rc::Rc;

pub use self::scanner::MAX_TOKENS;
use self::scanner::Scanner;

/// The variable that holds the folder of the script at hand. PowerShell calls it `$PSScriptRoot`, and cmd `%~dp0`.
pub const SCRIPT_FOLDER: &str = "own_psscriptroot";
const MAX_LENGTH: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Grammar {
    Posix,
    PowerShell,
    Cmd,
}

pub struct Script {
    /// What stands before the first fault. A shell runs that much, too.
    pub list: List,
    /// It has no fault, and is within the limits.
    pub is_whole: bool,
}

pub type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
pub struct Chain {
    pub pipelines: Vec<Pipeline>,
    pub in_background: bool,
}

pub struct Pipeline {
    pub link: Link,
    pub commands: Vec<Command>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    First,
    And,
    Or,
}

pub struct Command {
    pub body: Body,
    pub redirects: Vec<Redirect>,
    /// Differs between any two commands of a script.
    pub step: u32,
}

pub enum Body {
    Simple(Vec<Word>),
    Group(List),
    Subshell(List),
    /// All that is inside an `if`, `case`, `while` or `until`. Any part of it may run.
    Branches(List),
    For {
        variable: String,
        values: Vec<Word>,
        body: List,
    },
    /// PowerShell's `ForEach-Object`, which gives each item of its input to a block as `$_`.
    ForEach(List),
    Function {
        name: String,
        body: Rc<Command>,
    },
}

pub enum Redirect {
    Read(Word),
    /// A heredoc or here-string. The parser comes to a heredoc's body only when the line has ended.
    Text(Rc<OnceCell<Word>>),
    Write {
        file: Word,
        channel: Channel,
        appends: bool,
    },
    /// `2>&1`.
    JoinErrors,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Output,
    /// Standard error, or a higher descriptor.
    Errors,
    Both,
}

#[derive(Default)]
pub struct Word(pub Vec<Piece>);

pub enum Piece {
    Bare(String),
    Quoted(String),
    Variable {
        name: String,
        is_quoted: bool,
    },
    /// `${name:-fallback}`.
    VariableOr {
        name: String,
        fallback: Word,
    },
    /// `${name%suffix}`, where the suffix is a pattern.
    VariableWithout {
        name: String,
        suffix: String,
    },
    /// `$(...)`, `<(...)` or `>(...)`; in PowerShell, any brackets.
    Commands(List),
    Backticks {
        list: List,
        program: String,
    },
    /// The right side of `name=(...)`.
    Array(Vec<Word>),
    /// Text that only the run gives. Making it runs no command.
    Unknown,
    /// Syntax that is not understood, and may run anything.
    Opaque,
}

impl Word {
    fn of(text: impl Into<String>) -> Self {
        Self(vec![Piece::Bare(text.into())])
    }

    /// The text, if nothing in it is quoted or expanded.
    pub fn bare(&self) -> Option<&str> {
        if let [Piece::Bare(text)] = &self.0[..] { Some(text) } else { None }
    }

    /// The variable that `name=value` or `name+=value` sets.
    pub fn assigned_name(&self) -> Option<&str> {
        let Some(Piece::Bare(text)) = self.0.first() else { return None };
        let (left, _) = text.split_once('=')?;
        let name = left.strip_suffix('+').unwrap_or(left);
        is_name(name).then_some(name)
    }

    fn push_quoted(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Piece::Quoted(last)) => *last += text,
            _ => self.0.push(Piece::Quoted(text.into())),
        }
    }
}

impl Command {
    /// All words that are expanded before it runs.
    pub fn words(&self) -> Vec<&Word> {
        let own = match &self.body {
            Body::Simple(words) | Body::For { values: words, .. } => &words[..],
            _ => &[],
        };
        let redirected = self.redirects.iter().filter_map(|redirect| match redirect {
            Redirect::Read(file) | Redirect::Write { file, .. } => Some(file),
            Redirect::Text(body) => body.get(),
            Redirect::JoinErrors => None,
        });
        own.iter().chain(redirected).collect()
    }

    /// The words of a simple command, as far as they are bare.
    pub fn bare_words(&self) -> impl Iterator<Item = &str> {
        let words = if let Body::Simple(words) = &self.body { &words[..] } else { &[] };
        words.iter().map_while(Word::bare)
    }
}

impl From<Command> for Chain {
    fn from(command: Command) -> Self {
        Self { pipelines: vec![Pipeline { link: Link::First, commands: vec![command] }], in_background: false }
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn is_name(text: &str) -> bool {
    text.bytes().all(is_in_name) && text.starts_with(|first: char| !first.is_ascii_digit())
}

pub fn parse(text: &str, grammar: Grammar) -> Script {
    let mut list = List::new();
    if text.len() > MAX_LENGTH {
        return Script { list, is_whole: false };
    }
    let mut scanner = Scanner::new(text);
    let parsed = match grammar {
        Grammar::Posix => commands::list_into(&mut list, &mut scanner, commands::End::Text),
        Grammar::Cmd => cmd::list_into(&mut list, &mut scanner),
        Grammar::PowerShell => powershell::list_into(&mut list, &mut scanner, None),
    };
    Script { list, is_whole: parsed.is_ok() }
}
