//! The timeline on one screen of a terminal.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::{Session, Timeline, Turn, Unwatched, client_name, short_id};
use crate::model::path::{FilePath, printable, shell_word};
use crate::report::faults::Fault;
use crate::report::scope::local;
use crate::report::terminal::Align::{Left, Right};
use crate::report::terminal::{Table, Tone, count, number, opening, shorten};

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
        let title = format!("Session {}", printable(&session.id));
        self.beside_or_below(&Tone::Strong.paint(title), Tone::Faint, &facts)
    }

    /// `text` after what is painted already, or below that if it does not fit.
    fn beside_or_below(&self, painted: &str, tone: Tone, text: &str) -> String {
        if plain_width(painted) + 2 + text.width() <= self.columns {
            format!("{painted}  {}\n", tone.paint(text))
        } else {
            format!("{painted}\n      {}\n", tone.paint(shorten(text, self.columns.saturating_sub(6))))
        }
    }

    fn turn(&self, turn: &Turn, figures: &str, project: &FilePath) -> String {
        let mut line = figures.to_owned();
        let mut text = String::new();
        // The remark stands first, and the prompt has a line of its own if too little room is left.
        let remark = turn.remark();
        let prompt = turn.prompt.as_deref().unwrap_or_default();
        for (tone, part, least) in [(Tone::Warn, &*remark, remark.len()), (Tone::Plain, prompt, NARROWEST_PROMPT)] {
            if part.is_empty() {
                continue;
            }
            if plain_width(&line) + 2 + least.min(part.width()) > self.columns {
                text += &format!("{}\n", line.trim_end());
                line = "  ".to_owned();
            }
            let room = self.columns.saturating_sub(plain_width(&line) + 2).max(least);
            line += &format!("  {}", tone.paint(opening(part, room)));
        }
        text += &format!("{}\n", line.trim_end());
        if !turn.git.is_empty() {
            let steps = opening(&turn.git.join("; "), self.columns.saturating_sub(9).max(NARROWEST_PROMPT));
            text += &format!("    {}\n", Tone::Faint.paint(format_args!("git: {steps}")));
        }
        let mut faults: Vec<&Fault> = turn.faults.iter().collect();
        faults.sort_by_key(|fault| fault.restore.is_none());
        for fault in faults.iter().take(FAULTS) {
            let title = format!("    {}", Tone::Bad.paint(fault.title()));
            let what = self.beside_or_below(&title, Tone::Plain, &fault.places(project));
            text += &match &fault.restore {
                Some(restore) => format!("{what}      {restore}\n"),
                None => self.beside_or_below(what.trim_end(), Tone::Faint, &format!("({})", fault.no_restore())),
            };
        }
        if faults.len() > FAULTS {
            text += &format!("    and {} more: see `hookguard report`\n", number((faults.len() - FAULTS) as u64));
        }
        for removal in turn.removals.iter().take(FAULTS) {
            text += &self.beside_or_below(
                &format!("    {}", Tone::Warn.paint("removed")),
                Tone::Plain,
                &removal.places(project),
            );
            text.extend(removal.restore.iter().map(|restore| format!("      {restore}\n")));
        }
        if turn.removals.len() > FAULTS {
            let more = count((turn.removals.len() - FAULTS) as u64, "more removal");
            text += &format!("    and {more}: see `hookguard diff --stat --turn {}`\n", shell_word(short_id(&turn.id)));
        }
        text
    }

    fn unwatched(&self, sessions: &[Unwatched]) -> String {
        let row = |session: &Unwatched| {
            let start = format!("  {}  {}", local(session.at, self.zone), printable(&session.id));
            let place = if session.project == *self.here { String::new() } else { format!(" in {}", session.project) };
            self.beside_or_below(&start, Tone::Plain, &format!("{}{place}", client_name(session.client)))
        };
        let table: String = sessions.iter().take(UNWATCHED).map(row).collect();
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
    let mut table = Table::new([("", Left), ("", Left), ("", Right), ("", Left)]);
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
        ]);
    }
    let text = table.to_string();
    let width = text.lines().map(plain_width).max().unwrap_or(0);
    text.lines().map(|line| format!("{line}{}", " ".repeat(width - plain_width(line)))).collect()
}

fn plain_width(painted: &str) -> usize {
    anstream::adapter::strip_str(painted).map(UnicodeWidthStr::width).sum()
}
