//! A patch as its sections, one for each file.

use crate::model::lines::{self, Line};

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const ADD: &str = "*** Add File: ";
const DELETE: &str = "*** Delete File: ";
const UPDATE: &str = "*** Update File: ";
const MOVE: &str = "*** Move to: ";

#[derive(Debug, PartialEq)]
pub struct Section<'a> {
    pub path: &'a str,
    pub operation: Operation<'a>,
}

#[derive(Debug, PartialEq)]
pub enum Operation<'a> {
    /// With the whole content. It replaces a file that is there.
    Add(String),
    Delete,
    Update {
        hunks: &'a str,
        destination: Option<&'a str>,
    },
}

/// `None` if it is no patch, or names no file.
pub fn parse(patch: &str) -> Option<Vec<Section<'_>>> {
    let (_, rest) = patch.split_once(BEGIN)?;
    let (body, _) = rest.rsplit_once(END)?;
    let body = body.trim_end_matches([' ', '\t']);

    let mut headers: Vec<Line<'_>> = Vec::new();
    for line in lines::all(body) {
        // Among hunks, a line that starts with a blank is context.
        let is_among_hunks = headers.last().is_some_and(|header| header.text.starts_with(UPDATE));
        let text = if is_among_hunks { line.text } else { line.text.trim_start() };
        if [ADD, DELETE, UPDATE].iter().any(|header| text.starts_with(header)) {
            headers.push(Line { text, ..line });
        }
    }
    let ends = headers.iter().skip(1).map(|header| header.offset).chain([body.len()]);
    let sections: Option<Vec<_>> =
        headers.iter().zip(ends).map(|(header, end)| section(&body[header.offset..end])).collect();
    sections.filter(|sections| !sections.is_empty())
}

fn section(text: &str) -> Option<Section<'_>> {
    let (header, body) = first_line(text);
    if let Some(path) = header.strip_prefix(ADD) {
        let added = body.lines().filter_map(|line| line.strip_prefix('+'));
        return Some(Section { path, operation: Operation::Add(added.flat_map(|line| [line, "\n"]).collect()) });
    }
    if let Some(path) = header.strip_prefix(DELETE) {
        return Some(Section { path, operation: Operation::Delete });
    }
    let (second, rest) = first_line(body);
    // With a blank before it, the line is a hunk's context.
    let destination = if body.starts_with(MOVE) { second.strip_prefix(MOVE) } else { None };
    let hunks = if destination.is_some() { rest } else { body };
    Some(Section { path: header.strip_prefix(UPDATE)?, operation: Operation::Update { hunks, destination } })
}

/// The first line without the blanks around it, and the rest.
fn first_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
    (line.trim(), rest)
}
