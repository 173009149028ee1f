//! Enough of PowerShell's grammar to find its commands. What brackets hold is a list of commands too.

use super::scanner::{Parsed, Scanner, Unparsed};
use super::{Body, Chain, Channel, Command, Link, List, Piece, Pipeline, Redirect, Word, is_in_name};
use crate::model::words::among;

/// PowerShell gives values to these itself.
const AUTOMATIC: &str = "ARGS FALSE INPUT MATCHES PID PROFILE PSCOMMANDPATH PSHOME PSITEM PSSCRIPTROOT THIS TRUE";

/// Reads to `closer`, or to the end of the text. After a fault, `list` holds what came before it.
pub fn list_into(list: &mut List, scanner: &mut Scanner, closer: Option<&str>) -> Parsed<()> {
    loop {
        skip_blanks(scanner);
        if closer.map_or(scanner.rest.is_empty(), |closer| scanner.eat(closer)) {
            return Ok(());
        }
        if ["\n", "\r", ";", "&&", "||"].iter().any(|separator| scanner.eat(separator)) {
            continue;
        }
        let mut commands = vec![command(scanner)?];
        while !scanner.rest.starts_with("||") && scanner.eat("|") {
            scanner.rest = scanner.rest.trim_start();
            commands.push(command(scanner)?);
        }
        let in_background = !scanner.rest.starts_with("&&") && scanner.eat("&");
        list.push(Chain { pipelines: vec![Pipeline { link: Link::First, commands }], in_background });
    }
}

/// A comma counts as a blank, so each item of an array is a word.
fn skip_blanks(scanner: &mut Scanner) {
    while [" ", "\t", ",", "`\n", "`\r\n"].iter().any(|blank| scanner.eat(blank))
        || (scanner.rest.starts_with("<#") && scanner.take_through("#>").is_ok())
    {}
    if scanner.rest.starts_with('#') {
        scanner.take_until(|byte| matches!(byte, b'\n' | b'\r'));
    }
}

fn command(scanner: &mut Scanner) -> Parsed<Command> {
    let step = scanner.count()?;
    if let Some(name) = assigned_variable(scanner) {
        let value = Word(vec![Piece::Commands(vec![scanner.nested(command)?.into()])]);
        let assignment = Word(vec![Piece::Bare(format!("{name}=")), Piece::Array(vec![value])]);
        return Ok(Command { body: Body::Simple(vec![assignment]), redirects: Vec::new(), step });
    }
    let is_call = scanner.eat("&");
    let is_expression = !is_call && scanner.rest.starts_with(['$', '(', '\'', '"', '@']);
    let mut words = Vec::new();
    let mut redirects = Vec::new();
    loop {
        skip_blanks(scanner);
        if let Some(redirect) = redirect(scanner)? {
            redirects.push(redirect);
        } else if let Some(word) = word(scanner)? {
            words.push(word);
        } else {
            break;
        }
    }
    if words.is_empty() {
        return Err(Unparsed);
    }
    let body = if is_expression { expression(words, &redirects, step) } else { Body::Simple(words) };
    Ok(Command { body, redirects, step })
}

/// Passes `$name =`.
fn assigned_variable(scanner: &mut Scanner) -> Option<String> {
    let after_dollar = scanner.rest.strip_prefix('$')?;
    let (name, rest) = after_dollar.split_at(after_dollar.bytes().take_while(|byte| is_in_name(*byte)).count());
    scanner.rest = rest.trim_start_matches(' ').strip_prefix('=')?.trim_start();
    Some(own_variable(name))
}

/// PowerShell's own variables are apart from the environment's, and ignore case.
fn own_variable(name: &str) -> String {
    format!("own_{}", name.to_ascii_lowercase())
}

fn expression(mut words: Vec<Word>, redirects: &[Redirect], step: u32) -> Body {
    let program = if words.iter().any(assigns) { "Set-Variable" } else { "Write-Output" };
    // In `(Get-Content a) -replace 'x', 'y' > a`, the file is emptied before the brackets read it.
    let is_redirected = redirects.iter().any(|redirect| matches!(redirect, Redirect::Write { .. }));
    let source = match words[0].0.first_mut() {
        Some(first @ Piece::Commands(_)) if is_redirected => std::mem::replace(first, Piece::Unknown),
        _ => Piece::Unknown,
    };
    words.insert(0, Word(vec![Piece::Bare(program.into())]));
    let Piece::Commands(mut list) = source else { return Body::Simple(words) };
    let commands = vec![Command { body: Body::Simple(words), redirects: Vec::new(), step }];
    list.push(Chain { pipelines: vec![Pipeline { link: Link::First, commands }], in_background: false });
    Body::Group(list)
}

/// Setting a property may change a file, as `$file.IsReadOnly = $true` does.
fn assigns(word: &Word) -> bool {
    let is_assignment = |text: &str| text.contains('=') || text.contains("++") || text.contains("--");
    word.0.iter().any(|piece| matches!(piece, Piece::Bare(text) if is_assignment(text)))
}

