//! What the benchmarks of the commands that read the log share.

pub mod log;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const RUNS: usize = 5;

/// The best time of the runs, and the most resident memory in any.
pub struct Cost {
    pub time: Duration,
    peak_kb: Option<u64>,
}

impl Cost {
    /// `prepare` comes before each run, and is not timed.
    pub fn of(command: &mut Command, mut prepare: impl FnMut()) -> Self {
        let mut cost = Self { time: Duration::MAX, peak_kb: None };
        for _ in 0..RUNS {
            prepare();
            let start = Instant::now();
            let mut child = command.stdout(Stdio::null()).spawn().unwrap();
            let status = loop {
                cost.peak_kb = cost.peak_kb.max(peak_kb(child.id()));
                match child.try_wait().unwrap() {
                    Some(status) => break status,
                    None => std::thread::sleep(Duration::from_millis(1)),
                }
            };
            assert!(status.success(), "{command:?} failed");
            cost.time = cost.time.min(start.elapsed());
        }
        cost
    }

    pub fn print(&self, name: &str, baseline: &Self) {
        let ratio = self.time.div_duration_f64(baseline.time);
        let peak = self.peak_kb.map(|kb| format!("{:6} MB", kb >> 10)).unwrap_or_default();
        println!("  {name:44}{:7.3} s{ratio:7.3}x{peak}", self.time.as_secs_f64());
    }
}

/// The kernel's own high-water mark, on Linux.
fn peak_kb(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// How many records to generate: the number among the arguments, or a million.
pub fn records() -> u64 {
    std::env::args().find_map(|word| word.parse().ok()).unwrap_or(1_000_000)
}

/// Times `sha256sum` over the log, and prints that under the title.
pub fn baseline(state: &Path, title: &str) -> Cost {
    let entries = fs::read_dir(hookguard::store::log::folder(state)).unwrap();
    let files: Vec<_> = entries.map(|file| file.unwrap().path()).collect();
    let bytes: u64 = files.iter().map(|file| file.metadata().unwrap().len()).sum();
    let cost = Cost::of(Command::new("sha256sum").args(&files), || {});
    println!("\n{title} ({} MB)", bytes >> 20);
    cost.print("sha256sum", &cost);
    cost
}
