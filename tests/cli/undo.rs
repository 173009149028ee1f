//! `undo` and `redo`.

mod git;
mod moves;
#[cfg(unix)]
mod surroundings;
mod units;

use serde_json::json;

use crate::tree::at_work;
use crate::world::{Ran, World};

#[track_caller]
fn refused(ran: &Ran, why: &str) {
    assert!(ran.status == 1 && ran.err.contains(why), "{ran:?}");
}

/// The arguments of the command with which the text ends.
fn last_command(text: &str) -> Vec<&str> {
    text.rsplit_once("hookguard ").unwrap().1.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect()
}

fn end_turn(world: &mut World) {
    world.stop("");
    world.prompt += "+";
}

/// Under Wine, hookguard finds no git to move commits with.
#[test]
#[cfg(unix)]
fn a_turn_with_edits_commands_and_a_commit_goes_and_with_files_only_git_stays() {
    let mut world = at_work();
    let before = world.snapshot();
    world.edit("b.py", "value + 3", "other * 300").silent();
    world.write("new/deep/d.py", "pass\n").silent();
    world.bash("mv src lib; chmod +x a.py; git add -A; git commit -qm work").calm();
    end_turn(&mut world);
    let (after, git) = (world.snapshot(), || world.by_hand("git log --oneline; git ls-files -s"));
    let commits = git();

    assert_eq!((world.run(&["undo", "--dry-run"]).status, world.snapshot()), (0, after.clone()));
    let ran = world.run(&["undo", "--files-only"]);
    assert!(ran.status == 0 && ran.out.contains("hookguard redo"), "{ran:?}");
    assert_eq!((world.snapshot(), git()), (before, commits));
    refused(&world.run(&["undo"]), "nothing to undo");
    for _ in 0..2 {
        assert_eq!((world.run(&["redo"]).status, world.snapshot()), (0, after.clone()));
    }
}

#[test]
fn later_changes_are_merged_and_a_conflict_stops_everything() {
    for (old, new, is_conflict) in [("value + 8", "mine", false), ("other * 300", "other * 400", true)] {
        let mut world = at_work();
        let original = world.text("b.py");
        world.edit("b.py", "value + 3", "other * 300").silent();
        world.write("d.py", "pass\n").silent();
        end_turn(&mut world);
        world.put("b.py", world.text("b.py").replace(old, new));
        let before = world.snapshot();
        let ran = world.run(&["undo"]);
        if is_conflict {
            refused(&ran, "b.py");
            assert_eq!(world.snapshot(), before);
        } else {
            assert_eq!((ran.status, world.text("b.py")), (0, original.replace(old, new)));
        }
    }
}

#[test]
fn a_conflict_gives_the_command_for_the_turn_before_unless_paths_were_given() {
    let mut world = at_work();
    for name in ["a.py", "b.py"] {
        world.edit(name, "value + 3", "other * 300").silent();
        end_turn(&mut world);
    }
    world.put("b.py", "all new\n");
    refused(&world.run(&["undo"]), "hookguard undo --turn prompt-1\n");
    assert!(!world.run(&["undo", "b.py"]).err.contains("--turn"));
}

#[test]
fn with_files_only_what_git_brought_from_other_commits_stays() {
    for (ours, commands, [a, b]) in [
        (
            "echo ours > b.py; git commit -qam ours",
            "git merge -q other; echo both > b.py; git commit -qam merged",
            ["first", "ours"],
        ),
        ("true", "git rebase -q --autostash other; echo more > b.py", ["first", "theirs"]),
    ] {
        let mut world = at_work();
        world.by_hand(
            "git worktree add -qb other ../o; cd ../o; echo theirs > b.py; echo 1 > new.py; sed -i 1ifirst a.py",
        );
        world.by_hand(&format!("cd ../o; git add .; git commit -qm other; cd ../project; {ours}"));
        commands.split("; ").for_each(|command| world.bash(command).calm());
        end_turn(&mut world);
        let ran = world.run(&["undo", "--files-only"]);
        assert!(ran.status == 0 && world.path("new.py").exists(), "{ran:?}");
        assert!(world.text("a.py").starts_with(a) && world.text("a.py").ends_with("mine = 1\n"), "{commands}");
        assert_eq!(world.text("b.py").trim(), b);
    }
}

