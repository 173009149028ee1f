//! Copies, and putting files back.

#[cfg(unix)]
mod unix;

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::world::{Ran, World, native};

#[track_caller]
fn refused(ran: &Ran, why: &str) {
    assert!(ran.status == 1 && ran.err.contains(&native(why)), "{ran:?}");
}

fn copies(world: &World) -> Vec<std::path::PathBuf> {
    fs::read_dir(world.state().join("copies")).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn an_id_brings_back_every_file_of_the_call_and_that_can_be_undone() {
    let world = World::new();
    world.put("dir/sub/run.sh", b"\xff\0\r\n");
    world.put("a.txt", "one\n");
    world.bash("rm -r dir; mv a.txt b.txt").removed();
    let ran = world.run(&["restore", "0001"]);
    assert_eq!(fs::read(world.path("dir/sub/run.sh")).unwrap(), b"\xff\0\r\n");
    assert!(world.text("a.txt") == "one\n" && !world.path("b.txt").exists());
    assert_eq!(world.run(&[ran.out.split_whitespace().last().unwrap()]).status, 0);
    assert!(world.text("b.txt") == "one\n" && !world.path("a.txt").exists() && !world.path("dir/sub/run.sh").exists());
}

#[test]
fn a_file_that_changed_since_needs_force_and_nothing_is_lost() {
    let world = World::new();
    world.put("real/a.txt", "one\n");
    world.edit("real/a.txt", "one", "uno").silent();
    world.put("real/a.txt", "mine\n");
    refused(&world.run(&["restore", "real/a.txt"]), "changed since");
    assert!(
        world.run(&["restore", "real/a.txt", "--force", "--dry-run"]).out.contains(&native("restored  real/a.txt"))
    );
    assert_eq!(world.text("real/a.txt"), "mine\n");
    assert_eq!(
        (world.run(&["restore", "real/a.txt", "--force"]).status, world.text("real/a.txt")),
        (0, "one\n".into())
    );
    assert_eq!((world.run(&["redo"]).status, world.text("real/a.txt")), (0, "mine\n".into()));
}

#[test]
fn a_damaged_or_pruned_copy_is_refused() {
    let world = World::new();
    world.put("a.txt", "one\n");
    world.edit("a.txt", "one", "uno").silent();
    copies(&world).iter().for_each(|copy| fs::write(copy, "two\n").unwrap());
    refused(&world.run(&["restore", "a.txt"]), "the copy is damaged");
    let last_month = SystemTime::now() - Duration::from_secs(30 * 86_400);
    copies(&world)
        .iter()
        .for_each(|copy| File::options().write(true).open(copy).unwrap().set_modified(last_month).unwrap());
    world.stop("").silent();
    refused(&world.run(&["restore", "a.txt"]), "no longer kept");
    refused(&world.run(&["restore", "other.txt"]), "the log has no change");
    assert_eq!(world.text("a.txt"), "uno\n");
}

#[test]
fn the_copies_have_the_content_and_the_log_has_none() {
    let world = World::new();
    world.put("a.txt", "alpha\n");
    world.bash("sed -i s/alpha/omega/ *.txt").removed();
    assert!(world.state_holds("alpha") && world.state_holds("omega"));
    assert!(!world.log_text().contains("alpha") && !world.log_text().contains("sed"));
}

#[test]
fn no_copy_takes_a_volume_below_the_threshold() {
    let world = World::new();
    world.configure("min_free_mb = 999999999999\nrules.space = 'off'");
    world.put("a.txt", "one\n");
    let call = world.edit_call("a.txt", "one", "uno");
    call.before().uncovered("low on space");
    world.put("a.txt", "uno\n");
    call.after(serde_json::json!({})).silent();
    refused(&world.run(&["restore", "a.txt"]), "low on space");
}

#[test]
fn a_folder_stands_for_the_latest_change_in_it() {
    let world = World::new();
    for name in ["dir/a.txt", "dir/sub/b.txt", "other.txt"] {
        world.put(name, name);
    }
    world.bash("rm -r dir other.txt").removed();
    assert_eq!(world.run(&["restore", "dir"]).status, 0);
    assert!(world.text("dir/sub/b.txt") == "dir/sub/b.txt" && world.path("dir/a.txt").exists());
    assert!(!world.path("other.txt").exists());
}

#[test]
fn a_file_in_a_folders_place_stops_the_whole_restore() {
    let world = World::new();
    world.put("a.txt", "one\n");
    world.put("dir/b.txt", "two\n");
    world.bash("rm -r dir a.txt").removed();
    world.put("dir", "in the way");
    let ran = world.run(&["restore", "0001"]);
    refused(&ran, "dir/b.txt");
    assert!(!world.path("a.txt").exists() && world.text("dir") == "in the way", "{ran:?}");
}

#[test]
fn restoring_where_a_file_was_moved_to_moves_it_back() {
    for (command, subject) in [("mv old/a.md b.md", "b.md"), ("mv old new", "new")] {
        let world = World::new();
        world.put("old/a.md", "one\n");
        world.bash(command).silent();
        assert_eq!((world.run(&["restore", subject]).status, &*world.text("old/a.md")), (0, "one\n"));
        assert!(!world.path("b.md").exists() && !world.path("new/a.md").exists());
    }
}
