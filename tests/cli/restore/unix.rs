//! Modes and symlinks.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::refused;
use crate::world::World;

#[test]
fn a_file_comes_back_with_its_mode_also_when_named_through_a_link() {
    let world = World::new();
    fs::set_permissions(world.put("real/run.sh", "one\n"), Permissions::from_mode(0o751)).unwrap();
    symlink("real", world.path("link")).unwrap();
    let before = world.snapshot();
    world.bash("rm real/run.sh").removed();
    assert!(world.run(&["restore", "link/run.sh"]).out.contains("restored  real/run.sh"));
    assert_eq!(world.snapshot(), before);
}

#[test]
fn a_private_file_is_copied_only_inside_a_project() {
    for (project, name, is_copied) in [
        ("project", ".env", true),
        ("project", "../home/.netrc", false),
        ("home", "../home/.netrc", false),
        ("/", ".env", false),
        ("project", "link", false),
    ] {
        let mut world = World::new();
        world.env.push(("CLAUDE_PROJECT_DIR", world.root.join(project).display().to_string()));
        symlink(world.home.join("key"), world.path("link")).unwrap();
        fs::set_permissions(world.put(name, "secret-1\n"), Permissions::from_mode(0o600)).unwrap();
        world.edit(name, "1", "2").silent();
        assert_eq!(
            (world.verdicts(), world.state_holds("secret-")),
            (vec!["verified".to_owned()], is_copied),
            "{project} {name}"
        );
        if !is_copied {
            refused(&world.run(&["restore", name]), "private file outside the project");
        }
    }
}

#[test]
fn copies_are_only_for_their_owner() {
    let world = World::new();
    world.put("a.txt", "alpha\n");
    world.put("b.txt", "beta\n");
    world.bash("sed -i s/alpha/omega/ *.txt").removed();
    for entry in walkdir::WalkDir::new(world.state()) {
        let metadata = fs::metadata(entry.unwrap().path()).unwrap();
        assert_eq!(metadata.permissions().mode() & 0o777, if metadata.is_dir() { 0o700 } else { 0o600 });
    }
}

#[test]
fn a_new_link_is_taken_back_and_nothing_is_written_through_it() {
    for (command, subject) in [
        ("ln -sf prod.env .env", ".env"),
        ("rm dev.env && ln -s prod.env dev.env", "dev.env"),
        ("mv dev.env local.env && ln -s local.env dev.env", "0001"),
        ("mv old new && ln -s new old", "0001"),
    ] {
        let world = World::new();
        for name in ["dev.env", "prod.env", "old/a.txt"] {
            world.put(name, name);
        }
        symlink("dev.env", world.path(".env")).unwrap();
        let before = world.snapshot();
        world.bash(command).silent();
        assert_eq!((world.run(&["restore", subject]).status, world.snapshot()), (0, before), "{command}");
    }
}

#[test]
fn a_link_that_was_there_all_along_is_followed_and_kept() {
    let world = World::new();
    symlink(world.put("real.txt", "one\n"), world.path("link")).unwrap();
    symlink("made.txt", world.path("dangling")).unwrap();
    world.bash("echo two >> link; echo new > dangling").silent();
    assert_eq!(world.run(&["restore", "0001"]).status, 0);
    assert!(world.text("real.txt") == "one\n" && !world.path("made.txt").exists());
    assert!(world.path("link").is_symlink() && world.path("dangling").is_symlink());
}

#[test]
fn a_move_whose_source_has_no_copy_is_not_half_undone() {
    let world = World::new();
    fs::set_permissions(world.put("../home/key", "secret\n"), Permissions::from_mode(0o600)).unwrap();
    world.put("gone.txt", "one\n");
    world.bash("mv ~/key ~/key2; rm gone.txt").removed();
    refused(&world.run(&["restore", "--force", "0001"]), "no copy");
    assert_eq!([world.text("../home/key2"), world.text("gone.txt")], ["secret\n", "one\n"]);
}
