//! Repositories that are removed, damaged, rewritten, moved or made.

use super::{exits, made_by, state, turn};

/// Under Wine, hookguard finds no git, and needs none for this.
#[test]
fn a_removed_repository_comes_back_without_git_and_goes_again() {
    let mut world = made_by("start; git gc -q; work");
    let before = state(&world);
    turn(&mut world, "rm -rf .git src").alarm("discarded", 0);
    let without_git = |verb| {
        let mut command = world.command(crate::world::BINARY);
        let ran = crate::world::Ran::of(command.arg(verb).env("PATH", &world.home), b"");
        assert_eq!(ran.status, 0, "{ran:?}");
    };
    without_git("undo");
    assert_eq!(state(&world), before);
    without_git("redo");
    assert!(!world.path(".git").exists() && !world.path("src").exists());
    exits(&world, 0, &["restore", ".git"]);
    assert!(world.by_hand("git fsck; git log --format=%s idea").ends_with("idea\nstart of project\n"));
}

#[cfg(unix)]
mod unix {
    use super::super::{comes_back, hidden};
    use super::*;

    const PRUNE: &str = "git reflog expire --expire=now --all; git gc -q --prune=now";
    const SOURCE: &str = "mkdir ../source; (cd ../source; start; echo two >> a.txt; git commit -qam two; \
                          git config uploadpack.allowFilter true); source=file://${PWD%/*}/source";

    #[test]
    fn every_format_comes_back_from_removal_and_pruning() {
        let scripts = [
            "find . -mindepth 1 -delete".to_owned(),
            "rm -rf .git; git init -q; git add -A; git commit -qm new".to_owned(),
            format!("git branch -qD idea; git stash clear; git tag -d v1; {PRUNE}"),
            format!("git reset -q --hard $(git commit-tree -m new $(git mktree </dev/null)); {PRUNE}"),
        ];
        for start in ["start", "start --object-format=sha256", "GIT_DEFAULT_REF_FORMAT=reftable start"] {
            let mut world = made_by(&format!("{start}; git gc -q; work"));
            for script in &scripts {
                println!("{start}: {script}");
                comes_back(&mut world, script).alarm("discarded", 0);
            }
        }
    }

    #[test]
    fn objects_that_are_removed_from_under_the_refs_come_back() {
        let mut world = made_by("start; git gc -q; echo two >> a.txt; git commit -qam two; work");
        for script in
            ["find . -name '*.pack' -delete", "rm -f .git/objects/??/*", "rm -rf .git/objects", "rm -r .git/refs"]
        {
            println!("{script}");
            comes_back(&mut world, script).alarm("discarded", 0);
        }
        comes_back(&mut world, "rm -r .git/config .git/hooks");
        comes_back(&mut world, "rm .git/index");
    }

    #[test]
    fn a_repository_that_a_careless_program_damages_is_told_and_comes_back() {
        let tags = "seq -f 'create refs/tags/many-%g HEAD' 300 | git update-ref --stdin";
        let mut world = made_by(&format!("start; {tags}; git gc -q; work"));
        let replace = r#"for file; do { echo junk; cat "$file"; } > new; mv -f new "$file"; done"#;
        for script in [
            "rm -f .git/objects/$(git rev-parse idea:idea.txt | sed 's,..,&/,')".to_owned(),
            format!("set -- .git/objects/pack/*.pack; {replace}"),
            format!("set -- .git/objects/??/*; {replace}"),
            format!("set -- $(find . -type f); {replace}"),
            ": > .git/index".to_owned(),
            "echo junk > .git/HEAD".to_owned(),
        ] {
            println!("{script}");
            comes_back(&mut world, &script).alarm("discarded", 0);
        }
        comes_back(&mut made_by("start; git gc -q"), "find . -type d -empty -delete").alarm("discarded", 0);
        let mut linked = made_by("mkdir ../first; cd ../first; start; git worktree add -q ../project");
        comes_back(&mut linked, ": > $(git rev-parse --git-path index)").alarm("discarded", 0);
    }

    #[test]
    fn what_is_overwritten_in_place_comes_back_as_it_was() {
        let layout = "mkdir many; (cd many; touch $(seq 300)); start; work; git pack-refs --all; \
                      seq -f 'create refs/tags/many-%g HEAD' 300 | git update-ref --stdin; git pack-refs --all; \
                      seq -f '# %g' 5000 | tee -a .git/config .git/info/exclude > .git/hooks/long; seq 900000 > .git/hooks/huge";
        let files = "cd .git; set -- index packed-refs config info/exclude hooks/long hooks/huge logs/HEAD";
        let mut world = made_by(layout);
        let before = world.by_hand(&format!("{files}; cksum $@"));
        comes_back(&mut world, &format!("{files}; for file; do : > $file; done; cd ..; rm -rf .git"));
        assert_eq!(world.by_hand(&format!("{files}; cksum $@")), before);
        comes_back(&mut world, ": > .git/packed-refs");
        comes_back(&mut world, ": > .git/config");
    }

    #[test]
    fn later_commits_stay_when_objects_come_back() {
        let mut world = made_by("start; git gc -q; work; git commit -qam two");
        turn(&mut world, "rm -f .git/objects/pack/*");
        world.by_hand("git branch mine");
        exits(&world, 0, &["undo"]);
        world.by_hand("git fsck; git rev-parse mine");
    }

