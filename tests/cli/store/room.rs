//! What goes when it is old, or when the store is full.

use std::fs;
use std::time::Duration;

use hookguard::model::path::FilePath;
use hookguard::worktree::repository;

use super::{MB, as_left_by, comes_back, let_days_pass, next_turn, noise, program, store_holds, store_size, written};
use crate::world::World;

#[test]
fn a_version_stays_for_thirty_days_and_present_content_for_as_long_as_its_tree_is_in_use() {
    let mut world = World::new();
    let id = written(&world, "a.txt", "the first\n");
    written(&world, "a.txt", "the second\n");
    next_turn(&mut world);
    let_days_pass(&world, 29);
    next_turn(&mut world);
    assert!(store_holds(&world, "the first"));
    let_days_pass(&world, 2);
    next_turn(&mut world);
    assert!(!store_holds(&world, "the first") && store_holds(&world, "the second"));
    assert!(as_left_by(&world, "a.txt", &id).is_err());
}

#[test]
fn work_whose_copy_is_gone_is_not_offered_for_restore() {
    for has_expired in [false, true] {
        let mut world = World::new();
        world.put("notes.md", "my notes\n");
        world.put("todo.md", "my plans\n");
        let (id, _) = program(&world, || fs::remove_file(world.path("notes.md")).unwrap());
        world.bash("rm todo.md");
        next_turn(&mut world);
        let screens: [&[&str]; 3] = [&["sessions", "--since", "all"], &["report", "--since", "all"], &["show", &id]];
        for words in screens {
            assert!(world.run(words).out.contains("hookguard restore"), "{words:?}");
        }
        if has_expired {
            let_days_pass(&world, 31);
            next_turn(&mut world);
        } else {
            world.run(&["forget", "notes.md", "todo.md"]);
        }
        for words in screens {
            let ran = world.run(words);
            assert!(ran.out.contains("notes.md") && !ran.out.contains("hookguard restore"), "{ran:?}");
        }
    }
}

#[test]
#[cfg(unix)]
fn only_the_log_outlives_a_project_that_is_no_longer_in_use() {
    let mut world = World::new();
    world.put("a.txt", "one\n");
    world.git_init();
    world.edit("a.txt", "one", "two");
    world.bash("git reset -q --hard");
    next_turn(&mut world);
    let_days_pass(&world, 31);
    let old = |world: &World| -> Vec<_> {
        let entries = walkdir::WalkDir::new(world.state()).into_iter().filter_entry(|it| it.file_name() != "log");
        let files = entries.flatten().filter(|entry| entry.file_type().is_file());
        let is_old = |file: &walkdir::DirEntry| {
            let metadata = file.metadata().unwrap();
            metadata.len() > 0 && metadata.modified().unwrap().elapsed().is_ok_and(|age| age.as_secs() > 86_400)
        };
        files.filter(is_old).map(walkdir::DirEntry::into_path).collect()
    };
    assert!(old(&world).len() > 5);

    (world.session, world.project) = ("session-2".into(), world.root.join("other"));
    fs::create_dir(&world.project).unwrap();
    next_turn(&mut world);
    assert_eq!(old(&world), [world.state().join("CACHEDIR.TAG")]);
    assert_eq!(store_size(&world), 0);
}

#[test]
fn the_project_and_the_file_that_use_the_most_give_way_first() {
    let mut world = World::new();
    world.configure("copies.max_mb = 8");
    let quiet = written(&world, "notebook.bin", noise(100, 200 << 10));
    written(&world, "notebook.bin", noise(101, 200 << 10));
    next_turn(&mut world);

    let first = std::mem::replace(&mut world.project, world.root.join("busy"));
    world.session = "session-2".into();
    fs::create_dir(&world.project).unwrap();
    let small = written(&world, "a.txt", "one\n");
    written(&world, "a.txt", "two\n");
    let frames: Vec<String> = (0..14).map(|seed| written(&world, "frames.bin", noise(seed, MB))).collect();
    next_turn(&mut world);
    assert!(store_size(&world) <= 8 * MB);
    assert!(as_left_by(&world, "frames.bin", &frames[0]).is_err());
    comes_back(&world, "frames.bin", &frames[12], noise(12, MB));
    comes_back(&world, "a.txt", &small, "one\n");
    world.project = first;
    comes_back(&world, "notebook.bin", &quiet, noise(100, 200 << 10));
}

