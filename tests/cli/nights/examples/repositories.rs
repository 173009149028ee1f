//! Repositories that are laid out otherwise, replaced or removed.

use super::{assert_has, end_turn, exits, garden, hidden, refuses, rows, turn};
use crate::nights::snapshot::repository;

#[test]
fn a_store_under_another_name_is_never_undone_as_files() {
    for (layout, folder) in [
        ("mv .git .bare; echo 'gitdir: ./.bare' > .git", "."),
        ("mv .git .bare; echo 'gitdir: ./.bare' > .git; git config core.bare true; git worktree add -q work", "work"),
        ("git init -q --separate-git-dir history", "."),
    ] {
        let mut world = garden();
        world.by_hand(layout);
        turn(&mut world, &format!("echo 1 > new.txt; cd {folder}; echo more >> roses.txt; git commit -qam more"));
        let objects = || world.by_hand("git cat-file --batch-all-objects --batch-check; git fsck --no-dangling");
        let (objects_before, git_before) = (objects(), repository(&world));
        let said = exits(&world, 0, &["undo", "--files-only", "--all"]);
        assert!(!world.path("new.txt").exists() && !said.contains("objects"), "{layout}: {said}");
        assert_eq!((objects(), repository(&world)), (objects_before, git_before), "{layout}");
    }
}

#[test]
fn nothing_is_written_into_another_repository_at_the_same_path() {
    let mut world = garden();
    turn(&mut world, "rm .env");
    world.by_hand("find . -mindepth 1 -delete; echo other > shop.txt");
    world.by_hand("git init -qb main; git add .; git commit -qm 'another start'");
    assert_has(&refuses(&world, &["undo"]), &["repository", "--force"]);
    exits(&world, 0, &["undo", "--force"]);
    assert_eq!(world.text(".env"), "GATE_CODE=4711\n");
}

#[test]
fn sessions_shows_a_loss_in_a_worktree_that_is_gone() {
    let mut world = garden();
    world.add_worktree("annex");
    let main_tree = std::mem::replace(&mut world.project, world.root.join("annex"));
    world.env.push(("CLAUDE_PROJECT_DIR", world.project.display().to_string()));
    world.put("sketch.md", rows("sketch"));
    hidden(&world, "git clean -qf").alarm("discarded", 0);
    end_turn(&mut world);

    world.project = main_tree;
    world.env.pop();
    world.by_hand("git worktree remove ../annex");
    assert_has(&exits(&world, 0, &["sessions"]), &["sketch.md", "hookguard restore"]);
}

#[test]
fn sessions_shows_a_loss_in_a_worktree_that_the_call_itself_removed() {
    for command in ["git worktree remove --force ../annex", "cd ../annex && git clean -qf && git worktree remove ."] {
        let mut world = garden();
        world.add_worktree("annex");
        world.put("../annex/sketch.md", rows("sketch"));
        assert_has(&world.bash(command).shown(), &["sketch.md"]);
        end_turn(&mut world);
        assert_has(&exits(&world, 0, &["sessions"]), &["sketch.md", "hookguard restore"]);
    }
}

#[test]
fn the_undo_of_a_merge_that_stopped_at_a_conflict_ends_the_merge() {
    let mut world = garden();
    world.by_hand("git switch -qc winter; sed -i s/roses2/frost/ roses.txt; git commit -qam frost; git switch -q main");
    world.by_hand("sed -i s/roses2/bloom/ roses.txt; git commit -qam bloom");
    let before = (world.snapshot(), repository(&world));
    turn(&mut world, "! git merge -q winter");
    let said = exits(&world, 0, &["undo"]);
    assert!(said.contains("roses.txt") && !said.contains("already as it was"), "{said}");
    assert_eq!((world.snapshot(), repository(&world)), before);
}

#[test]
fn restoring_a_call_brings_back_the_stash_entry_the_branch_or_the_repository() {
    for script in ["git stash drop -q", "git branch -qD winter", "rm -rf .git beds", "find . -mindepth 1 -delete"] {
        let mut world = garden();
        world.by_hand("git switch -qc winter; echo frost >> roses.txt; git commit -qam frost; git switch -q main");
        world.by_hand("echo idea >> tulips.txt; git stash -q");
        let before = (world.snapshot(), repository(&world));
        let reply = hidden(&world, script);
        reply.alarm("discarded", 0);
        end_turn(&mut world);
        crate::tree::follow(&world, &reply);
        assert_eq!((world.snapshot(), repository(&world)), before, "{script}");
        world.by_hand("git fsck");
    }
}

#[test]
fn a_commit_that_was_pushed_or_built_on_stays_and_its_changes_go() {
    for later in ["git push -q origin main", "echo mine >> tulips.txt; git commit -qam mine"] {
        let mut world = garden();
        world.by_hand("git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q");
        turn(&mut world, "echo more >> roses.txt; git commit -qam more");
        world.by_hand(later);
        let refs = || world.by_hand("git show-ref --head; git ls-remote origin");
        let before = refs();
        assert_has(&exits(&world, 0, &["undo"]), &["roses.txt", "main"]);
        assert_eq!((world.text("roses.txt"), refs()), (rows("roses.txt"), before), "{later}");
    }
}
