//! What the terminal shows.

use std::process::Stdio;

use super::*;
use crate::world::BINARY;

#[test]
fn a_busy_week() {
    let screen = with_log(&busy_week()).run(&[&["report"], &WEEK[..]].concat()).out;
    assert!(screen.lines().count() <= 40, "{screen}");
    insta::assert_snapshot!(screen);
}

#[test]
fn nothing_observed_is_not_success() {
    let world = World::new();
    insta::assert_snapshot!(world.run(&[&["report"], &WEEK[..]].concat()).out);
    assert_eq!(report(&world, &[])["survival_rate"], Value::Null);
    assert!(!world.state().exists());

    let waiting = with_log(&[requested("03-03T10:00", "a")]).run(&["report", "--since", "all"]).out;
    assert!(waiting.starts_with("Nothing was checked: 1 change without a verdict.") && !waiting.contains('%'));
}

#[test]
fn the_listing_of_a_day() {
    insta::assert_snapshot!(with_log(&busy_week()).run(&["log", "--since", "2026-03-06"]).out);
}

#[test]
fn a_restore_lines_up_with_the_calls() {
    let restore = json!({ "kind": "restore", "tool": "restore" });
    let world = with_log(&[
        judged("03-03T10:00", "toolu_01cEp9hGVz9DozcAp3ZEbppm", "lost"),
        record("03-03T10:01", "restore-1772532060000000", "/dev/shop/a.rs", None, restore),
    ]);
    let listing = world.run(&["log"]).out;
    let columns = listing.lines().map(|line| (line[39..46].trim_end(), &line[48..]));
    assert_eq!(columns.collect::<Vec<_>>(), [("Edit", "/dev/shop/a.rs"), ("restore", "/dev/shop/a.rs")]);
}

#[test]
fn colour_is_for_those_who_want_it() {
    for command in [&["report", "--since", "all"][..], &["log"], &["show", "toolu_lo"]] {
        let mut world = with_log(&busy_week());
        let plain = world.run(command).out;
        assert!(plain.contains("\\u{1b}[2J\\n.rs") && !plain.contains('\x1b'));
        world.env.push(("CLICOLOR_FORCE", "1".into()));
        let coloured = world.run(command).out;
        assert!(coloured.contains("\x1b[31mlost") && !coloured.contains("\x1b[2J"));
        world.env.push(("NO_COLOR", "1".into()));
        assert!(!world.run(command).out.contains('\x1b'));
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_hides_no_fault() {
    let world = with_log(&busy_week());
    let cases = [
        (&["report"][..], 0),
        (&["report", "--json"], 0),
        (&["log"], 0),
        (&["log", "--json", "--follow"], 0),
        (&["show", "toolu_lo"], 0),
        (&["report", "--since", "all", "--check"], 1),
    ];
    for (args, status) in cases {
        let (_, closed) = std::io::pipe().unwrap();
        let output = world.command(BINARY).args(args).stdout(closed).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(status), &b""[..]), "{args:?}");
    }
}

#[test]
fn bad_arguments_name_their_cause() {
    let world = with_log(&busy_week());
    fs::create_dir(world.path("empty")).unwrap();
    world.put("other/a.jsonl", "{\"type\":\"user\"}\n");
    world.put("newer/a.jsonl", "{\"v\":7}\n");
    write_log(&world.path("good"), &busy_week());
    let cases = [
        (&["report", "--since", "03/02/2026"][..], "--since `03/02/2026` is not a time"),
        (&["log", "--since", "1d", "--until", "2d"], "must be earlier than --until"),
        (&["report", "--log", "nowhere"], "cannot read the log at nowhere"),
        (&["report", "--log", "empty"], "holds no log"),
        (&["report", "--check", "--log", "good", "--log", "other"], "other holds no log: no line in it"),
        (&["report", "--check", "--log", "newer"], "newer format; upgrade"),
        (&["report", "--check", "--since", "2999-01-01"], "would start in the future (2999-01-01 00:00)"),
        (&["report", "--check", "--until", "2999-01-01"], "would start in the future"),
        (
            &["report", "--check", "--session", "other"],
            "no session in the log has an id that starts or ends with `other`",
        ),
        (&["report", "--html", "nowhere/r.html"], "cannot write nowhere"),
        (&["log", "--verdict", "lots"], "possible values: verified"),
        (&["show", "zzz"], "no call in the log"),
        (&["report", "--session", ""], "the session id is empty"),
        (&["show", "toolu_b"], "fits several calls (toolu_b1, toolu_b2, toolu_b3)"),
    ];
    for (args, cause) in cases {
        let ran = world.run(args);
        assert!(ran.status != 0 && ran.out.is_empty() && ran.err.contains(cause), "{args:?}: {ran:?}");
    }
}
