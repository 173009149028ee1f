//! What the end of a turn does to the copies, and what it survives.

use std::fs::{self, File};
use std::thread;

use super::{
    MB, as_left_by, comes_back, diagnosis, files_of_store, let_days_pass, next_turn, noise, packs, plain_copies,
    program, store_size, written,
};
use crate::world::{World, code};

fn revision(number: usize) -> String {
    format!("{}revision = {number}\n", code(400))
}

#[test]
fn many_turns_end_in_a_few_small_packs() {
    let mut world = World::new();
    let mut ids = Vec::new();
    for number in 0..20 {
        ids.push(written(&world, "a.py", revision(number)));
        next_turn(&mut world).silent();
    }
    assert!(plain_copies(&world) == 0 && packs(&world).len() <= 6, "{:?}", files_of_store(&world));
    assert!(store_size(&world) < revision(0).len(), "{}", store_size(&world));
    for (number, id) in ids.iter().enumerate() {
        comes_back(&world, "a.py", id, revision(number));
    }
}

#[test]
fn an_insertion_into_a_large_file_adds_only_the_chunks_around_it() {
    // One size is cut into chunks at the end of the turn, and the other at once.
    for size in [2 * MB, 6 * MB] {
        let mut world = World::new();
        let first = noise(1, size);
        let id = written(&world, "shop.db", &first);
        next_turn(&mut world);
        let before = store_size(&world);
        written(&world, "shop.db", [&first[..MB], b"one more row", &first[MB..]].concat());
        next_turn(&mut world);
        assert!(store_size(&world) - before < 150 << 10, "{}", store_size(&world) - before);
        comes_back(&world, "shop.db", &id, &first);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_sparse_file_takes_little_room_and_comes_back_sparse() {
    use std::os::unix::fs::{FileExt, MetadataExt};

    let world = World::new();
    let image = File::create(world.path("disk.img")).unwrap();
    image.set_len(24 * MB as u64).unwrap();
    image.write_all_at(b"superblock", 9 * MB as u64).unwrap();
    let content = fs::read(world.path("disk.img")).unwrap();
    world.bash("rm disk.img");
    assert!(store_size(&world) < 20 << 10, "{}", store_size(&world));
    assert_eq!(world.run(&["restore", "disk.img"]).status, 0);
    assert!(fs::read(world.path("disk.img")).unwrap() == content);
    assert!(world.path("disk.img").metadata().unwrap().blocks() * 512 < MB as u64);
}

#[test]
#[cfg(unix)]
fn a_pack_that_cannot_be_written_leaves_the_plain_copies() {
    use serde_json::json;

    use crate::world::{BINARY, Ran};

    let mut world = World::new();
    let ids: Vec<String> = (0..3).map(|seed| written(&world, "a.bin", noise(seed, 300 << 10))).collect();
    let stop = world.payload("Stop", json!({ "last_assistant_message": "Done." })).to_string();
    Ran::of(world.command("sh").args(["-c", "ulimit -f 400; exec \"$0\" hook", BINARY]), stop.as_bytes()).silent();
    assert_eq!((plain_copies(&world), files_of_store(&world).len()), (3, 3));
    next_turn(&mut world);
    assert_eq!(plain_copies(&world), 0);
    comes_back(&world, "a.bin", &ids[0], noise(0, 300 << 10));
}

#[test]
fn sessions_pack_and_restore_side_by_side() {
    let shared = World::new();
    let work = |number: usize| {
        let mut world = World::new();
        world.env = shared.env.clone();
        world.session = format!("session-{number}");
        world.prompt = format!("prompt-{number}");
        world.skip_calls(number * 1000);
        let content = |turn: usize| [noise(0, 600 << 10), noise(number * 100 + turn, 20 << 10)].concat();
        let mut ids = Vec::new();
        for turn in 0..6 {
            ids.push(written(&world, "a.bin", content(turn)));
            next_turn(&mut world);
            comes_back(&world, "a.bin", &ids[turn / 2], content(turn / 2));
        }
        ids.iter().enumerate().for_each(|(turn, id)| comes_back(&world, "a.bin", id, content(turn)));
    };
    thread::scope(|scope| (1..=3).for_each(|number| drop(scope.spawn(move || work(number)))));
    assert!(!packs(&shared).is_empty());
}

#[test]
fn a_copy_that_a_power_cut_has_zeroed_is_made_again_before_the_next_turn_counts_on_it() {
    let mut world = World::new();
    world.put("notes.md", "my notes\n");
    program(&world, || {});
    for copy in files_of_store(&world) {
        fs::write(&copy, vec![0; copy.metadata().unwrap().len() as usize]).unwrap();
    }
    fs::create_dir_all(world.state().join("log")).unwrap();
    let_days_pass(&world, 1);
    (world.session, world.prompt) = ("after-the-cut".into(), "prompt-2".into());
    program(&world, || fs::remove_file(world.path("notes.md")).unwrap());
    assert_eq!((world.run(&["restore", "notes.md"]).status, &*world.text("notes.md")), (0, "my notes\n"));
}

#[test]
fn doctor_gives_the_size_the_largest_users_and_the_reach() {
    let mut world = World::new();
    written(&world, "small.txt", "one\n");
    written(&world, "small.txt", "two\n");
    written(&world, "large.bin", noise(1, MB));
    next_turn(&mut world);
    let said = diagnosis(&world);
    let largest = format!("largest files: {} (1", world.path("large.bin").display());
    for part in ["ok ", "3 versions in 1", "3 read back whole", "undo reaches back to", "largest projects", &largest] {
        assert!(said.contains(part), "{part}: {said}");
    }
}

#[test]
fn damage_to_a_pack_is_found_and_named_and_can_be_dropped() {
    type Harm = fn(&mut Vec<u8>);
    let harms: [(&str, Harm); 5] = [
        ("none", |_| {}),
        ("a frame", |pack| pack[100] ^= 1),
        ("a page of the index", |pack| *pack.iter_mut().nth_back(100).unwrap() ^= 1),
        ("cut short", |pack| pack.truncate(pack.len() - 1)),
        ("zeros", |pack| pack.fill(0)),
    ];
    for (name, harm) in harms {
        let mut world = World::new();
        let id = written(&world, "a.bin", noise(1, 5000));
        written(&world, "a.bin", noise(2, 5000));
        next_turn(&mut world);
        let pack = &packs(&world)[0];
        let mut bytes = fs::read(pack).unwrap();
        harm(&mut bytes);
        fs::write(pack, bytes).unwrap();
        if name == "none" {
            assert!(diagnosis(&world).starts_with("ok"));
            comes_back(&world, "a.bin", &id, noise(1, 5000));
            continue;
        }
        assert!(diagnosis(&world).contains("hookguard forget --damaged"), "{name}: {}", diagnosis(&world));
        assert!(as_left_by(&world, "a.bin", &id).unwrap_err().contains("a.bin"), "{name}");
        assert!(world.run(&["forget", "--damaged"]).out.starts_with("Dropped"), "{name}");
        assert!(diagnosis(&world).starts_with("ok"), "{name}: {}", diagnosis(&world));

        program(&world, || fs::remove_file(world.path("a.bin")).unwrap());
        assert_eq!(world.run(&["restore", "a.bin"]).status, 0, "{name}");
        assert!(fs::read(world.path("a.bin")).unwrap() == noise(2, 5000), "{name}");
    }
}

#[test]
fn a_pack_in_a_newer_format_is_never_taken_for_damaged() {
    let mut world = World::new();
    written(&world, "a.txt", "one\n");
    next_turn(&mut world);
    let pack = packs(&world).remove(0);
    let mut bytes = fs::read(&pack).unwrap();
    *bytes.iter_mut().nth_back(11).unwrap() = 2;
    fs::write(&pack, &bytes).unwrap();
    let ran = world.run(&["forget", "--damaged"]);
    assert!(ran.status == 1 && ran.err.contains("upgrade hookguard"), "{ran:?}");
    let_days_pass(&world, 40);
    next_turn(&mut world);
    assert!(File::open(pack).is_ok());
}

#[test]
fn a_version_comes_back_although_the_file_was_removed_unseen_and_written_anew() {
    let mut world = World::new();
    world.write("a.txt", "one\n");
    next_turn(&mut world);
    fs::remove_file(world.path("a.txt")).unwrap();
    let call = world.write_call("a.txt", "two\n");
    call.before();
    world.put("a.txt", "two\n");
    call.after(serde_json::json!({}));
    comes_back(&world, "a.txt", "toolu_0001", "one\n");
}

#[test]
fn a_session_that_has_ended_takes_few_files_and_can_be_resumed() {
    let mut world = World::new();
    for name in ["a.py", "b.py", "c.py"] {
        world.put(name, code(20));
        world.read(name);
    }
    world.edit("a.py", "step_1(", "first(");
    next_turn(&mut world);
    world.hook(&world.payload("SessionEnd", serde_json::json!({ "reason": "other" }))).silent();
    let entries = walkdir::WalkDir::new(world.state().join("sessions/session-1")).min_depth(1);
    assert!(entries.into_iter().count() <= 3);

    world.prompt = "prompt-3".into();
    world.put("unread.py", code(20));
    world.write_call("unread.py", "pass\n").before().alarm("unread-overwrite", 2);
    world.write_call("b.py", "pass\n").before().silent();
}
