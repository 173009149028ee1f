//! What goes when it is old, or when the store is full.

use std::fs;

use super::{MB, as_left_by, comes_back, let_days_pass, next_turn, noise, store_holds, store_size, written};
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
