//! What else has happened around a turn: a removed folder, a kill, staging, and a tree that was not watched.

use std::io::Read;
use std::process::Stdio;

use super::*;
use crate::repository::state;
use crate::world::BINARY;

#[test]
fn a_shell_in_a_removed_folder_can_bring_it_back() {
    for (folder, command) in [("src", "undo"), ("src", "restore c.py"), (".", "undo")] {
        let world = at_work();
        let (before, removed) = (state(&world), world.path(folder).canonicalize().unwrap());
        let mut shell = world.command("bash");
        shell.args(["-c", &format!("echo; read; \"$0\" {command}"), BINARY]).current_dir(&removed);
        let mut shell = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        shell.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();

        let call = world.call("Bash", json!({ "command": "make clean" }));
        call.before().calm();
        std::fs::remove_dir_all(&removed).unwrap();
        for payload in [call.payload("PostToolUse", json!({ "tool_response": {} })), world.payload("Stop", json!({}))] {
            Ran::of(world.command(BINARY).arg("hook").current_dir(&world.root), payload.to_string().as_bytes());
        }

        let output = shell.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.contains("cd \"$PWD\""), "{folder}, {command}: {said}");
        assert_eq!(state(&world), before, "{folder}, {command}");
    }
}

#[test]
fn redo_has_the_commit_of_a_killed_undo_whoever_looks_first() {
    for (does_hook_look, is_finished) in [(false, false), (true, false), (true, true)] {
        let mut world = at_work();
        world.bash("echo more >> b.py; git commit -qm more b.py").calm();
        end_turn(&mut world);
        let after = state(&world);

        let git = world.by_hand("command -v git");
        let dying = format!("#!/bin/sh\n{} \"$@\"\ncase \"$*\" in *update-ref*) kill -9 $PPID;; esac\n", git.trim());
        world.put("../dying/git", dying);
        let killed = world.sh(&format!("chmod +x ../dying/git; PATH=$PWD/../dying:$PATH '{BINARY}' undo; echo $?"));
        assert_eq!(killed.out, "137\n");
        if does_hook_look {
            world.bash("make --version || true");
            end_turn(&mut world);
        }
        if is_finished {
            assert_eq!(world.run(&["undo"]).status, 0);
        }
        let ran = world.run(&["redo"]);
        assert_eq!(state(&world), after, "{ran:?}");
    }
}

#[test]
fn a_dry_run_tells_of_a_locked_repository() {
    let mut world = at_work();
    world.bash("git commit -qam mine").calm();
    end_turn(&mut world);
    world.put(".git/index.lock", "");
    refused(&world.run(&["undo", "--dry-run"]), "nothing would be changed: git has locked");
}

#[test]
fn a_folder_that_stays_for_what_is_in_it_is_named() {
    let mut world = at_work();
    world.bash("mkdir app; echo code > app/main.py").calm();
    end_turn(&mut world);
    world.put("app/mine.py", "mine\n");
    let ran = world.run(&["undo"]);
    assert!(ran.status == 0 && ran.out.contains("hold other files:\n  app/\n"), "{ran:?}");
}

#[test]
fn what_was_restored_and_went_again_unseen_goes_back_with_the_rest() {
    let mut world = at_work();
    world.bash("touch made").calm();
    end_turn(&mut world);
    let before = world.snapshot();
    for script in ["rm -r src", "rm -r src b.py"] {
        world.by_hand(script);
        assert_eq!((world.run(&["restore", "."]).status, world.snapshot()), (0, before.clone()), "{script}");
    }
}

#[test]
fn restore_at_says_what_it_cannot_know_and_what_it_leaves() {
    let world = at_work();
    world.edit("b.py", "value + 3", "other").silent();
    let doubts = |at: &str| world.run(&["restore", ".", "--at", at, "--dry-run"]).err.contains("not have been watched");
    assert!(doubts("toolu_0001"));
    world.bash("touch made").calm();
    assert!(doubts("1h") && !doubts("toolu_0002"));
    refused(&world.run(&["restore", ".git", "--at", "1h"]), "leaves git alone");
}

#[test]
fn an_id_in_the_wrong_place_leads_to_the_right_command() {
    let mut world = at_work();
    world.bash("touch made").calm();
    end_turn(&mut world);
    refused(&world.run(&["restore", "prompt-1"]), "hookguard undo --turn prompt-1");
    refused(&world.run(&["undo", "toolu_0001"]), "hookguard restore toolu_0001");
}

#[test]
fn a_folder_for_caches_makes_no_turn_even_if_git_does_not_ignore_it() {
    let mut world = at_work();
    world.write("d.py", "pass\n").silent();
    end_turn(&mut world);
    world.put("../test.sh", "mkdir src/__pycache__; echo code > src/__pycache__/c.pyc");
    world.bash("sh ../test.sh").calm();
    end_turn(&mut world);
    assert!(world.run(&["undo"]).status == 0 && !world.path("d.py").exists());
}

#[test]
fn what_the_user_has_staged_since_is_mentioned_until_it_is_committed() {
    for (script, is_mentioned) in [("true", false), ("git add b.py", true), ("git commit -qam mine", false)] {
        let mut world = at_work();
        world.bash("echo more >> b.py").calm();
        end_turn(&mut world);
        world.by_hand(script);
        let ran = world.run(&["undo"]);
        assert!(ran.status == 0 && ran.out.contains("stays staged") == is_mentioned, "{script}: {ran:?}");
    }
}

#[test]
fn a_change_that_has_come_back_since_its_undo_is_not_said_to_be_gone() {
    let mut world = at_work();
    world.bash("echo more >> b.py").calm();
    end_turn(&mut world);
    world.by_hand("git stash -q");
    assert_eq!(world.run(&["undo"]).status, 0);
    world.by_hand("git stash pop -q");
    assert!(world.run(&["undo", "--turn", "prompt-1"]).out.contains("there has already been an undo"));
}