fn redirect(scanner: &mut Scanner) -> Parsed<Option<Redirect>> {
    let channel = if scanner.eat("2>&1") || scanner.eat("*>&1") {
        return Ok(Some(Redirect::JoinErrors));
    } else if scanner.eat(">") || scanner.eat("1>") {
        Channel::Output
    } else if scanner.eat("2>") {
        Channel::Errors
    } else if scanner.eat("*>") {
        Channel::Both
    } else {
        return Ok(None);
    };
    let appends = scanner.eat(">");
    skip_blanks(scanner);
    Ok(Some(Redirect::Write { file: word(scanner)?.ok_or(Unparsed)?, channel, appends }))
}

fn ends_word(byte: u8) -> bool {
    b" \t\r\n,;|&<>)}".contains(&byte)
}

fn word(scanner: &mut Scanner) -> Parsed<Option<Word>> {
    let mut word = Word::default();
    while scanner.rest.bytes().next().is_some_and(|byte| !ends_word(byte)) {
        scanner.count()?;
        if scanner.eat("@'") {
            word.push_quoted(scanner.take_through("\n'@")?);
        } else if scanner.eat("@\"") {
            scanner.take_through("\n\"@")?;
            word.0.push(Piece::Opaque);
        } else if scanner.eat("'") {
            word.push_quoted(scanner.take_through("'")?);
            if scanner.rest.starts_with('\'') {
                word.push_quoted("'");
            }
        } else if scanner.eat("\"") {
            expanding_text(&mut word, scanner)?;
        } else if scanner.eat("`") {
            word.push_quoted(scanner.take_char());
        } else if scanner.eat("$") {
            word.0.push(variable(scanner)?);
        } else if scanner.rest.starts_with(['(', '{']) {
            // Straight after other text, a bracket calls a method or makes a table.
            if !word.0.is_empty() {
                word.0.push(Piece::Opaque);
            }
            word.0.push(brackets(scanner)?);
        } else {
            let bare = scanner.take_until(|byte| ends_word(byte) || b"'\"`$({".contains(&byte));
            word.0.push(Piece::Bare(bare.replace('\\', "/")));
        }
    }
    // A command finds the home folder itself, so quotes do not stop it.
    if let Some(Piece::Quoted(text)) = word.0.first_mut()
        && (text == "~" || text.starts_with("~/") || text.starts_with("~\\"))
    {
        text.remove(0);
        word.0.insert(0, Piece::Variable { name: "HOME".into(), is_quoted: true });
    }
    if word.0.iter().any(has_unusual_syntax) {
        word.0.push(Piece::Opaque);
    }
    Ok(if word.0.is_empty() { None } else { Some(word) })
}

/// PowerShell also takes typographic quotes for quotes, and typographic dashes for dashes.
fn has_unusual_syntax(piece: &Piece) -> bool {
    let (Piece::Bare(text) | Piece::Quoted(text)) = piece else { return false };
    text.contains(|c| matches!(c, '\u{2013}'..='\u{201e}'))
}

fn expanding_text(word: &mut Word, scanner: &mut Scanner) -> Parsed<()> {
    loop {
        scanner.count()?;
        word.push_quoted(scanner.take_until(|byte| b"\"`$".contains(&byte)));
        match scanner.take_char() {
            "\"" => return Ok(()),
            "`" => word.push_quoted(scanner.take_char()),
            "$" => word.0.push(variable(scanner)?),
            _ => return Err(Unparsed),
        }
    }
}

/// What follows a dollar sign.
fn variable(scanner: &mut Scanner) -> Parsed<Piece> {
    if scanner.rest.starts_with('(') {
        return brackets(scanner);
    }
    let name = scanner.take_until(|byte| !is_in_name(byte) && byte != b':');
    let inherited = |name: &str| Piece::Variable { name: name.into(), is_quoted: true };
    Ok(match name.to_ascii_uppercase().as_str() {
        "NULL" => Piece::Quoted("/dev/null".into()),
        name @ ("HOME" | "PWD") => inherited(name),
        upper if upper.starts_with("ENV:") => inherited(&name["env:".len()..]),
        upper if upper.is_empty() || upper.contains(':') || among(AUTOMATIC, upper) => Piece::Unknown,
        // What the pipeline hands to a block. Its full name is the file's own.
        "_" if scanner.eat(".FullName") || !scanner.rest.starts_with(['.', '[']) => inherited("_"),
        // A member or an item follows.
        _ if scanner.rest.starts_with(['.', '[']) => Piece::Unknown,
        _ => inherited(&own_variable(name)),
    })
}

fn brackets(scanner: &mut Scanner) -> Parsed<Piece> {
    let closer = if scanner.take_char() == "(" { ")" } else { "}" };
    let mut list = List::new();
    scanner.nested(|scanner| list_into(&mut list, scanner, Some(closer)))?;
    Ok(Piece::Commands(list))
}
