//! The log, read back.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::{mem, thread};

use anyhow::{Context, Result, bail, ensure};
use foldhash::{HashMap, HashSet, quality};
use memchr::{memchr, memmem, memrchr};
use serde::Deserialize;
use walkdir::WalkDir;

use crate::host::file;
use crate::model::path::printable;
use crate::model::record::{FORMAT, Record};
use crate::model::text::BOM;

/// Small enough that a block and its records stay in one core's cache.
const BLOCK: u64 = 256 << 10;
/// A longer line is damage, and is passed over without being held in memory.
const MAX_LINE: u64 = 1 << 20;
/// Visiting is serial, so more readers than this would only wait.
const MAX_THREADS: usize = 6;

pub struct History {
    sources: Vec<PathBuf>,
    /// Named by the user: each must exist, and they may overlap.
    gathered: bool,
}

/// Lines that gave no record.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Skipped {
    pub damaged: u64,
    /// In a later format than this version reads.
    pub newer: u64,
}

/// How far reading has come, so that it can go on from there.
#[derive(Default)]
pub struct Cursor {
    offsets: HashMap<PathBuf, u64>,
    seen: Seen,
    /// Leaves a last line without its newline for later: its writer may be at work.
    growing: bool,
}

#[derive(Default)]
struct Seen {
    hasher: quality::RandomState,
    digests: HashSet<u64>,
}

impl Cursor {
    pub fn following() -> Self {
        Self { growing: true, ..Self::default() }
    }
}

impl History {
    /// This machine's log. It need not exist yet.
    pub fn local(state: &Path) -> Self {
        Self { sources: vec![super::log::folder(state)], gathered: false }
    }

    /// Log files, and folders that hold them at any depth. A record that is in several of them is read once.
    pub fn gathered(sources: &[PathBuf]) -> Self {
        Self { sources: sources.to_vec(), gathered: true }
    }

