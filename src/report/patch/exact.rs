//! A difference in git's format, byte for byte, so that `git apply` takes it in either direction.

use gix::objs::Kind;

use super::hunks::LineDiff;
use super::{FileDiff, Gap, Sides, Source, is_binary};
use crate::model::file::{FileType, Version};
use crate::model::file_types::is_repository;
use crate::model::path::FilePath;

const PLAIN: &str = "100644";

/// The work tree that a patch is for.
pub struct Tree<'a> {
    pub root: &'a FilePath,
    /// A binary patch names its two sides as the repository would.
    pub hash: gix::hash::Kind,
}

pub fn patch(diff: &FileDiff, tree: &Tree<'_>, source: &impl Source) -> Result<Vec<u8>, Gap> {
    let new_name = name(&diff.path, tree)?;
    let old_name = name(diff.moved_from.as_ref().unwrap_or(&diff.path), tree)?;
    let Sides { old, new } = diff.printable_sides(source)?;
    let old = diff.before.map(|version| Side { mode: mode(version), content: old });
    let new = diff.after.map(|version| Side { mode: mode(version), content: new });
    let section = |old, new| Section { old_name: &old_name, new_name: &new_name, old, new }.text(tree);
    match (diff.before, diff.after) {
        (Some(before), Some(after)) if before.kind != after.kind => {
            Ok([section(old, None), section(None, new)].concat())
        }
        _ if old == new && old_name == new_name => Err(Gap::OnlyMode),
        _ => Ok(section(old, new)),
    }
}

/// From the tree's top, with `/` between its parts.
fn name(path: &FilePath, tree: &Tree<'_>) -> Result<Vec<u8>, Gap> {
    let inside = FilePath::from_text(path.below(tree.root).ok_or(Gap::OutOfReach)?);
    let inside = inside.to_path();
    let parts: Vec<&[u8]> = inside.iter().map(|part| part.as_encoded_bytes()).collect();
    if parts.iter().any(|part| is_repository(part)) { Err(Gap::OutOfReach) } else { Ok(parts.join(&b'/')) }
}

fn mode(version: Version) -> &'static str {
    match version.kind {
        FileType::Link => "120000",
        _ if version.mode & 0o100 != 0 => "100755",
        _ => PLAIN,
    }
}

#[derive(PartialEq)]
struct Side {
    mode: &'static str,
    content: Vec<u8>,
}

struct Section<'a> {
    old_name: &'a [u8],
    new_name: &'a [u8],
    old: Option<Side>,
    new: Option<Side>,
}

impl Section<'_> {
    fn text(self, tree: &Tree<'_>) -> Vec<u8> {
        let header = self.header();
        let old_label = label(self.old.is_some(), "a/", self.old_name);
        let new_label = label(self.new.is_some(), "b/", self.new_name);
        let old = self.old.as_ref().map_or(&[][..], |side| &side.content);
        let new = self.new.as_ref().map_or(&[][..], |side| &side.content);
        if old == new {
            return header.into_bytes();
        }
        if is_binary(old) || is_binary(new) {
            let ids = format!("{}..{}", blob_id(self.old.as_ref(), tree), blob_id(self.new.as_ref(), tree));
            return format!("{header}index {ids}\nGIT binary patch\n{}{}", literal(new), literal(old)).into_bytes();
        }
        let mut text = format!("{header}--- {old_label}\n+++ {new_label}\n").into_bytes();
        text.extend(LineDiff::new(old, new).unified());
        text
    }

    fn header(&self) -> String {
        let mut text = format!("diff --git {} {}\n", quoted("a/", self.old_name), quoted("b/", self.new_name));
        match (&self.old, &self.new) {
            (None, Some(new)) => text += &format!("new file mode {}\n", new.mode),
            (Some(old), None) if old.mode == PLAIN => text += &format!("deleted file mode {PLAIN}\n"),
            // Without a new mode, `git apply -R` brings a script or a symlink back as a plain file.
            (Some(old), None) => text += &format!("deleted file mode {0}\nnew mode {0}\n", old.mode),
            (Some(old), Some(new)) if old.mode != new.mode => {
                text += &format!("old mode {}\nnew mode {}\n", old.mode, new.mode);
            }
            _ => {}
        }
        if self.old_name != self.new_name {
            text += &format!("similarity index 100%\nrename from {}\n", quoted("", self.old_name));
            text += &format!("rename to {}\n", quoted("", self.new_name));
        }
        text
    }
}

fn quoted(prefix: &str, name: &[u8]) -> String {
    gix_quote::ansi_c::quote([prefix.as_bytes(), name].concat().as_slice().into()).to_string()
}

/// A tab ends a name that has spaces.
fn label(exists: bool, prefix: &str, name: &[u8]) -> String {
    if !exists {
        "/dev/null".to_owned()
    } else if name.contains(&b' ') {
        quoted(prefix, name) + "\t"
    } else {
        quoted(prefix, name)
    }
}

fn blob_id(side: Option<&Side>, tree: &Tree<'_>) -> gix::ObjectId {
    let id = side.and_then(|side| gix::objs::compute_hash(tree.hash, Kind::Blob, &side.content).ok());
    id.unwrap_or(tree.hash.null())
}

/// One side of a binary patch: deflated, in lines of base 85 that each start with a letter for their length.
fn literal(content: &[u8]) -> String {
    const LENGTHS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const DIGITS: &[u8; 85] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
    let mut buffer = vec![0; zlib_rs::compress_bound(content.len())];
    let (deflated, _) = zlib_rs::compress_slice(&mut buffer, content, zlib_rs::DeflateConfig::default());
    let mut text = format!("literal {}\n", content.len());
    for line in deflated.chunks(LENGTHS.len()) {
        text.push(LENGTHS[line.len() - 1].into());
        for bytes in line.chunks(4) {
            let group = u32::from_be_bytes(std::array::from_fn(|place| bytes.get(place).copied().unwrap_or(0)));
            text.extend((0..5).rev().map(|place| char::from(DIGITS[(group / 85u32.pow(place) % 85) as usize])));
        }
        text.push('\n');
    }
    text + "\n"
}
