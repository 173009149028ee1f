//! Many files, large files, and a store that is full.

use std::fs::{self, File};

use serde_json::json;

use super::{at_work, follow};
use crate::world::{SLOWNESS, World};

const MB: usize = 1 << 20;

#[test]
fn thousands_of_files_come_back() {
    let world = World::new();
    (0..3000 / SLOWNESS).for_each(|n| drop(world.put(&format!("src/{}/{n}.txt", n % 30), n.to_string())));
    let before = world.snapshot();
    world.bash("rm -rf src").removed();
    assert_eq!((world.run(&["restore", "src"]).status, world.snapshot() == before), (0, true));
}

#[test]
fn large_files_do_not_crowd_out_the_sources_and_the_gap_is_told_once() {
    let world = at_work();
    world.configure("copies.max_mb = 8");
    (0..3).for_each(|n| drop(world.put(&format!("media/{n}.mp4"), vec![n; 3 * MB])));
    let call = world.call("Bash", json!({ "command": "git clean -fd" }));
    call.before().uncovered("media");
    world.by_hand("git clean -fdq");
    let reply = call.after(json!({}));
    assert!(reply.shown().contains("2 of them have no copy"), "{reply:?}");
    let ran = world.run(&["restore", "0001"]);
    assert!(ran.status == 1 && ran.err.contains(".mp4") && world.text("notes.md") == "my notes\n", "{ran:?}");
    world.bash("make 2>/dev/null").calm();
}

#[test]
fn a_growing_log_does_not_evict_the_last_copy_of_lost_work() {
    let world = at_work();
    world.configure("copies.max_mb = 8");
    let reply = world.bash("git clean -fq");
    world.put("run.log", vec![b'x'; MB]);
    for _ in 0..17 {
        world.bash("echo more >> run.log").silent();
    }
    follow(&world, &reply);
    assert_eq!(world.text("notes.md"), "my notes\n");
    let copies = fs::read_dir(world.state().join("copies")).unwrap();
    assert!(copies.map(|copy| copy.unwrap().metadata().unwrap().len()).sum::<u64>() <= 8 << 20);
}

#[test]
fn a_named_removal_that_cannot_be_kept_is_blocked_once() {
    for (command, is_blocked) in [
        ("rm ../home/big.bin", true),
        ("rm -r ../home/folder", true),
        ("echo x > ../home/big.bin", true),
        ("mv ../home/big.bin ../home/other.bin", false),
        ("echo x >> ../home/big.bin", false),
        ("rm -rf node_modules", false),
        ("rm ../tmp/big.bin", false),
    ] {
        let world = at_work();
        for name in ["../home/big.bin", "../home/folder/big.bin", "node_modules/big.bin", "../tmp/big.bin"] {
            File::options().write(true).open(world.put(name, "")).unwrap().set_len(4 << 30).unwrap();
        }
        let attempt = || world.call("Bash", json!({ "command": command })).before();
        if is_blocked {
            attempt().alarm("no-copy", 2);
        }
        attempt().silent();
    }
}

#[test]
fn copies_that_were_deleted_or_damaged_are_made_again() {
    for (harm, command) in
        [("rm -r copies", "git clean -fq"), ("for f in copies/*; do sed -i s/my/no/ $f; done", "rm notes.md")]
    {
        let world = at_work();
        world.bash("make 2>/dev/null").silent();
        world.in_state(harm);
        world.bash(command);
        assert_eq!((world.run(&["restore", "notes.md"]).status, &*world.text("notes.md")), (0, "my notes\n"), "{harm}");
    }
}

#[test]
fn a_damaged_index_is_built_afresh() {
    let world = at_work();
    world.bash("make 2>/dev/null").silent();
    world.in_state("truncate -s 200 trees/????????????????");
    let reply = world.bash("git reset -q --hard");
    follow(&world, &reply);
    assert!(world.text("a.py").contains("mine"));
}
