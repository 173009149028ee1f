//! `log PATH` and `show`.

use super::*;

/// Each line without its time, its id and its remarks.
fn history(world: &World, path: &str) -> Vec<String> {
    let steady = |line: &str| {
        let words: Vec<&str> = line.split_whitespace().collect();
        [words[2], words[3], words[5], words[6]].join(" ")
    };
    out(world, &["log", path]).lines().filter(|line| !line.starts_with(' ')).map(steady).collect()
}

#[test]
fn a_files_history_has_one_line_for_each_change() {
    let mut world = World::new();
    world.put("keep.txt", "");
    commit_all(&world);
    world.write("src/a.js", "let a=1;\n").calm();
    world.put("src/a.js", "let a = 1;\n");
    run(&world, "sed -i s/1/2/ src/a.js");
    ask(&mut world, "second-turn", "Clean up");
    world.put("src/a.js", "let a = 2;\n// mine\n");
    run(&world, "git clean -fdq");
    world.stop("Done.");
    out(&world, &["undo"]);
    let expected = [
        "altered created Write src/a.js",
        "observed changed Bash src/a.js",
        "outside changed outside src/a.js",
        "discarded removed Bash src/a.js",
        "restore created undo src/a.js",
    ]
    .map(native);
    assert_eq!(history(&world, "src/a.js"), expected);
    assert_eq!(history(&world, "src"), expected);
    has(
        &out_in(&world, "src", &["log", "a.js"]),
        &[&native("  src/a.js"), "$ sed -i s/1/2/ src/a.js\n", "$ git clean -fdq\n"],
    );
}

#[test]
fn a_change_that_another_call_found_first_is_there_once() {
    let world = World::new();
    world.put("a.txt", "0\n");
    commit_all(&world);
    let slow = world.call("Bash", json!({ "command": "echo 1 > a.txt; sleep 9" })).by("helper");
    slow.before().silent();
    world.put("a.txt", "1\n");
    run(&world, "echo x > b.txt");
    slow.after(json!({})).calm();
    assert_eq!(history(&world, "a.txt"), ["observed changed Bash a.txt"]);
}

#[test]
fn a_file_that_an_undo_found_done_has_no_line_for_it() {
    let world = World::new();
    run(&world, "echo 1 > a.txt; echo 1 > b.txt");
    world.stop("Done.");
    fs::remove_file(world.path("a.txt")).unwrap();
    out(&world, &["undo"]);
    assert_eq!(history(&world, "a.txt"), ["observed created Bash a.txt", "outside removed outside a.txt"]);
    assert_eq!(out(&world, &["log"]).matches(" undo ").count(), 1);
}

#[test]
fn a_subagents_command_is_in_its_own_transcript() {
    let mut world = World::new();
    world.agent = Some("a1d5".into());
    run(&world, "echo 1 > a.txt");
    let transcript = fs::read(world.root.join("transcript.jsonl")).unwrap();
    world.put("../transcript.jsonl", "");
    world.put("../home/.claude/projects/p/session-1/subagents/agent-a1d5.jsonl", transcript);
    has(&out(&world, &["show", "a.txt"]), &["echo 1 > a.txt"]);
}

#[test]
fn show_takes_a_path_and_keeps_a_large_call_short() {
    let world = World::new();
    for n in 0..300 {
        world.put(&format!("src/m{n}.py"), format!("value = {n}\n"));
    }
    let id = run(&world, "sed -i s/value/worth/ src/*.py && rm src/m7.py");
    let story = out(&world, &["show", &id]);
    assert!(story.lines().count() <= 40, "{story}");
    has(
        &story,
        &["sed -i s/value/worth/", "300 files: 299 changed, 1 removed", "and 280 more", &format!("restore {id}")],
    );
    for args in [&["show", "src/m7.py"][..], &["show", &id, "src/m7.py"]] {
        let story = out(&world, args);
        has(&story, &[&id, "-value = 7\n"]);
        lacks(&story, &["m8.py"]);
    }
    assert_eq!(out(&world, &["show", &id, "--all"]).matches("\n+worth").count(), 299);
    has(&world.run(&["show", "src/never.py"]).err, &["no call in the log"]);
}

#[test]
fn show_tells_of_git_of_outside_changes_and_of_undos() {
    let world = World::new();
    world.put("a.txt", "one\n");
    commit_all(&world);
    let id = run(&world, "git checkout -qb side; git commit -q --allow-empty -m more");
    has(&out(&world, &["show", &id]), &["HEAD main -> side", "created the branch side"]);
    let id = run(&world, "echo two > a.txt");
    world.stop("Done.");
    out(&world, &["undo", "--files-only"]);
    has(&out(&world, &["show", "a.txt"]), &["hookguard undo, undo-", &format!("took back  {id}"), "-two\n+one\n"]);
    world.put("a.txt", "mine\n");
    world.run(&["diff"]);
    has(&out(&world, &["show", "a.txt"]), &["Changes that no call made", "-one\n+mine\n"]);
}

