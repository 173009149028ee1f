//! What to make of the files that a shell command changed, or did not.

use crate::model::file::size;
use crate::model::finding::{Finding, Rule};
use crate::model::path::{extension, printable, shell_word};
use crate::model::plan::Intent;

/// Logs and the like, which are emptied and removed all the time.
pub fn is_scratch(path: &str) -> bool {
    matches!(&*extension(path), "log" | "out" | "err" | "tmp" | "temp" | "pid" | "bak" | "orig" | "diff" | "patch")
}

/// Whether a command that left a file empty cannot have meant to. A failure can hide behind a pipe or a later command.
pub fn emptied_by_accident(path: &str, intent: Intent, failed: bool, output: &str) -> bool {
    let complains = || {
        let output = output.to_lowercase();
        ["not found", "no such file", "error", "traceback", "fatal:", "permission denied"]
            .iter()
            .any(|sign| output.contains(sign))
    };
    // A search that finds nothing fails too, but without a word.
    let fails_aloud = failed && !output.trim().eq("Exit code 1");
    match intent {
        Intent::Clobber | Intent::Edit => true,
        Intent::Generate => !is_scratch(path) && (fails_aloud || failed && extension(path) != "txt" || complains()),
        Intent::Touch | Intent::Other => false,
    }
}

pub fn emptied(path: &str, had: u64, intent: Intent, has_copy: bool) -> Finding {
    let cause = match intent {
        Intent::Clobber => " The shell empties a redirect's target before the command reads it.",
        Intent::Generate => " The command that was to fill it wrote nothing.",
        _ => "",
    };
    Rule::Emptied.says(format!(
        "{} had {} and is now empty.{cause}{}",
        printable(path),
        size(had),
        way_back(path, has_copy)
    ))
}

/// A sentence with the restore command, to end a message with.
pub fn way_back(path: &str, has_copy: bool) -> String {
    if has_copy {
        format!(" To put it back: hookguard restore {}", shell_word(path))
    } else {
        " No copy was kept.".to_owned()
    }
}

pub fn unchanged(paths: &[&str]) -> Finding {
    Rule::Unchanged.says(format!(
        "the command ran but left {} exactly as before, so its pattern matched nothing. Read the text to be changed, and use \
         Edit or a corrected pattern.",
        list(paths)
    ))
}

/// The first few paths, and how many more there are.
pub fn list(paths: &[&str]) -> String {
    let (named, rest) = paths.split_at(paths.len().min(8));
    let named = named.iter().map(|path| printable(path)).collect::<Vec<_>>().join(", ");
    if rest.is_empty() { named } else { format!("{named} and {} more", rest.len()) }
}

/// Whether the command's text speaks of line endings, encodings or modes, so that changing them was its point.
pub fn is_about_form(command: &str) -> bool {
    let command = command.to_lowercase();
    [
        "\\r",
        "\\015",
        "\\x0d",
        "^m",
        "dos2unix",
        "unix2dos",
        "crlf",
        "newline=",
        "iconv",
        "nkf",
        "\\xef",
        "feff",
        "utf-8-sig",
        "chmod",
    ]
    .iter()
    .any(|sign| command.contains(sign))
}
