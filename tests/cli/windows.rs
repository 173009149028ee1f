//! What only Windows has.

mod files;
mod paths;
mod powershell;

use std::fs;

use crate::world::{Ran, World};

#[track_caller]
fn succeed(world: &World, args: &[&str]) -> Ran {
    let ran = world.run(args);
    assert_eq!(ran.status, 0, "{args:?}: {ran:?}");
    ran
}

#[test]
fn state_and_config_are_in_the_systems_own_folders_unless_they_are_stored_elsewhere() {
    let blocks = |world: &World, name: &str| world.write_call(name, "\0").before().status == 2;
    let off = "rules.nul-bytes = 'off'\n";

    let world = World::new();
    assert!(blocks(&world, "a.txt"));
    world.put("../home/AppData/Roaming/hookguard/config.toml", off);
    assert!(!blocks(&world, "b.txt"));
    assert!(world.home.join(r"AppData\Local\hookguard\log").is_dir() && !world.home.join(".local").exists());

    let mut world = World::new();
    world.put("a.txt", "one\n");
    world.edit("a.txt", "one", "uno").silent();
    fs::create_dir_all(world.home.join(r".local\state")).unwrap();
    fs::rename(world.state(), world.home.join(r".local\state\hookguard")).unwrap();
    world.put("../home/.config/hookguard/config.toml", off);
    succeed(&world, &["restore", "a.txt"]);
    assert!(world.text("a.txt") == "one\n" && !blocks(&world, "b.txt") && !world.state().exists());

    for name in ["XDG_STATE_HOME", "XDG_CONFIG_HOME"] {
        world.env.push((name, world.root.join("xdg").display().to_string()));
    }
    assert!(blocks(&world, "c.txt") && world.root.join(r"xdg\hookguard\log").is_dir());
}

#[test]
fn doctor_tells_the_free_space() {
    let out = World::new().run(&["doctor"]).out;
    let line = out.lines().find(|line| line.contains("temp space")).unwrap();
    assert!(line.starts_with("ok") && line.contains("B free in C:\\") && !line.contains('/'), "{out}");
}

#[test]
fn what_programs_keep_in_the_profile_is_private_and_other_files_are_not() {
    for (name, is_copied) in [
        (".ssh/id_ed25519", false),
        ("_netrc", false),
        ("AppData/Roaming/tool/token", false),
        (".claude/.credentials.json", false),
        (".claude/CLAUDE.md", true),
        ("AppData/Local/Temp/a.txt", true),
        ("Documents/a.txt", true),
    ] {
        let (world, name) = (World::new(), format!("../home/{name}"));
        world.put(&name, "secret-1\n");
        world.edit(&name, "1", "2").silent();
        assert_eq!(world.state_holds("secret-"), is_copied, "{name}");
    }
}
