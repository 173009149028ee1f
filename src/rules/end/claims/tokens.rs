//! A line of Markdown as words, file names and punctuation.

use super::names::path_in;
use crate::model::words::among;

/// A set of words, with spaces between them.
#[derive(Clone, Copy)]
pub struct Words(pub &'static str);

impl Words {
    pub fn has(self, word: &str) -> bool {
        among(self.0, word)
    }

    pub fn holds(self, token: Option<&Token<'_>>) -> bool {
        matches!(token, Some(Token::Word(word)) if self.has(word))
    }

    pub fn any_of(self, tokens: &[Token<'_>]) -> bool {
        tokens.iter().any(|token| self.holds(Some(token)))
    }

    /// For Japanese, which has no spaces to find words by.
    pub fn occurs_in(self, text: &str) -> bool {
        self.0.split(' ').any(|word| text.contains(word))
    }

    pub fn strip_from(self, text: &str) -> Option<&str> {
        self.0.split(' ').find_map(|word| text.strip_prefix(word))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// In lower case. A stretch of Japanese is one word.
    Word(String),
    File(&'a str),
    /// Code, a quotation or an address that names no file.
    Other,
    /// One of `, ; : ( ) . ?`, or `-` for a dash, `|` for the edge of a cell, `>` for an arrow.
    Mark(char),
}

impl<'a> Token<'a> {
    pub fn word(&self) -> &str {
        if let Self::Word(word) = self { word } else { "" }
    }

    pub fn file(&self) -> Option<&'a str> {
        if let Self::File(name) = self { Some(name) } else { None }
    }

    pub fn is_mark(&self, marks: &str) -> bool {
        matches!(self, Self::Mark(mark) if marks.contains(*mark))
    }
}

/// How far to look for the end of a quotation or link, so that unpaired marks cannot make the work quadratic.
const REACH: usize = 400;

pub fn split(line: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let before = &line[..line.len() - rest.len()];
        let (token, after) =
            enclosed(rest, first).or_else(|| bare(before, rest, first)).unwrap_or_else(|| punctuation(rest, first));
        tokens.extend(token);
        rest = after;
    }
    tokens
}

type Step<'a> = (Option<Token<'a>>, &'a str);

fn until<'a>(text: &'a str, close: &str) -> Option<(&'a str, &'a str)> {
    let end = text[..text.floor_char_boundary(REACH)].find(close)?;
    Some((&text[..end], &text[end + close.len()..]))
}

fn enclosed(text: &str, first: char) -> Option<Step<'_>> {
    let inner = &text[first.len_utf8()..];
    let (inside, rest) = match first {
        '`' if inner.starts_with('`') => until(&inner[1..], "``")?,
        '`' => until(inner, "`")?,
        '"' => until(inner, "\"")?,
        '“' => until(inner, "”")?,
        '「' => until(inner, "」")?,
        '『' => until(inner, "』")?,
        '~' => return until(inner.strip_prefix('~')?, "~~").map(|(_, rest)| (Some(Token::Other), rest)),
        '[' => {
            let (label, rest) = until(inner, "]")?;
            let (target, rest) = until(rest.strip_prefix('(')?, ")")?;
            let name =
                path_in(label.trim_matches(['`', '*'])).or(path_in(target)).filter(|_| !target.starts_with("http"));
            return Some((Some(name.map_or(Token::Other, Token::File)), rest));
        }
        _ => return None,
    };
    Some((Some(path_in(inside.trim().trim_matches('`')).map_or(Token::Other, Token::File)), rest))
}

fn is_hiragana(c: char) -> bool {
    ('ぁ'..='ゟ').contains(&c)
}

fn is_japanese(c: char) -> bool {
    c >= '々' && c.is_alphanumeric()
}

/// A word or a name outside any quotation.
fn bare<'a>(before: &str, text: &'a str, first: char) -> Option<Step<'a>> {
    let word = |end: usize| Some((Some(Token::Word(text[..end].to_lowercase().replace('’', "'"))), &text[end..]));
    if is_hiragana(first) {
        return word(text.find(|c| !is_hiragana(c)).unwrap_or(text.len()));
    }
    let opens_path =
        "./~_$@%".contains(first) && text[1..].starts_with(|c: char| c.is_alphanumeric() || "./_".contains(c));
    if !first.is_alphanumeric() && !opens_path || text.starts_with("..") && !text.starts_with("../") {
        return None;
    }
    let mut last = first;
    let mut has_dot = false;
    let is_end = |(at, c): &(usize, char)| {
        let goes_on = || text[at + 1..].starts_with(|next: char| next.is_ascii_alphanumeric() || "./\\".contains(next));
        let ends = match c {
            ':' => !goes_on(),
            '*' => last != '/' && !(goes_on() && last != '*' && !text[at + 1..].starts_with(". ")),
            '[' | ']' | '{' | '}' | '<' | '>' => !text[..*at].ends_with(['/', '-', '_']) && !goes_on(),
            _ if is_japanese(*c) => is_hiragana(*c) || has_dot && last.is_ascii_alphanumeric(),
            _ => !c.is_alphanumeric() && !"./\\_-~@#$%+='’".contains(*c),
        };
        (last, has_dot) = (*c, has_dot || *c == '.');
        ends
    };
    let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
    let run = text[..end].trim_end_matches(['.', '\'', '’', '-', '*']);
    if run.is_empty() {
        return None;
    } else if let Some(at) = run.find("ファイル").map(|at| at + "ファイル".len())
        && run[at..].starts_with(|c: char| c.is_ascii_alphabetic())
    {
        return word(at);
    }
    match path_in(run) {
        Some(name) if stands_alone(before, name) => Some((Some(Token::File(name)), &text[run.len()..])),
        None if !run.contains(['.', '\\']) => word(run.len()),
        _ => Some((Some(Token::Other), &text[run.len()..])),
    }
}

/// False for what may be the tail of a glob or of a longer name: `*.test.js`, `Meeting Notes.md`, `使い方.md`.
fn stands_alone(before: &str, name: &str) -> bool {
    let last = before.chars().next_back().unwrap_or(' ');
    if name.starts_with(is_japanese) {
        return !is_hiragana(last) || "をにはとがてでも".contains(last);
    }
    let is_title = |word: &str| word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic);
    let previous = before.strip_suffix(' ').and_then(|before| before.rsplit([' ', '*']).next()).unwrap_or_default();
    let is_verb = previous.ends_with("ed") || Words("The Wrote Rewrote Your Both In").has(previous);
    let is_glob = last == '*' && !before.ends_with("**") && name.starts_with(['.', '_', '/']);
    !(is_glob || "}>])".contains(last) || is_title(previous) && !is_verb)
}

fn punctuation(text: &str, first: char) -> Step<'_> {
    if let Some(rest) = text.strip_prefix("->").or(text.strip_prefix("=>")) {
        return (Some(Token::Mark('>')), rest);
    }
    let mark = match first {
        ',' | '、' | '，' | '・' | '&' => Some(','),
        ':' | '：' => Some(':'),
        '(' | '（' => Some('('),
        ')' | '）' => Some(')'),
        '.' | '!' | '。' | '！' => Some('.'),
        '?' | '？' => Some('?'),
        '-' | '–' | '—' | '―' | '…' => Some('-'),
        '→' | '⇒' => Some('>'),
        ';' | '|' => Some(first),
        _ => None,
    };
    let rest = &text[first.len_utf8()..];
    match first {
        '❌' | '✗' | '⏳' | '⬜' | '☐' => (Some(Token::Word("not".into())), rest),
        _ => (mark.map(Token::Mark), rest),
    }
}
