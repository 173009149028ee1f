//! Just enough syntax, for any language, to tell code from comments and prose.

use crate::model::lines;

const COMMENTS: [&str; 13] = ["<!--", "{/*", "/*", "(*", "{-", "{#", "<%#", "<#", "//", "--", "#", ";", "%"];

/// Splits a line into its code and the text of its comment.
pub fn split_comment(line: &str) -> (&str, Option<&str>) {
    let indent = line.len() - line.trim_start().len();
    if let Some(text) =
        ["* ", "' ", "! ", "REM ", "rem ", ":: ", "\"\"\""].iter().find_map(|mark| line[indent..].strip_prefix(mark))
    {
        return ("", Some(text));
    }
    let (mut quote, mut previous) = (None, b' ');
    for (at, byte) in line.bytes().enumerate().skip(indent) {
        match quote {
            Some(open) if byte == open && previous != b'\\' => quote = None,
            Some(_) => {}
            None if matches!(byte, b'"' | b'`') || byte == b'\'' && !previous.is_ascii_alphanumeric() => {
                quote = Some(byte)
            }
            None if byte.is_ascii_punctuation() && b" \t;{}(,>".contains(&previous) => {
                // In mid-line, these two are far more often operators.
                let mark = COMMENTS
                    .iter()
                    .find(|mark| line[at..].starts_with(**mark) && (at == indent || !matches!(**mark, ";" | "%")));
                if let Some(mark) = mark {
                    return (&line[..at], Some(&line[at + mark.len()..]));
                }
            }
            None => {}
        }
        previous = byte;
    }
    (line, None)
}

/// Answers, for ascending offsets into a document, whether each lies in a fenced code block.
pub struct Fences<'a> {
    text: &'a str,
    done: usize,
    open: bool,
}

impl<'a> Fences<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, done: 0, open: false }
    }

    pub fn hold(&mut self, offset: usize) -> bool {
        let start = lines::around(self.text, offset..offset).start.max(self.done);
        let is_fence = |line: &&str| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        self.open ^= lines::split(&self.text[self.done..start]).filter(is_fence).count() % 2 == 1;
        self.done = start;
        self.open
    }
}

/// A letter or digit of a script that puts spaces between words, or an underscore.
pub fn is_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{f900}'..)
}
