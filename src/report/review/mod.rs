//! The page of `diff --html`: each turn with its prompt, its losses, its diffs and the command that undoes it.

mod lines;
mod words;

use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::page;
use super::patch::readable::{self, Sight};
use super::patch::stat::{self, Lines};
use super::patch::{FileDiff, Source};
use super::scope::local;
use super::terminal::{count, number, opening, path_word, printable_line};
use super::turns::{Turn, short_id};
use crate::model::path::{FilePath, file_name, printable, shell_word};

/// Browsers slow down with the lines that a page has, and much more with those that it shows.
const MOST_LINES: usize = 150_000;
const MOST_OPEN_LINES: usize = 5_000;
const MOST_LINES_OF_A_FILE: usize = 3_000;
/// A longer diff starts folded, and so do all of a turn with more files.
const LONGEST_OPEN_DIFF: usize = 400;
const MOST_OPEN_FILES: usize = 30;
const MOST_LOSSES: usize = 20;
const LONGEST_PROMPT: usize = 4_000;

pub struct Chapter {
    /// With all of its prompt, if that may be printed.
    pub turn: Turn,
    /// What the reader should know to take the diffs for what they are.
    pub remarks: Vec<String>,
    pub diffs: Vec<FileDiff>,
}

pub struct Review<'a, S> {
    /// The scope in words.
    pub what: &'a str,
    /// Oldest first.
    pub chapters: &'a [Chapter],
    pub root: &'a FilePath,
    /// The paths to which the scope is narrowed, as words that follow a command.
    pub paths: &'a str,
    pub zone: &'a TimeZone,
    pub source: &'a S,
}

/// How many more lines the page has room for.
struct Room {
    lines: usize,
    open_lines: usize,
}

impl<S: Source> Review<'_, S> {
    pub fn render(&self) -> String {
        let mut room = Room { lines: MOST_LINES, open_lines: MOST_OPEN_LINES };
        let body = html! {
            @if self.chapters.len() > 1 { (self.contents()) }
            @for (position, chapter) in self.chapters.iter().enumerate() { (self.chapter(position, chapter, &mut room)) }
        };
        let subtitle = format!("Showing {}. Run the commands in the project's top folder.", self.what);
        let title = format!("Changes in {}", printable(file_name(self.root)));
        page::styled_document(&title, &subtitle, include_str!("review.css"), body)
    }

    fn contents(&self) -> Markup {
        html! { section.wide { ol.contents { @for (position, Chapter { turn, diffs, .. }) in self.chapters.iter().enumerate() {
            li {
                time.faint { (local(turn.at, self.zone)) }
                a href=(format!("#turn-{position}")) { (opening(turn.prompt.as_deref().unwrap_or(short_id(&turn.id)), 90)) }
                @if !turn.losses(self.root).is_empty() { b.bad { "loss" } }
                span.faint { (count(diffs.len() as u64, "file")) }
            }
        } } } }
    }

    fn chapter(&self, position: usize, Chapter { turn, remarks, diffs }: &Chapter, room: &mut Room) -> Markup {
        let id = shell_word(short_id(&turn.id));
        let mut total = Lines::default();
        let may_open = diffs.len() <= MOST_OPEN_FILES;
        let files: Vec<Markup> = diffs.iter().map(|diff| self.file(diff, &id, may_open, &mut total, room)).collect();
        let losses = turn.losses(self.root);
        html! { section.wide.turn id=(format!("turn-{position}")) {
            div.commands {
                h2 { "Turn " (printable(short_id(&turn.id))) }
                time.faint { (local(turn.at, self.zone)) }
                @if let Some(branch) = &turn.branch { span.faint { "on " (printable(branch)) } }
                span.faint { (count(diffs.len() as u64, "file")) } (figures(total.added, total.removed))
                @if !turn.remark().is_empty() { b.warn { (turn.remark()) } }
            }
            @if let Some(prompt) = &turn.prompt { blockquote { (quoted(prompt)) } }
            @for loss in losses.iter().take(MOST_LOSSES) {
                div.commands.loss {
                    span { b class=(loss.tone) { (loss.title) } " " (loss.places) }
                    @match loss.restore { Ok(command) => code { (command) }, Err(why) => span.faint { (why) } }
                }
            }
            @if losses.len() > MOST_LOSSES { p.bad { "and " (number((losses.len() - MOST_LOSSES) as u64)) " more" } }
            @for remark in remarks { p.faint { (remark) } }
            @for file in files { (file) }
            p.commands { span.faint { "To take it back:" } code { "hookguard undo --turn " (id) (self.paths) } }
        } }
    }

    fn file(&self, diff: &FileDiff, turn: &str, may_open: bool, total: &mut Lines, room: &mut Room) -> Markup {
        let counted = stat::lines(diff, self.source);
        total.add(&counted);
        let (added, removed) = counted.ok().flatten().unwrap_or_default();
        let Sight { remarks, texts } = readable::sight(diff, self.source);
        let most = room.lines.min(MOST_LINES_OF_A_FILE);
        let shown = texts.map(|(old, new)| lines::render(&old, &new, most)).unwrap_or_default();
        room.lines -= shown.lines;
        let is_open = may_open && shown.lines <= room.open_lines.min(LONGEST_OPEN_DIFF);
        if is_open {
            room.open_lines -= shown.lines;
        }
        html! { details.file open[is_open] {
            summary { code { (diff.name(self.root)) } " " span.faint { (diff.deed()) } " " (figures(added, removed)) }
            @for (tone, remark) in remarks { p class=(tone) { (remark) } }
            (shown.markup)
            @if shown.is_cut {
                p.commands {
                    span.warn { "The page has no room for the rest:" }
                    code { "hookguard diff --turn " (turn) " " (path_word(&diff.path, self.root)) }
                }
            }
        } }
    }
}

fn figures(added: u64, removed: u64) -> Markup {
    html! { span.figures {
        @if added > 0 { span.good { "+" (number(added)) } " " }
        @if removed > 0 { span.bad { "−" (number(removed)) } }
    } }
}

/// With its lines.
fn quoted(prompt: &str) -> String {
    let start = &prompt[..prompt.floor_char_boundary(LONGEST_PROMPT)];
    let lines: Vec<String> = start.lines().map(printable_line).collect();
    lines.join("\n") + if start.len() < prompt.len() { "…" } else { "" }
}
