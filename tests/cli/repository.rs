//! Keeping a repository, and giving it back.

mod loss;
#[cfg(unix)]
mod others;
#[cfg(unix)]
mod rewind;
#[cfg(unix)]
mod room;
mod whole;

use serde_json::json;

use crate::world::{Ran, Snapshot, World};

/// Defines `start`, which makes a repository with one commit, and `work`, which gives it one of all that can be lost.
const STEPS: &str = r#"
    start() {
        git init -qb main "$@"; mkdir -p src
        for name in a b src/c; do seq -f "$name%g" 9 > $name.txt; done
        git add .; git commit -qm "start of ${PWD##*/}"
    }
    work() {
        git switch -qc idea; seq -f idea%g 5 > idea.txt; git add idea.txt; git commit -qm idea; git switch -q main
        git tag -am first v1; echo stashed >> b.txt; git stash -q
        echo staged >> a.txt; git add a.txt; echo unsaved >> a.txt
        git config my.setting 1; mkdir -p "$(git rev-parse --git-path hooks)"; echo true > "$(git rev-parse --git-path hooks)/mine"
    }"#;

const READ_REPOSITORIES: &str = r#"
    export GIT_CEILING_DIRECTORIES=${PWD%/*}
    find . -name .git -prune -print | sort | while read -r store; do (
        cd "${store%.git}"; echo "$store"
        git symbolic-ref -q HEAD; git show-ref --head; git stash list --format='%H %gs'; git ls-files -s
        git config --local --list; ls "$(git rev-parse --git-path hooks)"; git fsck --no-dangling --no-reflogs
    ) 2>&1; done"#;

/// The project's files, and all that git says of each repository in it.
pub fn state(world: &World) -> (Snapshot, String) {
    let mut files = world.snapshot();
    files.retain(|path, _| !path.starts_with(".bare") && !path.starts_with("store.git"));
    (files, world.sh(READ_REPOSITORIES).out)
}

/// The system's own git may be too old for reftables, and then keeps its refs in files.
pub fn use_newest_git(world: &mut World) {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let git = std::env::split_paths(&path).map(|folder| folder.join("git")).find(|git| git.is_file());
    if let Some(git) = git.filter(|_| cfg!(unix)) {
        world.by_hand(&format!("mkdir ../git; ln -s '{}' ../git", git.display()));
        world.put_on_path(&world.root.join("git"));
    }
}

/// A project as the script leaves it, which can use `start` and `work`.
fn made_by(script: &str) -> World {
    let mut world = World::new();
    use_newest_git(&mut world);
    let config = "[user]\nname = t\nemail = t@example.com\n[gc]\nauto = 0\n[protocol.file]\nallow = always\n";
    world.put("../home/.gitconfig", config);
    world.by_hand(&format!("{STEPS}\n{script}"));
    world
}

/// Runs a script in a call whose text says nothing of it. Returns the reply after it.
#[track_caller]
fn hidden(world: &World, script: &str) -> Ran {
    let call = world.call("Bash", json!({ "command": "make chores" }));
    assert_eq!(call.before().status, 0);
    world.by_hand(script);
    call.after(json!({ "stdout": "", "stderr": "" }))
}

/// The same as a whole turn.
#[track_caller]
fn turn(world: &mut World, script: &str) -> Ran {
    let reply = hidden(world, script);
    world.stop("");
    world.prompt += "+";
    reply
}

/// Runs hookguard, which must exit with this status. Returns all that it printed.
#[track_caller]
fn exits(world: &World, status: i32, args: &[&str]) -> String {
    let ran = world.run(args);
    assert_eq!(ran.status, status, "{args:?}: {ran:?}");
    ran.out + &ran.err
}

/// Runs the script as a turn, which `undo` must take back whole. Returns the reply after its call.
#[cfg(unix)]
#[track_caller]
fn comes_back(world: &mut World, script: &str) -> Ran {
    let (files, git) = state(world);
    assert!(!git.contains("not a git repository") && !git.contains("error"), "{git}");
    let reply = turn(world, script);
    let said = exits(world, 0, &["undo"]);
    let now = state(world);
    assert_eq!(now.1, git, "{script}\n{said}");
    assert_eq!(now.0, files, "{script}\n{said}");
    reply
}
