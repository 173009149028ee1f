//! `hookguard sessions`

#[cfg(unix)]
use unicode_width::UnicodeWidthStr;

use super::*;

fn turns(world: &World, args: &[&str]) -> Vec<Value> {
    let listing = world.run(&[&["sessions", "--json"], args].concat()).json();
    listing["sessions"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|session| session["turns"].as_array().unwrap().clone())
        .collect()
}

fn field(turns: &[Value], name: &str) -> Value {
    turns.iter().map(|turn| turn[name].clone()).collect()
}

#[test]
fn each_turn_has_its_prompt_its_figures_and_an_id_that_works() {
    let mut world = World::new();
    world.put("a.txt", numbered(5));
    commit_all(&world);
    ask(&mut world, "3b06dbb6-9808-487b-bce5-3416e006bb8b", "Trim the list,\n  and add\u{1b}[2J notes");
    run(&world, "sed -i 1,2d a.txt; echo note > b.txt");
    ask(&mut world, "idle-turn", "Only look");
    run(&world, "ls");
    ask(&mut world, "commit-turn", "Commit it");
    run(&world, "git add -A; git commit -qm more");
    world.stop("Done.");

    let listed = turns(&world, &[]);
    assert_eq!(field(&listed, "prompt"), json!(["Commit it", "Trim the list, and add\\u{1b}[2J notes"]));
    assert_eq!([field(&listed, "files"), field(&listed, "git_moves")], [json!([0, 2]), json!([1, 0])]);
    assert_eq!(listed[1]["lines"], json!({ "added": 1, "removed": 2, "uncounted_files": 0 }));
    has(&out(&world, &["sessions"]), &["Session session-1  Claude Code on main\n", "e006bb8b     2 files  +1 -2"]);
    assert!(!world.state_holds("Trim the list"));

    has(&world.run(&["undo", "e006bb8b"]).err, &["write `--turn e006bb8b`"]);
    out(&world, &["undo", "--turn", "e006bb8b", "b.txt"]);
    assert_eq!(turns(&world, &[])[1]["undone"], "partly");
    out(&world, &["undo", "--turn", "e006bb8b"]);
    has(&out(&world, &["sessions"]), &["2 files  +1 -2  undone"]);
    out(&world, &["redo"]);
    assert_eq!(turns(&world, &[])[1]["undone"], "partly");

    fs::remove_file(world.root.join("transcript.jsonl")).unwrap();
    forget_copies(&world);
    let listed = turns(&world, &[]);
    assert!(listed[1]["prompt"].is_null() && listed[1]["lines"]["uncounted_files"] == 2, "{listed:?}");
}

#[test]
fn a_prompt_is_what_the_user_typed() {
    let mut world = World::new();
    let text = |text: &str| json!({ "type": "text", "text": text });
    let rows = [
        json!({ "content": [text("<ide_opened_file>a.rs</ide_opened_file>"), text("Fix it")] }),
        json!({ "content": "<command-message>tidy</command-message>\n<command-name>/tidy</command-name>\n<command-args>src</command-args>" }),
    ];
    for (n, message) in rows.into_iter().enumerate() {
        world.prompt = format!("turn-{n}");
        transcribe(
            &world,
            json!({ "type": "user", "promptId": world.prompt, "isMeta": true, "message": { "content": "Caveat" } }),
        );
        transcribe(&world, json!({ "type": "user", "promptId": world.prompt, "message": message }));
        run(&world, &format!("echo {n} > a.txt"));
    }
    // An old client gives its prompts no id.
    world.stop("Done.");
    world.prompt = String::new();
    transcribe(&world, json!({ "type": "user", "message": { "content": "Once more" } }));
    run(&world, "echo old > a.txt");
    transcribe(&world, json!({ "type": "user", "message": { "content": "Later" } }));
    assert_eq!(field(&turns(&world, &[]), "prompt"), json!(["Once more", "/tidy src", "Fix it"]));
}

#[test]
#[cfg(unix)]
fn a_long_night_fits_the_screen() {
    let mut world = World::new();
    for n in 0..30 {
        world.session = format!("session-{}", n / 4);
        ask(&mut world, &format!("turn-{n:02}"), &"長い prompt ".repeat(40));
        run(&world, &format!("echo {n} >> a.txt"));
    }
    let shown = plain(&on_terminal(&world, &["sessions"], ""));
    assert!(shown.lines().count() < 24 && shown.lines().all(|line| line.width() <= 80), "{shown}");
    has(&shown, &["turn-29", "turn-20", "For earlier turns"]);
    has(&on_terminal(&world, &["sessions", "--since", "today"], ""), &["turn-00"]);
    assert_eq!(field(&turns(&world, &["-n", "2"]), "id"), json!(["turn-29", "turn-28"]));
    assert_eq!(turns(&world, &["--since", "all"]).len(), 30);
    assert_eq!(turns(&world, &["--since", "now"]).len(), 0);
}

