//! The hints that are found in shell commands, and what the hook then says.

mod heredocs;
mod hook;
mod limits;
mod named;
mod powershell;
mod reads;
mod scripts;

use std::cell::Cell;
use std::path::{Path, PathBuf};

use hookguard::model::hints::{Hints, Named};
use hookguard::shell::{self, Dialect, Entry};

const FILES: &str = "a b a.py b.py conf/app.ini conf/b.ini src/x.rs src/deep/y.rs src/deep/z.md .hidden .git/HEAD";

/// A path below what both bash and Git Bash call `/p`.
fn top(name: &str) -> PathBuf {
    Path::new(if cfg!(windows) { r"P:\" } else { "/p" }).join(name)
}

fn project() -> PathBuf {
    top("p")
}

/// A project that exists only as a list of names.
#[derive(Default)]
struct Names {
    listings: Cell<usize>,
    lookups: Cell<usize>,
}

impl Names {
    fn under(&self, folder: &Path) -> Vec<Vec<String>> {
        let paths = FILES.split(' ').map(|name| project().join(name));
        let parts = |path: &Path| path.iter().map(|part| part.to_string_lossy().into()).collect();
        paths.filter_map(|path| path.strip_prefix(folder).ok().map(parts)).collect()
    }
}

impl shell::World for Names {
    fn variable(&self, name: &str) -> Option<String> {
        matches!(name, "HOME" | "INHERITED").then(|| top(&name.to_lowercase()).display().to_string())
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.lookups.set(self.lookups.get() + 1);
        self.under(path).first().map(|rest| if rest.is_empty() { Entry::File } else { Entry::Folder })
    }

    fn list(&self, folder: &Path, most: usize) -> Vec<(String, Entry)> {
        self.listings.set(self.listings.get() + 1);
        let kind = |rest: &[String]| if rest.len() == 1 { Entry::File } else { Entry::Folder };
        let mut entries: Vec<_> =
            self.under(folder).iter().filter_map(|rest| Some((rest.first()?.clone(), kind(rest)))).take(most).collect();
        entries.dedup();
        entries
    }
}

fn hints(command: &str) -> Hints {
    shell::hints(command, Dialect::Posix, &project(), &Names::default())
}

fn short(path: &Path) -> String {
    let text = |path: &Path| path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
    match (path.strip_prefix(project()), path.strip_prefix(top(""))) {
        (Ok(inside), _) => text(inside),
        (_, Ok(beside)) => format!("/{}", text(beside)),
        _ => text(path),
    }
}

/// Rows are `command ==> expected`, and `¶` stands for a newline.
#[track_caller]
fn table(rows: &str, outcome: impl Fn(&str) -> String) {
    let rows = rows.lines().map(str::trim).filter(|row| !row.is_empty()).map(|row| row.rsplit_once("==>").unwrap());
    let results = rows.map(|(command, wanted)| (command, wanted.trim(), outcome(&command.trim().replace('¶', "\n"))));
    let wrong: Vec<_> = results
        .filter(|(_, wanted, got)| wanted != got)
        .map(|(command, wanted, got)| format!("{command}\n    wanted {wanted}\n    got    {got}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// The named paths in sorted order, each with its intent. A `?` marks one that may rightly be left empty,
/// and a `!` one that is emptied before it is read.
fn labels(hints: &Hints) -> String {
    let label = |named: &Named| {
        let mark = if named.is_read_too {
            "!"
        } else if named.may_leave_nothing {
            "?"
        } else {
            ""
        };
        format!("{}:{:?}{mark}", short(&named.path), named.intent)
    };
    let mut named: Vec<_> = hints.named.iter().collect();
    named.sort_by_key(|named| &named.path);
    named.into_iter().map(label).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn named(rows: &str) {
    table(rows, |command| labels(&hints(command)));
}

/// Each line is a command, and `¶` stands for a newline.
#[track_caller]
fn all(commands: &str, holds: impl Fn(&str) -> bool) {
    let commands = commands.lines().map(str::trim).filter(|command| !command.is_empty());
    let wrong: Vec<_> = commands.filter(|command| !holds(&command.replace('¶', "\n"))).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
