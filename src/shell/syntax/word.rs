//! One word: its quoting and its expansions.

use super::{Lists, Scanned, Scanner};
use crate::shell::BAD_SYNTAX;

#[derive(Default)]
pub struct Word(pub Vec<Piece>);

pub enum Piece {
    Bare(String),
    Quoted(String),
    Parameter(Parameter),
    Command {
        lists: Lists,
        quoted: bool,
    },
    /// `<(...)` or `>(...)`.
    Process(Lists),
    /// The right side of `name=(...)`.
    Array(Vec<Word>),
    Unknown,
}

#[derive(Default)]
pub struct Parameter {
    pub name: String,
    pub index: Option<Word>,
    pub operator: &'static str,
    pub operand: Word,
    pub quoted: bool,
}

impl Word {
    pub fn unknown() -> Self {
        Self(vec![Piece::Unknown])
    }

    /// The text, if nothing in it is quoted or expanded.
    pub fn bare(&self) -> Option<&str> {
        if let [Piece::Bare(text)] = &self.0[..] { Some(text) } else { None }
    }

    /// The part before the `=` of an assignment, with its `+` if it appends.
    pub fn assigns(&self) -> Option<&str> {
        let Some(Piece::Bare(text)) = self.0.first() else { return None };
        Some(text.split_once('=')?.0).filter(|name| is_name(name.strip_suffix('+').unwrap_or(name)))
    }

    fn push_quoted(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Piece::Quoted(last)) => *last += text,
            _ => self.0.push(Piece::Quoted(text.into())),
        }
    }
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn is_name(text: &str) -> bool {
    text.bytes().all(in_name) && text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
}

/// The backslash escapes that `$'...'`, `printf` and script languages share. Others stay as they are.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut chars) = (String::with_capacity(text.len()), text.chars());
    while let Some(c) = chars.next() {
        match if c == '\\' { chars.next() } else { None } {
            None => plain.push(c),
            Some('n' | '0') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some(c @ ('\\' | '\'' | '"')) => plain.push(c),
            Some(c) => plain.extend(['\\', c]),
        }
    }
    plain
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')')
}

const MODIFIERS: [&str; 12] = [":-", ":=", ":?", "%%", "##", "//", "-", "=", "?", "%", "#", "/"];

impl<'a> Scanner<'a> {
    pub(super) fn at_process(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    pub(super) fn word(&mut self) -> Scanned<Word> {
        if self.at_process() {
            self.take(2);
            return Ok(Word(vec![Piece::Process(self.enclosed()?)]));
        }
        let mut word = Word::default();
        loop {
            self.pieces(&mut word, ends_word)?;
            let Some(Piece::Bare(last)) = word.0.last().filter(|_| self.rest.starts_with('(')) else { return Ok(word) };
            if last.ends_with('=') {
                word.0.push(Piece::Array(self.deeper(Self::array)?));
            } else if last.ends_with(['?', '*', '+', '@', '!']) {
                self.take(self.group_length().ok_or(BAD_SYNTAX)?);
                word.0.push(Piece::Unknown);
            } else {
                return Ok(word);
            }
        }
    }

    /// The length of the short parenthesised text that starts here.
    fn group_length(&self) -> Option<usize> {
        let mut depth = 0;
        let closes = |byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        };
        Some(self.rest.bytes().take(500).position(closes)? + 1)
    }

    /// Skips `((...))`, unless it is one subshell opening another.
    pub(super) fn arithmetic(&mut self) -> bool {
        let whole = self.rest;
        if whole.starts_with("((") {
            self.take(1);
            match self.group_length().and_then(|length| self.rest[length..].strip_prefix(')')) {
                Some(rest) => self.rest = rest,
                None => self.rest = whole,
            }
        }
        self.rest.len() < whole.len()
    }

