//! Stamps, attributes, links, locks, and files that are open elsewhere.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::succeed;
use crate::tree::at_work;
use crate::world::{Ran, World};

const SETTLED: Duration = Duration::from_millis(100);

/// A command whose text says nothing, and that does this.
fn opaque(world: &World, deed: impl FnOnce()) -> Ran {
    let call = world.call("PowerShell", json!({ "command": "build" }));
    call.before().silent();
    deed();
    call.after(json!({}))
}

fn set_read_only(path: &Path, is_read_only: bool) {
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(is_read_only);
    fs::set_permissions(path, permissions).unwrap();
}

#[test]
fn stamps_settle_so_that_a_sweep_writes_no_index() {
    let world = at_work();
    sleep(SETTLED);
    opaque(&world, || ()).silent();
    let trees = world.state().join("trees").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let index = trees.into_iter().find(|path| path.extension().is_none()).unwrap();
    let first = fs::read(&index).unwrap();
    opaque(&world, || ()).silent();
    assert!(fs::read(&index).unwrap() == first);
}

#[test]
fn a_change_of_the_same_size_with_its_time_put_back_is_found() {
    let ways: [fn(&World, &str); 3] = [
        |world, text| drop(world.put("a.txt", text)),
        |world, text| fs::rename(world.put("../new.txt", text), world.path("a.txt")).unwrap(),
        |world, text| drop(world.put("../link.txt", text)),
    ];
    for (number, write) in ways.into_iter().enumerate() {
        let world = World::new();
        let path = world.put("a.txt", "one of a few words\n");
        if number == 2 {
            fs::hard_link(&path, world.path("../link.txt")).unwrap();
        }
        let modified = path.metadata().unwrap().modified().unwrap();
        sleep(SETTLED);
        opaque(&world, || {
            write(&world, "two of a few words\n");
            File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        })
        .calm();
        succeed(&world, &["restore", "a.txt"]);
        assert_eq!(world.text("a.txt"), "one of a few words\n");
    }
}

#[test]
fn the_read_only_attribute_comes_back_and_is_in_nobodys_way() {
    let world = World::new();
    let [removed, changed] = ["removed.txt", "changed.txt"].map(|name| world.put(name, "one\n"));
    set_read_only(&removed, true);
    let before = world.snapshot();
    opaque(&world, || {
        fs::remove_file(&removed).unwrap();
        for name in ["changed.txt", "new.txt"] {
            set_read_only(&world.put(name, "two\n"), true);
        }
    });
    world.stop("");
    let after = world.snapshot();
    succeed(&world, &["undo"]);
    assert!(world.snapshot() == before && !changed.metadata().unwrap().permissions().readonly());
    succeed(&world, &["redo"]);
    assert_eq!(world.snapshot(), after);
}

#[test]
fn a_split_hard_link_is_told() {
    let world = World::new();
    let path = world.put("a.txt", "one\n");
    fs::hard_link(&path, world.path("b.txt")).unwrap();
    let call = world.edit_call("a.txt", "one", "uno");
    call.before().silent();
    fs::rename(world.put("temp", "uno\n"), path).unwrap();
    call.after(json!({})).alarm("hard-link", 0);
}

#[test]
fn a_file_that_is_open_elsewhere_is_named_and_a_retry_finishes() {
    const SHARE_NOTHING: u32 = 0;
    const SHARE_READ_AND_WRITE: u32 = 3;
    for sharing in [SHARE_NOTHING, SHARE_READ_AND_WRITE] {
        let world = at_work();
        let before = world.snapshot();
        world.edit("notes.md", "my", "our").silent();
        world.write("d.py", "pass\n").silent();
        world.stop("").silent();

        let open = File::options().read(true).share_mode(sharing).open(world.path("notes.md")).unwrap();
        let ran = world.run(&["undo"]);
        let is_named = ran.err.contains("notes.md: another program has it open") && !ran.err.contains("--force");
        assert!(ran.status == 1 && is_named && world.path("d.py").exists(), "{ran:?}");
        drop(open);
        succeed(&world, &["undo"]);
        assert_eq!(world.snapshot(), before);
    }
}

#[test]
fn a_lock_shuts_out_another_lock_and_no_reader_or_writer() {
    let world = World::new();
    world.write("a.txt", "a\n").silent();
    let month = world.state().join("log").read_dir().unwrap().next().unwrap().unwrap().path();
    let [first, second] = [(); 2].map(|()| File::options().read(true).append(true).open(&month).unwrap());
    assert!(hookguard::store::lock(&first, Duration::ZERO) && !hookguard::store::lock(&second, Duration::ZERO));
    world.write("b.txt", "b\n").silent();
    assert!(succeed(&world, &["log"]).out.contains("b.txt"));
}

#[test]
#[ignore = "Wine 10 has no junctions"]
fn a_junction_comes_back_and_what_it_leads_to_is_left_alone() {
    let world = World::new();
    let target = world.put("../shared/a.txt", "one\n");
    let link = world.path("link");
    junction::create(world.root.join("shared"), &link).unwrap();
    opaque(&world, || fs::remove_dir(&link).unwrap());
    succeed(&world, &["restore", "link"]);
    assert!(link.is_symlink() && world.text("link/a.txt") == "one\n");
    succeed(&world, &["redo"]);
    assert!(!link.exists() && target.exists());
}
