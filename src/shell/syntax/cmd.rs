//! Enough of cmd's grammar to find its commands. PowerShell has aliases for those that matter, so it stands in to run them.

use super::scanner::{Parsed, Scanner};
use super::{Body, Channel, Command, List, Piece, Redirect, SCRIPT_FOLDER, Word};
use crate::model::words::among;

const FILE_COMMANDS: &str = "rd rmdir del erase copy move cd chdir";

pub fn list_into(list: &mut List, scanner: &mut Scanner) -> Parsed<()> {
    while !scanner.rest.is_empty() {
        list.push(command(scanner)?.into());
    }
    Ok(())
}

/// Reads a command and what ends it.
fn command(scanner: &mut Scanner) -> Parsed<Command> {
    let step = scanner.count()?;
    let mut words = words(scanner)?;
    let program = words.first().map(|word| word.to_lowercase()).unwrap_or_default();
    if program == "rem" || program.starts_with("::") {
        scanner.take_until(|byte| byte == b'\n');
        words.clear();
    }
    let mut redirects = Vec::new();
    while scanner.eat(">") {
        let appends = scanner.eat(">");
        let file = word(scanner)?.filter(|file| !file.eq_ignore_ascii_case("nul"));
        redirects.extend(file.map(|file| Redirect::Write { file: expand(&file), channel: Channel::Both, appends }));
    }
    let body = match (scanner.take_char(), &words[..]) {
        ("(", [.., variable, _]) if program == "for" => for_loop(variable, scanner)?,
        _ => Body::Simple(call(&words)),
    };
    Ok(Command { body, redirects, step })
}

/// What follows `for %i in (`. Of a body in brackets, only the first command counts as the loop's.
fn for_loop(variable: &str, scanner: &mut Scanner) -> Parsed<Body> {
    let values = words(scanner)?.iter().map(|value| expand(value)).collect();
    scanner.expect(")")?;
    word(scanner)?;
    scanner.rest = scanner.rest.trim_start_matches([' ', '\t', '(', '\r', '\n']);
    let body = vec![scanner.nested(command)?.into()];
    Ok(Body::For { variable: variable.trim_start_matches('%').into(), values, body })
}

fn words(scanner: &mut Scanner) -> Parsed<Vec<String>> {
    std::iter::from_fn(|| word(scanner).transpose()).collect()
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

fn call(words: &[String]) -> Vec<Word> {
    let start: Vec<String> = words.iter().take(4).map(|word| word.to_lowercase()).collect();
    let words = match start.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["if", "exist", _, _] => &words[3..],
        ["call", _, ..] => &words[1..],
        ["set", assignment] if assignment.contains('=') => return vec![expand(&words[1])],
        // Any of these may set a variable, or make sure that one is set.
        ["if" | "for" | "set", ..] => return vec![Word(vec![Piece::Opaque])],
        _ => words,
    };
    // Switches may follow the name with no blank, as in `rd/s/q`.
    let name = words.first().and_then(|program| program.split('/').next()).unwrap_or_default();
    if !among(FILE_COMMANDS, &name.to_lowercase()) {
        return words.iter().map(|word| expand(word)).collect();
    }
    // In cmd, `*.*` matches names without a dot too.
    let operands = words[1..].iter().filter(|word| !is_switch(word)).map(|word| expand(&word.replace("*.*", "*")));
    [Word::of(name)].into_iter().chain(operands).collect()
}

/// `/s`, `/a:h` or `/s/q`. Git Bash doubles the slash.
fn is_switch(word: &str) -> bool {
    let is_letter = |part: &str| part.split(':').next().is_some_and(|name| name.len() == 1);
    word.starts_with('/') && word.trim_start_matches('/').split('/').all(is_letter)
}

/// Every second part between percent signs is a variable.
fn expand(text: &str) -> Word {
    let variable = |name: &str| Piece::Variable { name: name.into(), is_quoted: true };
    if let Some(rest) = text.strip_prefix("%~dp0") {
        return Word(vec![variable(SCRIPT_FOLDER), Piece::Bare(format!("/{}", rest.replace('\\', "/")))]);
    }
    let loop_variable = text.strip_prefix('%').map(|name| name.trim_start_matches(['%', '~']));
    if let Some(name) = loop_variable.filter(|name| name.len() == 1 && name.starts_with(char::is_alphabetic)) {
        return Word(vec![variable(name)]);
    }
    // `${?` marks what the shell around it could not work out, and a lone `%` an argument.
    if text.contains("${?") || text.matches('%').count() % 2 == 1 || text.contains("%%") {
        return Word(vec![Piece::Unknown]);
    }
    let piece = |(index, part): (usize, &str)| match part {
        _ if part.starts_with('~') => Piece::Quoted(part.into()),
        _ if index % 2 == 0 => Piece::Bare(part.replace('\\', "/")),
        _ if part.eq_ignore_ascii_case("cd") => variable("PWD"),
        _ => variable(part),
    };
    Word(text.split('%').enumerate().map(piece).collect())
}
