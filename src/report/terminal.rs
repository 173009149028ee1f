//! Text for a terminal: tones, tables and figures. Print it through `anstream`, which drops the colour where it is unwanted.

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::model::path::{FilePath, printable, shell_word};

const BAR_WIDTH: usize = 20;

/// What a piece of text means to the reader. In a page, its name is the CSS class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Faint,
    Good,
    Warn,
    Bad,
}

impl Tone {
    pub fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warn => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
        }
    }

    pub fn paint(self, text: impl Display) -> String {
        let style = self.style();
        format!("{style}{text}{style:#}")
    }

    pub fn cell(self, text: impl AsRef<str>) -> Cell {
        Cell { text: printable(text.as_ref()).into_owned(), tone: self, bar: None }
    }

    /// A bar that is `part / whole` full.
    pub fn bar(self, part: u64, whole: u64) -> Cell {
        let share = share(part, whole).unwrap_or(0.0).min(1.0);
        let eighths = (share * (BAR_WIDTH * 8) as f64).ceil() as usize;
        let text = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        Cell { text, tone: self, bar: Some(share) }
    }
}

/// The room that lines have.
#[derive(Clone, Copy)]
pub struct Width {
    pub columns: usize,
    pub is_terminal: bool,
}

/// Its text is safe to print, whatever it was made from.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub(super) text: String,
    pub(super) tone: Tone,
    pub(super) bar: Option<f64>,
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Tone::Plain.cell(text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// `Display` lines it up for a terminal, and `maud::Render` puts it in a page.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) columns: Vec<(String, Align)>,
    pub(super) rows: Vec<Vec<Cell>>,
}

impl Table {
    /// If every title is empty, there is no heading row.
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Align)>) -> Self {
        Self {
            columns: columns.into_iter().map(|(title, align)| (title.to_owned(), align)).collect(),
            rows: Vec::new(),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(super) fn has_titles(&self) -> bool {
        self.columns.iter().any(|(title, _)| !title.is_empty())
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let titles: Vec<Cell> = self.columns.iter().map(|(title, _)| Tone::Faint.cell(title)).collect();
        let heading = if self.has_titles() { Some(&titles) } else { None };
        let rows = || heading.into_iter().chain(&self.rows);
        let width = |column| rows().filter_map(|row| row.get(column)).map(|cell: &Cell| cell.text.width()).max();
        let widths: Vec<usize> = (0..self.columns.len()).map(|column| width(column).unwrap_or(0)).collect();
        for row in rows() {
            // Padding is owed until more text follows, so that no line ends in spaces.
            let mut owed = 0;
            for ((cell, (_, align)), width) in row.iter().zip(&self.columns).zip(&widths) {
                if *width == 0 {
                    continue;
                }
                let padding = width - cell.text.width();
                let (left, right) = if *align == Align::Right { (padding, 0) } else { (0, padding) };
                owed += 2 + left;
                if !cell.text.is_empty() {
                    write!(f, "{}{}", " ".repeat(std::mem::take(&mut owed)), cell.tone.paint(&cell.text))?;
                }
                owed += right;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// The printable text in at most `width` columns. It keeps the end, which is the telling part of a path.
pub fn shorten(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.width() <= width {
        return text.into_owned();
    }
    let tails = text.char_indices().rev().map(|(start, _)| &text[start..]);
    format!("…{}", tails.take_while(|tail| tail.width() < width).last().unwrap_or(""))
}

/// The start of the text on one printable line of at most `width` columns.
pub fn opening(text: &str, width: usize) -> String {
    let words: Vec<&str> = text.split_whitespace().take(width + 1).collect();
    let line = printable(&words.join(" ")).into_owned();
    if line.width() <= width {
        return line;
    }
    let heads = line.char_indices().map(|(end, _)| &line[..end]);
    format!("{}…", heads.take_while(|head| head.width() < width).last().unwrap_or(""))
}

/// A line of a file, with all but its tabs printable.
pub fn printable_line(line: &str) -> String {
    line.split('\t').map(printable).collect::<Vec<_>>().join("\t")
}

/// Printable, and from `root` if it lies there.
pub fn relative(path: &FilePath, root: &FilePath) -> String {
    if root.is_empty() {
        return path.to_string();
    }
    match path.below(root) {
        Some("") => ".".to_owned(),
        Some(inside) => printable(inside).into_owned(),
        None => path.to_string(),
    }
}

/// The path as a word of a command that is run in `cwd`.
pub fn path_word(path: &FilePath, cwd: &FilePath) -> String {
    match path.below(cwd).filter(|inside| !inside.is_empty()) {
        Some(inside) if inside.starts_with('-') => shell_word(&format!("./{inside}")).into_owned(),
        inside => shell_word(inside.unwrap_or(path)).into_owned(),
    }
}

/// The first few, and how many more there are.
pub fn few(mut names: impl Iterator<Item = String>) -> String {
    let first = names.by_ref().take(5).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {} more", number(more as u64)),
    }
}

/// With thousands separated: `12,345`.
pub fn number(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// `1 file`, `2 files`.
pub fn count(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

pub fn duration(ms: u64) -> String {
    match ms {
        0..1000 => format!("{ms} ms"),
        1000..120_000 => format!("{:.1} s", ms as f64 / 1000.0),
        _ => format!("{} min", number(ms / 60_000)),
    }
}

/// `None` if there is nothing to take a share of.
pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// To one decimal. Rounding never turns "nearly all" into 100% or "a few" into 0%, and a share of nothing is `-`.
pub fn percent(part: u64, whole: u64) -> String {
    match share(part, whole) {
        None => "-".to_owned(),
        Some(share) if part > 0 && share < 0.0005 => "<0.1%".to_owned(),
        Some(share) if part < whole && share >= 0.9995 => ">99.9%".to_owned(),
        Some(share) => format!("{:.1}%", share * 100.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_hides_nothing() {
        let cases = [(0, 0, "-"), (0, 9, "0.0%"), (1, 9999, "<0.1%"), (9998, 9999, ">99.9%"), (9, 9, "100.0%")];
        for (part, whole, text) in cases {
            assert_eq!(percent(part, whole), text);
        }
        assert_eq!(number(1_002_030), "1,002,030");
    }

    #[test]
    fn columns_line_up_by_display_width() {
        let mut table = Table::new([("file", Align::Left), ("n", Align::Right), ("", Align::Left)]);
        table.row(["設計.md", "12", ""]);
        table.row(["a\x1b", "3", "x"]);
        let text = anstream::adapter::strip_str(&table.to_string()).to_string();
        assert_eq!(text, "  file      n\n  設計.md  12\n  a\\u{1b}   3  x\n");
        assert_eq!(shorten("文書/設計.md", 7), "…計.md");
    }
}
