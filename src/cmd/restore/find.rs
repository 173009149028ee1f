//! Which records a path or an id stands for.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use foldhash::HashSet;

use crate::host::file;
use crate::model::path::{file_name, printable, resolve};
use crate::model::record::{Record, Verdict};
use crate::store::history::History;

/// The latest change to the file, or those of the latest call under the folder, or those of the call. Never empty.
pub fn changes(history: &History, subject: &str) -> Result<Vec<Record<'static>>> {
    let path = resolve(&std::env::current_dir()?, subject);
    let (text, real) = (path.to_string_lossy(), file::real_path(&path));
    let name = file_name(&text);
    let is_inside =
        |record: &Record<'_>| [&path, &real].iter().any(|folder| Path::new(&*record.path).starts_with(folder));
    let mut near = history
        .select(name, |record| record.replaced_something() && (file_name(&record.path) == name || is_inside(record)))?;
    let is_it = |record: &Record<'_>| record.path == text || file::real_path(Path::new(&*record.path)) == real;
    if let Some(latest) = near.iter().rposition(|record| file_name(&record.path) == name && is_it(record)) {
        return with_sources(history, vec![near.swap_remove(latest)]);
    }
    near.retain(is_inside);
    if let Some(id) = near.last().map(|latest| latest.id.clone()) {
        near.retain(|record| record.id == id);
        return with_sources(history, latest_of_each(near));
    }
    let id = if path.exists() || subject.contains(['/', '\\']) { None } else { history.call_id(subject)? };
    let id = id.with_context(|| {
        format!("the log has no change to {}, and no call with such an id; see `hookguard log`", printable(&text))
    })?;
    let records = history.select(&id, |record| record.id == id && record.replaced_something())?;
    ensure!(!records.is_empty(), "call {} changed no file, so there is nothing to put back", printable(&id));
    Ok(latest_of_each(records))
}

/// Adds the files that the call moved to these, which would otherwise end up in neither place.
fn with_sources(history: &History, mut records: Vec<Record<'static>>) -> Result<Vec<Record<'static>>> {
    let moved = records.iter().filter(|record| record.verdict == Some(Verdict::Observed));
    let (id, arrived): (_, HashSet<_>) = (records[0].id.clone(), moved.filter_map(|record| record.after).collect());
    if !arrived.is_empty() {
        records.extend(history.select(&id, |record| {
            record.id == id && record.after.is_none() && record.before.is_some_and(|hash| arrived.contains(&hash))
        })?);
    }
    Ok(latest_of_each(records))
}

/// Of one call's records, the latest for each file.
fn latest_of_each(mut records: Vec<Record<'static>>) -> Vec<Record<'static>> {
    // Bringing back the reverted part of a call must not undo the rest of it.
    let is_revert = |record: &Record<'_>| record.verdict == Some(Verdict::Reverted);
    if records.iter().any(is_revert) {
        records.retain(is_revert);
    }
    let mut known = HashSet::default();
    records.reverse();
    records.retain(|record| known.insert(record.path.clone()));
    records.reverse();
    records
}
