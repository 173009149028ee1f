//! What keeping a repository costs.

use std::os::unix::fs::MetadataExt;

#[cfg(target_os = "linux")]
use super::hidden;
use super::{made_by, turn};
use crate::world::World;

const LARGE: &str = "head -c 3000000 /dev/urandom > large; start; git rm -q large; git commit -qm small; work";

/// The bytes of what is kept of repositories, and is not shared with git.
fn own_bytes(world: &World) -> u64 {
    let files = walkdir::WalkDir::new(world.state().join("repositories")).into_iter().flatten();
    files
        .filter_map(|file| file.path().symlink_metadata().ok())
        .filter(|it| it.is_file() && it.nlink() == 1)
        .map(|it| it.len())
        .sum()
}

#[test]
fn keeping_takes_no_room_until_git_lets_go_and_touches_no_mode_or_time() {
    let mut world = made_by(LARGE);
    let listing = "find .git -type f -exec ls -ln {} + | cut -c1-10,14-";
    let before = world.by_hand(listing);
    turn(&mut world, "true").silent();
    assert_eq!(world.by_hand(listing), before);
    assert!(own_bytes(&world) < 20_000, "{}", own_bytes(&world));

    turn(&mut world, "git gc -q").silent();
    turn(&mut world, "git commit -qam more; git repack -adq").calm();
    assert!(own_bytes(&world) < 50_000, "{}", own_bytes(&world));
    turn(&mut world, "rm -rf .git");
    assert!(own_bytes(&world) > 3_000_000);
}

/// `/dev/shm` is another volume than the temp directory.
#[test]
#[cfg(target_os = "linux")]
fn on_another_volume_it_is_copied_or_said_once_to_be_uncovered() {
    for is_too_large in [false, true] {
        let (mut world, volume) = (made_by(LARGE), tempfile::tempdir_in("/dev/shm").unwrap());
        world.env.push(("XDG_STATE_HOME", volume.path().display().to_string()));
        if is_too_large {
            world.configure("[copies]\nmax_mb = 2\n");
            let first = world.call("Bash", serde_json::json!({ "command": "make" }));
            first.before().uncovered(".git");
            first.after(serde_json::json!({})).silent();
            hidden(&world, "git commit -qam more").silent();
        } else {
            super::comes_back(&mut world, "rm -rf .git src").alarm("discarded", 0);
        }
    }
}

/// A power cut leaves a file that was never synced with its name and size, and only zeros in it.
#[test]
#[cfg(target_os = "linux")]
fn what_a_power_cut_has_zeroed_is_kept_again_before_the_next_turn_counts_on_it() {
    for zeroed in ["-name 'snapshot-*'", "-name '*.pack'", "-type f -size +0"] {
        let (mut world, volume) = (made_by("start; git gc -q; work"), tempfile::tempdir_in("/dev/shm").unwrap());
        world.env.push(("XDG_STATE_HOME", volume.path().display().to_string()));
        world.by_hand("find .git -exec touch -d '1 hour ago' {} +");
        hidden(&world, "true").silent();
        let zero = r#"size=$(stat -c %s "$0"); : > "$0"; truncate -s "$size" "$0""#;
        let kept = volume.path().join("hookguard/repositories");
        assert_ne!(world.by_hand(&format!("find {kept:?} {zeroed} -print -exec sh -c '{zero}' {{}} ';'")), "");
        world.session += "-after-the-cut";
        super::comes_back(&mut world, "rm -rf .git src").alarm("discarded", 0);
    }
}
