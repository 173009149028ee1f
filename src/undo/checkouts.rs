//! The files that git moved between commits' versions, net of any way back.

use std::collections::BTreeMap;

use super::selection::by_repository;
use crate::model::path::FilePath;
use crate::model::record::Record;

/// Files that git took from their versions in one commit to those in another, by however many steps. The two versions of
/// a file may be the same.
pub struct NetCheckout<'a> {
    pub root: FilePath,
    pub from: &'a str,
    pub to: &'a str,
    pub files: Vec<FilePath>,
}

/// `records` come oldest first. HEAD can end where it began and still leave files changed: a commit takes in a file
/// without moving it, and a reset then moves it.
pub fn net_checkouts<'a>(records: impl Iterator<Item = &'a Record<'static>>) -> Vec<NetCheckout<'a>> {
    let can_go_back = |record: &&Record<'_>| !record.steps.is_empty() && !record.transient;
    let by_root = by_repository(records.filter(can_go_back));
    by_root.iter().flat_map(|(root, records)| in_repository(root, records)).collect()
}

fn in_repository<'a>(root: &FilePath, records: &[&'a Record<'static>]) -> Vec<NetCheckout<'a>> {
    let mut by_file: BTreeMap<FilePath, (&str, &str)> = BTreeMap::new();
    for record in records {
        for file in &record.files {
            let (_, to) = by_file.entry(root.join(file)).or_insert((&record.from, ""));
            *to = &record.to;
        }
    }

    let mut by_commits: BTreeMap<(&str, &str), Vec<FilePath>> = BTreeMap::new();
    for (file, (from, to)) in by_file {
        if from != to {
            by_commits.entry((from, to)).or_default().push(file);
        }
    }
    by_commits.into_iter().map(|((from, to), files)| NetCheckout { root: root.clone(), from, to, files }).collect()
}
