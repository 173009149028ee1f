//! Taking a tree to earlier states and back again, with nothing of it in the history.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use foldhash::HashSet;

use super::current::{CurrentFiles, Purpose, Surroundings};
use super::{log, write};
use crate::cmd::invocation::{Invocation, now};
use crate::host::os;
use crate::model::file::Version;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record, tool};
use crate::store;
use crate::store::away::{Away, Moved, WayBack};
use crate::undo::goal::Goal;
use crate::undo::merge::OnConflict;
use crate::undo::plan::{self, Action, Breadth, Current, Files, Planned, Wishes};

/// In the names of its temp files.
const ID: &str = "bisect";

pub struct Visit<'a> {
    invocation: &'a Invocation,
    /// It stays in every state, since the user's shell would be left in a folder that is gone.
    cwd: &'a FilePath,
    away: Away,
    way_back: WayBack,
    /// Of each version that a command may have seen.
    shown: HashSet<Likeness>,
    /// The files that something else wrote while they were moved, each with the id under which that version is logged.
    pub overwritten: BTreeMap<FilePath, String>,
    /// The files that stayed as they are in some state, since they could not go back or be kept.
    pub unmoved: BTreeSet<FilePath>,
}

impl<'a> Visit<'a> {
    /// Goes on with one that was cut short, if there is one.
    pub fn begin(invocation: &'a Invocation, cwd: &'a FilePath) -> Result<Self> {
        let away = Away::lock(&invocation.state, &invocation.project)
            .map_err(|error| super::unwritable(invocation, ID, &error))?
            .with_context(|| format!("another bisect is under way in {}", invocation.project))?;
        let way_back = away.load().context("cannot read where the last bisect left the files")?;
        let folders: BTreeSet<&str> = way_back.keys().filter_map(FilePath::folder).collect();
        for entry in folders.iter().flat_map(|folder| store::entries(&FilePath::from_text(folder).to_path())) {
            if entry.file_name().to_string_lossy().starts_with(&format!(".hookguard-{ID}-")) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(Self {
            invocation,
            cwd,
            away,
            way_back,
            shown: HashSet::default(),
            overwritten: BTreeMap::new(),
            unmoved: BTreeSet::new(),
        })
    }

    pub fn is_away(&self) -> bool {
        !self.way_back.is_empty()
    }

    /// Makes the tree what an undo with these goals would have made of it before the visit. On a conflict it stays as
    /// it is, and the file is returned.
    pub fn go(&mut self, goals: Vec<Goal>, on_conflict: OnConflict) -> Result<Option<FilePath>> {
        let invocation = self.invocation;
        let untouched: Vec<Goal> =
            goals.iter().filter(|goal| !self.way_back.contains_key(&goal.path)).cloned().collect();
        let files = CurrentFiles::read(invocation, &invocation.project, &untouched, Purpose::Looking);
        let original = Original { way_back: &self.way_back, now: files.with(invocation) };
        let undo = plan::plan(goals, &original, &Wishes { breadth: Breadth::Sure(Vec::new()), on_conflict });
        if let Some(path) = first_conflict(&undo) {
            return Ok(Some(path));
        }
        self.unmoved.extend(failures(&undo));

        let mut targets = self.originals();
        for Planned { goal, action, .. } in undo {
            let Action::Put(to, merged) = action else { continue };
            if let (Some(hash), Some(merged)) = (to.and_then(|to| to.hash), merged) {
                // Without its copy, the file is among the failures below.
                let _ = invocation.copies.keep(hash, &merged);
            }
            if to.is_some() || !self.cwd.is_within(&goal.path) {
                targets.insert(goal.path, to);
            }
        }
        let (plan, files) = self.plan(targets);
        if let Some(path) = first_conflict(&plan) {
            return Ok(Some(path));
        }
        self.unmoved.extend(failures(&plan));
        self.write(&plan, &files).map(|()| None)
    }

    /// Puts back all that it has moved.
    pub fn end(&mut self) -> Result<()> {
        let (plan, files) = self.plan(self.originals());
        self.write(&plan, &files)?;
        if let Some(path) = first_conflict(&plan).or_else(|| failures(&plan).next()) {
            bail!("{path} cannot be put back; move away what is there");
        }
        self.way_back.clear();
        Ok(self.away.end()?)
    }

    fn originals(&self) -> BTreeMap<FilePath, Option<Version>> {
        self.way_back.iter().map(|(path, moved)| (path.clone(), moved.original)).collect()
    }

    /// Each file that may be replaced is kept on the way.
    fn plan(&self, targets: BTreeMap<FilePath, Option<Version>>) -> (Vec<Planned>, CurrentFiles) {
        let goals: Vec<Goal> = targets.into_iter().map(|(path, version)| Goal::exactly(path, version)).collect();
        let files = CurrentFiles::read(self.invocation, &self.invocation.project, &goals, Purpose::Replacing);
        self.invocation.copies.settle_tally();
        (plan::plan(goals, &files.with(self.invocation), &Wishes::default()), files)
    }

    fn write(&mut self, plan: &[Planned], files: &CurrentFiles) -> Result<()> {
        let puts: Vec<&Planned> = plan.iter().filter(|planned| planned.is_put()).collect();
        if puts.is_empty() {
            return Ok(());
        }
        let mut strangers = Vec::new();
        let mut needed = Vec::new();
        for Planned { goal, now, action, .. } in puts.iter().copied() {
            let Action::Put(to, _) = *action else { continue };
            let first_time = || Moved { original: *now, placed: Vec::new() };
            let moved = self.way_back.entry(goal.path.clone()).or_insert_with(first_time);
            if !moved.placed.contains(now) {
                needed.extend(now.and_then(|now| now.hash));
                let is_stranger = *now != moved.original && now.is_some_and(|now| !now.is_folder());
                strangers.extend(is_stranger.then(|| Stranger {
                    path: goal.path.clone(),
                    original: moved.original,
                    now: *now,
                }));
            }
            moved.placed.push(to);
        }
        self.invocation.copies.sync(needed)?;
        self.log_strangers(&strangers)?;
        self.away.save(&self.way_back)?;

        self.shown.extend(puts.iter().filter_map(|planned| Likeness::of(&planned.goal.path)));
        let results = write::all(self.invocation, ID, plan, files);
        for (planned, result) in plan.iter().zip(results) {
            result.with_context(|| format!("cannot write {}", planned.goal.path))?;
        }
        for written in puts.iter().filter_map(|planned| Likeness::of(&planned.goal.path)) {
            // At worst, a cache goes stale as it would under `git bisect`.
            let _ = written.set_apart_from(&self.shown);
        }
        Ok(())
    }

    /// What a person or the command wrote into a moved file is about to be replaced. It goes into the file's chain, as
    /// one outside change that brings it and one that takes it away.
    fn log_strangers(&mut self, strangers: &[Stranger]) -> io::Result<()> {
        if strangers.is_empty() {
            return Ok(());
        }
        let nobody = || self.invocation.caller.nobody(tool::OUTSIDE, now());
        let outside = |record| Record { kind: Kind::Outside, ..record };
        let bringer = nobody();
        let brought = strangers.iter().map(|it| bringer.record(&it.path, now()).with_versions(it.original, it.now));
        log::append(self.invocation, brought.map(outside).collect())?;
        let taker = nobody();
        let taken = strangers.iter().map(|it| taker.record(&it.path, now()).with_versions(it.now, it.original));
        log::append(self.invocation, taken.map(outside).collect())?;
        self.overwritten.extend(strangers.iter().map(|it| (it.path.clone(), bringer.id.clone())));
        log::sync(self.invocation)
    }
}

/// A moved file that a person or the command has written.
struct Stranger {
    path: FilePath,
    original: Option<Version>,
    now: Option<Version>,
}

fn first_conflict(plan: &[Planned]) -> Option<FilePath> {
    plan.iter().find(|planned| planned.conflict().is_some()).map(|planned| planned.goal.path.clone())
}

fn failures(plan: &[Planned]) -> impl Iterator<Item = FilePath> {
    let has_failed = |planned: &&Planned| matches!(&planned.action, Action::Leave(why) if why.is_failure());
    plan.iter().filter(has_failed).map(|planned| planned.goal.path.clone())
}

/// What Python and others take a file for unchanged by. Steps often come within one second.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Likeness {
    path: FilePath,
    size: u64,
    second: u64,
}

