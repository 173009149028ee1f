//! `hookguard audit`

use serde_json::{Value, json};

use crate::world::{World, native};

const FIRST: &str = "let first = compute(one);";
const SECOND: &str = "let second = compute(two);";

fn call(id: &str, tool: &str, input: Value) -> Value {
    json!({ "type": "assistant", "message": { "content": [{ "type": "tool_use", "id": id, "name": tool, "input": input }] } })
}

fn edit(id: &str, path: &str, old: &str, new: &str) -> Value {
    call(id, "Edit", json!({ "file_path": path, "old_string": old, "new_string": new }))
}

fn write(id: &str, path: &str, content: &str) -> Value {
    call(id, "Write", json!({ "file_path": path, "content": content }))
}

fn result(id: &str, is_error: bool, content: Value, details: Value) -> Value {
    let block = json!({ "type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": content });
    json!({ "type": "user", "message": { "content": [block] }, "toolUseResult": details })
}

fn error(id: &str, message: &str) -> Value {
    result(id, true, json!(format!("<tool_use_error>{message}</tool_use_error>")), json!(message))
}

fn done(id: &str, details: Value) -> Value {
    result(id, false, json!("ok"), details)
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// The Write is step 0, and the Edits are steps 2 to 8.
fn history() -> Vec<Value> {
    vec![
        json!({ "type": "user", "message": { "content": "Use \"Edit\", not Write" } }),
        write("w", "/p/a.rs", &format!("{FIRST}\nshort\n")),
        edit("e1", "/p/a.rs", &format!("  {FIRST}\n"), SECOND),
        edit("e2", "/p/設計.md", SECOND, "another file"),
        edit("e3", "/p/a.rs", "short", "too short to count"),
        error("e3", "File has not been read yet. Read it first before writing to it."),
        edit("e4", "/p/a.rs", "fn kept_as_an_anchor() {", "fn kept_as_an_anchor() { more"),
        edit("e5", "/p/a.rs", "fn kept_as_an_anchor() {", "fn gone() {"),
        edit("e6", "/p/a.rs", SECOND, "third"),
        error("e6", "String to replace not found in file.\nString: SECRET has not been read yet"),
        edit("e7", "/p/c.toml", "a = 1", "a = 2"),
        done("e7", json!({ "originalFile": "a = 1\nf() {" })),
        call("b", "Bash", json!({ "command": "false" })),
        error("b", "Exit code 1"),
    ]
}

fn audit(files: &[(&str, &[u8])], flags: &[&str]) -> Value {
    let world = World::new();
    for (name, bytes) in files {
        world.put(name, bytes);
    }
    world.run(&[&["audit", "--json", "."], flags].concat()).json()
}

fn audit_of(text: impl AsRef<[u8]>) -> Value {
    audit(&[("a.jsonl", text.as_ref())], &[])
}

#[test]
fn every_figure_of_a_known_history() {
    let figures = audit_of(lines(&history()));
    assert_eq!(["edits", "failed", "writes", "lines", "damaged_lines"].map(|key| &figures[key]), [7, 2, 1, 14, 0]);
    let within = json!({ "1": 0, "5": 2, "10": 2, "30": 2 });
    assert_eq!(
        figures["rework"],
        json!({ "loose": 3, "strict": 2, "strict_without_writes": 1, "median_gap": 3.5, "mean_gap": 3.5, "max_gap": 5, "within": within })
    );
    assert_eq!(
        figures["file_sessions"],
        json!({ "count": 3, "one_edit": 2, "median_edits": 1, "max_edits": 5, "edits": 7, "strict": 2 })
    );
    assert_eq!(["code", "documents", "config"].map(|kind| &figures["kinds"][kind]["edits"]), [5, 1, 1]);
    assert_eq!(
        figures["top_files"][0],
        json!({ "path": "/p/a.rs", "edits": 5, "sessions": 1, "max_edits": 5, "strict": 2 })
    );
    assert_eq!(
        figures["failures"],
        json!([{ "message": "File has not been read yet", "count": 1 }, { "message": "String to replace not found", "count": 1 }])
    );
}

#[test]
fn every_form_gives_the_same_figures() {
    let clean = lines(&history());
    let nested = |record| json!({ "type": "progress", "data": { "message": record } });
    let (results, calls): (Vec<_>, Vec<_>) = history().into_iter().partition(|record| record["type"] == "user");
    let as_list = |text: &str| {
        clean.replace(&format!("\"content\":{text}"), &format!("\"content\":[{{\"type\":\"text\",\"text\":{text}}}]"))
    };
    let forms = [
        ("BOM, CRLF and blank lines", format!("\u{feff}{}", clean.replace('\n', "\r\n \r\n")), 0),
        ("no final newline", clean.trim_end().to_owned(), 0),
        ("spaces", clean.replace("\":", "\" : ").replace(",\"", ", \""), 0),
        ("lone surrogates", clean.replace("third", "\\ud83d").replace("SECRET", "\\udc00"), 0),
        ("nested in progress", lines(&history().into_iter().map(nested).collect::<Vec<_>>()), 0),
        ("results first", lines(&results) + &lines(&calls), 0),
        ("every record twice", clean.repeat(2), 0),
        ("a list as content", as_list(&history()[5]["message"]["content"][0]["content"].to_string()), 0),
        ("a record of another shape", format!("{{\"message\":\"Edit\",\"data\":[1]}}\n{clean}"), 0),
        ("a long line", format!("{}\n{clean}", json!({ "text": "x".repeat(3 << 20) })), 0),
        ("two on a line", clean.replacen('\n', "", 3), 1),
        ("two on a line that has no call", format!("{{\"a\":1}}{{\"a\":2}}\n{clean}"), 1),
        ("leading NULs", clean.replacen('\n', "\n\0\0\0", 2), 2),
        ("a record after a cut one", clean.replacen('\n', "\n{\"message\":{\"content\":\"cut", 1), 1),
        ("a cut last line", format!("{clean}{{\"message\":{{\"con"), 1),
        ("text", format!("hello\n{clean}"), 1),
    ];
    let expected = audit_of(&clean);
    for (form, text, damaged) in forms {
        let mut figures = audit_of(text);
        assert_eq!(figures["damaged_lines"], damaged, "{form}");
        (figures["lines"], figures["damaged_lines"]) = (expected["lines"].clone(), json!(0));
        assert_eq!(figures, expected, "{form}");
    }
}

#[test]
fn a_line_past_the_limit_is_damaged_and_the_rest_counts() {
    let figures = audit_of(format!("{{\"a\":\"{}\"}}\n{}", "x".repeat(65 << 20), lines(&history())));
    assert_eq!([&figures["damaged_lines"], &figures["edits"], &figures["lines"]], [1, 7, 15]);
}

#[test]
fn a_repeated_call_belongs_to_the_first_transcript_alone() {
    let first = lines(&[edit("1", "/a", "x", FIRST)]);
    let resumed = first.clone() + &lines(&[error("1", "?"), edit("2", "/a", FIRST, "y")]);
    let figures = audit(&[("a.jsonl", first.as_bytes()), ("b/agent-1.jsonl", resumed.as_bytes())], &[]);
    assert_eq!([&figures["edits"], &figures["failed"], &figures["rework"]["loose"]], [2, 1, 0]);
    let figures = audit(&[("c.jsonl", first.as_bytes()), ("b/agent-1.jsonl", resumed.as_bytes())], &["c.jsonl"]);
    assert_eq!([&figures["edits"], &figures["transcripts"], &figures["rework"]["loose"]], [2, 2, 1]);
}

#[test]
fn windows_spellings_are_one_file() {
    let edits =
        [edit("1", r"C:\p\a", "x", FIRST), edit("2", r"c:\p\a", FIRST, SECOND), edit("3", "/c/p/a", SECOND, "")];
    let figures = audit_of(lines(&edits));
    assert_eq!([&figures["rework"]["strict"], &figures["file_sessions"]["count"]], [2, 1]);
}

#[test]
fn a_long_history_of_one_file() {
    let text = |n: usize| format!("let value = compute({n});");
    let edits: Vec<_> = (0..3000).map(|n| edit(&n.to_string(), "/a", &text(n), &text(n + 7))).collect();
    let rework = &audit_of(lines(&edits))["rework"];
    assert_eq!([&rework["strict"], &rework["median_gap"], &rework["max_gap"]], [2993, 7, 7]);
}

fn harmful() -> String {
    let patch = json!([{ "oldStart": 40, "lines": [" fn f() {", "-  const x = 1;", "+  letx = 1;", " }"] }]);
    lines(&[
        done("early", json!({ "type": "create", "originalFile": null, "structuredPatch": [] })),
        write("early", "/p/new.py", "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> topic\n"),
        edit("large", "/p/large.js", "\tconst ", "\tlet"),
        done("large", json!({ "originalFile": null, "structuredPatch": patch })),
        call(
            "all",
            "Edit",
            json!({ "file_path": "/p/a.py", "old_string": "id", "new_string": "key", "replace_all": true }),
        ),
        done("all", json!({ "originalFile": "id = 1\nwidth = 2\n", "structuredPatch": [] })),
        edit("fine", "/p/a.py", "1", "2"),
        done("fine", json!({ "originalFile": "a = 1\n", "structuredPatch": [] })),
        edit("unknown", "/p/a.py", "2", "3"),
    ])
}

#[test]
fn the_rules_judge_what_the_transcript_holds() {
    let rules = &audit(&[("a.jsonl", harmful().as_bytes()), ("b.jsonl", harmful().as_bytes())], &["--rules"])["rules"];
    assert_eq!([&rules["calls"], &rules["judged"], &rules["judged_from_excerpts"]], [5, 4, 1]);
    assert_eq!(rules["by_rule"], json!({ "conflict-markers": 1, "fused-words": 1, "broken-words": 1 }));
    assert!(rules["findings"][1]["text"].as_str().unwrap().contains("line 41"), "{rules}");
    assert_eq!(audit_of(harmful())["rules"], Value::Null);
}

#[test]
fn the_screen_for_the_default_folder() {
    let world = World::new();
    world.put("../home/.claude/projects/p/a.jsonl", lines(&history()) + "cut\n");
    world.put("../home/.claude/projects/p/b.jsonl", lines(&[edit("x", "/p/\x1b[2J.rs", "a", "b")]));
    world.put("../home/.claude/projects/p/memory/notes.md", "no transcript\n");
    let ran = world.run(&["audit"]);
    assert_eq!((ran.status, &*ran.err), (0, ""));
    insta::assert_snapshot!(ran.out);
}

#[test]
fn nothing_to_measure_gets_a_plain_answer() {
    let world = World::new();
    assert_eq!(world.run(&["audit"]).out, "No Edits in 0 transcripts\n");
    world.put("empty.jsonl", "");
    assert_eq!(world.run(&["audit", "empty.jsonl"]).out, "No Edits in 1 transcript\n");
    assert_eq!(world.run(&["audit", "--json", "."]).json()["rework"]["median_gap"], Value::Null);
    world.put("one.txt", lines(&[edit("1", "/a", "a", "b")]));
    let out = world.run(&["audit", "one.txt"]).out;
    assert!(
        out.contains("Failed Edits: none") && out.contains("Rework: no Edit replaced") && !out.contains("Within"),
        "{out}"
    );
}

#[test]
fn bad_input_is_named() {
    let world = World::new();
    world.put("notes.md", "# Notes\n");
    world.put("ok/a.jsonl", lines(&history()));
    let cases: [(&[&str], &str); 3] = [
        (&["missing"], "cannot read missing"),
        (&["notes.md"], "no line is a JSON object"),
        (&["ok", "--html", "no/page.html"], "cannot write no/page.html"),
    ];
    for (args, cause) in cases {
        let ran = world.run(&[&["audit"], args].concat());
        assert!(ran.status == 1 && ran.err.contains(&native(cause)), "{ran:?}");
    }
}

#[test]
#[cfg(unix)]
fn a_dead_link_is_named_and_counted() {
    let world = World::new();
    world.put("ok/a.jsonl", lines(&history()));
    std::os::unix::fs::symlink("nowhere", world.path("ok/gone.jsonl")).unwrap();
    let ran = world.run(&["audit", "ok", "--json"]);
    assert!(ran.status == 0 && ran.err.contains("gone.jsonl"), "{ran:?}");
    assert_eq!([&ran.json()["unreadable"], &ran.json()["edits"]], [1, 7]);
}

#[test]
fn the_page_keeps_paths_as_text_and_quotes_no_file() {
    let world = World::new();
    world.put("a.jsonl", (lines(&history()) + &harmful()).replace("/p/", "/<script>/"));
    assert!(world.run(&["audit", "--rules", "a.jsonl", "--html", "page.html"]).out.ends_with("Wrote page.html\n"));
    let page = world.text("page.html");
    assert!(page.contains("/&lt;script&gt;/a.rs") && page.contains("fused-words"));
    assert!(!page.contains("<script") && !page.contains("SECRET"));
}

#[test]
fn the_page_replaces_no_transcript() {
    let (world, text) = (World::new(), lines(&history()));
    let names = ["a.jsonl", "b.jsonl", "c.txt"];
    names.iter().for_each(|name| drop(world.put(name, &text)));
    #[cfg(unix)]
    std::os::unix::fs::symlink("a.jsonl", world.path("link.html")).unwrap();
    std::fs::hard_link(world.path("b.jsonl"), world.path("hard.html")).unwrap();
    let by_another_name = if cfg!(unix) { ["link.html", "b.jsonl"] } else { ["C.TXT", "c.txt"] };
    for args in [["a.jsonl", "b.jsonl"], ["./c.txt", "c.txt"], by_another_name, ["hard.html", "."]] {
        let ran = world.run(&[&["audit", "--html"], &args[..]].concat());
        assert!(ran.status == 1 && ran.err.contains("is an input or a .jsonl file"), "{ran:?}");
        assert!(names.iter().all(|name| world.text(name) == text), "{args:?}");
    }
}

#[test]
fn a_block_of_another_shape_costs_no_call_beside_it() {
    let odd = [
        r#"{"type":"tool_use","id":"x","name":"Bash","input":"ls"}"#,
        r#"{"type":"tool_use","id":"x","name":"Bash","input":"\ud83d"}"#,
        r#"{"type":"tool_use","id":null,"name":7,"input":[]}"#,
        r#"{"type":"tool_result","is_error":"no","content":{}}"#,
        r#""text""#,
    ];
    let nested: Vec<_> = history().into_iter().map(|record| json!({ "data": { "message": record } })).collect();
    let expected = audit_of(lines(&history()));
    for (block, records) in odd.iter().flat_map(|block| [(block, history()), (block, nested.clone())]) {
        let text = lines(&records).replace("\"content\":[", &format!("\"content\":[{block},"));
        assert_eq!(audit_of(text), expected, "{block}");
    }
    let figures = audit_of(lines(&[call("1", "Edit", json!("{\"file_path\":"))]));
    assert_eq!([&figures["edits"], &figures["damaged_lines"]], [1, 0]);
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_each_transcript_counts_once() {
    let world = World::new();
    world.put("elsewhere/a.jsonl", lines(&history()));
    world.put("all/p/b.jsonl", lines(&[edit("x", "/a", "a", "b")]));
    let links = [("../elsewhere", "linked"), ("p", "again"), ("p/b.jsonl", "c.jsonl"), (".", "loop"), ("gone", "dead")];
    for (target, name) in links {
        std::os::unix::fs::symlink(target, world.path("all").join(name)).unwrap();
    }
    let figures = world.run(&["audit", "--json", "all"]).json();
    assert_eq!([&figures["transcripts"], &figures["edits"], &figures["unreadable"]], [2, 8, 0]);
}
