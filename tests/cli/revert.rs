//! Is it still there?

use std::fs::{self, File};

use serde_json::json;

use crate::world::{World, code};

fn edited() -> World {
    let world = World::new();
    world.put("a.py", code(10));
    world.edit("a.py", "value + 3", "other * 300").silent();
    world
}

fn committed() -> World {
    let world = World::new();
    world.put("a.py", code(10));
    world.bash("git init -qb main && git config user.name t && git config user.email t@example.com && git add . && git commit -qm start").silent();
    world.edit("a.py", "value + 3", "other * 300").silent();
    world
}

#[test]
fn work_undone_from_outside_is_told_once_and_can_be_restored() {
    let undoings: [fn(&World); 5] = [
        |world| drop(world.put("a.py", code(10))),
        |world| drop(world.put("a.py", code(10) + "# typed into the old buffer\n")),
        |world| drop(world.put("a.py", &world.text("a.py")[..200])),
        |world| drop(world.put("a.py", "")),
        |world| fs::remove_file(world.path("a.py")).unwrap(),
    ];
    for undo in undoings {
        let world = edited();
        let work = world.text("a.py");
        undo(&world);
        let reply = world.bash("ls");
        reply.alarm("reverted", 0);
        assert!(reply.shown().contains("hookguard restore ") && !reply.told().contains("restore"), "{reply:?}");
        world.bash("ls").silent();
        world.stop("I updated `a.py`.").alarm("false-claim", 2);
        assert_eq!(world.verdicts(), ["verified", "reverted"]);
        assert_eq!((world.run(&["restore", "a.py"]).status, world.text("a.py")), (0, work));
    }
}

#[test]
fn at_a_stop_only_the_user_hears_of_it_even_if_size_and_mtime_are_the_same() {
    let world = World::new();
    let path = world.put("a.txt", "one\n");
    world.edit("a.txt", "one", "uno").silent();
    std::thread::sleep(std::time::Duration::from_millis(20));
    world.bash("true").silent();
    let mtime = path.metadata().unwrap().modified().unwrap();
    File::options().write(true).open(world.put("a.txt", "one\n")).unwrap().set_modified(mtime).unwrap();
    let reply = world.stop("Done.");
    assert!(
        reply.status == 0 && reply.told().is_empty() && reply.shown().contains("hookguard reverted: "),
        "{reply:?}"
    );
}

#[test]
fn every_call_whose_work_went_is_reverted() {
    let world = edited();
    let first = world.text("a.py");
    world.edit("a.py", "value + 5", "five").silent();
    world.edit("a.py", "value + 6", "six").silent();
    world.put("a.py", first);
    world.stop("");
    let reverted = world.records().into_iter().filter(|record| record["verdict"] == "reverted");
    assert_eq!(reverted.map(|record| record["id"].clone()).collect::<Vec<_>>(), ["toolu_0003", "toolu_0002"]);
}

#[test]
fn a_revert_is_noticed_when_the_next_edit_starts_from_it() {
    let world = edited();
    world.put("a.py", code(10));
    let reply = world.edit("a.py", "value + 5", "five");
    reply.alarm("reverted", 0);
    let shown = reply.shown();
    let command: Vec<_> = shown.split_once(": hookguard ").unwrap().1.split(' ').collect();
    let both = code(10).replace("value + 3", "other * 300").replace("value + 5", "five");
    assert_eq!((world.run(&command).status, world.text("a.py")), (0, both));
}

#[test]
fn bringing_back_one_file_of_a_command_leaves_its_others() {
    let world = World::new();
    let paths = ["a.txt", "b.txt"].map(|name| world.put(name, "one two three\n"));
    world.bash("sed -i s/one/uno/ a.txt b.txt").calm();
    fs::write(&paths[0], "one two three\n").unwrap();
    world.bash("true").alarm("reverted", 0);
    assert_eq!(world.run(&["restore", "0001"]).status, 0);
    assert_eq!([world.text("a.txt"), world.text("b.txt")], ["uno two three\n"; 2]);
}

#[test]
fn what_the_agent_does_by_other_means_is_no_revert() {
    for tool in ["ExitWorktree", "mcp__files__move_file", "mcp__files__read_file"] {
        let world = edited();
        world.call(tool, json!({})).before().silent();
        fs::remove_file(world.path("a.py")).unwrap();
        world.stop("").removed();
    }

    let world = committed();
    let call = world.call("Bash", json!({ "command": "git checkout -q other; make", "run_in_background": true }));
    call.before().silent();
    call.after(json!({ "backgroundTaskId": "b1" })).silent();
    world.put("a.py", code(10));
    world.bash("true").silent();
}

