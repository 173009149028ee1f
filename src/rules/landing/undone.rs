//! The changes that a formatter or a fixer would take back whole.

use super::tokens::pieces;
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
    let ignores_case = matches!(&*extension, "sql" | "css" | "scss" | "less" | "html");
    let substance = |text: &str, fixable: &[Line<'_>]| {
        let stays = |(line, number): &(&str, usize)| {
            !(kind == FileKind::Code && fixers::is_import(line)) && fixable.iter().all(|line| line.number != *number)
        };
        let mut substance = String::new();
        for (line, _) in lines::split(text).zip(window.first_line()..).filter(stays) {
            substance.extend(pieces(kind, &fixers::without_lint(line)).flat_map(|piece| [piece, " "]));
        }
        if ignores_case { substance.to_lowercase() } else { substance }
    };
    let is_fixable = change.fixable_dropped.len().max(change.fixable_added.len()) <= 200
        && has_needless_imports(kind, &change, old)
        && substance(window.old, &change.fixable_dropped) == substance(window.new, &change.fixable_added)
        && !(matches!(&*extension, "py" | "pyi" | "yaml" | "yml") && moves_blocks(old, new));
    is_fixable.then_some(numbers)
}

/// Whether the change only sorts or removes imports, or adds one of which some name is not used.
fn has_needless_imports(kind: FileKind, change: &Sides<'_>, old: &str) -> bool {
    let words = |lines: &[Line<'_>]| -> Vec<String> {
        let all = lines.iter().flat_map(|line| pieces(kind, line.text));
        all.filter(|piece| piece.starts_with(char::is_alphabetic)).map(str::to_owned).collect()
    };
    let (dropped, added) = (words(&change.fixable_dropped), words(&change.fixable_added));
    let is_keyword = |word: &str| matches!(word, "import" | "from" | "use" | "using" | "include" | "as" | "let");
    let new: Vec<_> = added.iter().filter(|word| !dropped.contains(word) && !is_keyword(word)).collect();
    let imports = change.fixable_added.iter().any(|line| fixers::is_import(line.text));
    !imports
        || dropped.iter().all(|word| added.contains(word))
            && (new.is_empty() || new.iter().any(|word| !fixers::mentions(old, word)))
}

/// Whether some line went into or out of a block, where indentation makes blocks.
fn moves_blocks(old: &str, new: &str) -> bool {
    let steps = |text| {
        let filled = lines::split(text).filter(|line| !line.trim().is_empty());
        let depths: Vec<usize> = filled.map(|line| line.len() - line.trim_start().len()).collect();
        depths.windows(2).map(|pair| pair[0].cmp(&pair[1])).collect::<Vec<_>>()
    };
    let (old, new) = (steps(old), steps(new));
    old.len() == new.len() && old != new
}
