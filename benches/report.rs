//! Times `report`, `log` and `show` over a million records, beside `sha256sum` on the same files.
//!
//! `cargo bench --bench report [-- RECORDS]`. It needs `sha256sum`, and 600 MB of temp space for each million.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use hookguard::model::hash::Hash;
use hookguard::model::record::{FORMAT, Record, Verdict};
use hookguard::store::log;
use jiff::{SignedDuration, Timestamp};

const RUNS: usize = 5;
const DAYS: u64 = 90;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// A request and a verdict for each call, on 20,000 files.
    Usual,
    /// Every record is another call on another file.
    Distinct,
    /// The same, and every one is a fault: the most that a report has to remember.
    Faults,
}

fn main() {
    let records = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(1_000_000);
    println!("{records} records over {DAYS} days; the best of {RUNS} runs, and the peak resident memory");
    let shapes = [
        (Shape::Usual, "two records a call, 20,000 files"),
        (Shape::Distinct, "each record another call and file"),
        (Shape::Faults, "each record another call, file and fault"),
    ];
    for (shape, title) in shapes {
        let home = tempfile::tempdir().unwrap();
        let state = home.path().join("hookguard");
        generate(&state, shape, records);
        let files: Vec<_> = fs::read_dir(log::folder(&state)).unwrap().map(|file| file.unwrap().path()).collect();
        let bytes: u64 = files.iter().map(|file| file.metadata().unwrap().len()).sum();
        let (baseline, _) = best(Command::new("sha256sum").args(&files));
        println!("\n{title} ({} MB)\n  {:34}{:6.2} s", bytes >> 20, "sha256sum", baseline.as_secs_f64());
        let id = call_id(records / 4);
        let commands: [&[&str]; 7] = [
            &["report"],
            &["report", "--since", "all"],
            &["report", "--since", "all", "--log", "."],
            &["log"],
            &["log", "--json"],
            &["log", "--verdict", "faults"],
            &["show", &id[id.len() - 8..]],
        ];
        for words in commands {
            let mut command = Command::new(env!("CARGO_BIN_EXE_hookguard"));
            let (time, peak) =
                best(command.args(words).env_clear().env("XDG_STATE_HOME", home.path()).current_dir(&state));
            let (seconds, ratio) = (time.as_secs_f64(), time.div_duration_f64(baseline));
            let peak = peak.map(|kb| format!("{:6} MB", kb >> 10)).unwrap_or_default();
            println!("  {:34}{seconds:6.2} s{ratio:6.2}x{peak}", words.join(" "));
        }
    }
}

fn best(command: &mut Command) -> (Duration, Option<u64>) {
    let (mut least, mut peak) = (Duration::MAX, None);
    for _ in 0..RUNS {
        let start = Instant::now();
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        let status = loop {
            peak = peak.max(peak_kb(child.id()));
            match child.try_wait().unwrap() {
                Some(status) => break status,
                None => std::thread::sleep(Duration::from_millis(2)),
            }
        };
        assert!(status.success(), "{command:?} failed");
        least = least.min(start.elapsed());
    }
    (least, peak)
}

/// The kernel's own high-water mark, on Linux.
fn peak_kb(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// A number that looks random, and is the same in every run.
fn mix(seed: u64) -> u64 {
    let spread = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (spread ^ spread >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16
}

fn call_id(call: u64) -> String {
    format!("toolu_01{:.22}", Hash::of(&call.to_be_bytes()))
}

fn generate(state: &Path, shape: Shape, records: u64) {
    let calls = if shape == Shape::Usual { records / 2 } else { records };
    let start = Timestamp::now() - SignedDuration::from_hours(DAYS as i64 * 24);
    let mut batch = Vec::new();
    for call in 0..calls {
        let dice = mix(call);
        let file = if shape == Shape::Usual { dice % 20_000 * (mix(dice) % 100) / 100 } else { call };
        let project = format!("/home/dev/work/project-{}", file % 40);
        let extension = ["rs", "ts", "py", "md", "json"][(file % 5) as usize];
        let (verdict, reason) = match mix(dice) % 1000 {
            _ if shape == Shape::Faults => (Verdict::Corrupt, "cut short"),
            0..2 => (Verdict::Lost, "file unchanged"),
            2..5 => (Verdict::Reverted, "undone"),
            5..40 => (Verdict::Failed, ""),
            40..55 => (Verdict::Abandoned, ""),
            55..90 => (Verdict::Altered, ""),
            _ => (Verdict::Verified, ""),
        };
        let request = Record {
            v: FORMAT,
            at: start + SignedDuration::from_millis((call * DAYS * 86_400_000 / calls) as i64),
            id: call_id(call).into(),
            session: format!("{:.36}", Hash::of(&(call / 200).to_le_bytes())).into(),
            tool: if dice.is_multiple_of(5) { "Write" } else { "Edit" }.into(),
            path: format!("{project}/packages/service-{}/src/handlers/module_{file}.{extension}", file % 300).into(),
            project: project.into(),
            before: Some(Hash::of(&dice.to_le_bytes())),
            mode: Some(0o644),
            temp_free: Some((4 << 30) + dice % (1 << 30)),
            ..Record::default()
        };
        let judged = Record {
            at: request.at + SignedDuration::from_millis(20),
            verdict: Some(verdict),
            after: Some(Hash::of(&call.to_le_bytes())),
            reason: reason.into(),
            temp_free: request.temp_free.filter(|_| shape != Shape::Usual),
            ms: Some(10 + dice % 200),
            ..request.clone()
        };
        batch.extend((shape == Shape::Usual).then_some(request).into_iter().chain([judged]));
        if batch.len() >= 100 || call + 1 == calls {
            log::append(state, &std::mem::take(&mut batch)).unwrap();
        }
    }
}