#[test]
#[cfg(unix)]
fn a_folders_mode_alone_is_a_change() {
    let mut world = at_work();
    let before = world.snapshot();
    world.bash("chmod -R 600 src").calm();
    world.bash("chmod 700 .").calm();
    end_turn(&mut world);
    assert_eq!((world.run(&["undo"]).status, world.snapshot()), (0, before));
}

#[test]
fn with_paths_it_finds_itself_done_rather_than_going_on() {
    let mut world = at_work();
    for (old, new) in [("value + 1", "first"), ("value + 5", "second")] {
        world.edit("b.py", old, new).silent();
        end_turn(&mut world);
    }
    for _ in 0..2 {
        assert_eq!(world.run(&["undo", "b.py"]).status, 0);
        assert!(world.text("b.py").contains("first") && !world.text("b.py").contains("second"));
    }
}

#[test]
fn a_turn_that_is_running_or_on_another_branch_needs_force() {
    let mut world = at_work();
    world.write("d.py", "pass\n").silent();
    refused(&world.run(&["undo"]), "still running");
    end_turn(&mut world);
    world.by_hand("git branch other; git add d.py; git commit -qm d; git switch -q other");
    refused(&world.run(&["undo"]), "on the branch main");
    assert_eq!(world.run(&["undo", "--force"]).status, 0);
}

#[test]
fn changes_that_came_along_to_another_branch_are_undone_there() {
    let mut world = at_work();
    world.write("d.py", "pass\n").silent();
    end_turn(&mut world);
    world.by_hand("git switch -qc other");
    assert!(world.run(&["undo"]).status == 0 && !world.path("d.py").exists());
}

#[test]
fn the_agent_can_undo_its_own_turn_without_an_alarm() {
    let world = at_work();
    let before = world.snapshot();
    world.edit("b.py", "value + 3", "other * 300").silent();
    let call = world.call("Bash", json!({ "command": "hookguard undo" }));
    call.before().silent();
    assert_eq!(world.run(&["undo"]).status, 0);
    call.after(json!({})).silent();
    world.stop("").silent();
    assert_eq!(world.snapshot(), before);
}

#[test]
fn a_programs_data_is_left_and_named_and_a_secrets_file_comes_back() {
    let mut world = at_work();
    world.put("app.db", "rows\n");
    world.put("../run.sh", "echo more >> app.db; echo KEY=2 > .env; echo x >> b.py");
    world.bash("sh ../run.sh").alarm("discarded", 0);
    end_turn(&mut world);
    let ran = world.run(&["undo"]);
    assert!(ran.status == 0 && ran.out.contains("ignored data") && ran.out.contains("app.db"), "{ran:?}");
    assert_eq!([world.text("app.db"), world.text(".env")], ["rows\nmore\n", "KEY=1\n"]);
}

#[test]
fn a_file_with_no_copy_is_told_and_its_turn_is_not_passed_over() {
    let mut world = at_work();
    world.write("first.py", "pass\n").silent();
    end_turn(&mut world);
    world.bash("rm notes.md b.py").removed();
    end_turn(&mut world);
    assert_eq!(world.run(&["forget", "notes.md"]).status, 0);
    refused(&world.run(&["undo"]), "notes.md");
    assert!(world.path("b.py").exists() && world.path("first.py").exists());
    refused(&world.run(&["undo"]), "hookguard undo --turn prompt-1");
    assert!(world.path("first.py").exists());
    assert!(world.run(&["undo", "--turn", "prompt-1"]).status == 0 && !world.path("first.py").exists());
}

