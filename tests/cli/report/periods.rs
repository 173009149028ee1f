//! Which period a change belongs to, and the other filters.

use jiff::{SignedDuration, Timestamp};

use super::*;

fn day(world: &World, date: &str) -> Value {
    report(world, &["--since", date, "--until", date])
}

#[test]
fn a_call_across_midnight_and_two_files_counts_once() {
    let world = with_log(&[requested("02-28T23:59", "a"), judged("03-01T00:00", "a", "verified")]);
    let (first, second) = (day(&world, "2026-02-28"), day(&world, "2026-03-01"));
    assert_eq!([&first["requested"], &first["pending"], &second["requested"], &second["pending"]], [0, 0, 1, 0]);
    assert_eq!(second["earlier"]["changes"], 0);
    assert_eq!(verdicts(&report(&world, &["--since", "all"])), "verified 1");
}

#[test]
fn a_revert_is_a_fault_of_the_day_it_happened() {
    let world = with_log(&[judged("03-02T10:00", "a", "verified"), judged("03-03T10:00", "a", "reverted")]);
    assert_eq!(verdicts(&day(&world, "2026-03-02")), "verified 1");
    assert_eq!(verdicts(&report(&world, &WEEK)), "reverted 1");
    let survived = &day(&world, "2026-03-03")["funnel"][4];
    assert_eq!([&survived["rate"], &survived["previous_rate"], &survived["rate_change"]], [0.0, 1.0, -1.0]);
    let check = |date| world.run(&["report", "--check", "--since", date, "--until", date]).status;
    assert_eq!(["2026-03-02", "2026-03-03", "2026-03-04"].map(check), [0, 1, 0]);
}

#[test]
fn the_default_week_says_what_it_leaves_out() {
    let ago = |days: i64, id, verdict| {
        let at = Timestamp::now() - SignedDuration::from_hours(days * 24);
        record("01-01T00:00", id, "/a", Some(verdict), json!({ "at": at }))
    };
    let world =
        with_log(&[ago(20, "a", "verified"), ago(8, "b", "lost"), ago(6, "c", "verified"), ago(-1, "d", "failed")]);
    let week = report(&world, &[]);
    assert_eq!(verdicts(&week), "failed 1, verified 1");
    assert_eq!(week["earlier"], json!({ "changes": 2, "faults": 1 }));
    assert_eq!(week["funnel"][0]["previous_count"], 1);
    let ran = world.run(&["report", "--check"]);
    assert!(ran.status == 0 && ran.out.contains("Not counted: 2 earlier changes with 1 fault"), "{ran:?}");
    assert_eq!(world.run(&["report", "--check", "--since", "all"]).status, 1);
}

#[test]
fn days_are_local() {
    let mut world = with_log(&[judged("03-02T20:00", "a", "verified")]);
    world.env.push(("TZ", "JST-9".into()));
    assert_eq!(day(&world, "2026-03-03")["days"][0]["date"], "2026-03-03");
    assert!(world.run(&["log"]).out.starts_with("2026-03-03 05:00 "));
}

#[test]
fn sessions_and_projects_are_matched_whole() {
    let world = World::new();
    let of = |id, session, project: &str| {
        record("03-03T10:00", id, "/a", Some("verified"), json!({ "session": session, "project": project }))
    };
    let here = world.project.to_str().unwrap();
    let records = [of("a", "s-1", here), of("b", "s-10", &format!("{here}2")), of("c", "7f3e-beef", "C:\\dev\\shop")];
    write_log(&world.state().join("log"), &records);
    let cases = [
        (["--session", "s-1"], "a"),
        (["--session", "7f3"], "c"),
        (["--project", "."], "a"),
        (["--project", &format!("{here}/")], "a"),
        (["--project", "project2"], "b"),
        (["--project", "shop"], "c"),
        (["--project", "hop"], ""),
    ];
    for (filter, expected) in cases {
        assert_eq!(listing::ids(&world, &filter), expected, "{filter:?}");
        assert_eq!(report(&world, &[&WEEK[..], &filter].concat())["requested"], expected.len(), "{filter:?}");
    }
}

#[test]
fn percentiles_count_calls_and_not_files() {
    let timed = |id: &str, path: &str, ms| record("03-03T10:00", id, path, Some("observed"), json!({ "ms": ms }));
    let quick = (1..=19).map(|n| timed(&format!("call{n}"), "/a", n));
    let records: Vec<_> = quick.chain((0..30).map(|n| timed("bulk", &format!("/{n}"), 9000))).collect();
    assert_eq!(report(&with_log(&records), &WEEK)["latency"], json!({ "calls": 20, "p50_ms": 10, "p95_ms": 19 }));
}
