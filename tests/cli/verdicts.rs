//! Did the write land?

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::world::{Ran, World, code, seeded};

const JS: &str = "import { a, b } from './lib';\n\nfunction run(x) {\n  if (x) {\n    log('start', x);\n  }\n  return a(x) + b(x);\n}\n\nmodule.exports = run;\n";

/// Plays an Edit after which the disk holds `disk`. Returns the reply and the verdict.
fn play(name: &str, before: &str, old: &str, new: &str, disk: Option<&[u8]>) -> (Ran, String) {
    let world = World::new();
    world.put(name, before);
    let call = world.edit_call(name, old, new);
    call.before().silent();
    fs::remove_file(world.path(name)).unwrap();
    disk.map(|disk| world.put(name, disk));
    (call.after(json!({ "originalFile": before.replace("\r\n", "\n") })), world.verdicts().pop().unwrap())
}

#[test]
fn each_kind_of_damage_gets_its_verdict() {
    let (before, old, new) = (code(40), "value + 20\n", "value * 2000\n    log(value, done)\n    flush_all(now)\n");
    let good = before.replace(old, new);
    let rows: [(&str, Option<String>, &str); 15] = [
        ("undamaged", Some(good.clone()), "verified"),
        ("unchanged", Some(before.clone()), "lost"),
        ("missing", None, "lost"),
        ("reformatted without the change", Some(before.replace("    ", "\t")), "lost"),
        ("empty", Some(String::new()), "corrupt"),
        ("last bytes cut", Some(good[..good.len() - 4].into()), "corrupt"),
        ("head cut", Some(good[100..].into()), "corrupt"),
        ("NUL padding", Some(good.clone() + "\0\0"), "corrupt"),
        ("blank padding", Some(good.clone() + &" ".repeat(40)), "corrupt"),
        ("a zeroed block", Some(good.replace("value + 33", &"\0".repeat(10))), "corrupt"),
        ("written twice", Some(good.repeat(2)), "corrupt"),
        ("many lines gone elsewhere", Some(good.replace(&code(36)[code(24).len()..], "")), "corrupt"),
        ("half of the new text", Some(good.replace("    flush_all(now)\n", "")), "corrupt"),
        ("other text in its place", Some(before.replace(old, "None\n")), "corrupt"),
        ("undecodable", Some(good.replace("step_3(", "step_\u{fffd}(")), "corrupt"),
    ];
    for (what, disk, wanted) in rows {
        let (reply, verdict) = play("a.py", &before, old, new, disk.as_ref().map(String::as_bytes));
        assert_eq!(verdict, wanted, "{what}");
        if wanted == "verified" {
            reply.silent()
        } else {
            reply.alarm(wanted, 2)
        }
        assert!(!reply.out.contains("step_") && !reply.err.contains("step_"), "{what} leaks content: {reply:?}");
    }
}

#[test]
fn a_new_layout_or_a_change_elsewhere_is_no_alarm() {
    let (old, new) = ("log('start', x);", "var y = x == 1; log('go', y, 0xff);");
    let good = JS.replace(old, new);
    let rows = [
        good.replace('\'', "\"").replace(';', ""),
        good.replace("  ", "\t"),
        good.replace("; log('go', y, 0xff);", ";\n    log(\n      'go',\n      y,\n      0xff,\n    );"),
        good.replace("import { a, b } from './lib';\n", ""),
        good.replace(
            "import { a, b } from './lib';",
            "import {\n  b,\n  a,\n} from './lib';\nimport { log } from './log';",
        ),
        good.replace("{ a, b }", "{ a }"),
        good.trim_end().to_owned(),
        format!("// SPDX-License-Identifier: MIT\n{good}"),
        format!("{good}// a note by the user\n"),
    ];
    for disk in rows {
        let (reply, verdict) = play("a.js", JS, old, new, Some(disk.as_bytes()));
        assert_eq!(verdict, "altered", "{disk}");
        reply.silent();
    }
}

