//! The part of a line that could be addressed to a reader.

use crate::rules::syntax::Dialect;

const ELLIPSES: [&str; 5] = ["...", "…", "⋯", "・・・", "〜"];
const BRACKETS: [char; 6] = ['[', '(', '<', '（', '【', '［'];
const LONGEST: usize = 240;

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// A comment, or an aside in a document.
    Comment,
    /// A line of code with no comment mark, which may be real syntax such as a spread.
    Code,
    /// An ordinary sentence of a document.
    Sentence,
    /// Brackets at the end of a document's line, as in "## Usage (unchanged)".
    Tag,
}

pub struct Remark<'a> {
    pub text: &'a str,
    pub setting: Setting,
}

impl<'a> Remark<'a> {
    pub fn on(line: &'a str, prose: bool, dialect: Dialect) -> Option<Self> {
        if line.len() > LONGEST {
            None
        } else if prose {
            Self::in_prose(line.trim(), dialect)
        } else {
            Self::in_code(line.trim(), dialect)
        }
    }

    fn in_prose(line: &'a str, dialect: Dialect) -> Option<Self> {
        // In a document, these marks start a heading, a list item or a quotation, and no comment.
        let item = line.trim_start_matches(['#', '*', '-', '>', '_', ' ']).trim_end_matches(['*', '_']);
        let emphasised = line.starts_with(['*', '_']) && line.ends_with(['*', '_']) && !line.starts_with("**");
        let aside = Self { text: item, setting: Setting::Comment };
        if let ("", Some(text)) = dialect.split_comment(if line.starts_with("<!--") { line } else { item }) {
            Some(Self { text, ..aside })
        } else if item.contains("](") || item.starts_with("[ ]") || item.starts_with("[x]") || item.starts_with('<') {
            None
        } else if aside.is_set_off() || emphasised {
            // Dots alone are punctuation here.
            item.contains(char::is_alphanumeric).then_some(aside)
        } else if item.ends_with([')', ']', '）'])
            && let Some(start) = item.rfind(['(', '[', '（'])
        {
            Some(Self { text: &item[start..], setting: Setting::Tag })
        } else {
            (!line.starts_with('#')).then_some(Self { text: item, setting: Setting::Sentence })
        }
    }

    fn in_code(line: &'a str, dialect: Dialect) -> Option<Self> {
        // JSON has no comments, so a note there poses as an entry.
        if line.starts_with("\"...\":") || line.starts_with("\"// ...") {
            let text = line.trim_start_matches(['"', '/']);
            return text.contains(char::is_alphabetic).then_some(Self { text, setting: Setting::Comment });
        }
        let (code, Some(text)) = dialect.split_comment(line) else { return Self::without_a_mark(line, dialect) };
        let code = code.trim().trim_end_matches(';');
        let remark = Self { text, setting: Setting::Comment };
        let leaves_room = code.ends_with(['{', '(', '[', ':', '>'])
            || matches!(code, "" | "pass" | "..." | "…" | "todo!()" | "unimplemented!()");
        let is_option = line.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic));
        let is_code = text.trim_end_matches(|c: char| !c.is_alphanumeric()).contains(['=', ';', '{', '`']);
        // An example in a doc comment may leave out whatever it likes.
        let is_example = text.starts_with(['/', '!']) && text[1..].trim_start().starts_with("//");
        ((leaves_room || remark.opens_with_dots()) && !is_option && !is_code && !is_example).then_some(remark)
    }

    fn without_a_mark(line: &'a str, dialect: Dialect) -> Option<Self> {
        let remark = Self { text: line, setting: Setting::Code };
        let is_words = || line.chars().all(|c| !c.is_ascii_punctuation() || ".()[]-".contains(c));
        // A doctest continues with dots and an indent.
        let is_syntax = line.starts_with("...  ") || (line == "..." && dialect.has_ellipsis());
        let is_short_japanese = !line.is_ascii() && line.chars().count() <= 8;
        ((remark.is_set_off() || is_short_japanese) && is_words() && !is_syntax).then_some(remark)
    }

    pub fn opens_with_dots(&self) -> bool {
        let text = self.text.trim_start_matches(|c| c == ' ' || BRACKETS.contains(&c));
        ELLIPSES.iter().any(|dots| text.starts_with(dots))
    }

    pub fn ends_with_dots(&self) -> bool {
        let text = self.text.trim_end_matches(|c: char| c.is_ascii() && !c.is_alphanumeric() && c != '.');
        ELLIPSES.iter().any(|dots| text.ends_with(dots))
    }

    /// Dots or brackets mark it as standing for something.
    pub fn is_set_off(&self) -> bool {
        self.opens_with_dots() || self.text.trim_start().starts_with(BRACKETS)
    }
}
