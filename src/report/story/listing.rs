//! One record on one line, and on further ones if the screen is too narrow.

use std::fmt::{self, Write};

use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::{event, is_of_call, remarks};
use crate::model::path::{FilePath, printable};
use crate::model::record::{Client, Record};
use crate::report::patch::FileDiff;
use crate::report::terminal::{Tone, Width, opening, relative, shorten};
use crate::report::turns::short_id;

const INDENT: &str = "    ";

/// What all lines of a listing share.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    /// Paths are given from here.
    pub root: &'a FilePath,
    pub zone: &'a TimeZone,
    pub width: Width,
    /// Whether to say what happened to the file.
    pub has_deeds: bool,
}

/// Its columns have fixed widths, since the lines are printed as they come.
pub struct Line<'a> {
    pub listing: Listing<'a>,
    pub record: &'a Record<'a>,
    pub command: Option<&'a str>,
}

impl Line<'_> {
    /// All that stands before the path, and how wide that is.
    fn head(&self) -> Result<(String, usize), fmt::Error> {
        let record = self.record;
        let at = self.listing.zone.to_datetime(record.at);
        let (tone, event) = event(record);
        let style = tone.style();
        let mut head = String::with_capacity(80);
        write!(head, "{} {:02}:{:02}  ", at.date(), at.hour(), at.minute())?;
        let unpainted = head.len() + event.len().max(10);
        write!(head, "{style}{event:10}{style:#}")?;
        let painted = head.len();
        if self.listing.has_deeds {
            write!(head, " {:7} ", if record.replaced_something() { FileDiff::of_record(record).deed() } else { "" })?;
        }
        write!(head, " {:8}  ", printable(short_id(&record.id)))?;
        if is_of_call(record) && record.client != Client::Claude {
            write!(head, "{} ", record.client)?;
        }
        write!(head, "{:7}", shorten(&record.tool, 16))?;
        let width = unpainted + head[painted..].width();
        Ok((head, width))
    }
}

impl fmt::Display for Line<'_> {
    /// Off a terminal, the path stays whole and on the first line, where `grep` finds it with the rest.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Width { columns, is_terminal } = self.listing.width;
        let room = columns.saturating_sub(INDENT.len());
        let (head, mut used) = self.head()?;
        let path =
            if self.record.path.is_empty() { String::new() } else { relative(&self.record.file(), self.listing.root) };
        let remarks = remarks(self.record);
        let parts = [
            (Tone::Plain, if is_terminal { shorten(&path, room) } else { path }),
            (
                Tone::Faint,
                if remarks.is_empty() { String::new() } else { opening(&format!("({})", remarks.join("; ")), room) },
            ),
            (Tone::Faint, self.command.map(|command| opening(&format!("$ {command}"), room)).unwrap_or_default()),
        ];
        let mut owed = head.len() - head.trim_end().len();
        f.write_str(head.trim_end())?;
        for (position, (tone, part)) in parts.iter().enumerate().filter(|(_, (_, part))| !part.is_empty()) {
            let (style, width) = (tone.style(), part.width());
            if used + 2 + width <= columns || (position == 0 && !is_terminal) {
                write!(f, "{:owed$}  {style}{part}{style:#}", "")?;
                used += 2 + width;
            } else {
                write!(f, "\n{INDENT}{style}{part}{style:#}")?;
                used = INDENT.len() + width;
            }
            owed = 0;
        }
        Ok(())
    }
}
