//! What to make of the files that a shell command changed, or did not.

use crate::model::file::size;
use crate::model::finding::{Finding, Rule};
use crate::model::path::{extension, printable, suggest};
use crate::model::plan::Intent;
use crate::model::words::among;

/// Files that no generator rightly leaves empty.
const SOURCES: &str = "c cc cpp cs css go h hpp java js jsx kt mjs php py rb rs sh swift ts tsx vue";
const WRITES_NOTHING: [&str; 5] = ["'w').close()", "\"w\").close()", ".write('')", ".write(\"\")", ".truncate("];

/// Logs and the like, which are emptied and removed all the time.
pub fn is_scratch(path: &str) -> bool {
    matches!(&*extension(path), "log" | "out" | "err" | "tmp" | "temp" | "pid" | "bak" | "orig" | "diff" | "patch")
}

/// A command that has ended.
pub struct Finished<'a> {
    pub text: &'a str,
    pub output: &'a str,
    pub failed: bool,
}

/// Whether a command that left a file empty cannot have meant to. `had` is the number of lines before, if it is known.
pub fn emptied_by_accident(path: &str, intent: Intent, had: Option<usize>, command: &Finished<'_>) -> bool {
    let has = |text: &str, signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    // A failure can hide behind a pipe or a later command.
    let errors = ["not found", "no such file", "error:", "traceback", "fatal:", "permission denied"];
    let complains = || has(&command.output.to_lowercase(), &errors);
    // A search that finds nothing fails too, but without a word.
    let found_nothing = command.output.lines().next() == Some("Exit code 1") && has(command.text, &["grep ", "rg "]);
    let is_source = among(SOURCES, &extension(path));
    // All of a long file is more likely a pattern that matched too much.
    let is_short = had.is_some_and(|lines| lines <= 5);
    match intent {
        Intent::Edit if is_short && has(command.text, &["/d'", "/d\"", "grep -v "]) => false,
        Intent::Generate if !command.failed && has(command.text, &WRITES_NOTHING) => false,
        Intent::Clobber | Intent::Edit => true,
        Intent::Generate => is_source || !is_scratch(path) && (command.failed && !found_nothing || complains()),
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
    if has_copy { format!(" To put it back: {}", suggest("restore", path)) } else { " No copy was kept.".to_owned() }
}

pub fn unchanged(paths: &[&str]) -> Finding {
    Rule::Unchanged.says(format!(
        "the command ran but left {} exactly as before: its pattern matched nothing, or the text was already so. Read the \
         text to be changed, and use Edit or a corrected pattern.",
        list(paths)
    ))
}

/// The first few paths, and how many more there are.
pub fn list(paths: &[&str]) -> String {
    let (named, rest) = paths.split_at(paths.len().min(8));
    let named = named.iter().map(|path| printable(path)).collect::<Vec<_>>().join(", ");
    if rest.is_empty() { named } else { format!("{named} and {} more", rest.len()) }
}

/// Whether the command's text speaks of what the rule watches, so that changing it was the point.
pub fn is_meant(rule: Rule, command: &str) -> bool {
    let signs: &[&str] = match rule {
        Rule::LineEndings => &["\\015", "\\x0d", "^m", "\r", "dos2unix", "unix2dos", "crlf", "newline=", "nkf"],
        Rule::Bom => &["\\xef", "\\357", "feff", "dos2unix", "iconv", "nkf", "tail -c"],
        Rule::ExecutableBit => &["chmod"],
        _ => &[],
    };
    let command = command.to_lowercase();
    // Not the start of `\ref` or of `C:\repo`.
    let names_cr = || command.split("\\r").skip(1).any(|rest| !rest.starts_with(char::is_alphabetic));
    let strips_bom = || command.contains("utf-8-sig") && !command.contains(".replace(");
    signs.iter().any(|sign| command.contains(sign))
        || rule == Rule::LineEndings && names_cr()
        || rule == Rule::Bom && strips_bom()
}
