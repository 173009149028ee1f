//! `log PATH` and `show`.

use super::*;

/// Each line from its event up to its id.
fn history(world: &World, path: &str) -> Vec<String> {
    let is_id = |word: &&str| word.starts_with("toolu_") || word.contains("-1");
    let steady =
        |line: &str| line.split_whitespace().skip(2).take_while(|word| !is_id(word)).collect::<Vec<_>>().join(" ");
    out(world, &["log", path]).lines().map(steady).collect()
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
        "altered created src/a.js claude Write",
        "observed changed src/a.js claude Bash",
        "outside changed src/a.js no call",
        "discarded removed src/a.js claude Bash",
        "restore created src/a.js hookguard undo",
    ]
    .map(native);
    assert_eq!(history(&world, "src/a.js"), expected);
    assert_eq!(history(&world, "src"), expected);
    has(
        &out_in(&world, "src", &["log", "a.js"]),
        &[&native("  src/a.js  "), "$ sed -i s/1/2/ src/a.js\n", "$ git clean -fdq\n"],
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
    assert_eq!(history(&world, "a.txt"), ["observed changed a.txt claude Bash"]);
}

#[test]
fn a_file_that_an_undo_found_done_has_no_line_for_it() {
    let world = World::new();
    run(&world, "echo 1 > a.txt; echo 1 > b.txt");
    world.stop("Done.");
    fs::remove_file(world.path("a.txt")).unwrap();
    out(&world, &["undo"]);
    assert_eq!(history(&world, "a.txt"), ["observed created a.txt claude Bash", "outside removed a.txt no call"]);
    assert_eq!(out(&world, &["log"]).matches("undo-").count(), 1);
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
    out(&world, &["undo"]);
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
