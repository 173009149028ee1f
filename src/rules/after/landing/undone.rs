//! The changes that a formatter or a fixer would take back whole.

use super::tokens::{pieces, pieces_apart_from};
use super::{Sides, fixers};
use crate::model::lines::{self, Line, Window};
use crate::model::path::{FileKind, extension};

/// The lines of `new` that were changed, if a formatter or a fixer would make `old` of it again.
pub fn by_fixer(path: &str, old: &str, new: &str) -> Option<Vec<usize>> {
    let (kind, extension) = (FileKind::of(path), extension(path));
    let mut change = Sides::between(kind, old, new);
    let mut numbers: Vec<usize> = change.added.iter().chain(&change.fixable_added).map(|line| line.number).collect();
    numbers.sort_unstable();
    if kind == FileKind::Code && change.added.len() <= 20 {
        let unused = change.added.extract_if(.., |line| fixers::declares_unused(line.text, old));
        change.fixable_added.extend(unused);
    }
    let window = Window::between(old, new);
    let substance = |text: &str, fixable: &[Line<'_>]| {
        let stays = |(line, number): &(&str, usize)| {
            let steers = line.contains("return") || line.contains("else");
            !(kind == FileKind::Code && fixers::is_import(line))
                && (steers || fixable.iter().all(|line| line.number != *number))
        };
        let kept = lines::split(text).zip(window.first_line()..).filter(stays).map(|(line, _)| line);
        if kind == FileKind::Documents {
            return kept.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        }
        let code = without_style(kept);
        if matches!(&*extension, "sql" | "css" | "scss" | "less" | "html") { code.to_lowercase() } else { code }
    };
    let is_fixable = change.fixable_dropped.len().max(change.fixable_added.len()) <= 200
        && has_needless_imports(kind, &change, old)
        && substance(window.old, &change.fixable_dropped) == substance(window.new, &change.fixable_added)
        && !(matches!(&*extension, "py" | "pyi" | "yaml" | "yml") && moves_blocks(old, new));
    is_fixable.then_some(numbers)
}

/// Lines of code without their layout, kind of quotes, semicolons, trailing commas and lint.
fn without_style<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut code = String::new();
    for line in lines.map(fixers::without_lint) {
        let line = line.trim_end().trim_end_matches(';').replace('\'', "\"");
        let line = if line.contains('{') { line } else { line.replace("f\"", "\"") };
        code.extend(pieces_apart_from("", &line).flat_map(|piece| [piece, " "]));
    }
    [")", "]", "}"].iter().fold(code, |code, closer| code.replace(&format!(", {closer}"), closer))
}

/// Whether the change only sorts imports, or adds one of which some name is not used.
fn has_needless_imports(kind: FileKind, change: &Sides<'_>, old: &str) -> bool {
    let words = |lines: &[Line<'_>]| -> Vec<String> {
        let all = lines.iter().flat_map(|line| pieces(kind, line.text));
        all.filter(|piece| piece.starts_with(char::is_alphabetic)).map(str::to_owned).collect()
    };
    let (dropped, added) = (words(&change.fixable_dropped), words(&change.fixable_added));
    let is_keyword = |word: &str| matches!(word, "import" | "from" | "use" | "using" | "include" | "as" | "let");
    let new: Vec<_> = added.iter().filter(|word| !dropped.contains(word) && !is_keyword(word)).collect();
    let imports = change.fixable_added.iter().any(|line| fixers::is_import(line.text));
    dropped.iter().all(|word| added.contains(word))
        && (!imports || new.is_empty() || new.iter().any(|word| !fixers::mentions(old, word)))
}

/// Whether some line went into or out of a block, where indentation makes blocks.
fn moves_blocks(old: &str, new: &str) -> bool {
    let steps = |text| {
        let filled = lines::split(text).filter(|line| !line.trim().is_empty());
        let depths: Vec<usize> = filled.map(lines::indent).collect();
        depths.windows(2).map(|pair| pair[0].cmp(&pair[1])).collect::<Vec<_>>()
    };
    let (old, new) = (steps(old), steps(new));
    old.len() == new.len() && old != new
}
