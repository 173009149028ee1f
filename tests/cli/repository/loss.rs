//! Work that was only in commits.

#[cfg(unix)]
use super::{exits, turn};
use super::{hidden, made_by};

/// The branch `idea` and `main` have each changed one line of `a.txt`.
const DIVERGED: &str = "start; git switch -qc idea; sed -i s/a3/thought/ a.txt; git commit -qam idea; \
                        git switch -q main; sed -i s/a3/other/ a.txt; git commit -qam main";
/// A colleague has pushed a commit, which has been fetched.
const BEHIND: &str = "start; git clone -q --bare . ../origin; git remote add origin ../origin; git clone -q ../origin ../other; \
                      (cd ../other; echo theirs > t.txt; git add .; git commit -qm theirs; git push -q); git fetch -q";

#[test]
fn tidying_history_loses_nothing() {
    let world = made_by("start; work; git commit -qam more");
    for script in [
        "git commit -q --amend -m better",
        "sed -i s/unsaved/saved/ a.txt; git commit -qa --amend --no-edit",
        "git rebase -q main idea; git switch -q main",
        "git merge -q --squash idea; git commit -qm squashed",
        "git branch -qD idea",
        "git reset -q --soft HEAD~2; git commit -qm both",
        "echo more >> b.txt; echo new > new.txt; git add .; git commit -qm new",
        "git reflog expire --expire=now HEAD main; git gc -q --prune=now",
    ] {
        println!("{script}");
        hidden(&world, script).calm();
    }
}

#[test]
fn the_users_file_may_be_added_to_and_committed_in_one_call() {
    let world = made_by("start; seq 9 > mine.txt; echo mine, and a few more words >> a.txt");
    world.bash("echo more >> mine.txt; sed -i s/mine/ours/ a.txt; git add .; git commit -qm all").calm();
}

#[test]
fn each_dropped_commit_is_named() {
    let in_rebase = format!("{DIVERGED}; git switch -q idea; git rebase -q main || true");
    for (layout, dropped, script) in [
        (DIVERGED, "idea", "git branch -qD idea"),
        (DIVERGED, "idea", "git rebase -q main idea || git rebase --skip"),
        (&in_rebase, "idea", "git rebase --skip"),
        (
            "start; echo 1 > new; echo 2 >> a.txt; git add .; git commit -qm two",
            "main",
            "git rm -q new; git commit -q --amend -m a",
        ),
        (
            "start; export GIT_AUTHOR_DATE='@1 +0000'; for n in 1 2; do echo my try $n >> a.txt; git stash -q; done",
            "stash@{1}",
            "git stash drop -q stash@{1}",
        ),
        (BEHIND, "origin/main", "git commit -q --allow-empty -m ours; git push -qf origin main"),
    ] {
        let world = made_by(layout);
        let commit = world.by_hand(&format!("git rev-parse --short {dropped}"));
        let reply = hidden(&world, script);
        reply.alarm("discarded", 0);
        assert!(reply.shown().contains(commit.trim()), "{script}: {reply:?}");
    }
}

#[test]
fn all_dropped_commits_are_counted() {
    let world = made_by("start; for n in $(seq 60); do echo $n >> a.txt; git commit -qam $n; done");
    assert!(hidden(&world, "git reset -q --hard HEAD~60").shown().contains("in 60 commits"));
}

#[test]
fn a_fetch_that_drops_commits_is_not_the_calls_loss() {
    let world = made_by(&format!("{BEHIND}; cd ../other; git push -qf origin HEAD~:main"));
    hidden(&world, "git fetch -q").silent();
}

#[test]
#[cfg(unix)]
fn a_checkout_over_a_resolved_conflict_or_an_ignored_folder_is_a_loss() {
    let merging = format!("{DIVERGED}; git merge -q idea || true; sed -i '/^[<=>]/d' a.txt");
    let ignored = "start; git switch -qc idea; echo 1 > data; git add data; git commit -qm data; git switch -q main; \
                   echo data/ > .git/info/exclude; mkdir data; seq 20 > data/rows.csv";
    for (layout, script) in [
        (&*merging, "git checkout -qm a.txt"),
        (&format!("{merging}; git add a.txt"), "git checkout -qm a.txt"),
        (ignored, "git switch -q idea"),
    ] {
        super::comes_back(&mut made_by(layout), script).alarm("discarded", 0);
    }
}

#[test]
#[cfg(unix)]
fn restoring_one_branch_leaves_the_offer_for_another() {
    let mut world = made_by(
        "start; for name in one two; do git switch -qc $name main; seq -f $name%g 5 > $name.txt; \
         git add .; git commit -qm $name; done; git switch -q main",
    );
    turn(&mut world, "git branch -qD one");
    turn(&mut world, "git branch -qD two");
    exits(&world, 0, &["restore", "toolu_0002"]);
    let said = exits(&world, 0, &["sessions"]);
    assert!(said.contains("toolu_0001") && said.matches("already restored").count() == 1, "{said}");
}

#[test]
fn a_commit_that_adds_no_new_line_is_work_too() {
    for edit in ["sed -i /a4/d a.txt", "sed -i s/a4/a8/ a.txt", "sort -ro a.txt a.txt"] {
        let on_branch = "git switch -qc idea; git commit -qam idea; git switch -q main";
        for (setup, script, is_lost) in [
            ("git commit -qam fix", "git reset -q --hard HEAD~", true),
            (on_branch, "git branch -qD idea", true),
            ("git stash -q", "git stash drop -q", true),
            ("git stash -q", "git stash pop -q", false),
            ("git commit -qam fix", "git reset -q HEAD~", false),
            ("echo b >> b.txt; git commit -qam fix", "git checkout -q HEAD~ a.txt; git commit -q --amend -m b", false),
            (on_branch, "git merge -q --squash idea; git commit -qm squashed; git branch -qD idea", false),
        ] {
            let said = hidden(&made_by(&format!("start; {edit}; {setup}")), script).told();
            assert_eq!(said.contains("threw away committed work"), is_lost, "{edit}; {script}: {said}");
        }
    }
}
