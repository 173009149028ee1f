//! Symlinks, modes and POSIX shells.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{commands, link, parsed, succeed, user_settings};
use crate::world::{Ran, World};

#[test]
fn the_path_is_the_one_that_the_user_ran() {
    let world = World::new();
    let link = link(&world, "bin/hookguard");
    for word in ["hookguard", "../bin/hookguard"] {
        let script = format!("PATH=../bin; {word} uninstall && {word} install");
        assert_eq!(Ran::of(world.command("sh").args(["-c", &script]), b"").status, 0);
        assert_eq!(commands(&parsed(user_settings(&world)), "Stop"), [link.to_str().unwrap()]);
    }
}

#[test]
fn any_path_works_for_a_client_that_uses_a_shell() {
    for name in ["my tools/hookguard", "it's $HOME; `x` \"y\" \\/hookguard", "道具/hookguard", "bin/renamed"] {
        let world = World::new();
        let link = link(&world, name);
        assert_eq!(Ran::of(world.command(&link).arg("install"), b"").status, 0, "{name}");
        let command = &commands(&parsed(user_settings(&world)), "PreToolUse")[0];
        let payload = world.write_call("a.txt", "a").payload("PreToolUse", json!({}));
        Ran::of(world.command("sh").args(["-c", command]), payload.to_string().as_bytes()).silent();
        assert_eq!(world.records().len(), 1, "{name}");
        Ran::of(world.command(&link).arg("uninstall"), b"");
        assert!(!user_settings(&world).exists(), "{name}");
    }
}

#[test]
fn a_symlink_its_mode_and_its_layout_are_kept() {
    let world = World::new();
    let target = world.put("dotfiles/settings.json", "{\r\n\t\"n\": 1.50,\r\n\t\"s\": \"\\u00e9\\/\"\r\n}\r\n");
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(world.home.join(".claude")).unwrap();
    symlink(&target, user_settings(&world)).unwrap();
    succeed(&world, &["install"]);
    assert!(user_settings(&world).is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    let text = world.text("dotfiles/settings.json");
    assert!(
        text.starts_with(
            "{\r\n\t\"n\": 1.50,\r\n\t\"s\": \"\\u00e9\\/\",\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n"
        )
    );
    assert!(text.ends_with("\r\n\t\t]\r\n\t}\r\n}\r\n") && !text.replace("\r\n", "").contains('\n'), "{text:?}");
}

#[test]
fn purge_takes_only_its_own_from_a_shared_folder() {
    for (name, others) in [("hookguard", &["config.toml"][..]), ("shared", &["log/app.jsonl", "notes/a"]), ("own", &[])]
    {
        let world = World::new();
        let folder = world.path(name);
        fs::create_dir_all(&folder).unwrap();
        others.iter().for_each(|other| drop(world.put(&format!("{name}/{other}"), "")));
        fs::create_dir_all(world.state().parent().unwrap()).unwrap();
        symlink(&folder, world.state()).unwrap();
        succeed(&world, &["install"]);
        succeed(&world, &["install", "--local"]);
        world.write("a.txt", "a\n").silent();
        world.bash("rm a.txt").silent();
        world.stop("Done.").silent();
        succeed(&world, &["restore", "a.txt"]);
        world.put(&format!("{name}/lowered/a"), "");
        let out = succeed(&world, &["uninstall", "--purge"]);
        let left = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().flatten();
        let left: Vec<_> = left.map(|entry| entry.into_path()).filter(|path| path.is_file()).collect();
        assert_eq!(left, others.iter().map(|other| folder.join(other)).collect::<Vec<_>>());
        let kept = [out.contains("kept the other files"), folder.exists(), world.state().is_symlink()];
        assert_eq!(kept, [!others.is_empty(); 3], "{out}");
    }
}
