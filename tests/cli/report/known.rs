//! Histories made by the hook itself.

use super::*;
use crate::world::native;

fn slices(rows: &[(&str, u64, u64, u64)]) -> Value {
    let row = |(name, changes, survived, faults)| json!({ "name": name, "changes": changes, "survived": survived, "faults": faults });
    rows.iter().copied().map(row).collect()
}

/// Thirteen changes with a verdict, and one pending. Calls are numbered from `toolu_0001` in the order below.
fn known_history() -> World {
    let mut world = World::new();
    let code = "fn one() {}\nfn two() {}\nfn three() {}\n";
    for name in ["a.rs", "b.rs", "c.rs"] {
        world.put(name, code);
    }
    world.put("app.toml", "port = 1\n");
    world.edit("a.rs", "one", "uno").calm();
    world.write("notes.md", "# Notes\n").calm();

    let lost = world.edit_call("a.rs", "two", "dos");
    lost.before().silent();
    lost.after(json!({})).alarm("lost", 2);

    let cut = world.edit_call("b.rs", "one", "uno");
    cut.before().silent();
    world.put("b.rs", "fn uno() {}\nfn t");
    cut.after(json!({})).alarm("corrupt", 2);

    let failed = world.edit_call("a.rs", "three", "tres");
    failed.before().silent();
    failed.failed("EACCES").calm();

    let conflict = "<<<<<<< HEAD\nfn two() {}\n=======\nfn dos() {}\n>>>>>>> other";
    world.edit_call("a.rs", "fn two() {}", conflict).before().alarm("conflict-markers", 2);
    world.edit("a.rs", "fn two() {}", conflict).calm();

    world.bash("sed -i.bak s/1/2/ app.toml && rm app.toml.bak").calm();
    world.bash("sed -i.bak s/9/3/ app.toml && rm app.toml.bak").alarm("unchanged", 0);
    world.edit("c.rs", "one", "uno").calm();
    world.put("c.rs", code);

    let formatted = world.write_call("d.rs", "fn  four( ) { }\n");
    formatted.before().alarm("reverted", 0);
    world.put("d.rs", "fn four() {}\n");
    formatted.after(json!({})).calm();

    fs::create_dir(world.path("folder.rs")).unwrap();
    let unreadable = world.write_call("folder.rs", "x");
    unreadable.before().silent();
    unreadable.after(json!({})).calm();

    world.edit_call("notes.md", "Notes", "Plans").before().silent();
    world.stop("I created `missing.rs`.").alarm("false-claim", 2);

    world.session = "session-2".into();
    world.configure("min_free_mb = 1000000000\n");
    world.edit_call("app.toml", "port", "gate").before().alarm("space", 0);
    world
}