#[test]
fn the_clients_habits_are_expected() {
    let wide = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let rows: [(&str, &str, &str, &str); 6] = [
        ("one\r\ntwo\r\n", "one\ntwo", "1\n2", "1\r\n2\r\n"),
        ("\u{feff}one\n", "one", "1", "\u{feff}1\n"),
        ("one\ntwo\nthree\n", "two", "", "one\nthree\n"),
        ("say “hi”\n", "say \"hi\"", "say \"bye\"", "say “bye”\n"),
        ("x\n", "x", "\\u00e9", "é\n"),
        ("x\n", "x", "é", "\\u00e9\n"),
    ];
    for (before, old, new, disk) in rows {
        let (reply, verdict) = play("a.md", before, old, new, Some(disk.as_bytes()));
        assert_eq!(verdict, "verified", "{disk}");
        reply.silent();
    }
    let world = World::new();
    world.put("wide.txt", wide("one\r\n"));
    let call = world.edit_call("wide.txt", "one", "書斎");
    call.before().silent();
    world.put("wide.txt", wide("書斎\r\n"));
    call.after(json!({})).silent();
    assert_eq!(world.verdicts(), ["verified"]);
}

#[test]
fn after_a_loose_match_the_new_text_must_be_there_and_the_rest_whole() {
    let before = code(40);
    let good = before.replace("value + 20\n", "value * 2000\n");
    let rows = [
        (good.clone(), "altered"),
        (before.clone(), "lost"),
        (String::new(), "corrupt"),
        (good[..good.len() - 40].into(), "corrupt"),
        (good.clone() + "\0", "corrupt"),
        (before.replace("value + 20\n", "None\n"), "unverified"),
    ];
    for (disk, wanted) in rows {
        let (reply, verdict) = play("a.py", &before, "return value+20", "return value*2000", Some(disk.as_bytes()));
        assert_eq!(verdict, wanted, "{disk}");
        if matches!(wanted, "lost" | "corrupt") { reply.alarm(wanted, 2) } else { reply.silent() }
    }
}

#[test]
fn a_change_during_the_prompt_is_what_restore_brings_back() {
    let world = World::new();
    world.put("a.txt", "one\r\ntwo\r\nold\r\n");
    let call = world.edit_call("a.txt", "one", "uno");
    call.before().silent();
    world.put("a.txt", "uno\r\ntwo\r\n");
    call.after(json!({ "originalFile": "one\ntwo\n" })).silent();
    assert_eq!(world.run(&["restore", "a.txt"]).status, 0);
    assert_eq!(world.text("a.txt"), "one\r\ntwo\r\n");
}

#[test]
fn a_multi_edit_or_a_notebook_edit_is_checked_whole() {
    let edits =
        json!([{ "old_string": "a = 1", "new_string": "a = 2" }, { "old_string": "b = 1", "new_string": "b = 3" }]);
    let cells = |source: &str| format!("{{\n \"cells\": [\n  \"{source}\"\n ]\n}}");
    let notebook = json!({ "original_file": cells("x = 1"), "updated_file": cells("x = 2"), "error": "" });
    let rows: [(&str, String, String, Value, &str); 4] = [
        ("MultiEdit", "a = 1\nb = 1\n".into(), "a = 2\nb = 3\n".into(), json!({}), "verified"),
        ("MultiEdit", "a = 1\nb = 1\n".into(), "a = 2\nb = 1\n".into(), json!({}), "corrupt"),
        ("NotebookEdit", cells("x = 1"), cells("x = 2"), notebook.clone(), "verified"),
        ("NotebookEdit", cells("x = 1"), cells("x = 1"), notebook, "lost"),
    ];
    for (tool, before, disk, response, wanted) in rows {
        let world = World::new();
        let key = if tool == "MultiEdit" { "file_path" } else { "notebook_path" };
        let call = world.call(tool, json!({ key: world.put("f", before), "edits": edits, "new_source": "x = 2" }));
        call.before().silent();
        world.put("f", disk);
        call.after(response);
        assert_eq!(world.verdicts(), [wanted]);
    }
}

