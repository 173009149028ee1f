//! One word of a POSIX shell: its quotes and its expansions.

use super::commands::{self, End, skip_blanks, skip_lines};
use super::scanner::{Parsed, Scanner, Unparsed};
use super::{Body, Command, List, Piece, Word, is_in_name};

const MAX_ARITHMETIC: usize = 500;

pub fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')')
}

pub fn starts_process(text: &str) -> bool {
    text.starts_with("<(") || text.starts_with(">(")
}

pub fn required(scanner: &mut Scanner) -> Parsed<Word> {
    next(scanner)?.ok_or(Unparsed)
}

/// None at an operator, or at the end of a line.
pub fn next(scanner: &mut Scanner) -> Parsed<Option<Word>> {
    skip_blanks(scanner);
    if starts_process(scanner.rest) {
        scanner.take(2);
        return Ok(Some(Word(vec![substitution(scanner)?])));
    }
    let mut word = pieces(scanner, ends_word)?;
    if word.assigned_name().is_some() && scanner.eat("(") {
        word.0.push(scanner.nested(array)?);
    }
    Ok(if word.0.is_empty() { None } else { Some(word) })
}

fn array(scanner: &mut Scanner) -> Parsed<Piece> {
    let mut items = Vec::new();
    skip_lines(scanner)?;
    while !scanner.eat(")") {
        items.push(required(scanner)?);
        skip_lines(scanner)?;
    }
    Ok(Piece::Array(items))
}

fn pieces(scanner: &mut Scanner, ends: fn(u8) -> bool) -> Parsed<Word> {
    let mut word = Word::default();
    while scanner.rest.bytes().next().is_some_and(|byte| !ends(byte)) {
        scanner.count()?;
        let bare = scanner.take_until(|byte| ends(byte) || matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`'));
        if !bare.is_empty() {
            word.0.push(Piece::Bare(bare.into()));
        } else if scanner.eat("\\\n") {
            continue;
        } else if scanner.eat("\\") {
            word.push_quoted(scanner.take_char());
        } else if scanner.eat("'") {
            word.push_quoted(scanner.take_through("'")?);
        } else if scanner.eat("$'") {
            let text = escaped_text(scanner, b'\'')?;
            word.0.push(c_string(text));
        } else if scanner.eat("\"") || scanner.eat("$\"") {
            word.push_quoted("");
            expanding_text(&mut word, scanner, Some(b'"'))?;
            scanner.expect("\"")?;
        } else {
            word.0.push(expansion(scanner, false)?);
        }
    }
    Ok(word)
}

/// The inside of double quotes or of an unquoted heredoc, up to `end` or the end of the text.
pub fn expanding_text(word: &mut Word, scanner: &mut Scanner, end: Option<u8>) -> Parsed<()> {
    let is_special = |byte| matches!(byte, b'\\' | b'$' | b'`') || Some(byte) == end;
    while scanner.rest.bytes().next().is_some_and(|byte| Some(byte) != end) {
        let text = scanner.take_until(is_special);
        if !text.is_empty() {
            word.push_quoted(text);
        } else if scanner.eat("\\\n") {
            continue;
        } else if scanner.eat("\\") {
            let escapes = scanner.rest.bytes().next().is_some_and(is_special);
            word.push_quoted(if escapes { scanner.take(1) } else { "\\" });
        } else {
            word.0.push(expansion(scanner, true)?);
        }
    }
    Ok(())
}

/// The text before the next `end` that has no backslash. That is passed too.
fn escaped_text<'a>(scanner: &mut Scanner<'a>, end: u8) -> Parsed<&'a str> {
    let start = scanner.rest;
    loop {
        scanner.take_until(|byte| byte == end || byte == b'\\');
        let length = start.len() - scanner.rest.len();
        match scanner.take_char() {
            "" => return Err(Unparsed),
            "\\" => scanner.take_char(),
            _ => return Ok(&start[..length]),
        };
    }
}

/// The inside of `$'...'`, if it has only the commonest escapes.
fn c_string(text: &str) -> Piece {
    let plain = text.replace("\\n", "\n").replace("\\t", "\t").replace("\\r", "\r");
    if plain.contains('\\') { Piece::Unknown } else { Piece::Quoted(plain) }
}

