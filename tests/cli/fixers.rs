//! Telling a formatter's or a fixer's work from a loss.

use serde_json::json;

use crate::world::{Ran, World};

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
fn what_a_fixer_takes_back_whole_is_a_receipt_if_there_is_one_and_else_an_alarm() {
    let edits: [Edit; 7] = [
        ["a.py", "import os\n\nprint(os)\n", "os\n\n", "os\nimport sys\n\n"],
        ["a.py", "from os import path\n\nprint(path)\n", "import path", "import path, sep"],
        ["a.py", "print(\"hello\")\n", "\"hello", "f\"hello"],
        ["a.py", "try:\n    x()\nexcept OSError:\n    pass\n", "OSError", "OSError as error"],
        ["a.py", "if a:\n    b()\n", "    b", "  b"],
        ["a.js", "const a = \"x\";\n", "\"x\"", "'x'"],
        ["a.js", "const a = 1;\n", "const a", "let a"],
    ];
    for edit in edits {
        for (is_late, rule, status) in [(false, "lost", 2), (true, "reverted", 0)] {
            let reply = play(edit, edit[1], true, is_late);
            reply.calm();
            assert!(reply.told().contains("removed part of the new text at line"), "{edit:?}: {reply:?}");
            play(edit, edit[1], false, is_late).alarm(rule, status);
        }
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
    assert!(reply.told().contains("removed part of the new text at line"), "{reply:?}");
    play("ruff@market", false).alarm("lost", 2);
    play("hookguard@market", true).alarm("lost", 2);
}

#[test]
fn what_no_fixer_would_take_back_is_an_alarm() {
    let edits: [Edit; 15] = [
        ["a.py", "t = a + b * c\n", "a + b", "(a + b)"],
        ["a.py", "t = now\n", "now", "now()"],
        ["a.py", "import os\nimport sys\nsys.exit()\n", "import os\n", ""],
        ["a.py", "if a:\n    b()\nc()\n", "b()", "b()\n    return"],
        ["a.json", "{\"a\": \"80\" \"b\": 1}\n", "\"80\"", "80"],
        ["a.json", "{\"a\": 80 \"b\": 1}\n", "80", "80,"],
        ["a.sh", "rm $d\n", "$d", "\"$d\""],
        ["a.py", "if a:\n    b()\nc()\n", "c()", "    c()"],
        ["a.py", "a()\nb()\n", "a()\nb()", "b()\na()"],
        ["a.py", "f(a, b)\n", "a, b", "b, a"],
        ["a.py", "userid = 1\n", "userid", "userId"],
        ["a.py", "print(\"{x}\")\n", "\"{x", "f\"{x"],
        ["a.py", "import os\nprint(os, sys)\n", "import os\n", "import os\nimport sys\n"],
        ["a.ts", "import a from \"./old\";\n", "old", "new"],
        ["a.toml", "port = 8080\n", "8080", "9090"],
    ];
    for edit in edits {
        play(edit, edit[1], true, false).alarm("lost", 2);
        play(edit, edit[1], true, true).alarm("reverted", 0);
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
fn what_fixers_rewrite_is_no_alarm() {
    let rows: [(Edit, &str); 11] = [
        (
            ["a.py", "try:\n    f()\nexcept:\n    g()\n", "except:", "except IOError as e:"],
            "try:\n    f()\nexcept OSError:\n    g()\n",
        ),
        (["a.py", "f(1)\n", "f(1)", "f(2)  # noqa: BLE001"], "f(2)\n"),
        (["a.py", "x = 1\n", "x = 1", "x = 2\nimport os\nimport sys"], "x = 2\n"),
        (["a.py", "def f(): ...\n", "def", "@lru_cache(maxsize=None)\ndef"], "@cache\ndef f(): ...\n"),
        (["a.py", "def f(a: int):\n    g(a)\n", "int", "Optional[int]"], "def f(a: int | None):\n    g(a)\n"),
        (["a.py", "x = a\n", "= a", "= \"{}\".format(a)"], "x = f\"{a}\"\n"),
        (["a.py", "class A:\n    pass\n", "A:", "A:\n    \"Doc.\""], "class A:\n    \"Doc.\"\n"),
        (["a.py", "if TYPE_CHECKING:\n    from m import A\nx: \"A\" = 1\n", ": \"A\"", ""], "x = 1\n"),
        (["a.js", "f({ a });\n", "{ a }", "{ a, b: b }"], "f({ a, b });\n"),
        (
            ["a.css", "color: red;\nmargin: 0.50em 1.0em .5s;\n", "red", "blue"],
            "color: blue;\nmargin: 0.5em 1em 0.5s;\n",
        ),
        (["a.rs", "#[derive(A)]\nstruct S;\n", "struct", "#[derive(B)]\nstruct"], "#[derive(A, B)]\nstruct S;\n"),
    ];
    for (edit, disk) in rows {
        for is_late in [false, true] {
            play(edit, disk, false, is_late).calm();
        }
    }
}

#[test]
fn a_late_fixer_is_told_of_at_the_next_edit() {
    let world = World::new();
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
fn half_of_a_replace_all_is_no_fixers_work() {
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

#[test]
fn a_rewritten_line_does_not_hide_one_that_is_missing() {
    let edit = ["a.py", "def f(): ...\nsave_all(orders)\nx = 1\n", "def", "@lru_cache(maxsize=None)\ndef"];
    play(edit, "@cache\ndef f(): ...\nx = 1\n", false, false).alarm("corrupt", 2);
}