#[test]
#[cfg(unix)]
fn a_change_through_a_link_is_no_revert() {
    let world = World::new();
    std::os::unix::fs::symlink(world.put("AGENTS.md", "one\n"), world.path("CLAUDE.md")).unwrap();
    world.bash("echo two >> CLAUDE.md").silent();
    world.edit("AGENTS.md", "one\ntwo", "one").silent();
    world.stop("").silent();
}

#[test]
fn a_discarding_command_that_leaves_the_work_gets_no_receipt() {
    for command in [
        "git stash -q && echo 'more = 1' >> a.py && git commit -qam more && git stash pop -q",
        "git clean -fq && sed -i 's/other . 300/other * 400/' a.py",
    ] {
        let reply = committed().bash(command);
        assert!(!reply.told().contains("discarded"), "{command}: {reply:?}");
    }
}

#[test]
fn a_reset_is_told_even_if_the_work_began_from_uncommitted_text() {
    let world = committed();
    world.bash("git commit -qam first").silent();
    world.put("b.py", code(10));
    world.bash("git add b.py && git commit -qm second").silent();
    world.put("b.py", code(10) + "mine = 1\n");
    world.edit("b.py", "mine = 1", "mine = 2").silent();
    let told = world.bash("git reset -q --hard").told();
    assert!(told.contains("hookguard discarded: ") && told.contains("b.py") && !told.contains("a.py"), "{told}");
}

#[test]
fn other_changes_are_no_alarm() {
    let changes: [fn(&mut World); 9] = [
        |world| drop(world.put("a.py", world.text("a.py").replace("def step_9(value):\n    return value + 9\n\n", ""))),
        |world| drop(world.put("a.py", world.text("a.py").replace("    ", "\t"))),
        |world| drop(world.put("a.py", world.text("a.py").replace("other * 300", "other * 400"))),
        |world| drop(world.put("a.py", world.text("a.py") + "more = 1\n")),
        |world| world.edit("a.py", "other * 300", "value + 3").silent(),
        |world| world.bash("mv a.py b.py").silent(),
        |world| world.bash("sed -i 's/other . 300/value + 3/' a.py").calm(),
        |world| {
            world.stop("").silent();
            world.put("a.py", code(10));
        },
        // An interrupted turn has no stop.
        |world| {
            world.put("a.py", code(10));
            world.prompt = "prompt-2".into();
        },
    ];
    for change in changes {
        for runs_a_command in [true, false] {
            let mut world = edited();
            change(&mut world);
            if runs_a_command {
                world.bash("true").silent();
            }
            world.stop("").silent();
        }
    }
}

#[test]
fn the_agents_own_discard_gets_a_receipt_with_the_way_back() {
    for command in ["git reset -q --hard", "git checkout -- a.py", "git restore .", "sh undo.sh"] {
        let mut world = committed();
        let work = world.text("a.py");
        world.put("undo.sh", "git checkout -q .");
        world.stop("").silent();
        world.prompt = "prompt-2".into();
        let reply = world.bash(command);
        reply.calm();
        assert!(
            reply.told().contains("discarded your uncommitted changes") && reply.told().ends_with("restore toolu_0003"),
            "{command}: {reply:?}"
        );
        world.stop("").silent();
        assert_eq!((world.run(&["restore", "a.py"]).status, world.text("a.py")), (0, work), "{command}");
    }
    for command in
        ["git stash -q && git stash pop -q", "git switch -qc topic && git commit -qam x && git switch -q main"]
    {
        let world = committed();
        world.bash(command).silent();
        world.stop("").silent();
    }
}

#[test]
fn a_command_in_the_background_is_judged_at_the_stop() {
    let world = edited();
    let work = world.text("a.py");
    let call = world.call("Bash", json!({ "command": "sleep 1; rm a.py", "run_in_background": true }));
    call.before().silent();
    call.after(json!({ "backgroundTaskId": "b1" })).silent();
    fs::remove_file(world.path("a.py")).unwrap();
    world.bash("true").removed();
    world.stop("").silent();
    assert_eq!(world.verdicts(), ["verified", "observed"]);
    assert_eq!((world.run(&["restore", "a.py"]).status, world.text("a.py")), (0, work));
}

#[test]
fn an_old_buffer_is_noticed_when_both_added_at_the_end() {
    let world = World::new();
    world.put("notes.md", "- one\n");
    world.edit("notes.md", "one", "one\n- two\n- three").silent();
    world.put("notes.md", "- one\n- mine\n");
    world.bash("true").alarm("reverted", 0);
}

#[test]
fn a_fixer_under_the_agents_commit_is_no_alarm() {
    let world = committed();
    world.bash("git commit -qam work").silent();
    world.edit("a.py", "def step_0", "import os\ndef step_0").silent();
    world.put(".git/hooks/pre-commit", "#!/bin/sh\ngit show HEAD:a.py > a.py\n");
    world.sh("chmod +x .git/hooks/pre-commit").silent();
    world.bash("git commit -qam import").calm();
}
