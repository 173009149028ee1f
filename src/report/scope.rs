//! Which records a command is about: a period, a session and a project.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};
use serde::Serialize;

use crate::model::record::Record;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub period: Period,
    pub session: Option<String>,
    pub project: Option<Place>,
}

impl Scope {
    /// Whether the record is of the session and the project, at whatever time.
    pub fn concerns(&self, record: &Record<'_>) -> bool {
        let is_of_session = |session: &String| record.session == *session;
        let is_of_project = |project: &Place| project.holds(&record.project) || project.holds(&record.main_tree);
        self.session.as_ref().is_none_or(is_of_session) && self.project.as_ref().is_none_or(is_of_project)
    }
}

/// From `since` up to, but not including, `until`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Period {
    pub fn is_after(self, at: Timestamp) -> bool {
        self.since.is_some_and(|since| at < since)
    }

    pub fn contains(self, at: Timestamp) -> bool {
        !self.is_after(at) && self.until.is_none_or(|until| at < until)
    }

    /// As long as this one, and ending where it starts.
    pub fn previous(self, now: Timestamp) -> Option<Self> {
        let since = self.since?;
        let length = self.until.unwrap_or(now).duration_since(since);
        length.is_positive().then(|| Self { since: since.checked_sub(length).ok(), until: Some(since) })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Start,
    End,
}

/// A time as people give it, in `now`'s zone. A day is taken whole: its start at one edge, and its end at the other.
pub fn moment(text: &str, edge: Edge, now: &ZonedDateTime) -> Option<Timestamp> {
    let day = |date: Date| {
        let date = if edge == Edge::End { date.tomorrow().ok()? } else { date };
        date.to_zoned_datetime(now.time_zone().clone()).ok()
    };
    let text = text.trim();
    let zoned = match text {
        "now" => now.clone(),
        "today" => day(now.date())?,
        "yesterday" => day(now.date().checked_sub(1.day()).ok()?)?,
        _ if let Some(time) = time_of_day(text) => latest(time, now)?,
        _ if let Ok(exact) = text.parse() => return Some(exact),
        _ if let Ok(span) = text.parse::<Span>() => now.checked_sub(span.abs()).ok()?,
        _ if text.contains([' ', 'T', 't']) => {
            text.parse::<DateTime>().ok()?.to_zoned_datetime(now.time_zone().clone()).ok()?
        }
        _ => day(text.parse().ok()?)?,
    };
    Some(zoned.timestamp())
}

fn time_of_day(text: &str) -> Option<Time> {
    ["%H:%M", "%H:%M:%S"].iter().find_map(|format| Time::strptime(format, text).ok())
}

/// When the clock last showed that time.
fn latest(time: Time, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let date = if time <= now.time() { now.date() } else { now.date().checked_sub(1.day()).ok()? };
    date.to_datetime(time).to_zoned_datetime(now.time_zone().clone()).ok()
}

/// To the minute.
pub fn local(at: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(at).strftime("%F %R").to_string()
}

/// A file or folder that the user named.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// As given.
    pub name: String,
    /// Its absolute spellings, ending with the one that the log has. Anything under one of them matches too.
    pub roots: Vec<String>,
    /// Whether any path that ends in the name matches as well.
    pub anywhere: bool,
}

impl Place {
    /// A text that is in the log's line for every record there.
    pub fn sign(&self) -> &str {
        if self.anywhere { "" } else { self.roots.last().map_or("", String::as_str) }
    }

    /// On the text alone, with either separator: logs travel between machines.
    pub fn holds(&self, path: &str) -> bool {
        const SEPARATORS: [char; 2] = ['/', '\\'];
        let is_under = |root: &String| {
            let rest = path.strip_prefix(root.trim_end_matches(SEPARATORS));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATORS))
        };
        if path.is_empty() {
            return false;
        }
        if self.roots.iter().any(is_under) {
            return true;
        }
        let is_folder = |lead: &str| lead.is_empty() || lead.ends_with(SEPARATORS);
        self.anywhere && path.strip_suffix(self.name.trim_end_matches(SEPARATORS)).is_some_and(is_folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_in_the_users_zone() {
        let now = "2026-03-10T12:00+09:00[+09:00]".parse().unwrap();
        let cases = [
            ("90m", Edge::Start, Some("2026-03-10T01:30:00Z")),
            ("2 weeks ago", Edge::Start, Some("2026-02-24T03:00:00Z")),
            ("today", Edge::Start, Some("2026-03-09T15:00:00Z")),
            ("yesterday", Edge::End, Some("2026-03-09T15:00:00Z")),
            ("2026-03-01", Edge::Start, Some("2026-02-28T15:00:00Z")),
            ("2026-03-01", Edge::End, Some("2026-03-01T15:00:00Z")),
            ("2026-03-01 09:30", Edge::End, Some("2026-03-01T00:30:00Z")),
            ("2026-03-01T09:30:00Z", Edge::Start, Some("2026-03-01T09:30:00Z")),
            ("02:00", Edge::Start, Some("2026-03-09T17:00:00Z")),
            ("2:00", Edge::Start, Some("2026-03-09T17:00:00Z")),
            ("12:00", Edge::End, Some("2026-03-10T03:00:00Z")),
            ("12:00:01", Edge::Start, Some("2026-03-09T03:00:01Z")),
            ("23:30", Edge::End, Some("2026-03-09T14:30:00Z")),
            ("25:00", Edge::Start, None),
            ("01/02/2026", Edge::Start, None),
            ("7", Edge::Start, None),
            ("19000y", Edge::Start, None),
        ];
        for (text, edge, expected) in cases {
            assert_eq!(moment(text, edge, &now).map(|at| at.to_string()).as_deref(), expected, "{text}");
        }
    }
}
