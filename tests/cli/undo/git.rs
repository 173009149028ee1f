//! Undoing a turn in which git brought work that is not the agent's.

use super::*;
#[cfg(unix)]
use crate::repository::state;

/// The branch `up` has a new first line in `a.py`, in which the user has uncommitted work.
#[cfg(unix)]
fn behind_upstream() -> World {
    let world = at_work();
    world.by_hand("git stash -q; git switch -qc up; sed -i 1iupstream a.py; git commit -qam up");
    world.by_hand("git switch -q main; git stash pop -q");
    world
}

/// Runs the commands as a turn, undoes it, and gives what that prints.
fn undo_turn(world: &mut World, commands: &[&str], flags: &[&str]) -> String {
    for command in commands {
        assert_eq!(world.bash(command).status, 0);
    }
    end_turn(world);
    let ran = world.run(&[&["undo"], flags].concat());
    assert_eq!(ran.status, 0, "{commands:?}: {ran:?}");
    ran.out
}

/// Under Wine, hookguard finds no git to move commits with.
#[test]
#[cfg(unix)]
fn upstreams_lines_go_with_the_merge_or_stay_with_it() {
    let edit = "sed -i s/step_5/renamed/ a.py";
    let turns: [&[&str]; 7] = [
        &["git rebase -q --autostash up", edit],
        &[edit, "git merge -q --autostash up"],
        &[edit, "git stash -q && git merge -q up && git stash pop -q", "echo more >> a.py"],
        &[edit, "git stash -q", "git merge -q up", "git stash pop -q"],
        &[edit, "git stash -q && git merge -q up", "git stash pop -q"],
        &[edit, "git stash -q", "git merge -q up && git stash pop -q"],
        &[edit, "git stash -q", "git merge -q up && git stash apply -q"],
    ];
    for commands in turns {
        let mut world = behind_upstream();
        let (before, with_upstream) = (state(&world), format!("upstream\n{}", world.text("a.py")));
        undo_turn(&mut world, commands, &[]);
        assert_eq!(state(&world), before, "{commands:?}");

        assert_eq!(world.run(&["redo"]).status, 0);
        let ran = world.run(&["undo", "--files-only"]);
        assert_eq!((ran.status, world.text("a.py")), (0, with_upstream), "{commands:?}: {ran:?}");
        refused(&world.run(&["undo"]), "nothing to undo");
    }
}

#[test]
#[cfg(unix)]
fn a_rebase_and_the_users_stash_go_back_with_the_edits_among_them() {
    let rows: [(&str, &[&str]); 6] = [
        ("true", &["git rebase -q --autostash up && echo more >> a.py"]),
        ("sed -i 1iours a.py", &["git rebase -q --autostash up", "sed -i '/^[<=>]/d' a.py"]),
        ("git stash -q", &["git stash apply -q", "git stash drop -q"]),
        ("git stash -qu", &["git stash pop -q"]),
        ("git stash -qu", &["git stash pop -q", "echo more >> a.py; rm notes.md"]),
        ("git stash -qu", &["git stash pop -q", "git stash -qu", "git stash pop -q"]),
    ];
    for (by_user, commands) in rows {
        let mut world = behind_upstream();
        world.by_hand(by_user);
        let before = state(&world);
        undo_turn(&mut world, commands, &[]);
        assert_eq!(state(&world), before, "{commands:?}");
    }
}

#[test]
fn with_files_only_work_from_the_users_stash_stays() {
    let turns: [&[&str]; 3] = [
        &["git stash pop -q"],
        &["git stash pop -q", "echo more >> a.py; echo more >> new/d.py; rm notes.md"],
        &["git stash pop -q", "git stash -qu", "git stash pop -q"],
    ];
    for commands in turns {
        let mut world = at_work();
        world.put("new/d.py", "mine\n");
        let with_work = world.snapshot();
        world.by_hand("git stash -qu");
        let said = undo_turn(&mut world, &[commands, &["echo 1 > made.txt"]].concat(), &["--files-only"]);
        assert!(said.contains("dropped the stash entry"), "{commands:?}: {said}");
        assert_eq!(world.snapshot(), with_work, "{commands:?}");
        refused(&world.run(&["undo"]), "nothing to undo");
    }
}

#[test]
#[cfg(unix)]
fn a_worktree_comes_back_only_if_it_was_there_before_the_turn() {
    // File times lag the clock.
    let add = "sleep 0.05; git worktree add -q ../wt";
    for remove in ["git worktree remove --force ../wt", "rm -rf ../wt"] {
        for is_of_turn in [true, false] {
            let mut world = at_work();
            let before = world.snapshot();
            if is_of_turn {
                world.bash(add).calm();
            } else {
                world.by_hand(add);
            }
            undo_turn(&mut world, &["echo more >> b.py; cd ../wt; echo more >> b.py", remove], &[]);
            assert_eq!(world.snapshot(), before);
            assert_eq!([world.path("../wt").exists(), world.path("../wt/a.py").exists()], [!is_of_turn; 2], "{remove}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_worktree_with_only_the_agents_edits_is_not_the_users_loss() {
    let world = at_work();
    world.by_hand("git worktree add -q ~/wt");
    world.bash("cd ~/wt && echo more >> b.py").calm();
    world.bash("git worktree remove --force ~/wt").calm();
}

#[test]
#[cfg(unix)]
fn the_users_work_in_a_turns_worktree_comes_back() {
    let mut world = at_work();
    world.bash("sleep 0.05; git worktree add -q ~/wt").calm();
    world.put("../home/wt/mine.md", "mine\n");
    undo_turn(&mut world, &["git worktree remove --force ~/wt"], &[]);
    assert_eq!(world.by_hand("ls -A ~/wt"), "mine.md\n");
}

#[test]
fn a_commit_of_the_users_between_the_agents_keeps_the_branch_where_it_is() {
    let mut world = at_work();
    let original = world.text("b.py");
    world.bash("echo one >> b.py; git commit -qm one b.py").calm();
    end_turn(&mut world);
    world.by_hand("git commit -qm mine a.py");
    let said = undo_turn(&mut world, &["echo two >> b.py; git commit -qm two b.py"], &["--session", "last"]);
    assert!(said.contains("the branch main stays"), "{said}");
    assert_eq!((world.text("b.py"), &*world.by_hand("git log -3 --format=%s")), (original, "two\nmine\none\n"));
}

#[test]
#[cfg(unix)]
fn what_the_user_stashed_or_dropped_between_the_agents_entries_stays_so() {
    let mut world = at_work();
    world.by_hand("git stash -qm unwanted");
    world.bash("echo one >> b.py; git stash -qm one").calm();
    end_turn(&mut world);
    world.by_hand("git stash drop -q 'stash@{1}'; echo mine >> a.py; git stash -qm mine");
    undo_turn(&mut world, &["echo two >> b.py; git stash -qm two"], &["--session", "last"]);
    assert_eq!(world.by_hand("git stash list --format=%s"), "On main: mine\n");
}
