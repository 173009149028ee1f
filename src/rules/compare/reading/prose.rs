//! A document as it reads, whatever its line breaks and its choice among Markdown's marks.

use super::Reading;
use super::imports::Import;
use super::lexer::first_piece;
use super::spelling::QUOTE;
use super::token::{INDENT, Token};
use crate::model::lines::{self, Line};
use crate::rules::syntax::Dialect;

const ITEM: &str = "-";
const NUMBERED_ITEM: &str = "<item>";

pub fn read(text: &str, first_line: u32) -> Reading<'_> {
    let mut reading = Reading::default();
    // For each item that is open, the column of its text.
    let mut items: Vec<usize> = Vec::new();
    let mut lines = lines::all(text);
    let number = |line: &Line<'_>| first_line + line.number as u32 - 1;
    while let Some(line) = lines.next() {
        if let Some((fence, language)) = fence(line.text) {
            let start = (line.offset + line.text.len() + 1).min(text.len());
            let end = lines.find(|line| closes(line.text, fence)).map_or(text.len(), |last| last.offset);
            reading.code.push(Token::new("```", number(&line)));
            push_words(&mut reading.code, language, number(&line));
            read_block(&mut reading, language, &text[start..end], number(&line) + 1);
            reading.code.push(Token::new("```", number(&line) + 1 + lines::count(&text[start..end]) as u32));
            continue;
        }
        // The marks of a quotation come again on each of its lines.
        let content = line.text.trim_start_matches(['>', ' ', '\t']);
        let content = if content.starts_with("```") { content.trim_start_matches('`') } else { content };
        if is_rule(content) {
            continue;
        }
        let indent = line.text[..line.text.len() - content.len()].replace('\t', "    ").len();
        let (mark, rest) = item(content).unwrap_or(("", content));
        let follows_a_blank_line = text[..line.offset].ends_with("\n\n");
        if !mark.is_empty() || (follows_a_blank_line && !content.is_empty()) {
            items.retain(|column| *column <= indent);
        }
        if !mark.is_empty() {
            reading.code.extend(items.iter().map(|_| Token::new(INDENT, number(&line))));
            reading.code.push(Token::new(mark, number(&line)));
            items.push(indent + content.len() - rest.trim_start().len());
        }
        push_words(&mut reading.code, rest, number(&line));
    }
    reading
}

/// Formatters go into a block whose language they know.
fn read_block<'a>(reading: &mut Reading<'a>, language: &str, text: &'a str, first_line: u32) {
    let extension = match language.split(' ').next().unwrap_or_default() {
        "javascript" | "typescript" | "jsonc" | "json5" => "js",
        "python" => "py",
        other => other,
    };
    let block = Reading::of(Dialect::of(&format!("block.{extension}")), text, first_line);
    reading.code.extend(block.code);
    reading.comments.extend(block.comments);
    reading.imports.extend(block.imports.into_iter().map(|import| Import { binding: None, ..import }));
}

/// The row of marks that opens a block of code, and what follows it.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let language = line.trim_start_matches(['`', '~']);
    let fence = &line[..line.len() - language.len()];
    // A document inside a document is read as a part of it.
    let dialect = Dialect::of(&format!("block.{}", language.trim()));
    let is_code = !matches!(dialect, Dialect::Prose | Dialect::Restructured) && !language.is_empty();
    (fence.len() >= 3 && is_code && !language.contains('`')).then_some((fence, language.trim()))
}

fn closes(line: &str, fence: &str) -> bool {
    line.trim().starts_with(fence) && line.trim().trim_matches(['`', '~']).is_empty()
}

/// A line across the page, under a heading, or under the head of a table.
fn is_rule(line: &str) -> bool {
    line.len() >= 3 && line.chars().all(|c| "-=*_|:~ ".contains(c))
}

/// The kind of a list's item, and its text.
fn item(line: &str) -> Option<(&'static str, &str)> {
    let (mark, rest) = line.split_once([' ', '\t'])?;
    if matches!(mark, "-" | "*" | "+") {
        return Some((ITEM, rest));
    }
    let number = mark.strip_suffix(['.', ')'])?;
    number.parse::<u16>().is_ok().then_some((NUMBERED_ITEM, rest))
}

fn push_words<'a>(tokens: &mut Vec<Token<'a>>, text: &'a str, line: u32) {
    let mut rest = text.trim();
    while let Some(first) = rest.chars().next() {
        let piece = match first {
            '#' => &rest[..rest.len() - rest.trim_start_matches('#').len()],
            '!'..='/' | ':'..='@' | '['..='`' | '{'..='~' => &rest[..1],
            _ => first_piece(rest).split('_').next().unwrap_or_default(),
        };
        rest = rest[piece.len()..].trim_start();
        match piece {
            "\\" | "|" => {}
            "_" => tokens.push(Token::new("*", line)),
            "'" => tokens.push(Token::new(QUOTE, line)),
            _ => tokens.push(Token::new(piece, line)),
        }
    }
}
