//! The times that options give.

use anyhow::{Context, Result};
use jiff::{Timestamp, ZonedDateTime};

use crate::model::path::printable;
use crate::report::scope::{Edge, moment};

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