    #[test]
    fn repositories_in_every_layout_come_back() {
        let submodule = format!("{SOURCE}; start; git submodule -q add $source lib; git commit -qm lib; cd lib; work");
        let worktree =
            "start; git worktree add -q side; cd side; seq 5 > x; git add x; git commit -qm x; echo 6 >> x; git add x";
        let beside = "start; git clone -q --bare . ../b; find . -mindepth 1 -delete; mv ../b .bare; \
                      echo 'gitdir: ./.bare' > .git; git worktree add -q main; cd main; work";
        for (layout, script) in [
            ("start; mkdir inner; cd inner; start; work", "rm -rf inner"),
            (&submodule, "rm -rf .git lib"),
            (&submodule, "rm -rf lib .git/modules"),
            (worktree, "git worktree remove --force side; git branch -qD side"),
            (worktree, "find . -mindepth 1 -delete"),
            ("start; work; mv .git .bare; echo 'gitdir: ./.bare' > .git", "rm -rf .bare"),
            (beside, "rm -rf .bare main"),
        ] {
            println!("{layout}: {script}");
            comes_back(&mut made_by(layout), script).alarm("discarded", 0);
        }
    }

    #[test]
    fn a_repository_beside_the_project_that_is_removed_by_name_comes_back() {
        let world = made_by("start; mkdir ~/other; cd ~/other; start; work");
        let read = "cd ~/other; git fsck --no-dangling; git show-ref; git status -s; cat a.txt";
        let before = world.by_hand(read);
        assert!(world.bash("rm -rf ~/other").shown().starts_with("hookguard removed:"));
        world.stop("");
        exits(&world, 0, &["undo"]);
        assert_eq!(world.by_hand(read), before);
        assert!(!world.log_text().contains(".git/"));
    }

    #[test]
    fn a_bare_repository_is_kept_and_a_push_to_it_stays() {
        let mut world = made_by("start; git clone -q --bare . store.git; echo store.git > .git/info/exclude");
        let log = |world: &crate::world::World| world.by_hand("cd store.git; git fsck; git log --format=%s main");
        comes_back(&mut world, "echo two >> a.txt; git commit -qam two; git push -q store.git main").calm();
        assert_eq!(log(&world), "two\nstart of project\n");
        world.by_hand(PRUNE);
        comes_back(&mut world, "rm -rf store.git").alarm("discarded", 0);
        assert_eq!(log(&world), "two\nstart of project\n");
        assert!(!world.log_text().contains("store.git/objects"));
    }

    #[test]
    fn a_clone_comes_back_without_the_objects_that_it_never_had() {
        for how in ["--filter=blob:none $source", "--depth 1 $source", "--shared ../source"] {
            let mut world = made_by(&format!("{SOURCE}; git clone -q {how} .; work"));
            let objects =
                |world: &crate::world::World| world.by_hand("find .git/objects -type f ! -name '*.rev' | sort");
            let before = objects(&world);
            comes_back(&mut world, "rm -rf .git src").alarm("discarded", 0);
            assert_eq!(objects(&world), before, "{how}");
        }
    }

    #[test]
    fn a_repository_that_the_turn_made_or_moved_goes_in_silence() {
        let nested = "start; mkdir inner; cd inner; start; work";
        for (layout, script) in [
            ("echo 1 > a.txt", "git init -q; git add .; git commit -qm first"),
            ("start", "git clone -q . vendor; echo more >> vendor/a.txt"),
            (nested, "mv inner moved"),
            ("start; git clone -q . copy", "rm -rf copy"),
        ] {
            println!("{layout}: {script}");
            let mut world = made_by(layout);
            comes_back(&mut world, script).calm();
            let undone = state(&world);
            exits(&world, 0, &["redo"]);
            assert_ne!(state(&world), undone);
            assert!(!state(&world).1.contains("fatal"));
        }
    }

    #[test]
    fn a_repository_that_the_turn_made_stays_once_it_is_used() {
        for later in ["git branch mine", "git init -q --bare ../o; git remote add o ../o; git push -q o main"] {
            let mut world = made_by("echo 1 > a.txt");
            turn(&mut world, "git init -qb main; git add .; git commit -qm first");
            world.by_hand(later);
            assert!(exits(&world, 1, &["undo"]).contains("the repository stays"), "{later}");
            world.by_hand("git rev-parse main");
        }
    }

    #[test]
    fn a_scratch_clone_may_go_in_the_turn_that_made_it() {
        let world = made_by("start");
        // File times lag the clock.
        hidden(&world, "sleep 0.05; git clone -q . ../scratch").silent();
        world.bash("cd ../scratch && echo 1 > new && git add new && git commit -qm new").calm();
        world.bash("cd ../scratch && cd .. && rm -rf scratch").calm();
        world.stop("").silent();
    }

    #[test]
    fn a_clean_file_that_differs_from_its_blob_comes_back() {
        let converted = "start; rm a.txt; git -c core.autocrlf=true checkout -q a.txt";
        // As with LFS, whose rule has since been taken out.
        let filtered = "git config --global filter.big.clean 'cksum'; echo 'a.txt filter=big' > .gitattributes; start; rm .gitattributes";
        for layout in [converted, filtered] {
            let mut world = made_by(&format!("{layout}; touch -d tomorrow .git/index"));
            comes_back(&mut world, "rm a.txt");
        }
    }
}
