//! Enough of cmd's grammar to find its commands. PowerShell has aliases for those that matter, so it stands in to run them.

use super::scanner::{Parsed, Scanner};
use super::{Body, Command, List, Piece, Word};
use crate::model::words::among;

const FILE_COMMANDS: &str = "rd rmdir del erase copy move cd chdir";

pub fn list_into(list: &mut List, scanner: &mut Scanner) -> Parsed<()> {
    while !scanner.rest.is_empty() {
        let step = scanner.count()?;
        let mut words = Vec::new();
        while let Some(word) = word(scanner)? {
            words.push(word);
        }
        scanner.take_char();
        list.push(Command { body: Body::Simple(command(&words)), redirects: Vec::new(), step }.into());
    }
    Ok(())
}

/// The next word of this command, without its quotes.
fn word(scanner: &mut Scanner) -> Parsed<Option<String>> {
    scanner.rest = scanner.rest.trim_start_matches([' ', '\t', '\r', '@']);
    let mut text = String::new();
    loop {
        scanner.count()?;
        text += scanner.take_until(|byte| b" \t\r\n&|<>()\"".contains(&byte));
        if !scanner.eat("\"") {
            return Ok((!text.is_empty()).then_some(text));
        }
        text += scanner.take_until(|byte| matches!(byte, b'"' | b'\n'));
        scanner.eat("\"");
    }
}

fn command(words: &[String]) -> Vec<Word> {
    let start: Vec<String> = words.iter().take(4).map(|word| word.to_lowercase()).collect();
    let words = match start.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["if", "exist", _, _] => &words[3..],
        ["call", _, ..] => &words[1..],
        ["set", assignment] if assignment.contains('=') => return vec![expand(&words[1])],
        // Any of these may set a variable, or make sure that one is set.
        ["if" | "for" | "set", ..] => return vec![Word(vec![Piece::Opaque])],
        _ => words,
    };
    let drops_switches = words.first().is_some_and(|program| among(FILE_COMMANDS, &program.to_lowercase()));
    words.iter().filter(|word| !(drops_switches && is_switch(word))).map(|word| expand(word)).collect()
}

/// `/s`, `/a:h` or `/s/q`. Git Bash doubles the slash.
fn is_switch(word: &str) -> bool {
    let is_letter = |part: &str| part.split(':').next().is_some_and(|name| name.len() == 1);
    word.starts_with('/') && word.trim_start_matches('/').split('/').all(is_letter)
}

/// Every second part between percent signs is a variable.
fn expand(text: &str) -> Word {
    // `${?` marks what the shell around it could not work out, and a lone `%` an argument or a loop's variable.
    if text.contains("${?") || text.matches('%').count() % 2 == 1 || text.contains("%%") {
        return Word(vec![Piece::Unknown]);
    }
    let piece = |(index, part): (usize, &str)| match part {
        _ if part.starts_with('~') => Piece::Quoted(part.into()),
        _ if index % 2 == 0 => Piece::Bare(part.replace('\\', "/")),
        _ if part.eq_ignore_ascii_case("cd") => Piece::Variable { name: "PWD".into(), is_quoted: true },
        _ => Piece::Variable { name: part.into(), is_quoted: true },
    };
    Word(text.split('%').enumerate().map(piece).collect())
}
