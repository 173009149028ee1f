//! The log as chains: each link starts where the last one ended, holds only what was on disk, and the last is what is there.

use std::collections::BTreeMap;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::snapshot::Entry;
use super::stage::{Broken, Promise, Stage};
use crate::world::World;

/// What a call's id ends in when the call is repeated after a block.
pub const REPEATED: &str = "_again";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Absent,
    File { hash: String, mode: u64 },
    Link { hash: String },
    Folder { mode: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// Relative to the project.
    pub path: String,
    /// The call's id; or the kind of record, if no call made the change.
    pub actor: String,
    pub is_unsure: bool,
    pub before: Version,
    pub after: Version,
}

impl Version {
    fn logged(hash: &Value, mode: &Value, kind: &Value) -> Self {
        let (is_absent, mode) = (hash.is_null() && mode.is_null(), mode.as_u64().unwrap_or_default());
        let hash = hash.as_str().unwrap_or_default().chars().take(12).collect();
        match kind.as_str() {
            Some("folder") => Self::Folder { mode },
            Some("link") => Self::Link { hash },
            _ if is_absent => Self::Absent,
            _ => Self::File { hash, mode },
        }
    }

    fn on_disk(entry: Option<&Entry>) -> Self {
        let hash = |text: &str| Sha256::digest(text)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        match entry {
            None => Self::Absent,
            Some(Entry::File { text, mode }) => Self::File { hash: hash(text), mode: (*mode).into() },
            Some(Entry::Link { target }) => Self::Link { hash: hash(target) },
            Some(Entry::Folder { mode }) => Self::Folder { mode: (*mode).into() },
        }
    }
}

impl Link {
    /// `None` for a record that is no link, or is about a file outside the project.
    pub fn of(world: &World, record: &Value) -> Option<Self> {
        let (kind, id) = (record["kind"].as_str()?, record["id"].as_str()?);
        let actor = match kind {
            "change" if matches!(record["verdict"].as_str(), None | Some("blocked" | "abandoned" | "failed")) => None,
            "change" | "discard" | "folder" => Some(id.trim_end_matches(REPEATED)),
            "outside" | "restore" => Some(kind),
            _ => None,
        };
        let link = Self {
            path: record["path"].as_str()?.strip_prefix(world.project.to_str()?)?.strip_prefix('/')?.to_owned(),
            actor: actor?.to_owned(),
            is_unsure: record["unsure"] == true,
            before: Version::logged(&record["before"], &record["mode"], &record["before_type"]),
            after: Version::logged(&record["after"], &record["after_mode"], &record["after_type"]),
        };
        (record["by"].is_null() && link.before != link.after).then_some(link)
    }
}

fn records(stage: &Stage) -> Result<Vec<Value>, Broken> {
    let mut records = Vec::new();
    for line in stage.world.log_text().lines().filter(|line| !line.is_empty()) {
        match serde_json::from_str(line) {
            Ok(record) => records.push(record),
            Err(_) if stage.has_killed => {}
            Err(_) => return Err(stage.broken(Promise::Chain, format!("a line of the log is torn: {line}"))),
        }
    }
    Ok(records)
}

pub fn links(stage: &Stage) -> Result<Vec<Link>, Broken> {
    Ok(records(stage)?.iter().filter_map(|record| Link::of(&stage.world, record)).collect())
}

/// Checks each link against the one before it and against the snapshots. Returns each file's last link.
pub fn follow(stage: &Stage) -> Result<BTreeMap<String, Link>, Broken> {
    let mut latest: BTreeMap<String, Link> = BTreeMap::new();
    for record in records(stage)? {
        // One such record stands for the links of all the clean files that git moved.
        if record["kind"] == "git" && record["from"].is_string() && record["to"].is_string() {
            latest.clear();
        }
        let Some(link) = Link::of(&stage.world, &record) else { continue };
        if let Some(previous) = latest.get(&link.path).filter(|previous| previous.after != link.before) {
            return Err(stage.broken(Promise::Chain, format!("there is a gap between {previous:?} and {link:?}")));
        }
        let was_on_disk =
            |version: &Version| stage.states.iter().any(|files| Version::on_disk(files.get(&link.path)) == *version);
        // An undo that was killed has passed through states that no snapshot saw.
        let is_seen_whole = !(stage.has_killed && link.actor == "restore");
        if is_seen_whole && !(was_on_disk(&link.before) && was_on_disk(&link.after)) {
            return Err(stage.broken(Promise::Chain, format!("a version in {link:?} was never on disk")));
        }
        latest.insert(link.path.clone(), link);
    }
    Ok(latest)
}

/// The hook or a command must have looked at the tree since its last change.
pub fn check(stage: &mut Stage) -> Result<(), Broken> {
    let now = stage.files();
    match follow(stage)?.values().find(|link| link.after != Version::on_disk(now.get(&link.path))) {
        Some(link) => Err(stage.broken(Promise::Chain, format!("the disk differs from the last link, {link:?}"))),
        None => Ok(()),
    }
}

/// The file's first link must be surely that session's.
pub fn check_maker(stage: &Stage, name: &str, session: &str) -> Result<(), Broken> {
    let is_its_link = |record: &Value| Link::of(&stage.world, record).is_some_and(|link| link.path == name);
    match records(stage)?.into_iter().find(is_its_link) {
        Some(record) if record["session"] == session && record["unsure"] != true => Ok(()),
        found => {
            let found = found.unwrap_or_default();
            Err(stage.broken(Promise::Chain, format!("{session} made {name} by name, but the log has {found}")))
        }
    }
}
