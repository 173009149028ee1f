//! One repository's kept objects.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::odb::pack::index::File as PackIndex;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::keeper::{self, Keeper};
use super::place;
use crate::host::file;
use crate::host::os::{self, OpenFolder};
use crate::model::file::Stamp;
use crate::store::{self, entries};
use crate::worktree::git::ObjectId;
use crate::worktree::git::objects::{LOOSE, has_checksum, kept_folder, read_loose};
use crate::worktree::repository::snapshot::{self, Snapshot};

/// In the order of linking, since git takes a pack with an index for whole.
const PACK_FILES: [&str; 3] = ["pack", "promisor", "idx"];

pub struct KeptObjects {
    pub(super) folder: PathBuf,
    /// Git's `objects` folder.
    pub(super) original: PathBuf,
    pub(super) hash: gix::hash::Kind,
}

/// A kept pack's index, or a kept loose object.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct KeptFile {
    pub kept: PathBuf,
    /// Where git has it, or had it.
    pub original: PathBuf,
}

/// One of the folders in git's `objects`, as it was when its files were kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectFolder {
    /// The first byte of the ids of the loose objects in it; `None` for `pack`.
    prefix: Option<u8>,
    pub stamp: Stamp,
    files: usize,
}

impl ObjectFolder {
    pub fn name(&self) -> String {
        self.prefix.map_or("pack".to_owned(), |prefix| format!("{prefix:02x}"))
    }

    /// Whether it has changed in any other way than by growing.
    pub fn may_have_lost_files(&self, now: &[Self]) -> bool {
        let now = now.iter().find(|now| now.prefix == self.prefix);
        now.is_none_or(|now| now.files < self.files || (now.files == self.files && now.stamp.differs_from(self.stamp)))
    }
}

impl KeptFile {
    /// The file, after the others of its pack.
    pub fn with_companions(&self) -> Vec<Self> {
        if self.kept.extension().is_none() {
            return vec![self.clone()];
        }
        let of = |end: &str| Self { kept: self.kept.with_extension(end), original: self.original.with_extension(end) };
        PACK_FILES.map(of).into_iter().filter(|file| file.kept.exists()).collect()
    }
}

impl KeptObjects {
    pub fn of(state: &Path, snapshot: &Snapshot) -> Self {
        let hash = snapshot.hash_kind();
        let folder = kept_folder(&place::stem(state, &snapshot.checkout.repository), hash);
        Self { folder, original: snapshot.location("objects"), hash }
    }

    /// `None` for a folder that holds no objects.
    pub(super) fn at(folder: PathBuf) -> Option<Self> {
        let hash = folder.extension()?.to_str()?.parse().ok()?;
        let original = file::read(&folder.join("origin"), 1 << 16).ok()?.to_path_lossy().into_owned();
        Some(Self { folder, original, hash })
    }

    /// The file that is there for as long as the objects are. Its time is that of the last thorough look.
    pub fn origin(&self) -> PathBuf {
        self.folder.join("origin")
    }

    pub fn renew_origin(&self) -> io::Result<()> {
        let mut origin = store::create(&self.origin(), os::options().write(true))?;
        origin.write_all(self.original.as_os_str().as_encoded_bytes())
    }

    /// Keeps the objects, but for those in the folders that are still as `known` has them. Returns all the folders.
    pub fn keep(&self, keeper: &Keeper<'_>, known: &[ObjectFolder]) -> Vec<ObjectFolder> {
        let now = Timestamp::now();
        let Ok(open) = OpenFolder::open(&file::real_path(&self.original)) else { return Vec::new() };
        let loose = names_in(&self.original).filter_map(|name| u8::from_str_radix(&name, 16).ok()).map(Some);
        let mut folders = Vec::new();
        // Git writes a pack before it removes the loose objects in it, so those are looked for first.
        for prefix in loose.chain([None]) {
            let name = ObjectFolder { prefix, stamp: Stamp::default(), files: 0 }.name();
            let Ok(stat) = open.stat(name.as_bytes()) else { continue };
            let unchanged = known.iter().find(|it| it.prefix == prefix && it.stamp.proves(snapshot::stamp(&stat)));
            let files = unchanged.map_or_else(|| self.keep_folder(keeper, &name), |folder| folder.files);
            folders.push(ObjectFolder { prefix, stamp: snapshot::stamp_at(&stat, now), files });
        }
        self.note_alternates();
        folders
    }

    /// Returns the number of packs or loose objects in it.
    fn keep_folder(&self, keeper: &Keeper<'_>, folder: &str) -> usize {
        let keep = |original: &Path, kept: &Path| {
            if let Err(why) = keeper.link(original, kept) {
                keeper.note_unkept(original.metadata().map_or(0, |metadata| metadata.len()), why);
            }
        };
        let mut count = 0;
        for name in names_in(&self.original.join(folder)) {
            let original = self.original.join(folder).join(&name);
            if folder == "pack" && name.ends_with(".idx") && !name.starts_with('.') {
                let kept = self.folder.join("pack").join(name);
                let files = PACK_FILES.map(|end| (original.with_extension(end), kept.with_extension(end)));
                files.iter().filter(|(original, _)| original.exists()).for_each(|(from, to)| keep(from, to));
                count += 1;
            } else if let Some(id) = ObjectId::parse(format!("{folder}{name}")) {
                keep(&original, &self.loose(id).kept);
                count += 1;
            }
        }
        count
    }

