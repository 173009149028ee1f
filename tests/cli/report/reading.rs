//! Logs as they are found: damaged, saved again, gathered from several machines, or long.

use super::*;

#[test]
fn a_log_saved_another_way_reads_the_same() {
    let clean = lines(&busy_week());
    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "  \n\n\t"),
        clean.replace("\":", "\" : ").replace('/', "\\/"),
        clean.replace("{\"", "{\"added_later\":[1],\""),
        clean.trim_end().to_owned(),
    ];
    let read = |text: &str| {
        let world = World::new();
        append(&world.state().join("log"), "2026-03", text);
        (world.run(&[&["report"], &WEEK[..]].concat()).out, world.run(&["log"]).out)
    };
    let expected = read(&clean);
    for variant in variants {
        assert_eq!(read(&variant), expected, "{variant:.80}");
    }
}

#[test]
fn damage_costs_its_own_line_and_is_counted() {
    let good = judged("03-03T10:00", "x", "lost").to_string();
    let cases: [(Vec<u8>, u64, u64); 9] = [
        (b"".into(), 0, 0),
        (good[..60].into(), 1, 0),
        (b"\xff\xfe\0\0".into(), 1, 0),
        (b"{}".into(), 1, 0),
        (good.replace("lost", "mislaid").into(), 1, 0),
        (vec![b'['; 100_000], 1, 0),
        (vec![0; 3 << 20], 1, 0),
        (good.replace("\"v\":1", "\"v\":2").into(), 0, 1),
        (br#"{"v":7,"at":12}"#.into(), 0, 1),
    ];
    for (line, damaged, newer) in cases {
        let world = with_log(&[judged("03-03T09:00", "a", "verified")]);
        let next = judged("03-03T11:00", "b", "verified").to_string();
        append(&world.state().join("log"), "2026-03", [&line, next.as_bytes(), &line].join(&b'\n'));
        let report = report(&world, &WEEK);
        assert_eq!(verdicts(&report), "verified 2");
        assert_eq!([&report["damaged_lines"], &report["newer_lines"]], [2 * damaged, 2 * newer]);
        let log = world.run(&["log", "--json"]);
        assert_eq!((log.status, log.out.lines().count()), (0, 2));
        assert_eq!([log.err.contains("2 damaged lines"), log.err.contains("newer format")], [damaged > 0, newer > 0]);
    }
}

#[test]
fn overlapping_logs_merge_into_one() {
    let (world, records) = (World::new(), busy_week());
    write_log(&world.path("whole"), &records);
    write_log(&world.path("all/a/log"), &records[60..]);
    write_log(&world.path("all/b/log"), &records[..105]);
    let merged = |logs: &[&str]| {
        let logs: Vec<_> = logs.iter().flat_map(|log| ["--log", log]).collect();
        let mut report = report(&world, &[&WEEK[..], &logs].concat());
        report["generated_at"].take();
        report["oldest_pending"]["show"].take();
        report["latest_faults"].as_array_mut().unwrap().iter_mut().for_each(|fault| drop(fault["show"].take()));
        (report, world.run(&[&["log"], &logs[..]].concat()).out)
    };
    let expected = merged(&["whole"]);
    assert_eq!(expected.1.lines().filter(|line| !line.starts_with(' ')).count(), records.len());
    for logs in [&["all"][..], &["all/b", "all/a"], &["whole", "./whole/", "all", "whole/2026-03.jsonl"]] {
        assert_eq!(merged(logs), expected, "{logs:?}");
    }
}

#[test]
fn a_suggested_show_works_on_a_gathered_log() {
    let world = World::new();
    write_log(&world.path("their logs"), &busy_week());
    let faults = report(&world, &[&WEEK[..], &["--log", "their logs"]].concat())["latest_faults"].clone();
    let ran = world.paste(&format!("cd /; {}", faults[2]["show"].as_str().unwrap()));
    assert!(ran.out.starts_with("Write toolu_$(co)\n") && ran.out.contains("not on this machine"), "{ran:?}");
}

#[test]
fn a_log_of_many_blocks_is_read_whole_and_in_order() {
    let call = |n: u32| record("03-03T10:00", &format!("c{n}"), &format!("/{}", n % 1500), Some("lost"), json!({}));
    let (world, text) = (World::new(), lines(&(0..6001).map(call).collect::<Vec<_>>()));
    append(&world.state().join("log"), "2026-03", &text);
    assert!(world.run(&["log", "--json"]).out == text);
    let report = report(&world, &WEEK);
    assert_eq!(verdicts(&report), "lost 6001");
    assert_eq!([&report["latest_faults"][0]["id"], &report["latest_faults"][99]["id"]], ["c6000", "c5901"]);
    assert_eq!(report["most_edited"][0], json!({ "name": "/0", "changes": 5, "survived": 0, "faults": 5 }));
    assert!(world.run(&["show", "c1"]).out.starts_with("Edit c1\n"));
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_only_a_dead_link_to_a_log_is_an_error() {
    let world = World::new();
    write_log(&world.path("elsewhere"), &[judged("03-03T10:00", "a", "lost")]);
    fs::create_dir(world.path("all")).unwrap();
    let link = |target, name| std::os::unix::fs::symlink(target, world.path("all").join(name)).unwrap();
    link("../elsewhere", "linked");
    link(".", "loop");
    link("gone", "dead");
    assert_eq!(verdicts(&report(&world, &["--since", "all", "--log", "all"])), "lost 1");
    link("gone", "dead.jsonl");
    let ran = world.run(&["report", "--log", "all"]);
    assert!(ran.status == 1 && ran.err.contains("all/dead.jsonl"), "{ran:?}");
}

#[test]
fn the_page_replaces_no_log() {
    let world = with_log(&busy_week());
    let (log, before) = (world.state().join("log/2026-03.jsonl"), world.log_text());
    world.put("saved.txt", &before);
    for args in [&[log.to_str().unwrap()][..], &["saved.txt", "--log", "saved.txt"]] {
        let ran = world.run(&[&["report", "--html"], args].concat());
        assert!(ran.status == 1 && ran.err.contains("is an input or a .jsonl file"), "{ran:?}");
        assert!(world.log_text() == before && world.text("saved.txt") == before);
    }
}