#[test]
fn every_figure_of_a_known_history() {
    let world = known_history();
    append(&world.state().join("log"), "2020-01", "{\"v\":1,\"at\":\"20");
    let mut report = report(&world, &[]);
    let records: Vec<Value> = world.log_text().split_once("\"20").unwrap().1.lines().flat_map(str::parse).collect();
    let [a, b, c, d, folder, notes, app] = ["a.rs", "b.rs", "c.rs", "d.rs", "folder.rs", "notes.md", "app.toml"]
        .map(|name| world.path(name).display().to_string());

    // Times and free space differ from run to run, so they are compared with the log.
    let mut take = |name: &str| report.as_object_mut().unwrap().remove(name).unwrap();
    let [now, period, previous] = ["generated_at", "period", "previous_period"].map(&mut take);
    let time = |at: &Value| at.as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert_eq!([&period, &previous].map(|it| time(&now).duration_since(time(&it["since"])).as_hours()), [168, 336]);
    assert_eq!([&period["until"], &previous["until"]], [&Value::Null, &period["since"]]);
    let sorted = |field: &str| {
        let mut values: Vec<u64> = records.iter().filter_map(|record| record[field].as_u64()).collect();
        values.sort();
        values
    };
    let (waits, temp) = (sorted("ms"), take("temp"));
    assert_eq!(take("latency"), json!({ "calls": 11, "p50_ms": waits[5], "p95_ms": waits[10] }));
    assert_eq!([&temp["lowest"]["bytes"], &temp["warnings"]], [sorted("temp_free")[0], 1]);
    assert!(temp["readings"].as_array().unwrap().contains(&temp["lowest"]));
    let days = take("days");
    let by_day = |verdict: &str| {
        days.as_array().unwrap().iter().filter_map(|day| day["verdicts"][verdict].as_u64()).sum::<u64>()
    };
    assert_eq!([by_day("verified"), by_day("lost")], [3, 1]);
    // Another program can change the free space between the two readings that tell whether they are of one volume.
    assert_eq!(take("other_space_warnings"), records.iter().filter(|record| record["kind"] == "space").count() - 1);

    let at = |id: &str| &records.iter().rfind(|record| record["id"] == id).unwrap()["at"];
    let fault = |id: &str, tool, path: &str, verdict, reason, can_restore: bool| {
        let cause = records.iter().rfind(|record| record["id"] == id).unwrap()["by"].as_str().unwrap_or(id);
        json!({
            "cause": cause, "changes": 1, "files": 1,
            "at": at(id), "id": id, "session": "session-1", "tool": tool, "path": path, "verdict": verdict, "reason": reason,
            "show": format!("hookguard show {cause}"), "restore": can_restore.then(|| format!("hookguard restore {cause}")),
            "restored": false, "no_copy": false,
        })
    };
    let stage = |stage, count: u32, before: Option<f64>| {
        let rate = before.map(|before| f64::from(count) / before);
        json!({ "stage": stage, "count": count, "rate": rate, "previous_count": 0, "previous_rate": null, "rate_change": null })
    };
    let exit = |verdict, reason| json!({ "verdict": verdict, "reason": reason, "count": 1 });
    let expected = json!({
        "session": null, "project": null,
        "requested": 13, "survived": 5, "survival_rate": 5.0 / 13.0, "faults": 4, "pending": 1,
        "verdicts": {
            "verified": 3, "altered": 1, "observed": 1, "lost": 1, "corrupt": 1, "unchanged": 1, "reverted": 1,
            "discarded": 0, "withdrawn": 0,
            "failed": 1, "blocked": 1, "abandoned": 1, "unverified": 1,
        },
        "funnel": [
            stage("requested", 13, None), stage("allowed", 12, Some(13.0)), stage("ran", 11, Some(12.0)),
            stage("landed", 6, Some(11.0)), stage("survived", 5, Some(6.0)),
        ],
        "exits": [
            { "group": "deliberate", "count": 2, "reasons": [exit("blocked", "conflict-markers"), exit("abandoned", "")] },
            { "group": "failed", "count": 1, "reasons": [exit("failed", "")] },
            { "group": "unverified", "count": 1, "reasons": [exit("unverified", "not a regular file")] },
            { "group": "faults", "count": 4, "reasons": [
                exit("lost", "file unchanged"), exit("corrupt", "cut short"),
                exit("unchanged", "changed nothing"), exit("reverted", "undone"),
            ] },
        ],
        "overridden": [{ "rule": "conflict-markers", "count": 1 }],
        "warnings": [],
        "clients": slices(&[("claude", 13, 5, 4)]),
        "tools": slices(&[("Edit", 8, 2, 3), ("Write", 3, 2, 0), ("Bash", 2, 1, 1)]),
        "projects": slices(&[(world.project.to_str().unwrap(), 13, 5, 4)]),
        "kinds": slices(&[("code", 9, 3, 3), ("config", 2, 1, 1), ("documents", 2, 1, 0)]),
        "most_edited": slices(&[
            (&a, 5, 2, 1), (&app, 2, 1, 1), (&notes, 2, 1, 0), (&b, 1, 0, 1), (&c, 1, 0, 1), (&d, 1, 1, 0), (&folder, 1, 0, 0),
        ]),
        "files_with_faults": slices(&[(&a, 5, 2, 1), (&app, 2, 1, 1), (&b, 1, 0, 1), (&c, 1, 0, 1)]),
        "oldest_pending": {
            "at": at("toolu_0014"), "id": "toolu_0014", "session": "session-2", "tool": "Edit", "path": app,
            "show": "hookguard show toolu_0014",
        },
        "latest_faults": [
            fault("toolu_0010", "Edit", &c, "reverted", "undone", true),
            fault("toolu_0009", "Bash", &app, "unchanged", "changed nothing", false),
            fault("toolu_0004", "Edit", &b, "corrupt", "cut short", true),
            fault("toolu_0003", "Edit", &a, "lost", "file unchanged", false),
        ],
        "false_claims": 1, "restores": 0, "set_aside": 0, "earlier": { "changes": 0, "faults": 0 }, "damaged_lines": 1, "newer_lines": 0,
        "lowered": [],
    });
    // Through text, as the report came: reading a fraction back can move its last digit.
    let expected: Value = expected.to_string().parse().unwrap();
    for (name, figure) in expected.as_object().unwrap() {
        assert_eq!(&take(name), figure, "{name}");
    }
    assert_eq!(report, json!({}), "figures that are not checked");
}