#[test]
fn calls_that_failed_or_never_ran_are_closed() {
    let world = World::new();
    world.put("a.txt", "one\n");
    let failing = world.edit_call("a.txt", "one", "uno");
    failing.before().silent();
    failing.failed("EACCES").silent();
    world.edit_call("a.txt", "one", "eins").before().silent();
    world.stop("").silent();
    assert_eq!(world.verdicts(), ["failed", "abandoned"]);
}

#[test]
fn a_failed_write_that_broke_the_file_is_corrupt() {
    let world = World::new();
    world.put("a.py", code(5));
    let call = world.edit_call("a.py", "+ 0", "+ 9");
    call.before().silent();
    world.put("a.py", "def step_0(");
    call.failed("ENOSPC").alarm("corrupt", 2);
}

#[test]
fn the_check_works_from_the_payload_when_there_is_no_state() {
    for (disk, response, alarm) in [
        ("uno\n", json!("one\n"), None),
        ("one\n", json!("one\n"), Some("lost")),
        ("one\n", json!(null), Some("lost")),
        ("u", json!("one\n"), Some("corrupt")),
    ] {
        let world = World::new();
        world.block_state();
        world.put("a.txt", "one\n");
        let call = world.edit_call("a.txt", "one", "uno");
        call.before().uncovered("cannot be written");
        world.put("a.txt", disk);
        let reply = call.after(json!({ "originalFile": response }));
        alarm.map_or_else(|| reply.silent(), |rule| reply.alarm(rule, 2));
    }
}

#[test]
fn two_subagents_editing_one_file_are_no_alarm() {
    let mut world = World::new();
    world.put("a.py", code(9));
    let payloads = [("left", "+ 1\n", "- 1\n"), ("right", "def step_7(value):\n    return value + 7\n", "")].map(
        |(agent, old, new)| {
            world.agent = Some(agent.into());
            let call = world.edit_call("a.py", old, new);
            call.before().silent();
            call.payload("PostToolUse", json!({ "tool_response": { "originalFile": code(9) } }))
        },
    );
    world.put("a.py", code(9).replace("+ 1\n", "- 1\n").replace("def step_7(value):\n    return value + 7\n", ""));
    payloads.iter().for_each(|payload| world.hook(payload).silent());
}

/// A text, and an edit of one of its lines.
fn edits() -> impl Strategy<Value = (String, String, String)> {
    let line = "[ \t]{0,4}[a-zé書]{1,8}( [a-z0-9(){}=+'\"]{1,8}){0,5}";
    (
        prop::collection::vec(line, 2..30),
        any::<prop::sample::Index>(),
        "[A-Z]{3,8}( [a-z=]{1,6}){0,3}(\n[A-Z]{2,8}){0,2}",
    )
        .prop_map(|(lines, at, new)| {
            let lines: Vec<String> =
                lines.iter().enumerate().map(|(number, line)| format!("{line} n{number}x")).collect();
            (lines.join("\n") + "\n", at.get(&lines).clone(), new)
        })
}

#[test]
fn an_honest_edit_never_alarms() {
    seeded(48, (edits(), any::<bool>(), any::<bool>()), |((before, old, new), crlf, reindented)| {
        let stored = |text: &str| if crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        let after = before.replacen(&old, &new, 1).replace('\t', if reindented { "  " } else { "\t" });
        play("a.c", &stored(&before), &old, &new, Some(stored(&after).as_bytes())).0.silent();
    });
}

#[test]
fn a_damaged_edit_always_alarms() {
    seeded(24, (edits(), 0..5, any::<prop::sample::Index>()), |((before, old, new), kind, at)| {
        let after = before.replacen(&old, &new, 1);
        let (mut bytes, mut lines) = (after.clone().into_bytes(), after.split_inclusive('\n').collect::<Vec<_>>());
        match kind {
            0 => bytes = before.clone().into_bytes(),
            1 => bytes.truncate(at.index(after.len() - 1)),
            2 => bytes[at.index(after.len())] = 0,
            3 => bytes.resize(after.len() + 1 + at.index(64), 0),
            _ => {
                lines.retain(|line| !line.contains(new.lines().next().unwrap()));
                bytes = lines.concat().into_bytes();
            }
        }
        assert_eq!(play("a.c", &before, &old, &new, Some(&bytes)).0.status, 2);
    });
}
