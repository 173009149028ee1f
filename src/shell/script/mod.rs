//! The files that an inline Python, JavaScript, Perl or Ruby script writes.
//!
//! One forgiving pass over the tokens follows strings through names, joins and loops into the calls that write.
//! It reads as much as the four languages agree on, and passes over the rest.

mod calls;
mod conclude;
mod expressions;
mod lex;
mod statements;
mod value;

use std::path::PathBuf;

use foldhash::HashMap;

use self::lex::Token;
use self::value::Value;
use super::TOO_LONG;
use super::flow::Flow;
use super::ledger::Place;
use super::state::Shell;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
}

enum Effect {
    /// The content is replaced; `literal` if by text that stands in the script.
    Write {
        literal: bool,
    },
    /// It is added to, or changed in a way that tells nothing of the intent.
    Other,
    Remove,
    Transfer {
        to: String,
        moves: bool,
    },
}

/// An effect on a file, and the token that has it.
struct Event {
    path: PathBuf,
    effect: Effect,
    at: usize,
}

struct Reader<'a, 'b> {
    shell: &'a mut Shell<'b>,
    language: Language,
    tokens: &'a [Token<'a>],
    argv: Value,
    at: usize,
    depth: usize,
    names: HashMap<&'a str, Value>,
    /// The arguments of each call so far to a function that the script defines.
    functions: HashMap<&'a str, Vec<Value>>,
    events: Vec<Event>,
    /// For each file, the token that first reads it.
    reads: HashMap<PathBuf, usize>,
    /// The last token that changes some text.
    changed: Option<usize>,
}

/// Every call that writes has one of these in its name, so a script with none needs no closer look.
const WRITING: [&str; 19] = [
    "open", "rite", "append", "remove", "unlink", "rm", "rename", "replace", "move", "copy", "cp", "mv", "input",
    "delete", "truncate", "touch", "spew", "save", ".to_",
];

impl Shell<'_> {
    /// None if the script cannot write, or is too long to follow.
    pub fn inline_script(&mut self, language: Language, code: &str, argv: &[String], place: Place) -> Option<Flow> {
        let may_write = WRITING.iter().any(|word| code.contains(word));
        if !may_write || !self.spend(4 * code.len()) {
            return None;
        }
        let Some(tokens) = lex::tokens(language, code) else {
            self.ledger.give_up(TOO_LONG);
            return None;
        };
        let (cwd, argv) = (self.scope.cwd.clone(), Value::list(argv.iter().map(|arg| Value::text(arg))));
        let (names, functions, reads, events) = Default::default();
        let tokens = &tokens[..];
        let mut reader = Reader {
            shell: self,
            language,
            tokens,
            argv,
            at: 0,
            depth: 0,
            names,
            functions,
            events,
            reads,
            changed: None,
        };
        reader.statements();
        // A function stands before its calls, so its body is read again once their arguments are known.
        if reader.functions.values().any(|calls| !calls.is_empty()) {
            reader.shell.scope.cwd.clone_from(&cwd);
            (reader.at, reader.events, reader.reads, reader.changed) = Default::default();
            reader.statements();
        }
        reader.shell.scope.cwd = cwd;
        Some(reader.conclude(place))
    }
}

impl<'a> Reader<'a, '_> {
    fn mark(&self, ahead: usize) -> &'a str {
        if let Some(Token::Mark(mark)) = self.tokens.get(self.at + ahead) { mark } else { "" }
    }

    fn mark_before(&self, back: usize) -> &'a str {
        if let Some(Token::Mark(mark)) = self.tokens.get(self.at.wrapping_sub(back)) { mark } else { "" }
    }

    fn name(&self, ahead: usize) -> &'a str {
        self.name_at(self.at + ahead)
    }

    fn name_before(&self, back: usize) -> &'a str {
        self.name_at(self.at.wrapping_sub(back))
    }

    fn name_at(&self, at: usize) -> &'a str {
        if let Some(Token::Name(name)) = self.tokens.get(at) { name } else { "" }
    }

    fn eat(&mut self, mark: &str) -> bool {
        let found = self.mark(0) == mark;
        self.at += usize::from(found);
        found
    }

    fn is_done(&mut self) -> bool {
        !self.shell.spend(32) || self.at >= self.tokens.len()
    }

    /// Unknown once the work is spent.
    fn charged(&mut self, value: Value) -> Value {
        if self.shell.spend(4 * value.weight()) { value } else { Value::Unknown }
    }

    fn lookup(&mut self, name: &str) -> Value {
        let value = self.names.get(name).cloned().unwrap_or_default();
        self.charged(value)
    }

    fn note_change(&mut self) -> Value {
        self.changed = Some(self.at);
        Value::Unknown
    }
}