#[test]
fn the_user_hears_when_work_that_was_offered_for_restore_has_to_go_early() {
    let mut world = World::new();
    world.configure("copies.max_mb = 4");
    let mut said = String::new();
    for seed in 0..6 {
        let name = format!("scan-{seed}.bin");
        world.put(&name, noise(seed, MB));
        let call = world.call("Bash", serde_json::json!({ "command": "./program" }));
        said += &call.before().shown();
        fs::remove_file(world.path(&name)).unwrap();
        said += &call.after(serde_json::json!({})).shown();
        said += &next_turn(&mut world).shown();
    }
    let notice = format!("lost work in {}", world.path("scan-0.bin").display());
    assert!(said.contains(&notice) && world.run(&["restore", "scan-0.bin"]).status == 1, "{said}");
    assert_eq!(world.run(&["restore", "scan-5.bin"]).status, 0);
}

#[test]
fn the_state_is_tagged_as_a_cache_unless_its_folder_holds_other_things() {
    for is_shared in [false, true] {
        let mut world = World::new();
        world.put("a.txt", "one\n");
        world.git_init();
        world.edit("a.txt", "one", "two");
        world.bash("git reset -q --hard");
        world.run(&["undo", "--force"]);
        if is_shared {
            fs::write(world.state().join("diary.txt"), "mine").unwrap();
        }
        next_turn(&mut world);
        let tag = fs::read_to_string(world.state().join("CACHEDIR.TAG")).unwrap_or_default();
        assert_eq!(tag.starts_with("Signature: 8a477f597d28d172789f06886806bc55"), !is_shared);
    }
}

#[test]
fn a_repository_takes_room_from_earlier_versions_only_once_git_has_let_go_of_it() {
    for (command, has_room) in [("true", true), ("git gc -q --prune=now", true), ("rm -rf .git", false)] {
        let mut world = World::new();
        world.configure("copies.max_mb = 8");
        world.put("video.bin", noise(100, 2 * MB));
        world.git_init();
        world.by_hand("git rm -q video.bin; git commit -qm gone");
        let ids: Vec<String> = (0..7).map(|seed| written(&world, "frames.bin", noise(seed, MB))).collect();
        program(&world, || drop(world.by_hand(command)));
        next_turn(&mut world);
        assert_eq!(as_left_by(&world, "frames.bin", &ids[0]).is_ok(), has_room, "{command}");
        if !has_room {
            assert_eq!(world.run(&["restore", ".git"]).status, 0);
            world.by_hand("git fsck --full");
        }
    }
}

/// No test can age the time at which git let go, so this one calls the function with no grace.
#[test]
fn of_the_removed_repositories_the_largest_gives_way_first() {
    let mut world = World::new();
    for (name, size) in [("small", 1000), ("large", MB)] {
        (world.session, world.project) = (name.into(), world.root.join(name));
        world.put("video.bin", noise(size, size));
        world.git_init();
        program(&world, || drop(world.by_hand("rm -rf .git")));
    }
    assert_eq!(repository::make_room(&world.state(), 1, Duration::from_secs(3600)), []);
    assert_eq!(repository::make_room(&world.state(), 1, Duration::ZERO), [FilePath::of(&world.path(".git"))]);
    assert!(repository::let_go_bytes(&world.state()) < MB as u64 / 2);
    world.project = world.root.join("small");
    assert_eq!(world.run(&["restore", ".git"]).status, 0);
    world.by_hand("git fsck --full");
}

#[test]
fn what_only_earlier_releases_read_goes_in_time() {
    let mut world = World::new();
    written(&world, "a.txt", "one\n");
    world.in_state("mkdir tracked; echo layers > tracked/3f");
    let_days_pass(&world, 31);
    next_turn(&mut world);
    assert!(!world.state().join("tracked").exists());
}
