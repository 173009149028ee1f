//! One turn: its prompt, its calls, what it lost, and its net changes.

use indexmap::IndexMap;
use jiff::tz::TimeZone;

use super::{Length, MOST_LISTED, MOST_TOLD, event, is_of_call};
use crate::model::path::{FilePath, printable, shell_word};
use crate::model::record::{Kind, Record};
use crate::report::patch::{FileDiff, Source, readable, stat};
use crate::report::terminal::Align::Left;
use crate::report::terminal::{Table, Tone, count, opening, relative};
use crate::report::turns::{Turn, Undone, client_name, short_id};

const CALL_WIDTH: usize = 38;

pub struct TurnStory<'a> {
    /// With all of its prompt, if that may be printed.
    pub turn: &'a Turn,
    /// Its own, in log order. There is at least one.
    pub records: &'a [Record<'static>],
    /// By the call's id, as far as they may be printed.
    pub commands: &'a IndexMap<&'a str, String>,
    pub diffs: &'a [FileDiff],
    pub length: Length,
    pub zone: &'a TimeZone,
}

impl TurnStory<'_> {
    /// In pieces, so that only one file's diff is held at a time.
    pub fn tell<E>(&self, source: &impl Source, mut write: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        let root = FilePath::from_text(&self.records[0].project);
        write(&format!("{}\n{}", Tone::Strong.paint(format_args!("Turn {}", printable(&self.turn.id))), self.facts()))?;
        write(&self.calls(&root))?;
        let losses = self.turn.losses(&root);
        if !losses.is_empty() {
            write(&format!("\n{}\n", Tone::Strong.paint("Losses")))?;
        }
        for loss in &losses[..self.length.of(losses.len(), MOST_LISTED)] {
            let way_back = loss.restore.unwrap_or_else(|why| why);
            write(&format!("  {}  {}\n    {way_back}\n", loss.tone.paint(&loss.title), loss.places))?;
        }
        if self.diffs.is_empty() {
            write("\nThere is no changed file to show.\n")?;
        } else if self.length.of(self.diffs.len(), MOST_TOLD) < self.diffs.len() {
            let listed = &self.diffs[..self.diffs.len().min(MOST_LISTED)];
            write(&format!("\n{}\n", Tone::Strong.paint(count(self.diffs.len() as u64, "file"))))?;
            write(&stat::rows(listed, &root, source).0.to_string())?;
            write(&more(self.diffs.len() - listed.len(), "more file"))?;
        } else {
            for diff in self.diffs {
                write(&format!("\n{}", self.length.cut(readable::section(diff, &root, source))))?;
            }
        }
        let id = shell_word(short_id(&self.turn.id));
        if self.turn.undone != Undone::Yes && (self.turn.files > 0 || !self.turn.git.is_empty()) {
            write(&format!(
                "\nFor all diffs: hookguard diff --turn {id}\nTo take it back: hookguard undo --turn {id}\n"
            ))?;
        }
        Ok(())
    }

    fn facts(&self) -> Table {
        let (turn, first) = (self.turn, &self.records[0]);
        let mut facts = vec![
            ("time", self.zone.to_datetime(turn.at).strftime("%F %T").to_string()),
            ("session", format!("{} ({})", first.session, client_name(first.client))),
            ("project", first.project.to_string()),
        ];
        facts.extend(self.length.quotation("prompt", turn.prompt.as_deref().unwrap_or_default()));
        facts.extend(turn.git[..self.length.of(turn.git.len(), MOST_LISTED)].iter().map(|step| ("git", step.clone())));
        let notes = [
            (turn.undone == Undone::Yes, "It is undone.".to_owned()),
            (turn.undone == Undone::Partly, "It is partly undone.".to_owned()),
            (turn.interrupted, "It was interrupted.".to_owned()),
            (turn.unsure > 0, format!("{} may be yours or another call's.", count(turn.unsure, "unsure change"))),
            (turn.data > 0, format!("Programs wrote data in {}, not shown.", count(turn.data, "ignored file"))),
        ];
        facts.extend(notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| ("note", note)));
        let mut table = Table::new([("", Left); 2]);
        for (name, value) in facts {
            table.row([Tone::Faint.cell(name), value.into()]);
        }
        table
    }

    /// Each with the last word on it, and its command or else its file.
    fn calls(&self, root: &FilePath) -> String {
        let mut calls: IndexMap<&str, &Record<'_>> = IndexMap::new();
        for record in self.records.iter().filter(|record| is_of_call(record) && record.kind != Kind::Unended) {
            let known = calls.entry(&record.id).or_insert(record);
            if record.verdict.is_some() && (record.is_later_verdict() || !known.verdict.is_some_and(|it| it.is_fault()))
            {
                *known = record;
            }
        }
        let shown = self.length.of(calls.len(), MOST_LISTED);
        let mut table = Table::new([("", Left); 5]);
        for (id, record) in calls.iter().take(shown) {
            let (tone, event) = event(record);
            let what = self.commands.get(id).map_or_else(|| relative(&record.file(), root), |it| format!("$ {it}"));
            table.row([
                self.zone.to_datetime(record.at).strftime("%R").to_string().into(),
                Tone::Faint.cell(short_id(id)),
                tone.cell(event),
                opening(&record.tool, 12).into(),
                opening(&what, CALL_WIDTH).into(),
            ]);
        }
        format!("\n{}\n{table}{}", Tone::Strong.paint("Calls"), more(calls.len() - shown, "more call"))
    }
}

fn more(left_out: usize, noun: &str) -> String {
    if left_out == 0 { String::new() } else { format!("  and {}; add --all\n", count(left_out as u64, noun)) }
}
