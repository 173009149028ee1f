//! Where secrets are under other names, by the log and the trees' indexes.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use gix::bstr::ByteSlice;

use super::sources::Sources;
use crate::host::{file, path};
use crate::model::file::{FileType, Version};
use crate::model::file_types::{self, is_sample};
use crate::model::hash::Hash;
use crate::model::path::{FilePath, resolve};
use crate::model::record::Record;
use crate::report::patch::FileDiff;
use crate::store::copies::Copies;
use crate::worktree::KnownFile;

const LONGEST_LINK: u64 = 64 << 10;
/// A larger file is recognised only by its hash.
const LARGEST_SOURCE: u64 = 64 << 10;

/// Whether a file is secret by its own path.
pub type IsSecret<'a> = &'a dyn Fn(&FilePath) -> bool;

#[derive(Default)]
pub struct Traces {
    /// The files that a link with a secret's name leads to, or led to, and those that a secret was moved to.
    paths: HashSet<FilePath>,
    /// What a secret file has held, and what was made of that by later changes.
    contents: HashSet<Hash>,
}

/// The hash of a regular file's content. Empty files are all alike, and tell nothing.
fn content(version: Option<Version>) -> Option<Hash> {
    version.filter(|version| version.kind == FileType::File)?.hash.filter(|hash| *hash != Hash::of(b""))
}

fn contents(record: &Record<'_>) -> impl Iterator<Item = Hash> {
    [record.before_version(), record.after_version()].into_iter().filter_map(content)
}

