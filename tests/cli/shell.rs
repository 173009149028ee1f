//! What shell commands are found to write, and what the hook then says.

mod hook;
mod limits;
mod plans;
mod scripts;

use std::cell::Cell;
use std::path::Path;

use hookguard::model::plan::Plan;
use hookguard::shell::{self, Entry};

const FILES: &str = "a b a.py b.py conf/app.ini conf/b.ini src/x.rs src/deep/y.rs src/deep/z.md .hidden .git/HEAD \
    node_modules/m/i.js target/debug/x.rs build/CMakeCache.txt docs/build/page.md";

/// A project that exists only as a list of names.
struct Names {
    root: &'static str,
    listed: Cell<usize>,
}

impl Names {
    fn under(&self, folder: &Path) -> Vec<Vec<String>> {
        let paths = FILES.split(' ').map(|name| Path::new(self.root).join(name));
        let parts = |path: &Path| path.iter().map(|part| part.to_string_lossy().into()).collect();
        paths.filter_map(|path| path.strip_prefix(folder).ok().map(parts)).collect()
    }
}

impl shell::World for Names {
    fn variable(&self, name: &str) -> Option<String> {
        matches!(name, "HOME" | "INHERITED").then(|| format!("/{}", name.to_lowercase()))
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.under(path).first().map(|rest| if rest.is_empty() { Entry::File } else { Entry::Folder })
    }

    fn list(&self, folder: &Path, most: usize) -> Vec<(String, Entry)> {
        self.listed.set(self.listed.get() + 1);
        let kind = |rest: &[String]| if rest.len() == 1 { Entry::File } else { Entry::Folder };
        let mut entries: Vec<_> =
            self.under(folder).iter().filter_map(|rest| Some((rest.first()?.clone(), kind(rest)))).take(most).collect();
        entries.dedup();
        entries
    }
}

fn plan_in(root: &'static str, command: &str) -> Plan {
    shell::plan(command, Path::new(root), &Names { root, listed: Cell::new(0) })
}

fn plan(command: &str) -> Plan {
    plan_in("/p", command)
}

fn short(path: &Path) -> String {
    path.strip_prefix("/p").unwrap_or(path).display().to_string()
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

/// Expects the targets in sorted order, each with its intent unless that is `Other`.
#[track_caller]
fn targets(rows: &str) {
    table(rows, |command| {
        let plan = plan(command);
        let label = |target: &hookguard::model::plan::Target| format!("{}:{:?}", short(&target.path), target.intent);
        let mut labels: Vec<_> = plan.targets.iter().map(|target| label(target).replace(":Other", "")).collect();
        labels.sort();
        labels.extend(plan.incomplete.map(|reason| format!("({reason})")));
        labels.join(" ")
    });
}
