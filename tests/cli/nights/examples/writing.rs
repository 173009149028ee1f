//! How files are put back: all are listed, all that is replaced is kept, and a kill does no harm.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::process::Stdio;

use jiff::Timestamp;

use super::{exits, garden, turn};
use crate::world::BINARY;

#[test]
fn a_long_list_is_complete() {
    let mut world = garden();
    turn(&mut world, "true");
    let (before, then) = (world.snapshot(), Timestamp::now().to_string());
    turn(&mut world, "for n in $(seq 70); do echo $n > seed$n.txt; done");
    for args in [&["undo"][..], &["restore", ".", "--at", &then]] {
        for said in [exits(&world, 0, &[args, &["--dry-run"]].concat()), exits(&world, 0, args)] {
            assert!((1..=70).all(|number| said.contains(&format!("seed{number}.txt"))), "{said}");
        }
        assert_eq!(world.snapshot(), before);
        exits(&world, 0, &["redo"]);
    }
}

#[test]
fn restore_at_gives_what_was_there_then_whatever_git_has_moved_since() {
    let mut world = garden();
    world.by_hand("git switch -qc winter; echo frost > roses.txt; git mv tulips.txt bulbs.txt; git commit -qam winter");
    world.by_hand("git switch -q main");
    turn(&mut world, "true");
    let (before, then) = (world.snapshot(), Timestamp::now().to_string());
    world.by_hand("git switch -q winter");
    turn(&mut world, "echo snow >> roses.txt; echo ice >> bulbs.txt");
    exits(&world, 0, &["restore", ".", "--at", &then]);
    assert_eq!((world.snapshot(), &*world.by_hand("git branch --show-current")), (before, "winter\n"));
}

#[test]
fn force_does_not_replace_what_cannot_be_kept() {
    for args in [&["undo", "--force"][..], &["undo", "--all", "--force"], &["restore", "--force", "film.raw"]] {
        let mut world = garden();
        world.configure("[copies]\nmax_mb = 1\n");
        turn(&mut world, "echo draft > film.raw");
        world.by_hand("head -c 3000000 /dev/urandom > film.raw");
        let film = fs::read(world.path("film.raw")).unwrap();
        let said = exits(&world, 1, args);
        assert!(said.contains("film.raw") && !said.contains("hookguard redo"), "{said}");
        assert!(fs::read(world.path("film.raw")).is_ok_and(|now| now == film), "{args:?}: {said}");
    }
}

#[test]
fn a_file_keeps_its_owner() {
    let mut world = garden();
    let path = world.path("roses.txt");
    let owner = || fs::metadata(&path).map(|found| (found.uid(), found.gid())).unwrap();
    // Only root can give a file away. For anyone else, the owner that must stay is their own.
    let _ = chown(&path, Some(4711), Some(4712));
    let before = owner();
    turn(&mut world, "echo more >> roses.txt");
    exits(&world, 0, &["undo"]);
    assert_eq!(owner(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_and_changes_of_case_go_back_and_forth() {
    let mut world = garden();
    world.by_hand(r#"for name in $'\xff\n' -rf "it's \$x"; do echo "$name" > "./$name"; done"#);
    let before = world.snapshot();
    turn(&mut world, r"mv -- $'\xff\n' $'\xfe'; rm -- -rf it*; mv roses.txt ROSES.TXT; mv beds Beds");
    let after = world.snapshot();
    exits(&world, 0, &["undo"]);
    assert_eq!(world.snapshot(), before);
    exits(&world, 0, &["redo"]);
    assert_eq!(world.snapshot(), after);
}

#[test]
fn redo_takes_back_all_of_an_undo_that_was_killed_and_then_finished() {
    let mut world = garden();
    world.by_hand("mkdir -m 750 seeds; for n in $(seq 300); do echo $n > seeds/$n.txt; done");
    let before = world.snapshot();
    turn(&mut world, "rm -r seeds; echo more >> roses.txt; echo new > new.txt");
    let after = world.snapshot();

    let args = ["undo", "--turn", "prompt-1"];
    let mut undo = world.command(BINARY).args(args).stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    let has_begun = || fs::read_dir(world.path("seeds")).is_ok_and(|entries| entries.count() > 3);
    while !has_begun() && undo.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    undo.kill().unwrap();
    undo.wait().unwrap();

    exits(&world, 0, &args);
    assert_eq!(world.snapshot(), before);
    exits(&world, 0, &["redo"]);
    assert_eq!(world.snapshot(), after);
}