    /// Whether a loose object or a file of a pack passes its own check.
    pub(super) fn is_sound(&self, path: &Path) -> bool {
        match path.extension() {
            None => read_loose(path).is_some(),
            Some(extension) => extension == "promisor" || has_checksum(path, self.hash),
        }
    }

    /// Whether a program has put a file that git cannot read in the place of the kept one, as `sed -i` does.
    fn is_overwritten(&self, KeptFile { kept, original }: &KeptFile) -> bool {
        let (Ok(then), Ok(now)) = (os::stat(kept), os::stat(original)) else { return false };
        // A `git gc` in the background may remove it meanwhile.
        now.modified > then.modified && !self.is_sound(original) && original.exists()
    }

    pub fn is_any_overwritten(&self) -> bool {
        self.all().iter().flat_map(KeptFile::with_companions).any(|file| self.is_overwritten(&file))
    }

    /// Objects that the repository borrows are not kept, but can still be read where they are.
    fn note_alternates(&self) {
        let Ok(list) = file::read(&self.original.join("info/alternates"), 1 << 16) else { return };
        let paths = list.lines().filter(|line| !line.is_empty() && !line.starts_with(b"#"));
        let paths = paths.map(|line| file::real_path(&self.original.join(line.to_path_lossy())));
        let lines: Vec<Vec<u8>> = paths.map(|path| path.into_os_string().into_encoded_bytes()).collect();
        let noted = store::create(&self.folder.join("info/alternates"), os::options().write(true).truncate(true));
        // Without the note, only a file's earlier content may be harder to find.
        let _ = noted.and_then(|mut note| note.write_all(&lines.join(&b'\n')));
    }

    pub(super) fn loose(&self, id: ObjectId) -> KeptFile {
        let name = id.to_string();
        KeptFile { original: self.original.join(&name[..2]).join(&name[2..]), kept: self.folder.join(LOOSE).join(name) }
    }

    pub(super) fn loose_ids(&self) -> impl Iterator<Item = ObjectId> + use<> {
        names_in(&self.folder.join(LOOSE)).filter_map(ObjectId::parse)
    }

    pub(super) fn packs(&self) -> Vec<KeptFile> {
        let (kept, original) = (self.folder.join("pack"), self.original.join("pack"));
        let indexes = names_in(&kept).filter(|name| name.ends_with(".idx"));
        let packs = indexes.map(|name| KeptFile { kept: kept.join(&name), original: original.join(name) });
        packs.filter(|pack| pack.kept.with_extension("pack").exists()).collect()
    }

    pub fn all(&self) -> Vec<KeptFile> {
        self.packs().into_iter().chain(self.loose_ids().map(|id| self.loose(id))).collect()
    }

    /// The files that hold these objects.
    pub fn holding(&self, ids: impl IntoIterator<Item = ObjectId>) -> Vec<KeptFile> {
        let open = |pack: KeptFile| Some((PackIndex::at(&pack.kept, self.hash).ok()?, pack));
        let packs: Vec<(PackIndex, KeptFile)> = self.packs().into_iter().filter_map(open).collect();
        let mut files = indexmap::IndexSet::new();
        for id in ids {
            let packed = || packs.iter().find(|(index, _)| index.lookup(id.0).is_some()).map(|(_, pack)| pack.clone());
            files.extend(Some(self.loose(id)).filter(|loose| loose.kept.exists()).or_else(packed));
        }
        files.into_iter().collect()
    }

    /// Gives the files back to git. The list is noted first: were only some back after a kill, git would have commits
    /// without their trees, and nothing would show what is missing.
    pub fn put_back(&self, files: &[KeptFile]) -> io::Result<()> {
        let note = self.folder.join("returning");
        let noted = String::from_utf8(file::read(&note, u64::MAX).unwrap_or_default()).unwrap_or_default();
        let name = |file: &KeptFile| file.kept.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut files = files.to_vec();
        if !noted.is_empty() {
            let noted: foldhash::HashSet<&str> = noted.lines().collect();
            files.extend(self.all().into_iter().filter(|file| noted.contains(name(file).as_str())));
        }
        if files.is_empty() {
            return Ok(());
        }
        file::replace(&note, files.iter().map(name).collect::<Vec<_>>().join("\n").as_bytes(), Some(0o600))?;
        let mut returned = Vec::new();
        for file in files.iter().flat_map(KeptFile::with_companions) {
            if self.is_overwritten(&file) {
                os::remove_file(&file.original)?;
            }
            let KeptFile { kept, original } = file;
            if !original.exists() {
                fs::create_dir_all(original.parent().unwrap_or(&original))?;
                keeper::link(&kept, &original).or_else(|_| keeper::copy(&kept, &original, 0o444))?;
                returned.push(original);
            }
        }
        store::sync_files(&returned);
        store::remove(&note)
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    entries(folder).filter_map(|entry| entry.file_name().into_string().ok())
}
