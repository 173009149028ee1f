//! Where files were moved from. Taking back only a move's destination would leave the file in neither place.

use std::path::is_separator;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use strum::VariantArray;

use super::marks::Marked;
use crate::model::file::FileType;
use crate::model::hash::Hash;
use crate::model::path::{FilePath, file_name};
use crate::model::record::Record;

/// What shows a removal and an arrival to be one move, from the surest to the least sure.
#[derive(Clone, Copy, strum::VariantArray)]
enum Sign {
    /// The hook saw where the call took the file.
    Logged,
    ContentNameAndFolder,
    ContentAndName,
    Content,
    /// A program that moves a file often mends its imports on the way.
    Name,
    /// One call copied the file, and another removed it.
    ContentInAnyCall,
}

/// What the two ends of a move have in common. A part that does not count is empty.
#[derive(PartialEq, Eq, Hash)]
struct Likeness<'a> {
    call: &'a str,
    content: Option<Hash>,
    path_end: &'a str,
}

fn is_removal(record: &Record<'_>) -> bool {
    record.after_version().is_none()
}

/// `None` if the sign says nothing of this record.
fn likeness<'a>(record: &'a Record<'_>, sign: Sign) -> Option<Likeness<'a>> {
    let path = &*record.path;
    let name = file_name(path);
    let content = if is_removal(record) { record.before } else { record.after };
    let in_call = |content, path_end| Some(Likeness { call: &record.id, content, path_end });
    match sign {
        Sign::Logged if is_removal(record) => in_call(None, &record.moved_to),
        Sign::Logged => in_call(None, path),
        Sign::ContentNameAndFolder => in_call(content, &path[path.rmatch_indices(is_separator).nth(1)?.0..]),
        Sign::ContentAndName => in_call(content, name),
        Sign::Content => in_call(Some(content?), ""),
        Sign::Name if is_removal(record) || record.before_version().is_none() => in_call(None, name),
        Sign::ContentInAnyCall if content? != Hash::of(b"") => Some(Likeness { call: "", content, path_end: "" }),
        Sign::Name | Sign::ContentInAnyCall => None,
    }
}

/// Pairs the removals with the arrivals, each at most once. For each path, gives those from which a file came to it.
fn origins(records: &[&Record<'_>]) -> HashMap<FilePath, Vec<FilePath>> {
    let (mut removals, mut arrivals): (Vec<&Record<'_>>, Vec<&Record<'_>>) =
        records.iter().partition(|record| is_removal(record));
    let mut origins: HashMap<FilePath, Vec<FilePath>> = HashMap::default();
    for &sign in Sign::VARIANTS {
        let mut unpaired: IndexMap<Option<Likeness<'_>>, Vec<&Record<'_>>> = IndexMap::new();
        for removal in removals {
            unpaired.entry(likeness(removal, sign)).or_default().push(removal);
        }
        arrivals.retain(|arrival| {
            let removal = likeness(arrival, sign).and_then(|likeness| unpaired.get_mut(&Some(likeness))?.pop());
            if let Some(removal) = removal {
                origins.entry(arrival.file()).or_default().push(removal.file());
            }
            removal.is_none()
        });
        removals = unpaired.into_values().flatten().collect();
    }
    origins
}

/// Keeps the chosen changes, those at the paths from which their files were moved by however many steps, and those
/// of the removed folders above any of these.
pub fn narrow(changes: &mut Vec<Marked>, is_chosen: impl Fn(&Record<'_>) -> bool) {
    let records: Vec<&Record<'_>> = changes.iter().map(|change| &change.record).collect();
    let mut origins = origins(&records);
    let mut open: Vec<FilePath> = records.iter().filter(|record| is_chosen(record)).map(|it| it.file()).collect();
    let mut files: HashSet<FilePath> = HashSet::default();
    while let Some(file) = open.pop() {
        open.extend(origins.remove(&file).unwrap_or_default());
        files.insert(file);
    }
    let above: HashSet<&str> = files.iter().flat_map(FilePath::ancestors).collect();
    let removed = records.iter().filter(|record| is_removal_of_folder(record)).map(|record| record.file());
    let folders: Vec<FilePath> = removed.filter(|folder| above.contains(folder.as_str())).collect();
    files.extend(folders);
    changes.retain(|change| files.contains(&change.record.file()));
}

fn is_removal_of_folder(record: &Record<'_>) -> bool {
    record.before_type == FileType::Folder && record.after_type != FileType::Folder
}