#[test]
fn a_gathered_log_needs_no_home_and_last_is_its_latest_session() {
    let mut world = World::new();
    run(&world, "echo 1 > a.txt");
    world.session = "session-2".into();
    let id = run(&world, "echo 2 > a.txt");
    let logs = world.state().join("log").display().to_string();
    world.env.retain(|(name, _)| !matches!(*name, "HOME" | "USERPROFILE"));
    let text = out(&world, &["log", "a.txt", "--session", "last", "--log", &logs])
        + &out(&world, &["show", "a.txt", "--log", &logs]);
    has(&text, &[&id, "not on this machine"]);
    lacks(&text, &["toolu_0001"]);
}

#[test]
fn show_gives_the_prompt_and_only_the_start_of_a_long_diff() {
    let mut world = World::new();
    ask(&mut world, "count-turn", &"Count on\n".repeat(500));
    let call = run(&world, "seq 100000 > many.txt; seq 100000 | tr -d '\\n' > wide.txt");
    for id in [&call, "count-turn"] {
        let story = out(&world, &["show", id]);
        has(&story, &["Count on", "488 more lines; add --all", "+1\n", "+123456789"]);
        assert!(story.lines().count() < 170 && story.len() < 5000, "{story}");
        has(&out(&world, &["show", id, "--all"]), &["+100000\n", "99999100000\n"]);
    }
}

#[test]
fn a_turns_id_serves_as_an_id_and_as_a_time() {
    let mut world = World::new();
    // As times, these would be a date and so many days.
    for (turn, file) in [("0-first-20250101", "a.txt"), ("0-second-1234567d", "b.txt"), ("0-third-abcdef12", "c.txt")] {
        ask(&mut world, turn, &format!("Write {file}"));
        run(&world, &format!("echo new > {file}; echo {file} >> all.txt"));
    }
    world.stop("Done.");
    let story = out(&world, &["show", "1234567d"]);
    has(&story, &["Turn 0-second-1234567d", "Write b.txt", "$ echo new > b.txt", "+b.txt", "undo --turn 1234567d"]);
    lacks(&story, &["c.txt"]);

    let listing = out(&world, &["log", "--since", "1234567d", "--until", "1234567d"]);
    assert!(listing.contains("b.txt") && !listing.contains("a.txt") && !listing.contains("c.txt"), "{listing}");
    for command in ["sessions", "diff"] {
        let since = out(&world, &[command, "--since", "1234567d"]);
        assert!(since.contains("c.txt") && !since.contains("Write a.txt") && !since.contains("+a.txt"), "{since}");
    }
    out(&world, &["restore", "all.txt", "--at", "20250101"]);
    assert_eq!(world.text("all.txt"), "a.txt\n");
}

#[test]
#[cfg(unix)]
fn listings_fit_80_columns_whatever_a_turn_did() {
    use unicode_width::UnicodeWidthStr;

    let mut world = World::new();
    let deep = "packages/storefront/src/components/navigation/側面/sidebar_with_a_long_name";
    world.put(".gitignore", "*.db\n");
    commit_all(&world);
    world.session = "5b1f0c1e-8a53-4c4e-9d0a-3f2f6f1f7c11".into();
    ask(&mut world, "3b06dbb6-9808-487b-bce5-3416e006bb8b", &"Tidy up and then some. ".repeat(9));
    world.put(&format!("{deep}/mine.md"), "mine\n");
    run(&world, "git checkout -qb feature/a-branch-whose-name-goes-on-and-on; git clean -fdq; echo 1 > app.db");
    world.write("draft.md", "draft\n").calm();
    run(&world, "git clean -fq");
    world.call("Bash", json!({ "command": "./serve" })).before().calm();
    world.put("unsure.txt", numbered(2000));
    world.prompt = "next".into();
    world.call("Read", json!({ "file_path": world.path(".gitignore") })).before();
    world.stop("Done.");

    let [sessions, log, history] =
        [&["sessions"][..], &["log"], &["log", "."]].map(|args| plain(&on_terminal(&world, args, "")));
    for shown in [&sessions, &log, &history, &out(&world, &["sessions"])] {
        assert!(shown.lines().all(|line| line.width() <= 80), "{shown}");
        has(shown, &["discarded", "mine.md"]);
    }
    has(&sessions, &["interrupted, unsure, data", "Tidy up", "git: "]);
    has(&log, &["withdrawn", "HEAD main -> feature", "stopped"]);
    has(
        &out(&world, &["show", "e006bb8b"]),
        &["It was interrupted.", "1 unsure change", "1 ignored file", "withdrawn"],
    );
    assert!(out(&world, &["log"]).lines().any(|line| line.contains("discarded") && line.contains(deep)));
}

#[test]
fn a_removal_that_no_hook_has_seen_is_in_the_files_history() {
    for command in ["log", "show"] {
        let world = World::new();
        world.put("notes.md", "mine\n");
        run(&world, "touch made");
        world.stop("Done.");
        sh(&world, "rm notes.md");
        has(&out(&world, &[command, "notes.md"]), &["notes.md", "outside"]);
    }
}
