//! `forget` and `shred`.

use std::fs;
use std::path::PathBuf;

use super::{MB, as_left_by, comes_back, next_turn, noise, program, store_holds, written};
use crate::world::World;

#[test]
fn every_version_goes_from_packs_and_plain_copies_and_the_neighbours_stay() {
    for command in ["forget", "shred"] {
        let mut world = World::new();
        let first = written(&world, "key.txt", "dummy-1\n");
        let neighbour = written(&world, "notes.md", "my notes\n");
        next_turn(&mut world);
        written(&world, "key.txt", "dummy-2\n");
        assert!(store_holds(&world, "dummy-1") && store_holds(&world, "dummy-2"));
        if command == "shred" {
            world.bash("shred -u key.txt");
        } else {
            fs::remove_file(world.path("key.txt")).unwrap();
            assert_eq!(world.run(&["forget", "key.txt"]).out, "Forgot 2 versions of key.txt.\n");
        }
        assert!(!store_holds(&world, "dummy"), "{command}");
        assert!(as_left_by(&world, "key.txt", &first).is_err(), "{command}");
        written(&world, "notes.md", "other\n");
        comes_back(&world, "notes.md", &neighbour, "my notes\n");
    }
}

#[test]
fn a_folder_goes_with_the_files_that_never_changed_but_not_with_its_namesake() {
    let mut world = World::new();
    world.put("keys/deep/a.txt", "dummy-1\n");
    world.put("keys-howto.md", "my notes\n");
    program(&world, || {});
    next_turn(&mut world);
    let ran = world.run(&["forget", "keys"]);
    assert!(ran.status == 0 && ran.out.contains("keys is still on the disk"), "{ran:?}");
    assert!(!store_holds(&world, "dummy") && store_holds(&world, "my notes"));

    program(&world, || fs::remove_dir_all(world.path("keys")).unwrap());
    assert_eq!((world.run(&["restore", "keys"]).status, &*world.text("keys/deep/a.txt")), (0, "dummy-1\n"));
}

#[test]
fn bytes_that_another_file_has_too_are_spared_and_that_is_said() {
    let mut world = World::new();
    written(&world, "key.txt", "dummy-1\n");
    let id = written(&world, "twin.txt", "dummy-1\n");
    world.bash("rm key.txt twin.txt");
    next_turn(&mut world);
    assert!(world.run(&["forget", "key.txt"]).out.contains("still kept for twin.txt"));
    comes_back(&world, "twin.txt", &id, "dummy-1\n");

    // The way that the message gives has to lead somewhere.
    fs::remove_file(world.path("twin.txt")).unwrap();
    assert_eq!(world.run(&["forget", "key.txt", "twin.txt"]).status, 0);
    assert!(!store_holds(&world, "dummy"));
}

#[test]
fn a_large_file_takes_only_its_own_chunks_with_it() {
    let mut world = World::new();
    let (shared, own) = (noise(1, 5 * MB), noise(2, 100));
    written(&world, "dump.db", [&shared[..MB], &own, &shared[MB..]].concat());
    let id = written(&world, "seed.db", &shared);
    world.bash("rm dump.db seed.db");
    next_turn(&mut world);
    assert!(store_holds(&world, &own));
    assert_eq!(world.run(&["forget", "dump.db"]).status, 0);
    assert!(!store_holds(&world, &own));
    comes_back(&world, "seed.db", &id, &shared);
}

#[test]
fn a_file_that_was_never_kept_is_no_error() {
    let ran = World::new().run(&["forget", "nothing.txt"]);
    assert_eq!((ran.status, &*ran.out), (0, "No version of nothing.txt is kept.\n"));
}

/// Whether hookguard keeps the object, alone or in one of git's packs.
fn keeps_object(world: &World, id: &str) -> bool {
    let kept = fs::read_dir(world.state().join("repositories")).unwrap().flatten().map(|entry| entry.path());
    let has = |folder: &PathBuf| {
        let objects = folder.strip_prefix(&world.home).unwrap().to_str().unwrap().replace('\\', "/");
        folder.join("loose").join(id).exists()
            || world.sh(&format!("GIT_OBJECT_DIRECTORY=~/{objects} git cat-file -e {id}")).status == 0
    };
    kept.filter(|folder| folder.extension() == Some("sha1".as_ref())).any(|folder| has(&folder))
}

#[test]
fn a_secret_that_was_committed_goes_by_the_way_that_forget_gives() {
    for pack in ["true", "git gc -q"] {
        let mut world = World::new();
        world.put("a.txt", "one\n");
        world.git_init();
        world.put("key.txt", "dummy-1\n");
        world.by_hand(&format!("git add .; git commit -qm key; {pack}"));
        let blob = world.by_hand("git rev-parse HEAD:key.txt");
        program(&world, || fs::remove_file(world.path("key.txt")).unwrap());
        next_turn(&mut world);
        assert!(world.run(&["forget", "key.txt"]).out.contains("A kept repository still holds key.txt"));

        world.by_hand("git reset -q --hard HEAD^; git reflog expire --expire=now --all; git gc -q --prune=now");
        let said = world.run(&["forget", "key.txt"]).out;
        assert!(keeps_object(&world, blob.trim()), "{pack}");
        let ran = world.paste(said[said.find("hookguard forget").expect(&said)..].trim());
        assert_eq!(ran.out.trim(), "Forgot what git has let go of in .git.");
        assert!(!keeps_object(&world, blob.trim()) && !store_holds(&world, "dummy"), "{pack}");
        assert!(!world.run(&["forget", "key.txt"]).out.contains("still holds"));

        // What git still has is still kept.
        program(&world, || drop(world.by_hand("rm -rf .git")));
        assert_eq!(world.run(&["restore", ".git"]).status, 0);
        world.by_hand("git fsck --full");
    }
}

#[test]
fn a_secret_that_was_only_staged_goes_by_the_way_that_forget_gives() {
    let mut world = World::new();
    world.put("a.txt", "one\n");
    world.git_init();
    world.put("key.txt", "dummy-1\n");
    let blob = world.by_hand("git add key.txt; git rev-parse :key.txt");
    program(&world, || drop(world.by_hand("git rm -qf key.txt")));
    next_turn(&mut world);
    let said = world.run(&["forget", "key.txt"]).out;
    world.by_hand("git gc -q --prune=now");
    assert!(keeps_object(&world, blob.trim()));
    world.paste(said[said.find("hookguard forget").expect(&said)..].trim());
    assert!(!keeps_object(&world, blob.trim()));
}
