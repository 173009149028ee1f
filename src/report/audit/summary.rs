//! All transcripts' figures together. Serialised, this is the `--json` output.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Serialize, Serializer};
use strum::VariantArray;

use super::session::{FileSession, Session};
use crate::agent::claude::transcript::{Tool, same_file_key};
use crate::model::file_types::FileKind;

const GAP_LIMITS: [u64; 4] = [1, 5, 10, 30];
const TOP_FILES: usize = 10;

#[derive(Serialize)]
pub struct Summary {
    pub transcripts: u64,
    pub unreadable: u64,
    pub lines: u64,
    pub damaged_lines: u64,
    pub edits: u64,
    pub failed: u64,
    pub writes: u64,
    /// MultiEdit and NotebookEdit, which the definition of rework leaves out.
    pub other_calls: u64,
    pub failures: Vec<Failures>,
    pub rework: Rework,
    pub file_sessions: FileSessions,
    pub kinds: BTreeMap<FileKind, FileSessions>,
    pub top_files: Vec<File>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Rules>,
}

#[derive(Serialize)]
pub struct Failures {
    pub message: &'static str,
    pub count: u64,
}

#[derive(Serialize)]
pub struct Rework {
    pub loose: u64,
    pub strict: u64,
    pub strict_without_writes: u64,
    #[serde(serialize_with = "whole_if_it_is")]
    pub median_gap: Option<f64>,
    pub mean_gap: Option<f64>,
    pub max_gap: Option<u64>,
    /// How many strict reworks came within each number of steps.
    pub within: BTreeMap<u64, u64>,
}

#[derive(Serialize)]
pub struct FileSessions {
    pub count: u64,
    pub one_edit: u64,
    #[serde(serialize_with = "whole_if_it_is")]
    pub median_edits: Option<f64>,
    pub max_edits: Option<u64>,
    pub edits: u64,
    pub strict: u64,
}

#[derive(Default, Serialize)]
pub struct File {
    pub path: String,
    pub edits: u64,
    pub sessions: u64,
    pub max_edits: u64,
    pub strict: u64,
}

#[derive(Serialize)]
pub struct Rules {
    pub calls: u64,
    pub judged: u64,
    pub judged_from_excerpts: u64,
    pub by_rule: BTreeMap<&'static str, u64>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub level: String,
    pub transcript: String,
    pub id: String,
    pub path: String,
    pub text: String,
}

fn whole_if_it_is<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) if value.fract() == 0.0 => serializer.serialize_u64(*value as u64),
        _ => value.serialize(serializer),
    }
}

fn mean(values: &[u64]) -> Option<f64> {
    if values.is_empty() { None } else { Some(values.iter().sum::<u64>() as f64 / values.len() as f64) }
}

fn median(sorted: &[u64]) -> Option<f64> {
    let upper = sorted.get(sorted.len() / 2)?;
    Some((sorted[(sorted.len() - 1) / 2] + upper) as f64 / 2.0)
}

impl Summary {
    /// Each session comes with its transcript's name. No call may be in two of them.
    pub fn of(named: &[(String, Session)], unreadable: u64, with_rules: bool) -> Self {
        let sessions = || named.iter().map(|(_, session)| session);
        let total = |figure: fn(&Session) -> u64| sessions().map(figure).sum::<u64>();
        let calls = || sessions().flat_map(|session| &session.calls);
        let made_with = |tool: Tool| calls().filter(move |(_, used)| *used == tool).map(|(id, _)| id);
        let files = || sessions().flat_map(|session| &session.files);

        let results: HashMap<_, _> = sessions().flat_map(|session| session.failures.iter().copied()).collect();
        let messages = count_each(made_with(Tool::Edit).filter_map(|id| results.get(id)).map(|failure| failure.0));
        let mut failures: Vec<_> = messages.into_iter().map(|(message, count)| Failures { message, count }).collect();
        failures.sort_by_key(|failures| Reverse(failures.count));

        let mut gaps: Vec<u64> = sessions().flat_map(|session| session.gaps.iter().copied()).collect();
        gaps.sort_unstable();
        let of_kind =
            |kind: &FileKind| (*kind, FileSessions::of(files().filter(|file| FileKind::of(&file.path) == *kind)));
        let findings = findings(named);
        Self {
            transcripts: named.len() as u64,
            unreadable,
            lines: total(|session| session.lines.sound + session.lines.damaged),
            damaged_lines: total(|session| session.lines.damaged),
            edits: made_with(Tool::Edit).count() as u64,
            failed: failures.iter().map(|failures| failures.count).sum(),
            writes: made_with(Tool::Write).count() as u64,
            other_calls: made_with(Tool::MultiEdit).chain(made_with(Tool::NotebookEdit)).count() as u64,
            failures,
            rework: Rework {
                loose: total(|session| session.loose),
                strict: gaps.len() as u64,
                strict_without_writes: total(|session| session.strict_of_edits),
                median_gap: median(&gaps),
                mean_gap: mean(&gaps),
                max_gap: gaps.last().copied(),
                within: GAP_LIMITS.map(|limit| (limit, gaps.partition_point(|gap| *gap <= limit) as u64)).into(),
            },
            file_sessions: FileSessions::of(files()),
            kinds: FileKind::VARIANTS.iter().map(of_kind).collect(),
            top_files: top_files(files()),
            rules: with_rules.then(|| Rules {
                calls: calls().count() as u64,
                judged: total(|session| session.judged),
                judged_from_excerpts: total(|session| session.judged_from_excerpts),
                by_rule: count_each(findings.iter().map(|finding| finding.rule)),
                findings,
            }),
        }
    }
}

fn count_each(names: impl Iterator<Item = &'static str>) -> BTreeMap<&'static str, u64> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

fn findings(named: &[(String, Session)]) -> Vec<Finding> {
    let all = named.iter().flat_map(|(name, session)| session.findings.iter().map(move |found| (name, found)));
    all.map(|(transcript, (id, path, finding))| Finding {
        rule: finding.rule.into(),
        level: finding.rule.full_level().to_string(),
        transcript: transcript.clone(),
        id: id.clone(),
        path: path.clone(),
        text: finding.text.clone(),
    })
    .collect()
}

fn top_files<'a>(sessions: impl Iterator<Item = &'a FileSession>) -> Vec<File> {
    let mut files = HashMap::default();
    for session in sessions {
        let new = || File { path: session.path.clone(), ..File::default() };
        let file: &mut File = files.entry(same_file_key(&session.path)).or_insert_with(new);
        file.edits += session.edits;
        file.sessions += 1;
        file.max_edits = file.max_edits.max(session.edits);
        file.strict += session.strict;
    }
    let mut files: Vec<File> = files.into_values().collect();
    files.sort_unstable_by(|a, b| (b.edits, &a.path).cmp(&(a.edits, &b.path)));
    files.truncate(TOP_FILES);
    files
}

impl FileSessions {
    fn of<'a>(files: impl Iterator<Item = &'a FileSession>) -> Self {
        let (mut edits, strict): (Vec<u64>, Vec<u64>) = files.map(|file| (file.edits, file.strict)).unzip();
        edits.sort_unstable();
        Self {
            count: edits.len() as u64,
            one_edit: edits.partition_point(|edits| *edits == 1) as u64,
            median_edits: median(&edits),
            max_edits: edits.last().copied(),
            edits: edits.iter().sum(),
            strict: strict.iter().sum(),
        }
    }
}
