//! Moving refs, the stash list and staging through git.

use super::{comes_back, exits, hidden, made_by, state, turn};
use crate::world::{BINARY, Ran};

const BUSY: &str =
    "git stash drop -q; echo more >> b.txt; git commit -qam more; git switch -qc next; git tag v2; git rm -q b.txt";

#[test]
fn undo_and_redo_run_none_of_the_projects_programs_and_leave_a_reflog_entry() {
    for start in ["start", "GIT_DEFAULT_REF_FORMAT=reftable start"] {
        let mut world = made_by(&format!("{start}; work"));
        world.by_hand(
            r#"printf '#!/bin/sh\ntouch "$HOME/ran"; cat\n' > ../spy; chmod +x ../spy
               for hook in reference-transaction post-index-change post-checkout; do cp ../spy .git/hooks/$hook; done
               echo new > recent.txt; touch -t 203701010000 recent.txt; git add recent.txt
               git config filter.spy.clean "$PWD/../spy"; git config filter.spy.required true
               echo '* filter=spy' > .git/info/attributes"#,
        );
        let before = state(&world);
        turn(&mut world, BUSY);
        let after = state(&world);
        for (verb, wanted) in [("undo", before), ("redo", after)] {
            world.by_hand("rm -f ~/ran");
            exits(&world, 0, &[verb]);
            assert!(!world.home.join("ran").exists(), "{verb}");
            assert_eq!(state(&world), wanted);
            assert!(world.by_hand("git reflog -1 main").contains(&format!("hookguard {verb}")));
        }
    }
}

#[test]
fn without_git_or_with_a_lock_nothing_is_half_done() {
    let mut world = made_by("start; work");
    let before = state(&world);
    turn(&mut world, BUSY);
    let after = state(&world);
    let ran = Ran::of(world.command(BINARY).arg("undo").env("PATH", &world.home), b"");
    assert!(ran.status == 1 && ran.err.contains("git is not on the PATH"), "{ran:?}");
    for lock in ["index.lock", "HEAD.lock", "refs/heads/main.lock"] {
        let path = world.put(&format!(".git/{lock}"), "");
        assert!(exits(&world, 1, &["undo"]).contains(lock));
        std::fs::remove_file(path).unwrap();
    }
    assert_eq!(state(&world), after);
    exits(&world, 0, &["undo"]);
    assert_eq!(state(&world), before);
}

#[test]
fn a_turn_that_commits_the_users_work_and_resets_it_away_is_the_latest() {
    let mut world = made_by("start");
    turn(&mut world, "echo earlier > earlier.txt; git add .; git commit -qm earlier");
    world.by_hand("echo unsaved >> a.txt; echo notes > notes.md");
    let before = state(&world);
    hidden(&world, "git add -A; git commit -qm all");
    turn(&mut world, "git reset -q --hard HEAD~1");
    let after = state(&world);
    assert!(exits(&world, 0, &["diff"]).contains("changed files only through git"));
    for (verb, wanted) in [("undo", before), ("redo", after)] {
        exits(&world, 0, &[verb]);
        assert_eq!(state(&world), wanted, "{verb}");
    }
}

#[test]
fn a_turn_that_only_visits_other_commits_is_not_the_latest() {
    let mut world = made_by("start; for name in a b; do echo more >> $name.txt; git commit -qam $name; done");
    let before = state(&world);
    turn(&mut world, "echo new > new.txt");
    hidden(&world, "git switch -qd main~2");
    hidden(&world, "git switch -qd main~1");
    turn(&mut world, "git switch -q main");
    exits(&world, 0, &["undo"]);
    assert_eq!(state(&world), before);
}

#[test]
fn sessions_and_show_say_what_moved() {
    let mut world = made_by("start");
    turn(&mut world, "git commit -q --allow-empty -m two");
    let commits = world.by_hand("git log --reverse --format=%h");
    let step = format!("main {}", commits.trim().replace('\n', " -> "));
    assert!(exits(&world, 0, &["sessions"]).contains(&step));
    assert!(exits(&world, 0, &["show", "toolu_0001"]).contains(&step));
}

#[test]
fn the_steps_of_two_repositories_stay_apart_and_name_the_inner_one() {
    let mut world = made_by("start; echo inner > .git/info/exclude; mkdir inner; (cd inner; start)");
    turn(&mut world, "git commit -q --allow-empty -m two; git -C inner commit -q --allow-empty -m two");
    let step = |folder: &str| {
        let commits = world.by_hand(&format!("git -C {folder} log --reverse --format=%h"));
        format!("main {}", commits.trim().replace('\n', " -> "))
    };
    for arguments in [&["sessions"][..], &["diff"], &["show", "toolu_0001"]] {
        let said = exits(&world, 0, arguments);
        assert!(said.contains(&step(".")) && said.contains(&format!("in inner: {}", step("inner"))), "{said}");
    }
}

#[test]
fn what_the_user_did_in_git_since_stays() {
    let mut world = made_by("start; work");
    turn(&mut world, "git stash drop -q; git branch agents; git branch -f idea; git add a.txt");
    world.by_hand(
        "git branch -f idea $(git commit-tree -m mine HEAD^{tree}); echo later >> b.txt; git stash -q -- b.txt",
    );
    world.by_hand("echo later >> src/c.txt; git add src");
    let idea = world.by_hand("git rev-parse idea");
    assert!(exits(&world, 0, &["undo"]).contains("the branch idea stays"));
    let now = world
        .by_hand("git rev-parse idea; git branch --list agents; git stash list | wc -l | tr -d ' '; git status -s");
    assert_eq!(now, format!("{idea}2\nMM a.txt\nM  src/c.txt\n"));
}

#[test]
fn a_branch_of_another_worktree_is_not_the_calls() {
    let mut world = made_by("start; git worktree add -q ../side");
    turn(&mut world, "echo more >> a.txt; git -C ../side commit -q --allow-empty -m theirs");
    exits(&world, 0, &["undo"]);
    assert_eq!(world.by_hand("git log -1 --format=%s side; git status -s"), "theirs\n");
}

#[test]
fn folders_come_and_go_with_a_checkout() {
    let mut world =
        made_by("start; git switch -qc moved; git mv src lib; git commit -qm moved; git switch -q main; chmod 700 src");
    comes_back(&mut world, "git switch -q moved").silent();
    turn(&mut world, "git switch -q moved; echo 1 > new");
    exits(&world, 0, &["undo", "--files-only"]);
    assert_eq!(world.by_hand("ls"), "a.txt\nb.txt\nlib\n");
}

#[test]
fn every_kind_of_staged_entry_comes_back() {
    let sparse = "start; git sparse-checkout set --sparse-index other; echo more >> a.txt; git add a.txt";
    let odd = "start; echo 1 > new; git add -N new; chmod +x b.txt; git add b.txt; git rm -q --cached src/c.txt";
    for layout in [sparse, odd, "git init -qb main; echo 1 > first; git add first"] {
        let mut world = made_by(layout);
        let status = world.by_hand("git status -s");
        comes_back(&mut world, "git add -A; git commit -qm all").calm();
        assert_eq!(world.by_hand("git status -s"), status);
    }
}