    /// In log order, the records whose line holds `text` (empty for all lines) and that pass `keep`.
    pub fn select(&self, text: &str, keep: impl Fn(&Record<'_>) -> bool + Sync) -> Result<Vec<Record<'static>>> {
        let mut records = Vec::new();
        self.scan(text, &mut Cursor::default(), |record, _| {
            if keep(record) {
                records.push(owned(record));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(records)
    }

    /// In log order, the records of the call whose id is `part`, or else starts or ends with it. Never empty.
    pub fn call(&self, part: &str) -> Result<Vec<Record<'static>>> {
        let id = self.call_id(part)?.with_context(|| {
            format!("no call in the log has an id that starts or ends with `{}`; see `hookguard log`", printable(part))
        })?;
        self.select(&id, |record| record.id == id)
    }

    /// The whole id for a prefix or suffix, if there is one. Several are an error.
    pub fn call_id(&self, part: &str) -> Result<Option<String>> {
        self.complete(part, "call", |record| &record.id)
    }

    /// The same for a session.
    pub fn session_id(&self, part: &str) -> Result<Option<String>> {
        self.complete(part, "session", |record| &record.session)
    }

    fn complete(&self, part: &str, noun: &str, field: for<'r> fn(&'r Record<'_>) -> &'r str) -> Result<Option<String>> {
        const LISTED: usize = 5;
        ensure!(!part.is_empty(), "the {noun} id is empty");
        let mut found = BTreeSet::new();
        self.scan(part, &mut Cursor::default(), |record, _| {
            let id = field(record);
            if id == part {
                found = [id.to_owned()].into();
                return Ok(ControlFlow::Break(()));
            } else if found.len() <= LISTED && (id.starts_with(part) || id.ends_with(part)) && !found.contains(id) {
                found.insert(id.to_owned());
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if found.len() > 1 {
            let listed = found.iter().take(LISTED).map(|id| printable(id)).collect::<Vec<_>>().join(", ");
            let more = if found.len() > LISTED { " and more" } else { "" };
            bail!("`{}` fits several {noun}s ({listed}{more}); give more of the id", printable(part));
        }
        Ok(found.pop_first())
    }

    /// Visits each record whose line holds `text`, with that line, in log order. Parsing runs ahead on all cores.
    pub fn scan(
        &self,
        text: &str,
        cursor: &mut Cursor,
        mut visit: impl FnMut(&Record<'_>, &str) -> Result<ControlFlow<()>> + Send,
    ) -> Result<Skipped> {
        let quoted = serde_json::to_string(text)?;
        let needle = memmem::Finder::new(&quoted[1..quoted.len() - 1]);
        let Cursor { offsets, seen: Seen { hasher, digests }, growing } = cursor;
        let blocks = Blocks { files: self.files()?.into_iter(), open: None, offsets, growing: *growing };
        let mut skipped = Skipped::default();

        // The right to visit is handed from each block to the next. Whoever drops it stops everyone.
        let (first, turn) = mpsc::channel();
        let _ = first.send((&mut visit, &mut skipped, digests));
        let queue = Mutex::new((blocks, turn));
        let work = || -> Result<()> {
            let mut block = Vec::new();
            loop {
                let (pass, next_turn) = mpsc::channel();
                let Ok(mut queue) = queue.lock() else { return Ok(()) };
                if !queue.0.next(&mut block)? {
                    return Ok(());
                }
                let turn = mem::replace(&mut queue.1, next_turn);
                drop(queue);
                let (records, missed) = parse(&block, &needle);
                let Ok((visit, skipped, digests)) = turn.recv() else { return Ok(()) };
                skipped.damaged += missed.damaged;
                skipped.newer += missed.newer;
                for (record, line) in &records {
                    let Record { at, kind, id, session, path, verdict, reason, .. } = record;
                    let digest = || hasher.hash_one((at, *kind as u8, id, session, path, verdict, reason));
                    if (!self.gathered || digests.insert(digest())) && visit(record, line)?.is_break() {
                        return Ok(());
                    }
                }
                let _ = pass.send((visit, skipped, digests));
            }
        };
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        thread::scope(|scope| {
            let others: Vec<_> =
                (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
            let results = others.into_iter().map(|other| other.join().expect("a reader panicked"));
            results.fold(work(), Result::and)
        })?;
        drop((first, queue));
        Ok(skipped)
    }

    /// Oldest month first, each file once.
    fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for source in &self.sources {
            let source = match fs::canonicalize(source) {
                Err(error) if !self.gathered && file::is_absent(&error) => continue,
                found => found.with_context(|| unreadable(source))?,
            };
            let (before, depth) = (files.len(), if self.gathered { usize::MAX } else { 1 });
            for entry in WalkDir::new(&source).follow_links(self.gathered).max_depth(depth) {
                let entry = entry.with_context(|| unreadable(&source))?;
                let is_named = self.gathered && entry.depth() == 0;
                if (is_named || entry.path().extension().is_some_and(|it| it == "jsonl")) && entry.path().is_file() {
                    files.push(entry.into_path());
                }
            }
            if self.gathered && files.len() == before {
                bail!("{} holds no log: no file in it ends in .jsonl", printable(&source.to_string_lossy()));
            }
        }
        files.sort_by(|a, b| (a.file_name(), a).cmp(&(b.file_name(), b)));
        files.dedup();
        Ok(files)
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read the log at {}", printable(&path.to_string_lossy()))
}

/// The files' unread bytes, in blocks of whole lines.
struct Blocks<'a> {
    files: std::vec::IntoIter<PathBuf>,
    open: Option<(PathBuf, BufReader<File>)>,
    offsets: &'a mut HashMap<PathBuf, u64>,
    growing: bool,
}

impl Blocks<'_> {
    fn next(&mut self, block: &mut Vec<u8>) -> Result<bool> {
        block.clear();
        while block.is_empty() {
            let (path, mut reader) = match self.open.take() {
                Some(open) => open,
                None => {
                    let Some(path) = self.files.next() else { return Ok(false) };
                    let reader = self.resume(&path).with_context(|| unreadable(&path))?;
                    (path, reader)
                }
            };
            if self.fill(&path, &mut reader, block).with_context(|| unreadable(&path))? {
                self.open = Some((path, reader));
            }
        }
        Ok(true)
    }

    fn resume(&mut self, path: &Path) -> io::Result<BufReader<File>> {
        let mut file = File::open(path)?;
        let offset = self.offsets.entry(path.to_owned()).or_default();
        // A file that has shrunk was emptied or replaced.
        if file.metadata()?.len() < *offset {
            *offset = 0;
        }
        file.seek(SeekFrom::Start(*offset))?;
        Ok(BufReader::new(file))
    }

    /// Returns whether the file may have more.
    fn fill(&mut self, path: &Path, reader: &mut BufReader<File>, block: &mut Vec<u8>) -> io::Result<bool> {
        block.reserve(BLOCK as usize + 4096);
        let is_full = reader.take(BLOCK).read_to_end(block)? as u64 == BLOCK;
        let mut passed_over = 0;
        if reader.take(MAX_LINE).read_until(b'\n', block)? as u64 == MAX_LINE && !block.ends_with(b"\n") {
            passed_over = reader.skip_until(b'\n')?;
        }
        let is_cut = passed_over == 0 && !block.ends_with(b"\n");
        if is_cut && self.growing {
            block.truncate(memrchr(b'\n', block).map_or(0, |end| end + 1));
        }
        *self.offsets.entry(path.to_owned()).or_default() += (block.len() + passed_over) as u64;
        Ok(is_full && !is_cut)
    }
}

fn parse<'a>(block: &'a [u8], needle: &memmem::Finder<'_>) -> (Vec<(Record<'a>, &'a str)>, Skipped) {
    #[derive(Deserialize)]
    struct Version {
        v: u64,
    }
    let is_newer = |line| serde_json::from_str(line).is_ok_and(|Version { v }| v > FORMAT.into());
    let (mut records, mut skipped, mut rest) = (Vec::new(), Skipped::default(), block);
    while let Some(hit) = needle.find(rest).filter(|_| !rest.is_empty()) {
        let start = memrchr(b'\n', &rest[..hit]).map_or(0, |end| end + 1);
        let end = memchr(b'\n', &rest[hit..]).map_or(rest.len(), |end| hit + end + 1);
        let line = str::from_utf8(&rest[start..end]).map(|line| line.trim_start_matches(BOM).trim_ascii());
        rest = &rest[end..];
        match line {
            Ok("") => {}
            Ok(line) => match serde_json::from_str::<Record<'_>>(line) {
                Ok(record) if record.v <= FORMAT => records.push((record, line)),
                _ if is_newer(line) => skipped.newer += 1,
                _ => skipped.damaged += 1,
            },
            Err(_) => skipped.damaged += 1,
        }
    }
    (records, skipped)
}

fn owned(record: &Record<'_>) -> Record<'static> {
    let own = |text: &str| Cow::Owned(text.to_owned());
    Record {
        id: own(&record.id),
        session: own(&record.session),
        agent: own(&record.agent),
        project: own(&record.project),
        tool: own(&record.tool),
        path: own(&record.path),
        real: own(&record.real),
        reason: own(&record.reason),
        no_copy: own(&record.no_copy),
        rules: record.rules.clone(),
        overridden: record.overridden.clone(),
        ..*record
    }
}
