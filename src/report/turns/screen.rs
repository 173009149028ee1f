//! The timeline on one screen of a terminal.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::{Session, Timeline, Turn, Unwatched, client_name, short_id};
use crate::model::path::{FilePath, printable, shell_word};
use crate::report::faults::Fault;
use crate::report::scope::local;
use crate::report::terminal::Align::{Left, Right};
use crate::report::terminal::{Table, Tone, count, number, opening};

const FAULTS: usize = 2;
const UNWATCHED: usize = 3;
const NARROWEST_PROMPT: usize = 24;

pub struct Screen<'a> {
    pub columns: usize,
    /// `None` if every turn is wanted.
    pub rows: Option<usize>,
    pub zone: &'a TimeZone,
    /// The project that needs no mention.
    pub here: &'a FilePath,
}

impl Screen<'_> {
    /// Leaves out the earliest turns that do not fit.
    pub fn render(&self, timeline: &Timeline) -> String {
        let mut starts: Vec<Timestamp> =
            timeline.sessions.iter().flat_map(|session| &session.turns).map(|turn| turn.at).collect();
        starts.sort();
        let mut text = self.since(timeline, Timestamp::MIN);
        for start in starts.into_iter().skip(1) {
            if self.rows.is_none_or(|rows| text.lines().count() <= rows) {
                break;
            }
            text = self.since(timeline, start);
        }
        text
    }

    fn since(&self, timeline: &Timeline, start: Timestamp) -> String {
        let turns = || timeline.sessions.iter().flat_map(|session| &session.turns);
        let figures = figures(turns().filter(|turn| turn.at >= start), self.zone);
        let mut figures = figures.iter();
        let mut parts = Vec::new();
        for session in timeline.sessions.iter().filter(|session| session.turns[0].at >= start) {
            let mut text = self.heading(session);
            for (turn, figures) in session.turns.iter().filter(|turn| turn.at >= start).zip(&mut figures) {
                text += &self.turn(turn, figures, &session.project);
            }
            parts.push(text);
        }
        if !timeline.unwatched.is_empty() {
            parts.push(self.unwatched(&timeline.unwatched));
        }

        let mut advice = Vec::new();
        let hidden_faults = turns().filter(|turn| turn.at < start).flat_map(|turn| &turn.faults).count();
        if hidden_faults > 0 {
            let faults = count(hidden_faults as u64, "fault");
            advice.push(Tone::Warn.paint(format_args!("Earlier turns had {faults}; add --since 7d or --limit 50.")));
        } else if timeline.has_more || turns().any(|turn| turn.at < start) {
            advice.push(Tone::Faint.paint("For earlier turns, add --since 7d or --limit 50."));
        } else if timeline.has_changes_without_turn {
            advice.push(Tone::Faint.paint("Earlier changes were logged without their turns; see `hookguard log`."));
        }
        if turns().next().is_some() {
            advice.push(Tone::Faint.paint("Next: hookguard diff --turn ID, or hookguard undo --turn ID"));
        }
        if !advice.is_empty() {
            parts.push(advice.join("\n") + "\n");
        }
        parts.join("\n")
    }

    fn heading(&self, session: &Session) -> String {
        let mut facts = client_name(session.client).to_owned();
        if let Some(branch) = &session.turns[0].branch {
            facts += &format!(" on {}", printable(branch));
        }
        if session.project != *self.here {
            facts += &format!(" in {}", session.project);
        }
        format!(
            "{}  {}\n",
            Tone::Strong.paint(format_args!("Session {}", printable(&session.id))),
            Tone::Faint.paint(facts)
        )
    }

    fn turn(&self, turn: &Turn, figures: &str, project: &FilePath) -> String {
        let room = self.columns.saturating_sub(plain_width(figures) + 2).max(NARROWEST_PROMPT);
        let line = format!("{figures}  {}", opening(turn.prompt.as_deref().unwrap_or_default(), room));
        let mut text = format!("{}\n", line.trim_end());
        if !turn.git.is_empty() {
            let steps = opening(&turn.git.join("; "), self.columns.saturating_sub(9).max(NARROWEST_PROMPT));
            text += &format!("    {}\n", Tone::Faint.paint(format_args!("git: {steps}")));
        }
        let mut faults: Vec<&Fault> = turn.faults.iter().collect();
        faults.sort_by_key(|fault| fault.restore.is_none());
        for fault in faults.iter().take(FAULTS) {
            let what = format!("    {}  {}", Tone::Bad.paint(fault.title()), fault.places(project));
            text += &match &fault.restore {
                Some(restore) => format!("{what}\n      {restore}\n"),
                None => format!("{what}  {}\n", Tone::Faint.paint(format_args!("({})", fault.no_restore()))),
            };
        }
        if faults.len() > FAULTS {
            text += &format!("    and {} more: see `hookguard report`\n", number((faults.len() - FAULTS) as u64));
        }
        for removal in turn.removals.iter().take(FAULTS) {
            text += &format!("    {}  {}\n", Tone::Warn.paint("removed"), removal.places(project));
            text.extend(removal.restore.iter().map(|restore| format!("      {restore}\n")));
        }
        if turn.removals.len() > FAULTS {
            let more = count((turn.removals.len() - FAULTS) as u64, "more removal");
            text += &format!("    and {more}: see `hookguard diff --stat --turn {}`\n", shell_word(short_id(&turn.id)));
        }
        text
    }

    fn unwatched(&self, sessions: &[Unwatched]) -> String {
        let mut table = Table::new([("", Left); 4]);
        for session in sessions.iter().take(UNWATCHED) {
            let place = if session.project == *self.here { "" } else { session.project.as_str() };
            table.row([&local(session.at, self.zone), &session.id, client_name(session.client), place]);
        }
        let rest = if sessions.len() > UNWATCHED { format!(", the latest {UNWATCHED} of them") } else { String::new() };
        let title = format!("The hook never ran in {}{rest}:", count(sessions.len() as u64, "session"));
        format!(
            "{}\n{table}Their changes cannot be shown or undone. See `hookguard doctor`.\n",
            Tone::Warn.paint(title)
        )
    }
}

/// What stands before each turn's prompt, all of one width.
fn figures<'a>(turns: impl Iterator<Item = &'a Turn>, zone: &TimeZone) -> Vec<String> {
    let mut table = Table::new([("", Left), ("", Left), ("", Right), ("", Left), ("", Left)]);
    for turn in turns {
        let lines = match turn.lines {
            Some(lines) if turn.files > 0 && lines.uncounted_files == 0 => lines.to_string(),
            Some(lines) if lines.added + lines.removed > 0 => format!("{lines} or more"),
            _ => String::new(),
        };
        table.row([
            zone.to_datetime(turn.at).strftime("%b %d %R").to_string().into(),
            Tone::Strong.cell(short_id(&turn.id)),
            count(turn.files, "file").into(),
            lines.into(),
            Tone::Faint.cell(turn.remark()),
        ]);
    }
    let text = table.to_string();
    let width = text.lines().map(plain_width).max().unwrap_or(0);
    text.lines().map(|line| format!("{line}{}", " ".repeat(width - plain_width(line)))).collect()
}

fn plain_width(painted: &str) -> usize {
    anstream::adapter::strip_str(painted).map(UnicodeWidthStr::width).sum()
}