#[test]
fn a_suggested_restore_works_and_is_not_suggested_again() {
    let world = known_history();
    let command = report(&world, &[])["latest_faults"][0]["restore"].as_str().unwrap().to_owned();
    assert_eq!(world.run(&command.split(' ').skip(1).collect::<Vec<_>>()).status, 0);
    assert!(world.text("c.rs").starts_with("fn uno"));
    let report = report(&world, &[]);
    assert_eq!([&report["restores"], &report["faults"], &report["verdicts"]["verified"]], [1, 3, 4]);
    assert_eq!(world.run(&["restore", "toolu_0004"]).status, 0);
    let mended = &super::report(&world, &[])["latest_faults"][1];
    assert!(mended["restore"].is_null() && mended["restored"] == true, "{mended}");
}

/// Without what differs between runs.
fn story(world: &World, id: &str) -> String {
    let text =
        world.run(&["show", id]).out.replace(world.root.to_str().unwrap(), "").replace(&native("/project"), "/project");
    let steady = |line: &str| match line.strip_prefix("  20") {
        Some(timed) => format!("  TIME{}\n", timed[21..].split("after ").next().unwrap().trim_end_matches([' ', ';'])),
        None => format!("{line}\n"),
    };
    let lines = text.lines().filter(|line| !line.starts_with("  temp free") && !line.starts_with("  time"));
    let text: String = lines.map(steady).collect();
    regex_lite::Regex::new("revert-[0-9]+").unwrap().replace_all(&text, "revert-TIME").into_owned()
}

#[test]
fn the_stories_of_calls() {
    let world = known_history();
    let ids = ["0002", "0003", "0004", "0005", "0006", "0008", "toolu_0010", "0012"];
    insta::assert_snapshot!(ids.map(|id| story(&world, id)).join("\n========\n"));
}

#[test]
fn a_story_says_why_it_has_no_diff() {
    let world = World::new();
    world.put("a.txt", "one\n");
    world.edit("a.txt", "one", "two").calm();
    let copy = world.state().join("copies").join(Hash::of(b"one\n").to_string());
    fs::write(&copy, "eno\n").unwrap();
    assert!(story(&world, "0001").ends_with("No diff: the copy is damaged.\n"));
    fs::remove_file(copy).unwrap();
    assert!(story(&world, "0001").ends_with("No diff: the copy is no longer kept.\n"));

    let unknown = json!({ "before": null, "no_copy": "the earlier content is unknown" });
    write_log(&world.state().join("log"), &[record("03-03T10:00", "x", "/a", Some("verified"), unknown)]);
    let story = story(&world, "x");
    assert!(story.contains("unknown -> ") && story.ends_with("no copy was kept (the earlier content is unknown).\n"));
}