    fn array(&mut self) -> Scanned<Vec<Word>> {
        self.take(1);
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            if self.eat(")") {
                return Ok(words);
            } else if !self.eat("\n") {
                words.push(Some(self.word()?).filter(|word| !word.0.is_empty()).ok_or(BAD_SYNTAX)?);
            }
        }
    }

    fn enclosed(&mut self) -> Scanned<Lists> {
        let mut lists = Vec::new();
        self.deeper(|scanner| scanner.commands(&mut lists, true))?;
        Ok(lists)
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest.ceil_char_boundary(1))
    }

    /// The text up to the next `end` without a backslash, which is passed.
    fn escaped_until(&mut self, end: u8) -> Scanned<&'a str> {
        let whole = self.rest;
        loop {
            self.take_until(|byte| byte == end || byte == b'\\');
            match self.take_char() {
                "" => return Err(BAD_SYNTAX),
                "\\" => drop(self.take_char()),
                _ => return Ok(&whole[..whole.len() - self.rest.len() - 1]),
            }
        }
    }

    fn pieces(&mut self, word: &mut Word, ends: fn(u8) -> bool) -> Scanned<()> {
        while self.rest.bytes().next().is_some_and(|byte| !ends(byte)) {
            let bare = self.take_until(|byte| ends(byte) || matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`'));
            if !bare.is_empty() {
                word.0.push(Piece::Bare(bare.into()));
            } else if self.eat("\\") {
                if !self.eat("\n") {
                    word.push_quoted(self.take_char());
                }
            } else if self.eat("'") {
                word.push_quoted(self.take(self.rest.find('\'').ok_or(BAD_SYNTAX)?));
                self.take(1);
            } else if self.eat("$'") {
                word.push_quoted(&unescape(self.escaped_until(b'\'')?));
            } else if self.eat("\"") || self.eat("$\"") {
                if self.rest.starts_with('"') {
                    word.push_quoted("");
                }
                self.quoted(word, true)?;
            } else {
                self.expansion(word, false)?;
            }
        }
        Ok(())
    }

    /// The inside of double quotes or, if they are not `closed` by one, of a heredoc.
    pub(super) fn quoted(&mut self, word: &mut Word, closed: bool) -> Scanned<()> {
        loop {
            let text = self.take_until(|byte| matches!(byte, b'\\' | b'$' | b'`') || closed && byte == b'"');
            if !text.is_empty() {
                word.push_quoted(text);
            } else if self.rest.is_empty() {
                return if closed { Err(BAD_SYNTAX) } else { Ok(()) };
            } else if self.eat("\"") {
                return Ok(());
            } else if !self.eat("\\") {
                self.expansion(word, true)?;
            } else if self.rest.starts_with(['\\', '$', '`']) || closed && self.rest.starts_with('"') {
                word.push_quoted(self.take(1));
            } else if !self.eat("\n") {
                word.push_quoted("\\");
            }
        }
    }

    /// What starts with a dollar sign or a backtick.
    fn expansion(&mut self, word: &mut Word, quoted: bool) -> Scanned<()> {
        self.count_token()?;
        let piece = if self.take(1) == "`" {
            let (text, mut lists) = (self.escaped_until(b'`')?.replace("\\`", "`"), Vec::new());
            // As in a heredoc, a fault inside is not one of the whole command.
            match self.within(&text).deeper(|scanner| scanner.commands(&mut lists, false)) {
                Err(BAD_SYNTAX) => Piece::Unknown,
                scanned => scanned.map(|()| Piece::Command { lists, quoted })?,
            }
        } else if self.arithmetic() {
            Piece::Unknown
        } else if self.eat("(") {
            Piece::Command { lists: self.enclosed()?, quoted }
        } else if self.eat("{") {
            Piece::Parameter(Parameter { quoted, ..self.deeper(Self::braced)? })
        } else {
            let single = self.rest.starts_with(|c: char| c.is_ascii_digit());
            match if single { self.take(1) } else { self.parameter_name() } {
                "" => Piece::Quoted("$".into()),
                name => Piece::Parameter(Parameter { name: name.into(), quoted, ..Parameter::default() }),
            }
        };
        word.0.push(piece);
        Ok(())
    }

    fn parameter_name(&mut self) -> &'a str {
        let special = self.rest.starts_with(['@', '*', '#', '?', '$', '!', '-']);
        if special { self.take(1) } else { self.take_until(|byte| !in_name(byte)) }
    }

    fn braced(&mut self) -> Scanned<Parameter> {
        let mut parameter = Parameter { name: self.parameter_name().into(), ..Parameter::default() };
        if self.eat("[") {
            self.pieces(parameter.index.insert(Word::default()), |byte| matches!(byte, b']' | b'}'))?;
            self.eat("]");
        }
        parameter.operator = MODIFIERS.into_iter().find(|operator| self.eat(operator)).unwrap_or_default();
        self.pieces(&mut parameter.operand, |byte| byte == b'}')?;
        if self.eat("}") { Ok(parameter) } else { Err(BAD_SYNTAX) }
    }
}
