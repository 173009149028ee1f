//! Times `report`, `log` and `show` over a million records, beside `sha256sum` on the same files.
//!
//! `cargo bench --bench report [-- RECORDS]`. It needs `sha256sum`, and 700 MB of temp space for each million.

mod history;

use std::process::Command;

use self::history::log::{self, DAYS, Shape};
use self::history::{Cost, RUNS};

fn main() {
    let records = history::records();
    println!("{records} records over {DAYS} days; the best of {RUNS} runs, and the peak resident memory");
    let shapes = [
        (Shape::Usual, "two records a call, 20,000 files"),
        (Shape::Distinct, "each record another call and file"),
        (Shape::Faults, "each record another call, file and fault"),
    ];
    for (shape, title) in shapes {
        let home = tempfile::tempdir().unwrap();
        let state = home.path().join("hookguard");
        log::generate(&state, "/home/dev/work", shape, records);
        let baseline = history::baseline(&state, title);
        let id = log::call_id(records / 4);
        let commands: [&[&str]; 9] = [
            &["report"],
            &["report", "--since", "all"],
            &["report", "--since", "all", "--log", "."],
            &["report", "--html", "../page.html"],
            &["log"],
            &["log", "--json"],
            &["log", "--verdict", "faults"],
            &["log", "/home/dev/work/project-0"],
            &["show", &id[id.len() - 8..]],
        ];
        for words in commands {
            let mut command = Command::new(env!("CARGO_BIN_EXE_hookguard"));
            command.args(words).env_clear().env("XDG_STATE_HOME", home.path()).current_dir(&state);
            Cost::of(&mut command, || {}).print(&words.join(" "), &baseline);
        }
    }
}
