//! Telling a formatter's or a fixer's work from a loss.

#[cfg(unix)]
mod real;

use serde_json::json;

use crate::world::{Ran, World, code};

/// A file's name and text, and an Edit's old and new string.
type Edit = [&'static str; 4];

/// Plays an Edit after which the file is rewritten as `disk`: before the read-back, or else before the next command.
fn play([name, before, old, new]: Edit, disk: &str, has_fixer: bool, is_late: bool) -> Ran {
    let world = World::new();
    if has_fixer {
        world.register_fixer();
    }
    world.put(name, before);
    let rewrite = || std::fs::rename(world.put("temp", disk), world.path(name)).unwrap();
    if is_late {
        world.edit(name, old, new).silent();
        rewrite();
        return world.bash("true");
    }
    let call = world.edit_call(name, old, new);
    call.before().silent();
    rewrite();
    call.after(json!({ "originalFile": before }))
}

#[test]
fn a_change_that_is_gone_whole_is_a_receipt_if_another_hook_follows_and_else_an_alarm() {
    let edits: [Edit; 7] = [
        ["a.py", "import os\n\nprint(os)\n", "os\n\n", "os\nimport sys\n\n"],
        ["a.py", "print(1)\n", "(1)\n", "(1)\nimport sys\n"],
        ["a.py", "print(\"hello\")\n", "\"hello", "f\"hello"],
        ["a.py", "a()\nb()\n", "a()\nb()", "b()\na()"],
        ["a.py", "if a:\n    b()\nc()\n", "c()", "    c()"],
        ["a.js", "const a = \"x\";\n", "\"x\"", "'x'"],
        ["a.toml", "port = 8080\n", "8080", "9090"],
    ];
    for edit in edits {
        let reply = play(edit, edit[1], true, false);
        reply.calm();
        assert!(reply.told().contains("the change is not in the file (see line"), "{edit:?}: {reply:?}");
        play(edit, edit[1], false, false).alarm("lost", 2);
        play(edit, edit[1], true, true).calm();
    }
    play(edits[6], edits[6][1], false, true).alarm("reverted", 0);
}

#[test]
fn hookguard_in_a_wrapper_is_no_other_hook() {
    let rows = [
        (json!({ "command": "timeout 5 hookguard hook 2>>log" }), false),
        (json!({ "command": "sh", "args": ["trace.sh", "/opt/hookguard", "hook"] }), false),
        (json!({ "command": "prettier --write . && hookguard hook" }), true),
    ];
    for (handler, is_fixer) in rows {
        let world = World::new();
        let hooks = json!({ "hooks": { "PostToolUse": [{ "hooks": [handler] }] } });
        world.put(".claude/settings.json", hooks.to_string());
        world.put("a.py", "go(a, b)\n");
        let call = world.edit_call("a.py", "a, b", "b, a");
        call.before().silent();
        world.put("a.py", "go(a, b)\n\n");
        let reply = call.after(json!({ "originalFile": "go(a, b)\n" }));
        if is_fixer { reply.calm() } else { reply.alarm("lost", 2) }
    }
}

#[test]
fn a_plugins_fixer_counts_while_the_plugin_is_enabled() {
    let play = |id: &str, is_enabled: bool| {
        let world = World::new();
        let group = json!({ "matcher": "Edit|Write", "hooks": [{ "type": "command", "command": "ruff check --fix" }] });
        world.put("../plugin/hooks/hooks.json", json!({ "hooks": { "PostToolUse": [group] } }).to_string());
        let list = json!({ "plugins": { id: [{ "scope": "user", "installPath": world.root.join("plugin") }] } });
        world.put("../home/.claude/plugins/installed_plugins.json", list.to_string());
        world.put("../home/.claude/settings.json", json!({ "enabledPlugins": { id: is_enabled } }).to_string());

        let before = "import os\n\nprint(os)\n";
        world.put("a.py", before);
        let call = world.edit_call("a.py", "os\n\n", "os\nimport sys\n\n");
        call.before().silent();
        std::fs::rename(world.put("temp", before), world.path("a.py")).unwrap();
        call.after(json!({ "originalFile": before }))
    };
    let reply = play("ruff@market", true);
    reply.calm();
    assert!(reply.told().contains("the change is not in the file"), "{reply:?}");
    play("ruff@market", false).alarm("lost", 2);
    play("hookguard@market", true).alarm("lost", 2);
}

#[test]
fn wreckage_is_an_alarm_whatever_hooks_there_are() {
    let before = code(40).leak();
    let good = before.replace("+ 3\n", "- 3\n");
    let reindented = good.replace("    ", "\t");
    let gutted = good.replace(&code(30)[code(15).len()..], "");
    for disk in ["", &good[..good.len() - 4], &reindented[..reindented.len() / 2], &format!("{good}\0"), &gutted] {
        play(["a.py", before, "+ 3\n", "- 3\n"], disk, true, false).alarm("corrupt", 2);
    }
}

#[test]
fn a_file_that_was_never_written_is_lost_whatever_hooks_there_are() {
    let world = World::new();
    world.register_fixer();
    world.put("a.py", "import os\n");
    let call = world.edit_call("a.py", "os", "os\nimport sys");
    call.before().silent();
    call.after(json!({})).alarm("lost", 2);
}

#[test]
fn a_rewritten_change_is_a_receipt_if_another_hook_follows_and_else_an_alarm() {
    let rows: [(Edit, &str, &str); 5] = [
        (["a.rb", "a = 0\nputs a\n", "= 0", "= b.inject(0) { |sum, n| sum + n }"], "a = b.sum\nputs a\n", "line 1."),
        (["a.py", "g()\nf(1)\n", "f(1)", "f(2)  # noqa: BLE001"], "g()\nf(2)\n", "line 2."),
        (["a.py", "import os\n\nf(1)\n", "\nf(1)", "import sys\n\nf(2)"], "import os\n\nf(2)\n", "line 2."),
        (["a.js", "var a;\nf(1);\n", "f(1)", "f(a == 2)"], "let a;\nf(\n  a === 2,\n);\n", "line 3."),
        (["a.js", "var a;\nf({ a });\n", "{ a }", "{ a, b: b }"], "// MIT\nlet a;\nf({ a, b });\n", "line 3."),
    ];
    for (edit, disk, lines) in rows {
        let reply = play(edit, disk, true, false);
        reply.calm();
        assert!(reply.told().contains(&format!("part of the new text at {lines}")), "{edit:?}: {reply:?}");
        play(edit, disk, true, true).calm();
        play(edit, disk, false, false).alarm("corrupt", 2);
    }
}

#[test]
fn what_a_fixer_does_away_from_the_change_goes_unsaid() {
    let edit = ["a.py", "import os\nimport re\nclass A(object):\n    size = 1\n", "= 1", "= 2"];
    for has_fixer in [false, true] {
        play(edit, "class A:\n    size = 2\n", has_fixer, false).silent();
    }
}

#[test]
fn a_late_fixer_is_told_of_at_the_next_edit() {
    let world = World::new();
    world.register_fixer();
    world.put("a.py", "import os\n\nprint(os.name)\n");
    world.edit("a.py", "os\n\nprint(os.name)", "os\nimport sys\n\nprint(os.sep)").silent();
    world.put("a.py", "import os\n\nprint(os.sep)\n");
    let reply = world.edit("a.py", "os.sep", "os.sep, sys.argv");
    reply.calm();
    assert!(reply.told().contains("removed part of the new text at line 2"), "{reply:?}");
}

#[test]
fn a_hook_for_another_tool_is_no_fixer() {
    let world = World::new();
    world.register_fixer();
    world.put(".claude/settings.json", world.text(".claude/settings.json").replace("Edit|Write", "Bash"));
    world.put("a.py", "x = 1\n");
    world.edit("a.py", "x", "import os\nx").silent();
    world.put("a.py", "x = 1\n");
    world.bash("true").alarm("reverted", 0);
}

#[test]
fn half_of_a_replace_all_is_an_alarm() {
    let imports = "import a from '@/old/a';\nimport b from '@/old/b';\nimport c from '@/old/c';\nf(a, b, c);\n";
    for (before, old, new) in [(imports, "@/old", "@/lib"), ("userid = 1;\nf(userid);\n", "userid", "userId")] {
        let world = World::new();
        let input = json!({ "file_path": world.put("a.ts", before), "old_string": old, "new_string": new, "replace_all": true });
        let call = world.call("Edit", input);
        call.before().silent();
        world.put("a.ts", before.replacen(old, new, 1));
        call.after(json!({})).alarm("corrupt", 2);
    }
}
