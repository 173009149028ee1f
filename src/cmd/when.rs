//! The times that options give.

use anyhow::{Context, Result};
use jiff::{Timestamp, ZonedDateTime};

use crate::model::path::printable;
use crate::model::record::Record;
use crate::report::scope::{Edge, moment};
use crate::store::history::History;
use crate::undo::subject::When;

/// The time that was given for `--since`; `None` for `all`.
pub fn start(text: &str, now: &ZonedDateTime) -> Result<Option<Timestamp>> {
    if text == "all" { Ok(None) } else { time("--since", text, Edge::Start, now).map(Some) }
}

/// The time that was given for an option.
pub fn time(flag: &str, text: &str, edge: Edge, now: &ZonedDateTime) -> Result<Timestamp> {
    moment(text, edge, now).with_context(|| {
        let forms = "24h, 7d, 02:00, today, 2026-03-01, \"2026-03-01 14:30\" or 2026-03-01T14:30:00Z";
        format!("{flag} `{}` is not a time; give one like {forms}", printable(text))
    })
}

/// The same, or the start or the end of the call or turn that has such an id.
pub fn point(flag: &str, text: &str, edge: Edge, history: &History) -> Result<When> {
    let not_a_time = match time(flag, text, edge, &ZonedDateTime::now()) {
        Ok(time) => return Ok(When { time, id: None }),
        Err(not_a_time) => not_a_time,
    };
    let id = match history.call_id(text)? {
        Some(id) => id,
        None => history.turn_id(text).map_err(|_| not_a_time).context("no call or turn has such an id")?,
    };
    let is_own = |record: &Record<'_>| (record.id == id || record.turn == id) && record.by.is_empty();
    let last = history.backwards(&id, |mut records| (&mut records).find(is_own))?;
    let last = last.with_context(|| format!("the log no longer has {}", printable(&id)))?;
    let time = match (edge, last.turn_at) {
        (Edge::Start, Some(began)) if last.turn == id => began,
        _ => last.at,
    };
    Ok(When { time, id: Some(id) })
}
