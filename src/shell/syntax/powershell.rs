//! Enough of PowerShell's grammar to find its commands. What brackets hold is a list of commands too.

use super::scanner::{Parsed, Scanner, Unparsed};
use super::{Body, Chain, Channel, Command, Link, List, Piece, Pipeline, Redirect, Word, is_in_name};
use crate::model::words::among;

/// PowerShell gives values to these itself.
const AUTOMATIC: &str = "ARGS FALSE INPUT MATCHES PID PROFILE PSCOMMANDPATH PSHOME PSITEM THIS TRUE";
const DOTNET_REMOVALS: &str =
    "[io.directory]::delete [io.file]::delete [system.io.directory]::delete [system.io.file]::delete";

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
    if let Some(body) = assignment(scanner)? {
        return Ok(Command { body, redirects: Vec::new(), step });
    }
    if let Some(body) = foreach(scanner)? {
        return Ok(Command { body, redirects: Vec::new(), step });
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
    let body = if is_expression { expression(words, &redirects, step) } else { call(words) };
    Ok(Command { body, redirects, step })
}

/// `$name = ...`, with or without a type before it, or `$env:NAME = ...`.
fn assignment(scanner: &mut Scanner) -> Parsed<Option<Body>> {
    let Some((name, rest)) = assigned_name(scanner.rest) else { return Ok(None) };
    scanner.rest = rest.trim_start();
    let value = Piece::Array(vec![Word(vec![Piece::Commands(vec![scanner.nested(command)?.into()])])]);
    let words = match name.split_once(':') {
        Some((drive, name)) if drive.eq_ignore_ascii_case("env") => {
            vec![Word::of("export"), Word(vec![Piece::Bare(format!("{name}=")), value])]
        }
        scoped => {
            let name = scoped.map_or(name, |(_, name)| name);
            vec![Word(vec![Piece::Bare(format!("{}=", own_variable(name))), value])]
        }
    };
    Ok(Some(Body::Simple(words)))
}

/// The name, and the text after the equals sign.
fn assigned_name(text: &str) -> Option<(&str, &str)> {
    let after_type = text.strip_prefix('[').map_or(text, |kind| kind.trim_start_matches(char::is_alphabetic));
    let variable = after_type.trim_start_matches(']').strip_prefix('$')?;
    let (name, rest) = variable.split_at(variable.bytes().take_while(|byte| is_in_variable(*byte)).count());
    Some((name, rest.trim_start_matches(' ').strip_prefix('=')?))
}

/// `foreach ($name in ...) { ... }`.
fn foreach(scanner: &mut Scanner) -> Parsed<Option<Body>> {
    let Some(head) = scanner.rest.strip_prefix("foreach") else { return Ok(None) };
    let Some(variable) = head.trim_start().strip_prefix("($") else { return Ok(None) };
    scanner.rest = variable;
    let variable = own_variable(scanner.take_until(|byte| !is_in_name(byte)));
    skip_blanks(scanner);
    scanner.expect("in")?;
    let values = vec![Word(vec![Piece::Commands(list(scanner, ")")?)])];
    scanner.rest = scanner.rest.trim_start();
    scanner.expect("{")?;
    Ok(Some(Body::For { variable, values, body: list(scanner, "}")? }))
}

fn call(mut words: Vec<Word>) -> Body {
    let is_named =
        |word: &Word, names| matches!(word.0.first(), Some(Piece::Bare(name)) if among(names, &name.to_lowercase()));
    if let [program, Word(block)] = &mut words[..]
        && is_named(program, "foreach-object foreach %")
        && let [Piece::Commands(block)] = &mut block[..]
    {
        return Body::ForEach(std::mem::take(block));
    }
    // The operators of a filter's block tell how much it lets through, as they do when it has no block.
    if let [program, Word(block)] = &words[..]
        && is_named(program, "where-object where ?")
        && let [Piece::Commands(block)] = &block[..]
    {
        let commands = block.iter().flat_map(|chain| &chain.pipelines).flat_map(|pipeline| &pipeline.commands);
        let operators = commands.flat_map(Command::words).filter_map(Word::bare).filter(|word| word.starts_with('-'));
        let operators: Vec<Word> = operators.map(Word::of).collect();
        words.extend(operators);
    }
    if is_named(&words[0], DOTNET_REMOVALS) {
        let arguments = Word(Vec::from_iter(words[0].0.pop()));
        return Body::Simple(vec![Word::of("Remove-Item"), arguments]);
    }
    Body::Simple(words)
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
    words.insert(0, Word::of(program));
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
            let starts_word = word.0.is_empty();
            expanding_text(&mut word, scanner)?;
            // A backslash escapes nothing, so in `cmd /c "rd /s \"a b\""` the first string is `rd /s \`.
            if starts_word && !scanner.rest.starts_with(['"', '.', '[']) {
                break;
            }
        } else if scanner.eat("`") {
            word.push_quoted(scanner.take_char());
        } else if scanner.eat("$") {
            word.0.push(variable(scanner)?);
        } else if scanner.eat("@(") {
            word.0.push(Piece::Commands(list(scanner, ")")?));
        } else if word.0.is_empty() && ["-Path:", "-LiteralPath:"].iter().any(|parameter| scanner.eat(parameter)) {
            continue;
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
    let is_braced = scanner.eat("{");
    let name = if is_braced { scanner.take_through("}")? } else { scanner.take_until(|byte| !is_in_variable(byte)) };
    let inherited = |name: &str| Piece::Variable { name: name.into(), is_quoted: true };
    Ok(match name.to_ascii_uppercase().as_str() {
        "NULL" => Piece::Quoted("/dev/null".into()),
        name @ ("HOME" | "PWD") => inherited(name),
        upper if upper.starts_with("ENV:") => inherited(&name["env:".len()..]),
        upper if upper.is_empty() || upper.contains(':') || among(AUTOMATIC, upper) => Piece::Unknown,
        // A member or an item follows. A file's full name stands for the file itself.
        _ if !scanner.eat(".FullName") && scanner.rest.starts_with(['.', '[']) => Piece::Unknown,
        "_" => inherited("_"),
        _ => inherited(&own_variable(name)),
    })
}

fn is_in_variable(byte: u8) -> bool {
    is_in_name(byte) || byte == b':'
}

fn brackets(scanner: &mut Scanner) -> Parsed<Piece> {
    let closer = if scanner.take_char() == "(" { ")" } else { "}" };
    Ok(Piece::Commands(list(scanner, closer)?))
}

fn list(scanner: &mut Scanner, closer: &str) -> Parsed<List> {
    let mut list = List::new();
    scanner.nested(|scanner| list_into(&mut list, scanner, Some(closer)))?;
    Ok(list)
}
