//! The lines that lint fixers add, rewrite and remove on their own.

use crate::model::lines::{self, Line};
use crate::model::path::FileKind;
use crate::rules::syntax::{is_word, split_comment};

/// What fixers trade for newer syntax, as `Optional[int]` for `int | None`.
pub const OLD_SYNTAX: &str = "Optional Union typing format function return self object timezone concat new IOError \
                              EnvironmentError asyncio socket lru_cache maxsize None";

/// Splits some lines of a text into those that a fixer may touch and the others.
pub fn partition<'a>(kind: FileKind, text: &'a str, lines: Vec<Line<'a>>) -> (Vec<Line<'a>>, Vec<Line<'a>>) {
    let lists = if kind == FileKind::Code && !lines.is_empty() { import_lists(text) } else { Vec::new() };
    lines.into_iter().partition(|line| {
        kind == FileKind::Code
            && (is_import(line.text) || is_dispensable(line.text) || lists.binary_search(&line.number).is_ok())
    })
}

pub fn is_import(line: &str) -> bool {
    let line = line.trim();
    ["import ", "import(", "import{", "use ", "pub use ", "using ", "#include", "require ", "extern crate "]
        .iter()
        .any(|start| line.starts_with(start))
        || line.starts_with("from ") && line.contains(" import ")
        || line.contains("= require(")
}

/// The numbers of the lines that continue an import, up to its closing bracket.
fn import_lists(text: &str) -> Vec<usize> {
    let mut depth = 0;
    let continued = lines::split(text).zip(1..).filter(|(line, _)| {
        let inside = depth > 0;
        if inside || line.ends_with(['(', '{']) && is_import(line) && !line.starts_with("using (") {
            depth = (depth + line.matches(['(', '{']).count()).saturating_sub(line.matches([')', '}']).count());
        }
        inside
    });
    continued.map(|(_, number)| number).collect()
}

fn is_directive(comment: &str) -> bool {
    ["eslint-", "noqa", "@ts-", "type: ignore", "pylint:", "coding:", "+build", "nolint"]
        .iter()
        .any(|word| comment.contains(word))
}

/// The line without what linters may call needless: a directive, or an exception's name.
pub fn without_lint(line: &str) -> &str {
    let (code, comment) = split_comment(line);
    if line.trim_start().starts_with("except ") {
        code.split_once(" as ").map_or(code.trim_end().trim_end_matches(':'), |(clause, _)| clause)
    } else if comment.is_some_and(is_directive) {
        code
    } else {
        line
    }
}

pub fn mentions(text: &str, name: &str) -> bool {
    let is_whole =
        |(at, _): (usize, &str)| !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word);
    text.match_indices(name).any(is_whole)
}

fn is_dispensable(line: &str) -> bool {
    let (code, comment) = split_comment(line);
    match code.trim_matches(|c: char| !c.is_alphanumeric()) {
        "" => comment.is_some_and(is_directive),
        code => {
            matches!(code, "pass" | "else" | "return" | "return None" | "use strict" | "debugger" | "if TYPE_CHECKING")
        }
    }
}

/// Whether the line declares a variable that the text never mentions.
pub fn declares_unused(line: &str, text: &str) -> bool {
    let Some((target, _)) = line.split_once('=') else { return false };
    let mut words = target.split_whitespace().skip_while(|word| matches!(*word, "let" | "const" | "var" | "mut"));
    let name = words.next().unwrap_or_default().trim_end_matches(':');
    let is_local = line.starts_with([' ', '\t']) || !line.starts_with(name);
    is_local && !name.is_empty() && name.chars().all(is_word) && !mentions(text, name)
}
