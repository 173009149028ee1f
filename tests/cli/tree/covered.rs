//! Which files are watched, and where their content is.

use serde_json::json;

use super::{at_work, follow, history};
use crate::world::World;

/// Runs the script as a command whose text says nothing.
fn opaque(world: &World, script: &str) -> crate::world::Ran {
    world.put("../script.sh", script);
    world.bash("sh ../script.sh")
}

#[test]
fn what_a_commit_holds_is_copied_only_once_it_changes() {
    let world = at_work();
    opaque(&world, "true").silent();
    assert!(world.state_holds("mine = 1") && world.state_holds("KEY=1") && !world.state_holds("# b.py"));
    opaque(&world, "echo other > b.py").calm();
    world.by_hand("rm -rf .git");
    assert_eq!(world.run(&["restore", "b.py"]).status, 0);
    assert!(world.text("b.py").starts_with("# b.py"));
}

#[test]
fn files_that_git_converts_come_back_with_the_bytes_that_they_had() {
    for (attributes, config) in [
        ("* text eol=crlf", "user.name t"),
        ("", "core.autocrlf true"),
        ("*.txt filter=caps", "filter.caps.smudge 'tr a-z A-Z'"),
    ] {
        let world = World::new();
        world.put("a.txt", "one\ntwo\n");
        world.git_init();
        world.put(".git/info/attributes", attributes);
        world.by_hand(&format!("git config {config}; rm a.txt; git checkout -q .; sleep 0.05; git status >/dev/null"));
        let before = world.snapshot();
        assert_ne!(world.text("a.txt"), "one\ntwo\n");
        opaque(&world, "rm a.txt");
        assert_eq!((world.run(&["restore", "0001"]).status, world.snapshot()), (0, before), "{attributes}");
    }
}

#[test]
fn only_rebuildable_folders_are_left_out() {
    for (has_git, name, is_watched) in [
        (true, "node_modules/x/a.js", false),
        (true, "data/a.csv", true),
        (true, "data/env/a.py", false),
        (true, "build/a.c", true),
        (true, "src/target/a.rs", true),
        (false, "node_modules/x/a.js", false),
        (false, "build/a.c", true),
        (false, "data/env/a.py", false),
    ] {
        let world = at_work();
        world.put("data/env/pyvenv.cfg", "");
        world.put(name, "one\n");
        world.by_hand(if has_git { "git add -f src; git commit -qm more --allow-empty" } else { "rm -rf .git" });
        opaque(&world, &format!("echo two > {name}"));
        assert_eq!(!history(&world, name).is_empty(), is_watched, "{has_git} {name}");
    }
}

#[test]
fn what_a_command_names_is_kept_wherever_it_is() {
    for name in ["node_modules/x/a.js", "../home/notes/a.txt", ".git/config"] {
        let world = at_work();
        world.put(name, "# one\n");
        world.bash(&format!("rm {name}")).blameless();
        assert_eq!((world.run(&["restore", name]).status, &*world.text(name)), (0, "# one\n"), "{name}");
    }
}

#[test]
fn nested_repositories_submodules_and_entered_trees_are_watched() {
    for (setup, command, name) in [
        ("git clone -q . inner", "sh -c 'cd $0; git checkout -q .' inner", "inner/b.py"),
        (
            "git -c protocol.file.allow=always submodule -q add ./ sub",
            "git submodule -q foreach git checkout -q .",
            "sub/b.py",
        ),
        ("git clone -q . ../other", "git -C ../other reset -q --hard", "../other/b.py"),
        ("git clone -q . ../other", "cd ../other && git checkout -q .", "../other/b.py"),
        ("git worktree add -q ../other", "git worktree remove --force ../other", "../other/b.py"),
    ] {
        let world = at_work();
        world.by_hand(setup);
        world.put(name, "mine\n");
        world.bash(command);
        assert_eq!((world.run(&["restore", name]).status, &*world.text(name)), (0, "mine\n"), "{command}");
    }
}

#[test]
fn a_removed_repository_comes_back_with_its_history() {
    for command in ["rm -rf .git", "cd .. && rm -rf project && mkdir project"] {
        let world = at_work();
        let state = || world.by_hand("git log --oneline; git status --short");
        let (before, files) = (state(), world.snapshot());
        world.bash(command);
        let ran = world.run(&["restore", "toolu_0001"]);
        assert_eq!((ran.status, world.snapshot(), state()), (0, files, before), "{command}: {ran:?}");
    }
}

#[test]
fn the_home_folder_is_never_a_tree_even_as_a_repository() {
    let mut world = World::new();
    world.put("../home/private.txt", "not the project's\n");
    world.project = world.home.clone();
    world.git_init();
    world.put("private.txt", "still not the project's\n");
    let call = world.call("Bash", serde_json::json!({ "command": "make" }));
    call.before().uncovered("home folder");
    call.after(serde_json::json!({})).silent();
    world.session = "session-2".into();
    world.project = world.home.join("app");
    world.put("a.txt", "one\n");
    let reply = world.bash("find . -name '*.txt' -delete");
    follow(&world, &reply);
    assert!(world.text("a.txt") == "one\n" && !world.state_holds("not the project's"));
}

#[test]
fn a_file_in_a_private_folder_is_not_copied_and_a_shredded_one_loses_its_copies() {
    let world = at_work();
    world.put("../home/.kube/config", "token-1\n");
    world.by_hand("chmod 700 ~/.kube");
    world.bash("sed -i s/1/2/ ~/.kube/config").calm();
    assert!(!world.state_holds("token-"));

    world.edit(".env", "KEY=1", "KEY=2").silent();
    let reply = world.bash("shred -u .env");
    reply.removed();
    assert!(reply.shown().ends_with("No copy was kept: it was shredded."), "{reply:?}");
    assert!(!world.state_holds("KEY="));
}

#[test]
fn the_hook_writes_nothing_in_the_project_or_its_repository() {
    let world = at_work();
    let listing = || world.by_hand("find . -printf '%p %s %m %T@\\n' | sort");
    let before = listing();
    world.bash("make 2>/dev/null").silent();
    world.stop("").silent();
    assert_eq!(listing(), before);
}

#[test]
fn what_a_project_ignores_is_not_copied_when_its_tree_is_swept_from_elsewhere() {
    let mut world = at_work();
    world.put(".claude/hookguard.toml", "ignore = [\"vault/\"]\n");
    world.put("vault/key.txt", "never copied\n");
    let call = world.call("Bash", json!({ "command": "git reset --hard" }));
    assert_eq!(call.before().status, 0);
    world.by_hand("git reset -q --hard");
    // The closing event's hook was killed, so any later look settles the call.
    let pending = std::fs::read_dir(world.state().join("calls")).unwrap().next().unwrap().unwrap().path();
    let ended = format!("\n{}", json!({ "Ended": jiff::Timestamp::now() }));
    std::fs::write(&pending, std::fs::read_to_string(&pending).unwrap() + &ended).unwrap();

    world.project = world.root.join("elsewhere");
    std::fs::create_dir(&world.project).unwrap();
    assert_eq!(world.run(&["report", "--check"]).status, 1);
    let copies = std::fs::read_dir(world.state().join("copies")).unwrap();
    let mut contents = copies.filter_map(|copy| std::fs::read(copy.unwrap().path()).ok());
    assert!(!contents.any(|content| content == b"never copied\n"));
}