impl Traces {
    /// `records` come oldest first, and `files` are those that are there now.
    pub fn find(
        records: &[&Record<'_>],
        files: &[KnownFile],
        copies: &Copies,
        is_secret: IsSecret<'_>,
        is_unshared: IsSecret<'_>,
    ) -> Self {
        let mut traces = Self::default();
        let links = files.iter().filter(|file| file.version.kind == FileType::Link && is_secret(&file.path));
        traces.paths.extend(links.map(|link| path::followed(&link.path.to_path())));

        let mut known: HashMap<&str, bool> = HashMap::default();
        for record in records {
            if *known.entry(&record.path).or_insert_with(|| is_secret(&record.file())) {
                traces.paths.extend(former_target(record, copies));
            }
        }
        for record in records {
            if known[&*record.path] || traces.paths.contains(&record.file()) {
                traces.contents.extend(contents(record));
                traces.paths.extend((!record.moved_to.is_empty()).then(|| FilePath::from_text(&record.moved_to)));
            }
        }
        traces.add_originals(records, files, is_secret);
        traces.add_unshared(records, files, is_unshared);
        traces.add_reworked(records, files, copies, &|file| is_secret(file) || is_unshared(file));

        for record in records.iter().filter(|record| !is_sample(&record.path)) {
            if traces.covers(&FileDiff::of_record(record)) {
                traces.contents.extend(content(record.after_version()));
            }
        }
        traces
    }

    /// A secret that was copied has no record, since it stayed as it was. Most files that git holds have no hash in the
    /// index, so their size picks the few to read.
    fn add_originals(&mut self, records: &[&Record<'_>], files: &[KnownFile], is_secret: IsSecret<'_>) {
        let logged: HashSet<Hash> = records.iter().flat_map(|record| contents(record)).collect();
        let is_logged = |file: &&KnownFile| file.version.hash.is_some_and(|hash| logged.contains(&hash));
        let sizes: HashSet<u64> = files.iter().filter(is_logged).map(|file| file.size).collect();
        for file in files.iter().filter(|file| file.version.kind == FileType::File) {
            let may_be_original = is_logged(&file) || (file.version.is_unread() && sizes.contains(&file.size));
            if may_be_original && (self.paths.contains(&file.path) || is_secret(&file.path)) {
                self.contents.extend(file.version.hash.or_else(|| file::hash(&file.path.to_path()).ok()));
            }
        }
    }

    /// Adds what has come out of an ignored file or a repository's own into another file. Backups and builds copy the other
    /// way all the time, so content counts only if it was there first.
    fn add_unshared(&mut self, records: &[&Record<'_>], files: &[KnownFile], is_unshared: IsSecret<'_>) {
        // For each content: the files that had it before any call brought it anywhere, those to which the first such call
        // brought it, and those to which any did.
        let [mut origins, mut made, mut arrivals]: [HashMap<Hash, Vec<FilePath>>; 3] = Default::default();
        for together in records.chunk_by(|one, other| one.id == other.id) {
            for record in together {
                if let Some(hash) = content(record.before_version()).filter(|hash| !arrivals.contains_key(hash)) {
                    origins.entry(hash).or_default().push(record.file());
                }
                if !record.moved_to.is_empty() && is_unshared(&record.file()) {
                    self.paths.insert(FilePath::from_text(&record.moved_to));
                }
            }
            let brought =
                || together.iter().filter_map(|record| Some((content(record.after_version())?, record.file())));
            for (hash, file) in brought().filter(|(hash, _)| !arrivals.contains_key(hash)) {
                made.entry(hash).or_default().push(file);
            }
            for (hash, file) in brought() {
                arrivals.entry(hash).or_default().push(file);
            }
        }
        for file in files {
            let Some(hash) = file.version.hash else { continue };
            if arrivals.get(&hash).is_some_and(|arrived| !arrived.contains(&file.path)) {
                origins.entry(hash).or_default().push(file.path.clone());
            }
        }
        for (hash, made_in) in &made {
            if origins.get(hash).unwrap_or(made_in).iter().all(is_unshared) {
                self.contents.insert(*hash);
            }
        }
    }

    /// Adds the new files that were changed in the call that made them, and so have no hash in common with their source:
    /// a secrets file, or a hidden file that the same call removed.
    fn add_reworked(&mut self, records: &[&Record<'_>], files: &[KnownFile], copies: &Copies, is_hidden: IsSecret<'_>) {
        let secrets = files.iter().filter(|file| file_types::is_secret(&file.path));
        let read = |secret: &KnownFile| file::read(&secret.path.to_path(), LARGEST_SOURCE).ok();
        let present: Vec<Vec<u8>> = secrets.filter_map(read).collect();
        for together in records.chunk_by(|one, other| one.id == other.id) {
            let is_made = |record: &&&Record<'_>| record.before_version().is_none() && !is_hidden(&record.file());
            let with_content = together.iter().filter(|record| content(record.after_version()).is_some());
            let made: Vec<Hash> = with_content.filter(is_made).filter_map(|record| record.after).collect();
            if made.is_empty() {
                continue;
            }
            let removed =
                together.iter().filter(|record| record.after_version().is_none() && is_hidden(&record.file()));
            let load = |record: &&Record<'_>| copies.load(content(record.before_version())?, LARGEST_SOURCE).ok();
            let removed: Vec<Vec<u8>> = removed.filter_map(load).collect();
            let sources = Sources::of(present.iter().chain(&removed));
            if !sources.is_empty() {
                let is_reworked =
                    |hash: &Hash| copies.load(*hash, 4 * LARGEST_SOURCE).is_ok_and(|text| sources.gave(&text));
                self.contents.extend(made.into_iter().filter(is_reworked));
            }
        }
    }

    /// A secrets file often starts as a copy of its sample, which stays public.
    pub fn covers(&self, diff: &FileDiff) -> bool {
        let mut sides = [diff.before, diff.after].into_iter().filter_map(content);
        let has_secret_content = sides.any(|hash| self.contents.contains(&hash));
        self.paths.contains(&diff.path) || (has_secret_content && !is_sample(&diff.path))
    }
}

/// Where the link led that the record's change replaced.
fn former_target(record: &Record<'_>, copies: &Copies) -> Option<FilePath> {
    let hash = record.before.filter(|_| record.before_type == FileType::Link)?;
    let target = copies.load(hash, LONGEST_LINK).ok()?;
    Some(path::followed(&resolve(Path::new(record.file().folder()?), target.to_path_lossy())))
}
