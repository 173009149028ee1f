//! `report`, `log` and `show`.

#[cfg(unix)]
mod browser;
mod known;
mod listing;
mod periods;
mod reading;
mod screen;

use std::fs;
use std::path::Path;

use hookguard::model::hash::Hash;
use serde_json::{Value, json};

use crate::world::World;

/// The week in which `busy_week` happens, as arguments.
const WEEK: [&str; 4] = ["--since", "2026-03-02", "--until", "2026-03-08"];

/// An Edit's record. `at` is a UTC day and time of 2026, and `more` adds or replaces fields.
fn record(at: &str, id: &str, path: &str, verdict: Option<&str>, more: Value) -> Value {
    let (before, after) = (Hash::of(b"before"), verdict.map(|_| Hash::of(id.as_bytes())));
    let mut record = json!({
        "v": 1, "at": format!("2026-{at}:00Z"), "id": id, "session": "s-1", "project": "/dev/shop", "tool": "Edit",
        "path": path, "verdict": verdict, "before": before, "after": after,
    });
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

fn judged(at: &str, id: &str, verdict: &str) -> Value {
    record(at, id, "/dev/shop/a.rs", Some(verdict), json!({}))
}

fn requested(at: &str, id: &str) -> Value {
    record(at, id, "/dev/shop/a.rs", None, json!({}))
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn append(folder: &Path, month: &str, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(folder).unwrap();
    let mut file = fs::File::options().create(true).append(true).open(folder.join(format!("{month}.jsonl"))).unwrap();
    std::io::Write::write_all(&mut file, bytes.as_ref()).unwrap();
}

fn write_log(folder: &Path, records: &[Value]) {
    for record in records {
        append(folder, &record["at"].as_str().unwrap()[..7], format!("{record}\n"));
    }
}

fn with_log(records: &[Value]) -> World {
    let world = World::new();
    write_log(&world.state().join("log"), records);
    world
}

fn report(world: &World, args: &[&str]) -> Value {
    world.run(&[&["report", "--json"], args].concat()).json()
}

/// The verdicts that occur, as `lost 1, verified 2`.
fn verdicts(report: &Value) -> String {
    let counts = report["verdicts"].as_object().unwrap().iter().filter(|(_, count)| **count != 0);
    let mut counts: Vec<_> = counts.map(|(verdict, count)| format!("{verdict} {count}")).collect();
    counts.sort();
    counts.join(", ")
}

/// Every verdict and kind of record, awkward paths, and a quieter week before.
fn busy_week() -> Vec<Value> {
    let mut records: Vec<_> = (0..20)
        .map(|n| judged("02-25T09:00", &format!("toolu_old{n}"), if n == 0 { "failed" } else { "verified" }))
        .collect();
    let paths = [
        "/dev/shop/src/cart.rs",
        "/dev/shop/文書/設計.md",
        "/dev/shop/packages/frontend/src/components/navigation/sidebar.json",
        "/dev/shop/src/cart.rs",
    ];
    for n in 0..40u64 {
        let (at, id, path) = (format!("03-0{}T10:{n:02}", 2 + n / 10), format!("toolu_ok{n}"), paths[n as usize % 4]);
        let overridden = if n == 7 { vec!["fused-words"] } else { vec![] };
        records.push(record(
            &at,
            &id,
            path,
            None,
            json!({ "temp_free": (900 - n * 20) << 20, "overridden": overridden }),
        ));
        records.push(record(
            &at,
            &id,
            path,
            Some(if n == 3 { "altered" } else { "verified" }),
            json!({ "ms": 10 + n }),
        ));
    }
    let same = Hash::of(b"before");
    let others = [
        ("toolu_b1", paths[0], Some("blocked"), json!({ "reason": "omission", "rules": ["omission"] })),
        ("toolu_b2", paths[0], Some("blocked"), json!({ "reason": "fused-words" })),
        ("toolu_b3", paths[1], Some("blocked"), json!({ "reason": "fused-words" })),
        ("toolu_ab", paths[1], Some("abandoned"), json!({})),
        ("toolu_fa", paths[0], Some("failed"), json!({ "after": same })),
        (
            "toolu_sh",
            "/dev/api/main.py",
            Some("observed"),
            json!({ "tool": "Bash", "project": "/dev/api", "ms": 2500 }),
        ),
        ("toolu_un", "", Some("unverified"), json!({ "tool": "Bash", "reason": "files unknown", "before": null })),
        ("toolu_lo", "/dev/shop/<img src=x>\u{1b}[2J\n.rs", Some("lost"), json!({ "after": same })),
        ("toolu_$(co)", paths[1], Some("corrupt"), json!({ "tool": "Write", "reason": "cut short" })),
        ("toolu_nc", paths[0], Some("corrupt"), json!({ "reason": "cut short", "no_copy": "copies are turned off" })),
        ("toolu_ok0", paths[0], Some("reverted"), json!({ "reason": "undone" })),
        ("toolu_pe", paths[2], None, json!({ "rules": ["hard-link"] })),
        ("toolu_pe", "/tmp/claude-1000", None, json!({ "kind": "space", "temp_free": 12 << 20, "before": null })),
        ("stop", "/dev/shop/tests.rs", None, json!({ "kind": "claim", "tool": "Stop" })),
    ];
    for (minute, (id, path, verdict, more)) in others.into_iter().enumerate() {
        records.push(record(&format!("03-06T15:{minute:02}"), id, path, verdict, more));
    }
    records
}
