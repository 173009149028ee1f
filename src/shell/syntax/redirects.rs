//! The redirects of a POSIX shell, heredocs among them.

use std::cell::OnceCell;
use std::rc::Rc;

use super::commands::skip_blanks;
use super::scanner::{OpenHeredoc, Parsed, Scanner, Unparsed};
use super::{Channel, Piece, Redirect, Word, words};

/// Each comes before those that it starts with.
const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];

/// Reads one redirect, and says whether there was one.
pub fn read_into(redirects: &mut Vec<Redirect>, scanner: &mut Scanner) -> Parsed<bool> {
    skip_blanks(scanner);
    let digits = scanner.rest.bytes().take_while(u8::is_ascii_digit).count();
    let (descriptor, after) = scanner.rest.split_at(digits);
    let Some(operator) = OPERATORS.into_iter().find(|operator| after.starts_with(operator)) else { return Ok(false) };
    if words::starts_process(after) {
        return Ok(false);
    }
    scanner.take(digits + operator.len());
    let takes_process = words::starts_process(scanner.rest.trim_start());
    let word = words::required(scanner)?;
    let channel = if matches!(descriptor, "" | "1") { Channel::Output } else { Channel::Errors };
    let is_descriptor = word.bare().is_some_and(|text| text == "-" || text.parse::<u8>().is_ok());
    redirects.push(match operator {
        "<<" | "<<-" => Redirect::Text(open_heredoc(scanner, &word, operator == "<<-")?),
        "<<<" => {
            let mut line = word;
            line.push_quoted("\n");
            Redirect::Text(Rc::new(line.into()))
        }
        "<" if takes_process => Redirect::Text(Rc::new(word.into())),
        "<" | "<&" => Redirect::Read(word),
        ">&" if descriptor == "2" && word.bare() == Some("1") => Redirect::JoinErrors,
        ">&" if is_descriptor => return Ok(true),
        ">&" | "&>" | "&>>" => Redirect::Write { file: word, channel: Channel::Both, appends: operator == "&>>" },
        "<>" => Redirect::Write { file: word, channel: Channel::Errors, appends: true },
        _ => Redirect::Write { file: word, channel, appends: operator == ">>" },
    });
    Ok(true)
}

fn open_heredoc(scanner: &mut Scanner, tag: &Word, strips_tabs: bool) -> Parsed<Rc<OnceCell<Word>>> {
    let mut end = String::new();
    for piece in &tag.0 {
        let (Piece::Bare(text) | Piece::Quoted(text)) = piece else { return Err(Unparsed) };
        end += text;
    }
    let is_quoted = tag.0.iter().any(|piece| matches!(piece, Piece::Quoted(_)));
    let body = Rc::new(OnceCell::new());
    scanner.heredocs.push(OpenHeredoc { end, is_quoted, strips_tabs, body: Rc::clone(&body) });
    Ok(body)
}

/// Reads the bodies of the heredocs that the line before opened.
pub fn read_heredocs(scanner: &mut Scanner) -> Parsed<()> {
    for heredoc in std::mem::take(&mut scanner.heredocs) {
        let text = body_text(scanner, &heredoc)?;
        let mut body = Word::default();
        if heredoc.is_quoted {
            body.0.push(Piece::Quoted(text));
        } else if scanner.within(&text, |inner| words::expanding_text(&mut body, inner, None)).is_err() {
            // A shell finds a fault in a body only when it gets there, and then goes on.
            body.0.push(Piece::Opaque);
        }
        heredoc.body.get_or_init(|| body);
    }
    Ok(())
}

fn body_text(scanner: &mut Scanner, heredoc: &OpenHeredoc) -> Parsed<String> {
    let mut text = String::new();
    while !scanner.rest.is_empty() {
        if heredoc.strips_tabs {
            scanner.take_until(|byte| byte != b'\t');
        }
        let line = scanner.take_until(|byte| byte == b'\n');
        scanner.eat("\n");
        if line == heredoc.end {
            return Ok(text);
        }
        text.extend([line, "\n"]);
    }
    Err(Unparsed)
}
