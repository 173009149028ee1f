//! A long log.

use std::path::Path;

use hookguard::model::hash::Hash;
use hookguard::model::record::{FORMAT, Record, Verdict};
use hookguard::store::log;
use jiff::{SignedDuration, Timestamp};

pub const DAYS: u64 = 90;
const CALLS_IN_SESSION: u64 = 200;
const CALLS_IN_TURN: u64 = 10;
const PROJECTS: u64 = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// A request and a verdict for each call, on 20,000 files.
    Usual,
    /// Every record is another call on another file.
    Distinct,
    /// The same, and every one is a fault: the most that a report has to remember.
    Faults,
}

/// A number that looks random, and is the same in every run.
fn mix(seed: u64) -> u64 {
    let spread = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (spread ^ spread >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16
}

pub fn call_id(call: u64) -> String {
    format!("toolu_01{:.22}", Hash::of(&call.to_be_bytes()))
}

/// The projects are `project-0` to `project-39` in `work`.
pub fn generate(state: &Path, work: &str, shape: Shape, records: u64) {
    let calls = if shape == Shape::Usual { records / 2 } else { records };
    let start = Timestamp::now() - SignedDuration::from_hours(DAYS as i64 * 24);
    let time_of = |call: u64| start + SignedDuration::from_millis((call * DAYS * 86_400_000 / calls) as i64);
    let mut batch = Vec::new();
    for call in 0..calls {
        let dice = mix(call);
        let file = if shape == Shape::Usual { dice % (20_000 / PROJECTS) * (mix(dice) % 100) / 100 } else { call };
        let project = format!("{work}/project-{}", call / CALLS_IN_SESSION % PROJECTS);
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
            at: time_of(call),
            id: call_id(call).into(),
            session: format!("{:.36}", Hash::of(&(call / CALLS_IN_SESSION).to_le_bytes())).into(),
            turn: format!("{:.36}", Hash::of(&(call / CALLS_IN_TURN).to_be_bytes())).into(),
            turn_at: Some(time_of(call - call % CALLS_IN_TURN)),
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