/// What starts with a backtick or a dollar sign.
fn expansion(scanner: &mut Scanner, is_quoted: bool) -> Parsed<Piece> {
    scanner.count()?;
    if scanner.eat("`") {
        return backticks(scanner);
    }
    scanner.expect("$")?;
    if let Some(piece) = arithmetic(scanner) {
        return Ok(piece);
    }
    if scanner.eat("(") {
        return substitution(scanner);
    }
    if scanner.eat("{") {
        let inside = scanner.nested(|scanner| pieces(scanner, |byte| byte == b'}'))?;
        scanner.expect("}")?;
        return Ok(braced(inside, is_quoted));
    }
    if scanner.rest.starts_with('[') {
        return Ok(Piece::Opaque);
    }
    let is_special = scanner.rest.starts_with(|first: char| first.is_ascii_digit() || "@*#?$!-".contains(first));
    let name = if is_special { scanner.take(1) } else { scanner.take_until(|byte| !is_in_name(byte)) };
    Ok(if name.is_empty() { Piece::Quoted("$".into()) } else { Piece::Variable { name: name.into(), is_quoted } })
}

/// The inside of `${...}`.
fn braced(mut inside: Word, is_quoted: bool) -> Piece {
    let Some(Piece::Bare(first)) = inside.0.first() else { return Piece::Opaque };
    let (name, rest) = first.split_at(first.bytes().take_while(|byte| is_in_name(*byte)).count());
    let name = name.to_owned();
    match (rest.strip_prefix(':').unwrap_or(rest).split_at_checked(1), inside.0.len()) {
        _ if name.is_empty() => {}
        (Some(("-", start)), _) => {
            inside.0[0] = Piece::Bare(start.into());
            return Piece::VariableOr { name, fallback: inside };
        }
        (Some(("?", _)), 1) => return Piece::VariableOr { name, fallback: Word(vec![Piece::Unknown]) },
        (_, 1) if rest.starts_with('%') && !rest.starts_with("%%") => {
            return Piece::VariableWithout { name, suffix: rest[1..].into() };
        }
        (_, 1) if matches!(rest, "" | "[@]") || first == "BASH_SOURCE[0]" => {
            return Piece::Variable { name, is_quoted };
        }
        _ => {}
    }
    let Some(text) = inside.bare() else { return Piece::Opaque };
    // `${a:=b}` assigns. `${a@P}`, `${ a; }` and zsh's `${(e)a}` run commands.
    let only_gives_text = !text.contains(['=', '@', '(', ';', '\n', '~']);
    if only_gives_text { Piece::Unknown } else { Piece::Opaque }
}

/// Passes `((...))`, unless that is one subshell which opens another.
pub fn arithmetic(scanner: &mut Scanner) -> Option<Piece> {
    let inside = scanner.rest.strip_prefix("((")?;
    let mut open = 1;
    let length = inside.bytes().take(MAX_ARITHMETIC).position(|byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        open == 0
    })?;
    let (sum, after) = inside.split_at(length);
    scanner.rest = after.strip_prefix("))")?;
    let may_run = sum.contains("$(") || sum.contains("${") || sum.contains('`');
    Some(if may_run { Piece::Opaque } else { Piece::Unknown })
}

fn substitution(scanner: &mut Scanner) -> Parsed<Piece> {
    // The heredocs of the line outside do not start at a newline inside.
    let outer = std::mem::take(&mut scanner.heredocs);
    let list = commands::list(scanner, End::Parenthesis)?;
    let unread = std::mem::replace(&mut scanner.heredocs, outer);
    if unread.is_empty() { Ok(Piece::Commands(list)) } else { Err(Unparsed) }
}

fn backticks(scanner: &mut Scanner) -> Parsed<Piece> {
    let text = escaped_text(scanner, b'`')?;
    let program = text.split_whitespace().next().unwrap_or_default().to_owned();
    let mut list = List::new();
    let parsed = scanner.within(text, |inner| commands::list_into(&mut list, inner, End::Text));
    // A fault inside does not stop the command outside, and backslashes are read twice here.
    if parsed.is_err() || text.contains('\\') {
        let body = Body::Simple(vec![Word(vec![Piece::Opaque])]);
        list.push(Command { body, redirects: Vec::new(), step: scanner.count()? }.into());
    }
    Ok(Piece::Backticks { list, program })
}
