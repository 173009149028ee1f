//! Reading git's objects: from the repository, and else from among those that hookguard has kept.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use gix::objs::{Exists, Find, FindHeader, Kind};
use gix::odb::Handle;

use super::id::ObjectId;
use crate::host::file;

/// Enough for the kind and the size that a loose object starts with.
const LONGEST_HEADER: usize = 32;
/// Deflate cannot pack more bytes than this into one.
const BEST_RATIO: u64 = 1032;

/// One value may serve several threads.
pub struct Objects {
    /// The repository's `objects` folder, which may be gone.
    own: PathBuf,
    /// Folders of kept objects, each without the extension that names its hash.
    kept: Vec<PathBuf>,
    idle: Mutex<Vec<Databases>>,
}

/// Each is opened when it is first needed.
struct Databases {
    hash: gix::hash::Kind,
    own: Option<Handle>,
    kept: Option<Vec<Handle>>,
}

/// The folder of the kept objects that are named by this hash. Packs are in its `pack`, as in git's.
pub fn kept_folder(stem: &Path, hash: gix::hash::Kind) -> PathBuf {
    stem.with_extension(if hash == gix::hash::Kind::Sha1 { "sha1" } else { "sha256" })
}

/// Loose objects share one folder there, since 256 would take up to a megabyte.
pub const LOOSE: &str = "loose";

pub fn open_database(folder: &Path, hash: gix::hash::Kind) -> Option<Handle> {
    let mut database = gix::odb::at(folder, hash).ok()?;
    database.refresh_never();
    Some(database)
}

impl Objects {
    pub fn new(repository: &Path, kept: Vec<PathBuf>) -> Self {
        Self { own: repository.join("objects"), kept, idle: Mutex::default() }
    }

    pub fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        self.read(id).filter(|(kind, _)| *kind == Kind::Blob).map(|(_, bytes)| bytes)
    }

    pub fn read(&self, id: ObjectId) -> Option<(Kind, Vec<u8>)> {
        let find = |database: &Handle| {
            let mut bytes = Vec::new();
            let found = database.try_find(&id.0, &mut bytes).ok()??;
            let (kind, length) = (found.kind, found.data.len());
            bytes.truncate(length);
            Some((kind, bytes))
        };
        let hash = id.0.kind();
        let folders = || self.kept.iter().map(|stem| kept_folder(stem, hash));
        self.with(hash, |databases| {
            databases.own.as_ref().and_then(find).or_else(|| {
                let open = || folders().filter_map(|folder| open_database(&folder, hash)).collect();
                databases.kept.get_or_insert_with(open).iter().find_map(find)
            })
        })
        .or_else(|| folders().find_map(|folder| read_loose(&folder.join(LOOSE).join(id.to_string()))))
    }

    /// Whether the repository itself has the object.
    pub fn is_in_git(&self, id: ObjectId) -> bool {
        self.with(id.0.kind(), |databases| Some(databases.own.as_ref()?.exists(&id.0))).unwrap_or(false)
    }

    /// The size of an object that the repository itself has.
    pub fn size(&self, id: ObjectId) -> Option<u64> {
        self.with(id.0.kind(), |databases| Some(databases.own.as_ref()?.try_header(&id.0).ok()??.size))
    }

    /// As short as git would give it: the more objects, the more digits.
    pub fn abbreviate(&self, id: ObjectId) -> String {
        let count = self.with(id.0.kind(), |databases| databases.own.as_ref()?.packed_object_count().ok());
        let bits = u64::BITS - count.unwrap_or(0).leading_zeros();
        id.0.to_hex_with_len(bits.div_ceil(2).max(7) as usize).to_string()
    }

    fn with<T>(&self, hash: gix::hash::Kind, ask: impl FnOnce(&mut Databases) -> Option<T>) -> Option<T> {
        let idle = self.idle.lock().ok()?.pop().filter(|databases| databases.hash == hash);
        let mut databases = idle.unwrap_or_else(|| Databases { hash, own: open_database(&self.own, hash), kept: None });
        let answer = ask(&mut databases);
        self.idle.lock().ok()?.push(databases);
        answer
    }
}

/// Whether the file ends with the hash of all that precedes, as a pack, its index and a work tree's index do.
pub fn has_checksum(path: &Path, hash: gix::hash::Kind) -> bool {
    let check = || {
        let mut file = File::open(path).ok()?;
        let length = file.metadata().ok()?.len().checked_sub(hash.len_in_bytes() as u64)?;
        let never = AtomicBool::new(false);
        let found = gix::hash::bytes(&mut file, length, hash, &mut gix::progress::Discard, &never).ok()?;
        let mut noted = Vec::new();
        file.read_to_end(&mut noted).ok()?;
        Some(found.as_bytes() == noted)
    };
    check() == Some(true)
}

pub fn read_loose(path: &Path) -> Option<(Kind, Vec<u8>)> {
    let deflated = file::read(path, u64::MAX).ok()?;
    let mut start = [0; LONGEST_HEADER];
    gix::zlib::Inflate::default().once(&deflated, &mut start).ok()?;
    let (kind, size, header) = gix::objs::decode::loose_header(&start).ok()?;
    if size > deflated.len() as u64 * BEST_RATIO {
        return None;
    }
    let mut bytes = vec![0; header + size as usize];
    let (_, outcome) = zlib_rs::decompress_slice(&mut bytes, &deflated, zlib_rs::InflateConfig::default());
    (outcome == zlib_rs::ReturnCode::Ok).then(|| (kind, bytes.split_off(header)))
}