#[test]
fn worktrees_are_one_project() {
    let mut world = World::new();
    world.put("a.txt", "one\n");
    commit_all(&world);
    world.add_worktree("side");
    sh(&world, "mkdir ../other");
    for name in ["project", "side", "other"] {
        world.project = world.root.join(name);
        world.session = format!("in-{name}");
        ask(&mut world, name, "Work");
        run(&world, &format!("echo {name} > {name}.txt"));
        world.stop("Done.");
    }
    assert_eq!(field(&turns(&world, &[]), "id"), json!(["other"]));
    assert_eq!(turns(&world, &["--all"]).len(), 3);
    has(&out_in(&world, "../project", &["diff", "--turn", "side"]), &["+++ b/side.txt"]);
    out_in(&world, "../side", &["undo"]);
    for name in ["project", "side"] {
        world.project = world.root.join(name);
        let listed = turns(&world, &[]);
        assert_eq!(
            [field(&listed, "id"), field(&listed, "undone")],
            [json!(["side", "project"]), json!(["yes", "no"])]
        );
        let log = out(&world, &["log", "--project", "."]);
        has(&log, &["project.txt", "side.txt", "undo"]);
        lacks(&log, &["other.txt"]);
        let report = world.run(&["report", "--project", ".", "--json"]).json();
        assert_eq!(report["projects"][0]["changes"], 2);
    }
}

#[test]
fn a_session_that_the_hook_never_saw_is_named() {
    let world = World::new();
    run(&world, "echo 1 > a.txt");
    let transcript = |id: &str, cwd: &std::path::Path, block: &str| {
        let message = json!({ "content": [{ "type": block }] });
        let record = json!({ "type": "user", "cwd": cwd, "timestamp": jiff::Timestamp::now(), "message": message });
        world.put(&format!("../home/.claude/projects/p/{id}.jsonl"), record.to_string());
    };
    transcript("session-1", &world.project, "tool_result");
    transcript("unseen", &world.project, "tool_result");
    transcript("only-talk", &world.project, "text");
    transcript("elsewhere", &world.home, "tool_result");
    let shown = out(&world, &["sessions"]);
    has(&shown, &["The hook never ran in 1 session:", "unseen", "hookguard doctor"]);
    lacks(&shown, &["only-talk", "elsewhere"]);
}

#[test]
fn codex_has_its_name_its_prompts_and_its_commands() {
    let world = World::new();
    let (at, path) = (jiff::Timestamp::now(), world.put("a.txt", "one\n"));
    let record = json!({
        "v": 1, "at": at, "id": "exec-1", "session": "s-9", "client": "codex", "turn": "t-1", "turn_at": at, "tool": "Bash",
        "project": world.project, "path": path, "verdict": "observed", "after": hookguard::model::hash::Hash::of(b"one\n"),
    });
    world.put("../home/.local/state/hookguard/log/2027-01.jsonl", format!("{record}\n"));
    let items = [
        json!({ "type": "UserMessage", "content": [{ "type": "text", "text": "Count to one" }] }),
        json!({ "type": "CommandExecution", "id": "exec-1", "command": ["/bin/bash", "-lc", "echo one > a.txt"] }),
    ];
    let lines =
        items.map(|item| format!("{}\n", json!({ "timestamp": at, "payload": { "turn_id": "t-1", "item": item } })));
    world.put("../home/.codex/sessions/2027/01/02/rollout-2027-01-02T09-39-41-s-9.jsonl", lines.concat());

    has(&out(&world, &["sessions"]), &["s-9  Codex", "Count to one"]);
    has(&out(&world, &["log", "a.txt"]), &["codex Bash", "$ echo one > a.txt"]);
    has(&out(&world, &["log"]), &["  codex Bash"]);
    has(&out(&world, &["report"]), &["agent    codex 1"]);
}

#[test]
fn an_empty_or_an_old_log_says_so() {
    let world = World::new();
    has(&out(&world, &["sessions"]), &["No turn has changed files in"]);
    world.put("../home/.local/state/hookguard/log/2027-01.jsonl", include_str!("../../stored/v1/log/2027-01.jsonl"));
    has(&out(&world, &["sessions", "--all"]), &["logged without their turns"]);
}
