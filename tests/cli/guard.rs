//! The rules that stop a call: several forms of each fault, and its innocent look-alikes.

mod debris;
mod seams;
mod unread;

use serde_json::json;

use crate::world::{World, native};

/// File name, content, old text, new text.
pub type Edit<'a> = (&'a str, &'a str, &'a str, &'a str);

#[track_caller]
pub fn table(rule: &str, faults: &[Edit<'_>], innocent: &[Edit<'_>]) {
    let ask = |(name, content, old, new): &Edit<'_>| {
        let world = World::new();
        world.put(name, content);
        world.edit_call(name, old, new).before()
    };
    let blocks = |edit: &&Edit<'_>| {
        let reply = ask(edit);
        reply.status == 2 && reply.err.contains(&format!("hookguard {rule}: ")) && reply.err.contains("line ")
    };
    let missed: Vec<_> = faults.iter().filter(|edit| !blocks(edit)).map(|edit| (edit.0, edit.3)).collect();
    let alarms: Vec<_> =
        innocent.iter().filter(|edit| !ask(edit).out.is_empty()).map(|edit| (edit.0, edit.3)).collect();
    assert!(missed.is_empty() && alarms.is_empty(), "missed: {missed:?}\nfalse alarms: {alarms:?}");
}

#[test]
fn bytes_that_are_not_utf8_stay_blocked() {
    for bytes in [&b"limit = 1\n# \x8f\x91\x8d\xd6\n"[..], b"limit = 1\ncaf\xe9\n", b"\xfe\xff\0l\0i"] {
        let world = World::new();
        world.put("a.ini", bytes);
        for _ in 0..2 {
            world.edit_call("a.ini", "limit = 1", "limit = 2").before().alarm("encoding", 2);
            world.write_call("a.ini", "limit = 2\n").before().alarm("encoding", 2);
        }
    }
    for (bytes, old) in
        [("x 書斎\n".as_bytes(), "x"), (b"\xff\xfex\0\n\0", "x"), (b"\xef\xbb\xbfx\n", "x"), (b"a\xff\n", "a\u{fffd}")]
    {
        let world = World::new();
        world.put("a.ini", bytes);
        world.edit_call("a.ini", old, "y").before().silent();
    }
}

#[test]
fn editing_another_checkout_from_a_worktree() {
    let world = World::new();
    for tree in ["one", "two"] {
        world.put(&format!("main/.git/worktrees/{tree}/commondir"), "../..\n");
        world.put(
            &format!("main/trees/{tree}/.git"),
            format!("gitdir: {}\n", world.path(&format!("main/.git/worktrees/{tree}")).display()),
        );
    }
    world.put("main/.git/HEAD", "");
    world.put("elsewhere/.git/HEAD", "");
    let write = |cwd: &str, name: &str| {
        let mut payload = world.write_call(name, "x\n").payload("PreToolUse", json!({}));
        payload["cwd"] = json!(world.path(cwd));
        world.hook(&payload)
    };
    for (cwd, name) in [
        ("main/trees/one", "main/src/a.rs"),
        ("main/trees/one/src", "main/b.rs"),
        ("main/trees/one", "main/trees/two/a.rs"),
    ] {
        let reply = write(cwd, name);
        reply.alarm("wrong-worktree", 2);
        assert!(reply.err.contains("Read ") && reply.err.contains(&native("main/trees/one/")), "{reply:?}");
    }
    for (cwd, name) in [
        ("main/trees/one", "main/trees/one/a.rs"),
        ("main", "main/trees/one/a.rs"),
        ("main/trees/one", "elsewhere/a.rs"),
        ("main/trees/one", "main/.claude/plan.md"),
    ] {
        write(cwd, name).silent();
    }
}

#[test]
fn an_ignored_folder_of_another_checkout_is_shared() {
    let world = World::new();
    world.put(".gitignore", "notes/\n.env\n");
    world.git_init();
    world.add_worktree("fix");
    let write = |name: &str| {
        let mut payload = world.write_call(name, "x\n").payload("PreToolUse", json!({}));
        payload["cwd"] = json!(world.root.join("fix"));
        world.hook(&payload)
    };
    write("notes/next.md").silent();
    write("notes/today/next.md").silent();
    write("docs/next.md").alarm("wrong-worktree", 2);
    write(".env").alarm("wrong-worktree", 2);
}

#[test]
fn the_same_call_repeated_goes_through_and_is_logged() {
    let world = World::new();
    world.put("a.js", "const x = 1;\n");
    world.edit_call("a.js", "const ", "let").before().alarm("fused-words", 2);
    world.edit_call("a.js", "const ", "var").before().alarm("fused-words", 2);
    world.edit("a.js", "const ", "let").silent();
    assert_eq!(world.verdicts(), ["blocked", "blocked", "verified"]);
    assert_eq!(world.records()[2]["overridden"], json!(["fused-words"]));
}

#[test]
fn a_block_that_cannot_be_stored_only_warns() {
    let world = World::new();
    world.block_state();
    world.put("a.js", "const x = 1;\n");
    world.edit_call("a.js", "const ", "let").before().alarm("fused-words", 0);
    world.put("a.ini", b"x \xe9\n");
    world.edit_call("a.ini", "x", "y").before().alarm("encoding", 2);
}
