//! Work that git holds for a while: in a commit that is then reset, or a stash that is then dropped.

#[cfg(unix)]
use super::follow;
use super::{at_work, lines};
use crate::repository::use_newest_git;
use crate::world::World;

/// The same repository, with its refs in files and in reftables. An old git knows only the first.
fn in_each_format() -> [World; 2] {
    let mut in_tables = at_work();
    use_newest_git(&mut in_tables);
    in_tables.by_hand("GIT_DEFAULT_REF_FORMAT=reftable git clone -qn . ../clone; rm -rf .git; mv ../clone/.git .");
    in_tables.by_hand("git reset -q; git remote remove origin");
    [at_work(), in_tables]
}

/// Under Wine, hookguard finds no git to move commits with.
#[test]
#[cfg(unix)]
fn work_that_git_held_for_a_while_is_told_when_git_lets_go() {
    for (saving, losing) in [
        ("git add -A && git commit -qm work", "git reset -q --hard HEAD~1"),
        ("git add a.py && git commit -qm one && git add -A && git commit -qm two", "git reset -q --hard HEAD~2"),
        ("git checkout -q --detach && git add -A && git commit -qm work", "git checkout -q main"),
        ("git stash -qu", "git stash drop -q"),
        ("git stash -qu", "git stash clear"),
        ("git stash -qu", "git stash pop -q && git checkout -q . && git clean -fq"),
    ] {
        for (world, is_saved_by_user) in in_each_format().into_iter().zip([true, false]) {
            println!("{losing} {is_saved_by_user}");
            if is_saved_by_user {
                world.by_hand(saving);
            } else {
                world.bash(saving).calm();
            }
            let before = crate::repository::state(&world);
            let reply = world.bash(losing);
            reply.alarm("discarded", 0);
            world.by_hand("git reflog expire --expire=now --all; git gc -q --prune=now");
            follow(&world, &reply);
            assert_eq!(crate::repository::state(&world), before);
        }
    }
}

/// Under Wine, hookguard finds no git to move commits with.
#[test]
#[cfg(unix)]
fn a_stash_that_is_dropped_after_its_file_has_moved_on_is_told() {
    let world = at_work();
    world.by_hand("git stash -q; echo 'theirs = 1' >> a.py; git commit -qam theirs");
    let reply = world.bash("git stash drop -q");
    reply.alarm("discarded", 0);
    follow(&world, &reply);
    assert!(world.by_hand("git stash show -p").contains("+mine = 1"));
}

#[test]
fn commits_and_stashes_may_go_if_their_work_stays() {
    let commands = "
        git commit -qam work; git branch keep; git reset -q --hard HEAD~1
        git commit -qam work; git reset -q --soft HEAD~1; git commit -qm again
        git commit -qam work; git merge -q --no-edit other; git reset -q --hard ORIG_HEAD
        git commit -qam work; git rebase -q other; git reset -q --hard ORIG_HEAD
        git stash -qu; git stash apply -q; echo 'x = 2' >> a.py; git stash drop -q
        git stash -qu; git merge -q other; git stash pop -q
        git stash -q; git switch -q other; git stash apply -q; git commit -qam work; git switch -q main; git stash drop -q
    ";
    for steps in lines(commands) {
        for world in in_each_format() {
            world
                .by_hand("git worktree add -qb other ../o; cd ../o; sed -i '1i first = 1' a.py; git commit -qam other");
            world.by_hand("git worktree remove ../o");
            steps.split("; ").for_each(|command| world.bash(command).calm());
            world.stop("").silent();
            assert_eq!(world.run(&["report", "--json"]).json()["faults"], 0);
        }
    }
}

#[test]
fn a_worktree_with_no_work_of_its_own_may_go() {
    for world in in_each_format() {
        world.add_worktree("tree");
        world.bash("git worktree remove ../tree").calm();
        world.stop("").silent();
        assert_eq!(world.run(&["report", "--json"]).json()["faults"], 0);
    }
}

#[test]
fn work_that_goes_with_a_throwaway_branch_is_told_and_undone() {
    let leaving: [&[&str]; 2] = [
        &["git add -A && git commit -qm try", "git switch -q main"],
        &["git add -A && git commit -qm try && git switch -q main"],
    ];
    for (commands, branch) in leaving.into_iter().zip(["try", "tries/one"]) {
        for world in in_each_format() {
            let before = world.snapshot();
            world.bash(&format!("git switch -qc {branch}")).silent();
            world.edit("b.py", "value + 3", "other").silent();
            commands.iter().for_each(|command| world.bash(command).calm());
            let reply = world.bash(&format!("git branch -qD {branch}"));
            reply.alarm("discarded", 0);
            assert!(reply.shown().contains("notes.md"), "{reply:?}");
            world.stop("");
            assert_eq!((world.run(&["undo"]).status, world.snapshot()), (0, before));
        }
    }
}

#[test]
fn a_branch_may_go_if_its_work_stays_or_was_only_the_agents() {
    let commands = "
        git add -A; git commit -qm work; git switch -q main; git merge -q try; git branch -qd try
        git add -A; git commit -qm work; git switch -q main; git merge -q --squash try; git commit -qm all; git branch -qD try
        git add -A; git commit -qm work; git switch -q main; git cherry-pick try; echo 'x = 1' >> a.py; git branch -qD try
        git add -A; git commit -qm work; git switch -q main; git branch -m try kept
        git add -A; git commit -qm work; git tag kept; git switch -q main; git branch -qD try
        git add -A; git commit -qm work; git switch -q main; git switch -q try; git commit -q --amend -m other
        git commit -qm work b.py; git switch -q main; git branch -qD try
    ";
    for steps in lines(commands) {
        let world = at_work();
        world.bash("git switch -qc try").silent();
        world.edit("b.py", "value + 3", "other").silent();
        steps.split("; ").for_each(|command| world.bash(command).calm());
        world.stop("").silent();
    }
}

#[test]
fn undo_does_not_bring_back_an_edit_that_the_turn_stashed_and_dropped() {
    let world = at_work();
    let before = world.snapshot();
    world.edit("a.py", "value + 3", "other").silent();
    world.edit("b.py", "value + 3", "other").silent();
    world.bash("echo 'n = 1' > new.py").silent();
    world.bash("git stash -qu").calm();
    world.bash("git stash drop -q").alarm("discarded", 0);
    world.stop("");
    assert_eq!((world.run(&["undo"]).status, world.snapshot()), (0, before));
}
