//! What a sed script is for. Only its common commands are read.

use crate::model::hints::Intent;

/// Ways to write a blank, a line's end or a BOM in a pattern.
const BLANKS: &str = r"[:space:] [:blank:] \s \t \r \n \h \z \xef\xbb\xbf \x0d \{1,\}";

pub enum Command<'a> {
    Substitute {
        pattern: &'a str,
        replacement: &'a str,
    },
    /// `pattern` is that of its address, or empty.
    Delete {
        pattern: &'a str,
    },
    /// It prints, quits, or moves text between sed's own buffers.
    Other,
}

/// None if the script has any other command. One that is read writes no file and runs no program.
pub fn parse(script: &str) -> Option<Vec<Command<'_>>> {
    let mut commands = Vec::new();
    let mut rest = script;
    let mut address = "";
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || " \t\n;,$+~!{}I".contains(c));
        let mut chars = rest.chars();
        let Some(letter) = chars.next() else { return Some(commands) };
        rest = chars.as_str();
        match letter {
            '/' => address = take_pattern(&mut rest, '/')?,
            's' => {
                let delimiter = chars.next().filter(|c| c.is_ascii_punctuation() && *c != '\\')?;
                rest = chars.as_str();
                let pattern = take_pattern(&mut rest, delimiter)?;
                let replacement = take_through(&mut rest, delimiter)?;
                rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImM".contains(c));
                commands.push(Command::Substitute { pattern, replacement });
            }
            'd' => commands.push(Command::Delete { pattern: std::mem::take(&mut address) }),
            _ if "pPqQnNDhHgGxl=".contains(letter) => commands.push(Command::Other),
            _ => return None,
        }
    }
}

/// None if the delimiter may be inside brackets, where seds differ on what it means.
fn take_pattern<'a>(rest: &mut &'a str, delimiter: char) -> Option<&'a str> {
    let pattern = take_through(rest, delimiter)?;
    let unescaped = pattern.replace("\\\\", "").replace("\\[", "");
    (unescaped.rfind('[') <= unescaped.rfind(']')).then_some(pattern)
}

fn take_through<'a>(rest: &mut &'a str, delimiter: char) -> Option<&'a str> {
    let mut chars = rest.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == delimiter {
            let taken = &rest[..at];
            *rest = chars.as_str();
            return Some(taken);
        } else if c == '\\' {
            chars.next();
        }
    }
    None
}

/// What it means to edit a file with this script. Other programs' scripts are `Edit`, apart from a few idioms.
pub fn intent(script: &str) -> Intent {
    match script.trim() {
        "d" | "1,$d" | "1,$ d" | "/.*/d" | "/^/d" | "Q" => Intent::Empty,
        "" | "." | "$a\\" | "1" => Intent::Amend,
        // awk's way to drop repeated lines.
        script if script.starts_with('!') && script.ends_with("]++") => Intent::Amend,
        script if parse(script).is_some_and(|commands| commands.iter().all(tidies)) => Intent::Amend,
        _ => Intent::Edit,
    }
}

/// Whether it finds only blanks, line ends or a BOM. Such a clean-up may rightly find nothing.
fn tidies(command: &Command) -> bool {
    let (Command::Substitute { pattern, .. } | Command::Delete { pattern }) = command else { return false };
    let mut rest = pattern.to_ascii_lowercase();
    for blank in BLANKS.split(' ') {
        rest = rest.replace(blank, " ");
    }
    let has_only_blanks = rest.chars().all(|c| c.is_whitespace() || "[]*+?^$\\\u{feff}".contains(c));
    has_only_blanks && (rest == "^$" || rest.contains(char::is_whitespace))
}
