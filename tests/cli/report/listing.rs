//! `log`'s own filters, and following.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use super::*;
use crate::world::BINARY;

fn id(line: &str) -> String {
    serde_json::from_str::<Value>(line).unwrap()["id"].as_str().unwrap().to_owned()
}

pub fn ids(world: &World, args: &[&str]) -> String {
    world.run(&[&["log", "--json"], args].concat()).out.lines().map(id).collect()
}

#[test]
fn by_verdict_and_path() {
    let world = World::new();
    let of = |id, name, verdict| record("03-03T10:00", id, world.path(name).to_str().unwrap(), verdict, json!({}));
    let records = [
        of("a", "main.rs", None),
        of("b", "src/main.rs", Some("lost")),
        of("c", "src/deep/gone.rs", Some("reverted")),
        of("d", "src2/x.rs", Some("failed")),
    ];
    write_log(&world.state().join("log"), &records);
    world.put("main.rs", "");
    world.put("src/main.rs", "");
    let cases = [
        (&[][..], "abcd"),
        (&["--verdict", "lost"], "b"),
        (&["--verdict", "lost,failed"], "bd"),
        (&["--verdict", "faults", "src/deep"], "c"),
        (&["main.rs"], "a"),
        (&["src/../src/"], "bc"),
        (&["gone.rs"], "c"),
    ];
    for (args, expected) in cases {
        assert_eq!(ids(&world, args), expected, "{args:?}");
    }
    assert_eq!(world.run(&["log", "other.rs"]).err, "hookguard: No record matches.\n");
}

#[test]
fn following_waits_for_whole_lines_and_new_months() {
    let world = with_log(&[judged("03-31T10:00", "a", "verified")]);
    let (folder, second) = (world.state().join("log"), lines(&[judged("03-31T11:00", "b", "verified")]));
    append(&folder, "2026-03", &second[..50]);
    let mut child = world.command(BINARY).args(["log", "--follow", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let (sender, printed) = mpsc::channel();
    let out = BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || out.lines().try_for_each(|line| sender.send(id(&line.unwrap()))));
    let next = || printed.recv_timeout(Duration::from_secs(30)).unwrap_or_default();
    let mut seen = next();
    append(&folder, "2026-03", &second[50..]);
    seen += &next();
    write_log(&folder, &[judged("04-01T00:00", "c", "lost")]);
    seen += &next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(seen, "abc");
}
