//! One record on one line.

use std::fmt;

use jiff::tz::TimeZone;

use super::{event, is_of_call, remarks};
use crate::model::path::printable;
use crate::model::record::Record;

/// Its columns have fixed widths, since the lines are printed as they come: those of Claude Code's ids, and of
/// `restore` among the tools.
pub struct Line<'a>(pub &'a Record<'a>, pub &'a TimeZone);

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(record, zone) = self;
        let at = zone.to_datetime(record.at);
        let (tone, event) = event(record);
        let style = tone.style();
        write!(f, "{} {:.0}  {style}{event:10}{style:#}  {:30}", at.date(), at.time(), printable(&record.id))?;
        if is_of_call(record) {
            write!(f, "  {:6}", record.client)?;
        } else {
            write!(f, "  {:6}", "")?;
        }
        write!(f, "  {:7}", printable(&record.tool))?;
        if !record.path.is_empty() {
            write!(f, "  {}", printable(&record.path))?;
        }
        let remarks = remarks(record);
        if remarks.is_empty() { Ok(()) } else { write!(f, "  ({})", printable(&remarks.join("; "))) }
    }
}
