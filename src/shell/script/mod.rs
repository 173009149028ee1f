//! The files that an inline Python, JavaScript, Perl or Ruby script writes.
//!
//! One forgiving pass over the tokens follows strings through names, joins and loops into the calls that write.

mod calls;
mod eval;
mod lex;
mod value;

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use self::lex::Token;
use self::value::Value;
use super::flow::{Flow, Origin, UNKNOWN, is_known};
use super::ledger::Place;
use super::options::among;
use super::redirect::Mode;
use super::walk::Shell;
use super::{Entry, TOO_LONG};
use crate::model::plan::Intent;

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
    Append,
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
const WRITING: [&str; 17] = [
    "open", "rite", "append", "remove", "unlink", "rm", "rename", "replace", "move", "copy", "cp", "mv", "input",
    "delete", "truncate", "touch", "spew",
];

impl Shell<'_> {
    /// None if the script writes nothing.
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
        reader.conclude(place)
    }
}

impl Reader<'_, '_> {
    fn conclude(self, place: Place) -> Option<Flow> {
        let Self { shell, events, reads, changed, tokens, .. } = self;
        // A script that runs a program may change a file for that run alone.
        let runs = |name| among("subprocess system popen child_process execSync spawnSync", name);
        let changed = changed.filter(|_| !tokens.iter().any(|token| matches!(token, Token::Name(name) if runs(name))));
        let mut output = Flow::default();
        output.sources.extend(reads.keys().cloned());
        let output = output.obscured(if changed.is_some() { Origin::Edited } else { Origin::Computed });
        let mut writes = HashMap::<_, Vec<usize>>::default();
        events.iter().for_each(|event| writes.entry(&event.path).or_default().push(event.at));
        let moved: HashSet<_> = events
            .iter()
            .filter(|event| matches!(event.effect, Effect::Transfer { .. }))
            .map(|event| &event.path)
            .collect();
        for Event { path, effect, at } in &events {
            let (name, place) = (path.to_string_lossy(), place.part(*at));
            let read = reads.get(path).copied();
            let edited = read.is_some() && changed >= read;
            let alone = writes[path].first() == writes[path].last();
            let intent = match effect {
                Effect::Remove => {
                    shell.remove(&name, true, place);
                    continue;
                }
                Effect::Transfer { to, moves } => {
                    let to = shell.destination(&name, to);
                    shell.transfer(&name, &to, *moves, place);
                    continue;
                }
                Effect::Append | Effect::Write { literal: true } => Intent::Other,
                // A temp file passes on how it was made.
                _ if read.is_none() && moved.contains(path) => {
                    shell.store(path, &output, Mode::Replace, place);
                    continue;
                }
                _ if edited && alone => Intent::Edit,
                _ if read.is_some_and(|read| read < *at) => Intent::Touch,
                _ => Intent::Generate,
            };
            if !name.contains('\n') && shell.disk.entry(path) != Some(Entry::Folder) {
                shell.write(path, intent, place);
            }
        }
        // Where a path could not be followed, any file that the script names may be the one.
        if writes.keys().any(|path| path.to_string_lossy().contains(UNKNOWN)) {
            for token in tokens {
                let Token::Text(text) = token else { continue };
                if text.len() < 256 && is_known(text) && !text.contains('\n') && text.contains(['.', '/']) {
                    let path = shell.path(text);
                    if !writes.contains_key(&path) && shell.disk.entry(&path) == Some(Entry::File) {
                        shell.write(&path, Intent::Other, place);
                    }
                }
            }
        }
        shell.ledger.runs += usize::from(events.is_empty());
        Some(output)
    }
}
