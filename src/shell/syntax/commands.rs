//! The grammar of a POSIX shell. It takes a little more than a shell does, since a command that fails writes nothing.

use std::rc::Rc;

use super::scanner::{Parsed, Scanner, Unparsed};
use super::words::{self, ends_word};
use super::{Body, Chain, Command, Link, List, Piece, Pipeline, Redirect, Word, redirects};

/// What closes a list.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Text,
    Parenthesis,
    Keyword(&'static str),
    CaseArm,
}

/// Keywords that may stand before a command, and say nothing of what it does.
const LEADING_KEYWORDS: [&str; 7] = ["then", "elif", "else", "do", "!", "time", "-p"];

pub fn list(scanner: &mut Scanner, end: End) -> Parsed<List> {
    let mut list = List::new();
    scanner.nested(|scanner| list_into(&mut list, scanner, end))?;
    Ok(list)
}

/// After a fault, `list` holds what came before it.
pub fn list_into(list: &mut List, scanner: &mut Scanner, end: End) -> Parsed<()> {
    loop {
        skip_lines(scanner)?;
        let has_ended = match end {
            End::Text => scanner.rest.is_empty(),
            End::Parenthesis => scanner.eat(")"),
            End::Keyword(keyword) => eat_keyword(scanner, keyword),
            End::CaseArm => scanner.eat(";;&") || scanner.eat(";;") || scanner.eat(";&") || at_keyword(scanner, "esac"),
        };
        if has_ended {
            return Ok(());
        }
        if !scanner.eat(";") && !LEADING_KEYWORDS.iter().any(|keyword| eat_keyword(scanner, keyword)) {
            list.push(chain(scanner)?);
        }
    }
}

pub fn skip_blanks(scanner: &mut Scanner) {
    while scanner.eat(" ") || scanner.eat("\t") || scanner.eat("\\\n") {}
    if scanner.rest.starts_with('#') {
        scanner.take_until(|byte| byte == b'\n');
    }
}

pub fn skip_lines(scanner: &mut Scanner) -> Parsed<()> {
    skip_blanks(scanner);
    while scanner.eat("\n") {
        redirects::read_heredocs(scanner)?;
        skip_blanks(scanner);
    }
    Ok(())
}

fn at_keyword(scanner: &Scanner, keyword: &str) -> bool {
    scanner.rest.strip_prefix(keyword).is_some_and(|after| after.bytes().next().is_none_or(ends_word))
}

fn eat_keyword(scanner: &mut Scanner, keyword: &str) -> bool {
    at_keyword(scanner, keyword) && scanner.eat(keyword)
}

fn chain(scanner: &mut Scanner) -> Parsed<Chain> {
    let mut pipelines = vec![pipeline(scanner, Link::First)?];
    loop {
        if scanner.eat("&&") {
            pipelines.push(pipeline(scanner, Link::And)?);
        } else if scanner.eat("||") {
            pipelines.push(pipeline(scanner, Link::Or)?);
        } else {
            return Ok(Chain { pipelines, in_background: scanner.eat("&") });
        }
    }
}

fn pipeline(scanner: &mut Scanner, link: Link) -> Parsed<Pipeline> {
    let mut commands = Vec::new();
    loop {
        let mut command = command(scanner)?;
        let joins_errors = scanner.eat("|&");
        if joins_errors {
            command.redirects.push(Redirect::JoinErrors);
        }
        commands.push(command);
        let goes_on = joins_errors || (!scanner.rest.starts_with("||") && scanner.eat("|"));
        if !goes_on {
            return Ok(Pipeline { link, commands });
        }
    }
}

fn command(scanner: &mut Scanner) -> Parsed<Command> {
    let step = scanner.count()?;
    skip_lines(scanner)?;
    while LEADING_KEYWORDS.iter().any(|keyword| eat_keyword(scanner, keyword)) {
        skip_blanks(scanner);
    }
    let mut redirects = Vec::new();
    let body = match compound(scanner)? {
        Some(body) => body,
        None => simple(scanner, &mut redirects)?,
    };
    while redirects::read_into(&mut redirects, scanner)? {}
    Ok(Command { body, redirects, step })
}

