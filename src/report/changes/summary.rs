//! The report as plain data. Serialized, it is `report --json`, which `docs/report.md` describes.

use std::ops::{Index, IndexMut};

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Serialize, Serializer};
use strum::{Display, VariantArray};

use crate::model::record::Verdict;
use crate::report::faults::Fault;
use crate::report::scope::Period;

#[derive(Serialize)]
pub struct Summary {
    pub generated_at: Timestamp,
    pub period: Period,
    pub previous_period: Option<Period>,
    pub session: Option<String>,
    pub project: Option<String>,
    /// Changes with a verdict. Pending ones have neither survived nor been lost, and are counted apart.
    pub requested: u64,
    pub survived: u64,
    pub survival_rate: Option<f64>,
    pub faults: u64,
    pub verdicts: Verdicts,
    pub funnel: Vec<Stage>,
    pub exits: Vec<Exits>,
    pub overridden: Vec<RuleCount>,
    pub warnings: Vec<RuleCount>,
    pub clients: Vec<Slice>,
    pub tools: Vec<Slice>,
    pub projects: Vec<Slice>,
    pub kinds: Vec<Slice>,
    pub most_edited: Vec<Slice>,
    pub files_with_faults: Vec<Slice>,
    pub days: Vec<Day>,
    pub temp: Temp,
    pub latency: Option<Latency>,
    pub pending: u64,
    pub oldest_pending: Option<Mention>,
    pub latest_faults: Vec<Fault>,
    #[serde(flatten)]
    pub notices: Notices,
    /// What the period leaves out because it is older.
    pub earlier: Earlier,
    pub damaged_lines: u64,
    pub newer_lines: u64,
    /// A sentence for each project whose config file now lowers a rule or ignores paths.
    pub lowered: Vec<String>,
}

/// A count for each verdict.
#[derive(Clone, Copy, Default)]
pub struct Verdicts([u64; Verdict::VARIANTS.len()]);

impl Verdicts {
    pub fn sum(&self, counts: impl Fn(Verdict) -> bool) -> u64 {
        Verdict::VARIANTS.iter().filter(|verdict| counts(**verdict)).map(|verdict| self[*verdict]).sum()
    }
}

impl Index<Verdict> for Verdicts {
    type Output = u64;

    fn index(&self, verdict: Verdict) -> &u64 {
        &self.0[verdict as usize]
    }
}

impl IndexMut<Verdict> for Verdicts {
    fn index_mut(&mut self, verdict: Verdict) -> &mut u64 {
        &mut self.0[verdict as usize]
    }
}

impl Serialize for Verdicts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Verdict::VARIANTS.iter().zip(self.0))
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FunnelStep {
    Requested,
    Allowed,
    Ran,
    Landed,
    Survived,
}

impl FunnelStep {
    /// The last one that a change with this verdict reached.
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Blocked => Self::Requested,
            Verdict::Abandoned => Self::Allowed,
            Verdict::Reverted | Verdict::Discarded | Verdict::Withdrawn => Self::Landed,
            _ if verdict.is_on_disk() => Self::Survived,
            _ => Self::Ran,
        }
    }
}

#[derive(Serialize)]
pub struct Stage {
    pub stage: FunnelStep,
    pub count: u64,
    /// Over the stage before.
    pub rate: Option<f64>,
    pub previous_count: Option<u64>,
    pub previous_rate: Option<f64>,
    pub rate_change: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Group {
    Deliberate,
    Failed,
    Unverified,
    Faults,
}

impl Group {
    /// `None` for a change that survived.
    pub fn of(verdict: Verdict) -> Option<Self> {
        match verdict {
            Verdict::Blocked | Verdict::Abandoned | Verdict::Withdrawn => Some(Self::Deliberate),
            Verdict::Failed => Some(Self::Failed),
            Verdict::Unverified => Some(Self::Unverified),
            _ => verdict.is_fault().then_some(Self::Faults),
        }
    }
}

#[derive(Serialize)]
pub struct Exits {
    pub group: Group,
    pub count: u64,
    pub reasons: Vec<Exit>,
}

#[derive(Serialize)]
pub struct Exit {
    pub verdict: Verdict,
    pub reason: String,
    pub count: u64,
}

#[derive(Serialize)]
pub struct RuleCount {
    pub rule: String,
    pub count: u64,
}

/// The changes of one client, tool, project, kind of file or file.
#[derive(Serialize)]
pub struct Slice {
    pub name: String,
    pub changes: u64,
    pub survived: u64,
    pub faults: u64,
}

#[derive(Serialize)]
pub struct Day {
    pub date: Date,
    pub verdicts: Verdicts,
}

#[derive(Serialize)]
pub struct Temp {
    pub lowest: Option<Reading>,
    pub warnings: u64,
    /// The lowest of each stretch of time, in order.
    pub readings: Vec<Reading>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Reading {
    pub bytes: u64,
    pub at: Timestamp,
}

#[derive(Serialize)]
pub struct Latency {
    pub calls: u64,
    pub p50_ms: u64,
    pub p95_ms: u64,
}

/// One change, named.
#[derive(Serialize)]
pub struct Mention {
    pub at: Timestamp,
    pub id: String,
    pub session: String,
    pub tool: String,
    pub path: String,
    pub show: String,
}

/// Records that are no changes.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Notices {
    /// Warnings about a volume other than the temp directory's.
    #[serde(rename = "other_space_warnings")]
    pub space_elsewhere: u64,
    pub false_claims: u64,
    /// Runs of `undo`, `redo` and `restore` that changed something.
    pub restores: u64,
    /// Files whose work a call stashed, or threw away when it was the agent's own.
    pub set_aside: u64,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Earlier {
    pub changes: u64,
    pub faults: u64,
}
