//! The times that options give.

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use crate::model::path::printable;
use crate::model::record::Record;
use crate::report::scope::{Edge, moment};
use crate::store::history::History;
use crate::undo::subject::When;

/// The time that was given for `--since`; `None` for `all`.
pub fn start(text: &str, history: &History, now: &ZonedDateTime) -> Result<Option<Timestamp>> {
    if text == "all" { Ok(None) } else { Ok(Some(point_from("--since", text, Edge::Start, history, now)?.time)) }
}

/// The first time that `--until` leaves out.
pub fn end(text: &str, history: &History, now: &ZonedDateTime) -> Result<Timestamp> {
    let When { time, id } = point_from("--until", text, Edge::End, history, now)?;
    Ok(if id.is_some() { time + SignedDuration::from_micros(1) } else { time })
}

/// The time that was given for an option, or the start or the end of the call or turn that has such an id.
pub fn point(flag: &str, text: &str, edge: Edge, history: &History) -> Result<When> {
    point_from(flag, text, edge, history, &ZonedDateTime::now())
}

fn point_from(flag: &str, text: &str, edge: Edge, history: &History, now: &ZonedDateTime) -> Result<When> {
    let time = moment(text, edge, now).map(|time| When { time, id: None });
    // A short id may happen to read as a date, or as so many days.
    let looks_like_id = text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let by_id = if looks_like_id || (time.is_none() && !text.is_empty()) { of_id(text, edge, history)? } else { None };
    by_id.or(time).with_context(|| {
        let forms = "24h, 7d, 02:00, today, 2026-03-01, \"2026-03-01 14:30\" or 2026-03-01T14:30:00Z";
        format!("{flag} `{}` is not a time, and no call or turn has such an id; give one like {forms}", printable(text))
    })
}

fn of_id(part: &str, edge: Edge, history: &History) -> Result<Option<When>> {
    let id = match history.call_id(part)? {
        None => history.turn_id_if_any(part)?,
        of_call => of_call,
    };
    let Some(id) = id else { return Ok(None) };
    let is_own = |record: &Record<'_>| (record.id == id || record.turn == id) && record.by.is_empty();
    let last = history.backwards(&id, |mut records| (&mut records).find(is_own))?;
    let last = last.with_context(|| format!("the log no longer has {}", printable(&id)))?;
    let time = match (edge, last.turn_at) {
        (Edge::Start, Some(began)) if last.turn == id => began,
        _ => last.at,
    };
    Ok(Some(When { time, id: Some(id) }))
}
