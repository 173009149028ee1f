//! A merge conflict that was resolved only in part.
//!
//! Agents often take the markers out in two edits, so only what is left at the end of a turn counts.

use memchr::memmem;

use crate::model::file_types::FileKind;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Line};
use crate::model::path::printable;
use crate::model::text::BOM;
use crate::rules::syntax::{Dialect, MOST_SAMPLES, Marker, is_sample};

/// The session's mark for a turn in which the agent changed a file that had markers.
pub fn mark(turn: &str) -> String {
    format!("conflicts {turn}")
}

/// Whether some line starts as the first or the last marker of a conflict does.
pub fn has_markers(text: &str) -> bool {
    let text = text.trim_start_matches(BOM);
    ["\n<<<<<<<", "\n>>>>>>>"]
        .iter()
        .any(|row| text.starts_with(&row[1..]) || memmem::find(text.as_bytes(), row.as_bytes()).is_some())
}

/// The warning for markers that are not part of a whole conflict.
pub fn left_over(path: &str, text: &str) -> Option<Finding> {
    let text = text.trim_start_matches(BOM);
    let dialect = Dialect::of(path);
    let markers: Vec<(Marker, Line<'_>)> =
        lines::all(text).filter_map(|line| Some((Marker::on(line.text, dialect)?, line))).collect();
    let prose = FileKind::of(path) == FileKind::Documents;
    let is_heading =
        |(marker, line): &(Marker, Line<'_>)| prose && *marker == Marker::Divider && underlines(text, line);
    let strays = strays(&markers).into_iter().filter(|stray| !is_heading(stray)).take(MOST_SAMPLES);
    let numbers: Vec<usize> =
        strays.filter(|(_, line)| !is_sample(path, text, line.offset)).map(|(_, line)| line.number).collect();
    if numbers.is_empty() {
        return None;
    }
    Some(Rule::ConflictMarkers.says(format!(
        "{} still has a part of a merge conflict's markers, at {}. Check the text there and take them out.",
        printable(path),
        lines::describe(numbers),
    )))
}

/// The markers that do not lie between a start and an end with a divider between them.
fn strays<'a>(markers: &[(Marker, Line<'a>)]) -> Vec<(Marker, Line<'a>)> {
    let groups = markers.chunk_by(|(marker, _), (next, _)| *marker != Marker::End && *next != Marker::Start);
    let is_whole = |group: &[(Marker, Line<'_>)]| match group {
        [(Marker::Start, _), inner @ .., (Marker::End, _)] => {
            inner.iter().any(|(marker, _)| *marker == Marker::Divider)
        }
        _ => false,
    };
    groups.filter(|group| !is_whole(group)).flatten().copied().collect()
}

/// Whether a row of equals signs lies under a title, which is a paragraph of one line, or over one.
fn underlines(text: &str, row: &Line<'_>) -> bool {
    let mut above = text[..row.offset].lines().rev().map(str::trim);
    let has_title = above.next().is_some_and(|title| !title.is_empty());
    let stands_alone = above.next().is_none_or(|line| line.is_empty() || line == row.text.trim());
    let is_overline = text[row.offset..].lines().nth(2).is_some_and(|line| line.trim() == row.text.trim());
    is_overline || (has_title && stands_alone)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = "<<<<<<< HEAD\na = 1\n||||||| base\na = 0\n=======\na = 2\n>>>>>>> topic\n";

    #[test]
    fn a_part_of_the_markers_is_named_by_its_lines() {
        let rows = [
            ("a.py", "a = 2\n>>>>>>> topic\n".to_owned(), "line 2."),
            ("a.py", "\u{feff}<<<<<<< HEAD\r\na = 1\r\n=======\r\n".to_owned(), "lines 1, 3."),
            ("a.py", "a = 1\n=======\na = 2\n".to_owned(), "line 2."),
            ("a.go", "<<<<<<< HEAD\na\nb\n>>>>>>> topic\n".to_owned(), "lines 1, 4."),
            ("a.json", format!("<<<<<<< HEAD\n{WHOLE}"), "line 1."),
            ("a.md", format!("{WHOLE}b\n>>>>>>> topic\n"), "line 9."),
            ("a.md", "- one\n- two\n=======\n- three\n".to_owned(), "line 3."),
        ];
        for (path, text, lines) in rows {
            let finding = left_over(path, &text).expect(&text);
            assert!(finding.rule == Rule::ConflictMarkers && finding.text.contains(lines), "{finding}");
        }
    }

    #[test]
    fn whole_conflicts_headings_and_samples_pass() {
        let rows = [
            ("a.py", WHOLE.repeat(2)),
            ("a.py", "a = 2\n# =======\n".to_owned()),
            ("a.md", format!("Title\n=======\n\n{WHOLE}\nUsage\n=======\n")),
            ("a.rst", "=======\nOptions\n=======\n\nDetails\n>>>>>>>\n".to_owned()),
            ("a.md", "```\n<<<<<<< HEAD\n```\n".to_owned()),
            ("a.py", "SAMPLE = \"\"\"\n>>>>>>> topic\n\"\"\"\n".to_owned()),
        ];
        for (path, text) in rows {
            assert_eq!(left_over(path, &text), None, "{text}");
        }
    }

    #[test]
    fn markers_are_seen_only_at_the_start_of_a_line() {
        assert!(has_markers(WHOLE) && has_markers("a\r\n>>>>>>> topic\r\n") && has_markers("\u{feff}<<<<<<< HEAD"));
        assert!(!has_markers("print('<<<<<<< HEAD')\n=======\n"));
    }
}
