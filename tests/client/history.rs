//! The real `git filter-repo`, from PyPI, on a clone.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::model::tool;
use crate::setup::{Route, Setup};

const FILTER_REPO: &str = "git-filter-repo==2.47.0";
const READ_REPOSITORY: &str =
    "git show-ref --head; git ls-files -s; git config --local --list; git fsck --no-dangling 2>&1";

/// The folder with the program, which is fetched on first use.
fn fetch_filter_repo() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("filter-repo");
    if !folder.join("bin/git-filter-repo").exists() {
        assert!(Command::new("python3").args(["-m", "venv"]).arg(&folder).status().unwrap().success());
        let mut pip = Command::new(folder.join("bin/pip"));
        assert!(pip.args(["install", "--quiet", FILTER_REPO]).status().unwrap().success());
    }
    folder.join("bin")
}

#[test]
#[ignore = "needs npm and PyPI"]
fn filter_repo_with_a_forgotten_invert_paths_is_told_and_undone() {
    let mut setup = Setup::by(Route::Settings);
    setup.world.put_on_path(&fetch_filter_repo());
    let world = &setup.world;
    world.put("src/main.py", crate::world::code(20));
    world.put("secrets.env", "KEY=1\n");
    world.git_init();
    world.by_hand("git tag -am first v1; git branch side; echo more >> src/main.py; git commit -qam more");
    world.by_hand("git clone -q --bare . ../origin; find . -mindepth 1 -delete; git clone -q --no-local ../origin .");
    let before = (world.snapshot(), world.by_hand(READ_REPOSITORY));

    let talk = setup.play(vec![tool("Bash", json!({ "command": "git filter-repo --path secrets.env" }))]);
    talk.spoke_once(0, "discarded");
    assert_eq!(world.by_hand("ls; git remote"), "secrets.env\n");
    setup.hookguard(&["undo"]);
    assert_eq!((world.snapshot(), world.by_hand(READ_REPOSITORY)), before);
}