#[test]
fn a_formatters_pass_goes_with_its_edit() {
    let mut world = at_work();
    let before = world.snapshot();
    world.edit("b.py", "value + 3", "other*300").silent();
    world.put("b.py", world.text("b.py").replace("other*300", "other * 300"));
    end_turn(&mut world);
    assert_eq!((world.run(&["undo"]).status, world.snapshot()), (0, before));
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_no_temp_file_and_a_retry_finishes() {
    let mut world = at_work();
    world.put("src/large.txt", "x".repeat(300_000));
    let before = world.snapshot();
    world.bash("rm -r src").removed();
    end_turn(&mut world);
    let limited = ["-c", "trap '' XFSZ; ulimit -f 100; exec \"$0\" undo", crate::world::BINARY];
    refused(&Ran::of(world.command("bash").args(limited), b""), "large.txt");
    assert_eq!(world.by_hand("ls -A src"), "c.py\n");
    assert_eq!((world.run(&["undo"]).status, world.snapshot()), (0, before));
}

#[test]
fn a_file_comes_back_as_a_call_left_it_or_after_it_has_gone_missing() {
    let mut world = World::new();
    let call = |world: &World, text: &str| {
        let call = world.write_call("a.txt", text);
        call.before().silent();
        world.put("a.txt", text);
        call.after(json!({})).calm();
        call.id
    };
    let first = call(&world, "one\n");
    call(&world, "two\n");
    end_turn(&mut world);
    world.by_hand("rm a.txt");
    for (args, text) in [(&["restore", "a.txt"][..], "two\n"), (&["restore", "a.txt", "--at", &first], "one\n")] {
        for _ in 0..2 {
            assert_eq!((world.run(args).status, &*world.text("a.txt")), (0, text));
        }
    }
}

#[test]
fn what_the_user_wrote_just_before_an_edit_that_was_not_seen_to_end_stays() {
    let mut world = at_work();
    world.bash("touch made.txt").calm();
    for name in ["b.py", "a.py"] {
        world.edit(name, "value + 3", "other * 300").silent();
    }
    let mine = world.text("b.py").replace("value + 6", "mine");
    world.put("b.py", &mine);
    let call = world.edit_call("b.py", "value + 9", "other * 900");
    call.before().silent();
    world.put("b.py", mine.replace("value + 9", "other * 900"));
    end_turn(&mut world);
    assert_eq!(world.run(&["undo"]).status, 0);
    assert_eq!(world.text("b.py"), mine.replace("other * 300", "value + 3"));
    assert!(world.run(&["log", "b.py"]).out.contains("outside"));
}

#[test]
fn a_forced_redo_says_how_to_get_back_what_it_replaced() {
    let mut world = at_work();
    world.write("d.py", "pass\n").silent();
    end_turn(&mut world);
    assert_eq!(world.run(&["undo"]).status, 0);
    world.put("d.py", "mine\n");
    refused(&world.run(&["redo"]), "--force");
    let said = world.run(&["redo", "--force"]).out;
    assert_eq!(world.text("d.py"), "pass\n");
    assert_eq!((world.run(&last_command(&said)).status, world.text("d.py")), (0, "mine\n".into()));
}

#[test]
fn a_path_that_only_an_earlier_turn_changed_gets_the_command_for_that_turn() {
    let mut world = at_work();
    let original = world.text("b.py");
    for name in ["b.py", "a.py"] {
        world.edit(name, "value + 3", "other * 300").silent();
        end_turn(&mut world);
    }
    assert!(world.run(&last_command(&world.run(&["diff", "b.py"]).err)).out.contains("other * 300"));
    let said = world.run(&["undo", "b.py"]).err;
    assert_eq!((world.run(&last_command(&said)).status, world.text("b.py")), (0, original));
}

#[test]
fn a_folder_that_went_in_several_calls_gets_the_command_for_all_of_it() {
    let mut world = at_work();
    world.put("src/d.py", "pass\n");
    let before = world.snapshot();
    world.bash("rm src/c.py");
    world.bash("rm src/d.py");
    end_turn(&mut world);
    let said = world.run(&["restore", "src"]).out;
    let advice = said.lines().find(|line| line.contains("1 other file")).unwrap();
    assert_eq!((world.run(&last_command(advice)).status, world.snapshot()), (0, before));
}

#[test]
fn a_removal_that_was_refused_does_not_own_the_users_next_edit() {
    let mut world = at_work();
    world.write("d.py", "pass\n").silent();
    world.call("Bash", json!({ "command": "rm notes.md" })).before().silent();
    world.put("notes.md", "my notes\nand more\n");
    end_turn(&mut world);
    assert_eq!(world.run(&["undo"]).status, 0);
    assert!(world.text("notes.md") == "my notes\nand more\n" && !world.path("d.py").exists());
}