fn compound(scanner: &mut Scanner) -> Parsed<Option<Body>> {
    let body = if let Some(piece) = words::arithmetic(scanner) {
        inert(vec![Word(vec![piece])])
    } else if scanner.eat("(") {
        Body::Subshell(list(scanner, End::Parenthesis)?)
    } else if eat_keyword(scanner, "{") {
        Body::Group(list(scanner, End::Keyword("}"))?)
    } else if eat_keyword(scanner, "if") {
        Body::Branches(list(scanner, End::Keyword("fi"))?)
    } else if eat_keyword(scanner, "while") || eat_keyword(scanner, "until") {
        Body::Branches(list(scanner, End::Keyword("done"))?)
    } else if eat_keyword(scanner, "for") {
        for_loop(scanner)?
    } else if eat_keyword(scanner, "case") {
        case(scanner)?
    } else if eat_keyword(scanner, "[[") {
        test(scanner)?
    } else if eat_keyword(scanner, "function") {
        let name = words::required(scanner)?;
        function(scanner, &name)?
    } else {
        return Ok(None);
    };
    Ok(Some(body))
}

fn simple(scanner: &mut Scanner, redirects: &mut Vec<Redirect>) -> Parsed<Body> {
    let mut words = Vec::new();
    loop {
        while redirects::read_into(redirects, scanner)? {}
        let Some(word) = words::next(scanner)? else { break };
        words.push(word);
    }
    match &words[..] {
        [name] if scanner.rest.starts_with("()") => function(scanner, name),
        [] if redirects.is_empty() => Err(Unparsed),
        _ if scanner.rest.starts_with('(') => Err(Unparsed),
        _ => Ok(Body::Simple(words)),
    }
}

/// A command that expands the words and does nothing with them.
fn inert(mut words: Vec<Word>) -> Body {
    words.insert(0, Word::of(":"));
    Body::Simple(words)
}

fn function(scanner: &mut Scanner, name: &Word) -> Parsed<Body> {
    skip_blanks(scanner);
    scanner.eat("()");
    let name = name.bare().ok_or(Unparsed)?.to_owned();
    Ok(Body::Function { name, body: Rc::new(scanner.nested(command)?) })
}

fn for_loop(scanner: &mut Scanner) -> Parsed<Body> {
    skip_blanks(scanner);
    if scanner.rest.starts_with("((") {
        return Ok(Body::Branches(list(scanner, End::Keyword("done"))?));
    }
    let variable = words::required(scanner)?.bare().ok_or(Unparsed)?.to_owned();
    skip_lines(scanner)?;
    let mut values = Vec::new();
    if eat_keyword(scanner, "in") {
        while let Some(value) = words::next(scanner)? {
            values.push(value);
        }
    } else {
        values.push(Word(vec![Piece::Variable { name: "@".into(), is_quoted: true }]));
    }
    Ok(Body::For { variable, values, body: list(scanner, End::Keyword("done"))? })
}

fn case(scanner: &mut Scanner) -> Parsed<Body> {
    let mut subject_and_patterns = vec![words::required(scanner)?];
    let mut arms = List::new();
    skip_lines(scanner)?;
    scanner.expect("in")?;
    skip_lines(scanner)?;
    while !eat_keyword(scanner, "esac") {
        scanner.eat("(");
        while !scanner.eat(")") {
            subject_and_patterns.push(words::required(scanner)?);
            skip_blanks(scanner);
            scanner.eat("|");
        }
        arms.extend(list(scanner, End::CaseArm)?);
        skip_lines(scanner)?;
    }
    let head = Command { body: inert(subject_and_patterns), redirects: Vec::new(), step: scanner.count()? };
    arms.insert(0, head.into());
    Ok(Body::Branches(arms))
}

/// The inside of `[[ ]]`, where `>` and its like only compare.
fn test(scanner: &mut Scanner) -> Parsed<Body> {
    let mut operands = Vec::new();
    loop {
        skip_lines(scanner)?;
        if eat_keyword(scanner, "]]") {
            return Ok(inert(operands));
        }
        match words::next(scanner)? {
            Some(word) => operands.push(word),
            None if scanner.rest.starts_with(['(', ')', '&', '|', '<', '>']) => scanner.rest = &scanner.rest[1..],
            None => return Err(Unparsed),
        }
    }
}
