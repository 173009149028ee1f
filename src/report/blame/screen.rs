//! Blame for people: a whole file, or one line with its call.

use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::{Author, Line};
use crate::model::path::{FilePath, printable, shell_word};
use crate::report::scope::local;
use crate::report::terminal::Align::Left;
use crate::report::terminal::{Table, Tone, opening, path_word, printable_line};
use crate::report::turns::{client_name, short_id};

const PROMPT_IN_A_COLUMN: usize = 20;
const PROMPT_ALONE: usize = 68;

/// Its turn, or a word in place of one.
fn who(line: &Line<'_>) -> String {
    let turn = printable(short_id(line.turn.or(line.call).unwrap_or_default()));
    match line.author {
        Author::Agent => turn.into_owned(),
        Author::Unsure => format!("{turn}?"),
        Author::User => "you".to_owned(),
        Author::Git => "git".to_owned(),
        Author::Hookguard => printable(line.link.map_or("", |link| &link.tool)).into_owned(),
        Author::Older => "older".to_owned(),
        Author::Unknown => "unknown".to_owned(),
    }
}

/// A row for each line. A column that would be empty is left out.
pub fn file(lines: &[Line<'_>], zone: &TimeZone) -> String {
    let cells = |line: &Line<'_>| {
        let time = line.at.map(|at| zone.to_datetime(at).strftime("%b %d %R").to_string());
        [who(line), time.unwrap_or_default(), opening(line.prompt.unwrap_or_default(), PROMPT_IN_A_COLUMN)]
    };
    let is_alike =
        |one: &Line<'_>, next: &Line<'_>| (one.author, one.at, one.call) == (next.author, next.at, next.call);
    let runs: Vec<(&[Line<'_>], [String; 3])> = lines.chunk_by(is_alike).map(|run| (run, cells(&run[0]))).collect();
    let widths = [0, 1, 2].map(|column| runs.iter().map(|(_, cells)| cells[column].width()).max().unwrap_or(0));
    let digits = lines.len().to_string().len();

    let mut text = String::new();
    for (run, cells) in &runs {
        let padded = cells.iter().zip(widths).filter(|(_, width)| *width > 0);
        let margin: String =
            padded.map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - cell.width()))).collect();
        let margin = if run[0].call.is_some() { Tone::Warn } else { Tone::Faint }.paint(margin);
        for line in *run {
            let row = format!("{margin}{:digits$}  {}", line.line, printable_line(line.text.unwrap_or_default()));
            text.extend([row.trim_end(), "\n"]);
        }
    }
    text
}

/// `command` is that of the line's call. Paths are given from `cwd`.
pub fn line(line: &Line<'_>, command: Option<&str>, cwd: &FilePath, zone: &TimeZone) -> String {
    let heading = format!("{}  {}", line.line, printable_line(line.text.unwrap_or_default()));
    let mut text = format!("{}\n", Tone::Strong.paint(heading.trim_end()));
    let when = line.at.map(|at| local(at, zone)).unwrap_or_default();
    let sentence = match line.author {
        Author::Agent => None,
        Author::Unsure => Some("It came during this turn, but you or another call may have written it.".to_owned()),
        Author::User if line.at.is_none() => Some("It is yours: no call of an agent's wrote it.".to_owned()),
        Author::User => Some(format!("It is yours, from {when}: no call of an agent's wrote it.")),
        Author::Git => Some("Git brought it from a commit; see `git blame`.".to_owned()),
        Author::Hookguard => Some(format!("`hookguard {}` put it there at {when}.", who(line))),
        Author::Older => Some("It is older than all that hookguard keeps of the file.".to_owned()),
        Author::Unknown => Some("It came with a version of which there is no copy.".to_owned()),
    };
    text.extend(sentence.map(|sentence| sentence + "\n"));
    let Some(link) = line.link.filter(|link| link.is_by_call()) else { return text };

    let facts = [
        ("turn", short_id(&link.turn).to_owned()),
        ("time", when),
        ("prompt", opening(line.prompt.unwrap_or_default(), PROMPT_ALONE)),
        ("call", format!("{} {} ({})", link.tool, link.id, client_name(link.client))),
        ("command", opening(command.unwrap_or_default(), PROMPT_ALONE)),
    ];
    let mut table = Table::new([("", Left); 2]);
    for (name, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
        table.row([Tone::Faint.cell(name), value.into()]);
    }
    let (call, path) = (shell_word(short_id(&link.id)), path_word(&link.file(), cwd));
    text += &format!("{table}\nTo see the call: hookguard show {call} {path}\n");
    match line.turn.map(|turn| shell_word(short_id(turn))) {
        Some(turn) => {
            text += &format!("To take it back: hookguard undo --turn {turn} {path}\n");
            text + "That takes all that the turn did to this file; add -i to choose lines.\n"
        }
        None => text + &format!("To take it back: hookguard restore {call}\n"),
    }
}