impl Likeness {
    fn of(path: &FilePath) -> Option<Self> {
        let file = path.to_path().symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        let second = file.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs();
        Some(Self { path: path.clone(), size: file.len(), second })
    }

    /// Gives the file a later second, if it looks like one of its earlier versions.
    fn set_apart_from(mut self, earlier: &HashSet<Self>) -> io::Result<()> {
        if !earlier.contains(&self) {
            return Ok(());
        }
        while earlier.contains(&self) {
            self.second += 1;
        }
        let file = os::options().read(true).write(cfg!(windows)).open(self.path.to_path())?;
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(self.second))
    }
}

/// The tree as it was before the visit.
struct Original<'a> {
    way_back: &'a WayBack,
    now: Surroundings<'a>,
}

impl Files for Original<'_> {
    fn current(&self, path: &FilePath) -> Current {
        match self.way_back.get(path) {
            Some(moved) => Current { version: moved.original, ..Current::default() },
            None => self.now.current(path),
        }
    }

    fn folder_mode(&self, path: &FilePath) -> Option<u32> {
        match self.way_back.get(path) {
            Some(moved) => moved.original.filter(|it| it.is_folder()).map(|it| it.mode),
            None => self.now.folder_mode(path),
        }
    }

    fn inside(&self, folder: &FilePath) -> Vec<FilePath> {
        let untouched = self.now.inside(folder).into_iter().filter(|path| !self.way_back.contains_key(path));
        let below = self.way_back.range(folder.clone()..).take_while(|(path, _)| path.starts_with(folder.as_str()));
        let moved = below.filter(|(path, moved)| moved.original.is_some() && path.folder() == Some(folder.as_str()));
        untouched.chain(moved.map(|(path, _)| path.clone())).collect()
    }

    fn ignored_folder(&self, path: &FilePath, is_folder: bool) -> Option<FilePath> {
        self.now.ignored_folder(path, is_folder)
    }

    fn is_open(&self, unit: &FilePath) -> bool {
        self.now.is_open(unit)
    }

    fn has_copy(&self, hash: Hash) -> bool {
        self.now.has_copy(hash)
    }

    fn content(&self, path: &FilePath, hash: Hash) -> Option<Vec<u8>> {
        self.now.content(path, hash)
    }
}
