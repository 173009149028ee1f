//! Follows a script's control flow. Every branch is taken, since any may run.

use std::path::Path;
use std::rc::Rc;

use super::arg::Arg;
use super::disk::Disk;
use super::expand::Expander;
use super::ledger::Ledger;
use super::location::Location;
use super::programs::wrappers::{self, Inner};
use super::programs::{self, Call, builtins};
use super::redirect::Redirects;
use super::scope::Scope;
use super::site::{Position, Site};
use super::stream::{Origin, Stream};
use super::syntax::{self, Body, Chain, Command, Link, Piece, Pipeline, Word};
use super::{Dialect, Entry, World};
use crate::model::hints::Hints;

/// Of commands inside each other, with those that functions and wrappers run.
const MAX_DEPTH: usize = 48;
const COMMAND_COST: usize = 1024;
const PIECE_COST: usize = 64;
/// For each byte of a script that a command runs.
const PARSE_COST: usize = 24;

pub fn follow(command: &str, dialect: Dialect, cwd: &Path, world: &dyn World) -> Hints {
    let disk = Disk::new(world, dialect);
    let mut walker = Walker {
        dialect,
        disk: &disk,
        ledger: Ledger::default(),
        scope: Scope::new(Location::Known(cwd.to_owned())),
        position: Position { step: 0, is_sure: true, in_background: false },
        first_step: 0,
        depth: 0,
    };
    let output = walker.script(command, &Stream::new(Origin::Computed));
    if disk.work.is_spent() {
        walker.give_up();
    }
    let mut hints = walker.ledger.into_hints();
    hints.outlives |= walker.scope.has_jobs;
    for heredoc in &mut hints.heredocs {
        heredoc.is_final &= !hints.outlives;
    }
    for source in output.sources {
        if let Location::Known(path) = &source.file
            && source.is_shown
            && !hints.shown.contains(path)
            && disk.entry(&source.file) == Some(Entry::File)
        {
            hints.shown.push(path.clone());
        }
    }
    hints
}

struct Walker<'a> {
    dialect: Dialect,
    disk: &'a Disk<'a>,
    ledger: Ledger,
    scope: Scope,
    position: Position,
    /// Keeps the steps of a script that a command runs apart from those of the script around it.
    first_step: u32,
    depth: usize,
}

impl Walker<'_> {
    fn script(&mut self, text: &str, stdin: &Stream) -> Stream {
        let script = syntax::parse(text, self.dialect);
        let output = self.list(&script.list, stdin);
        if !script.is_whole {
            self.give_up();
        }
        output
    }

    /// Some part of the command is not followed.
    fn give_up(&mut self) {
        self.ledger.may_write_anything();
        self.ledger.may_undo = true;
    }

    fn list(&mut self, list: &[Chain], stdin: &Stream) -> Stream {
        let mut output = Stream::default();
        for (index, chain) in list.iter().enumerate() {
            let is_last = self.depth == 0 && index + 1 == list.len();
            if self.disk.work.is_spent() {
                break;
            } else if chain.in_background {
                let outer = self.position;
                self.position.is_sure = false;
                self.position.in_background = true;
                output.append(self.subshell(|walker| walker.chain(chain, false, stdin)));
                self.position = outer;
                self.scope.has_jobs = true;
            } else {
                output.append(self.chain(chain, is_last, stdin));
            }
        }
        output
    }

    fn chain(&mut self, chain: &Chain, is_last: bool, stdin: &Stream) -> Stream {
        let outer = self.position;
        let fails_the_whole = is_last && chain.pipelines.iter().all(|pipeline| pipeline.link != Link::Or);
        let mut output = Stream::default();
        for pipeline in &chain.pipelines {
            output.append(match pipeline.link {
                Link::Or => self.branch(|walker| walker.pipeline(pipeline, stdin)),
                Link::First | Link::And => self.pipeline(pipeline, stdin),
            });
            self.position.is_sure &= fails_the_whole || is_no_condition(pipeline);
        }
        self.position = outer;
        output
    }

    fn pipeline(&mut self, pipeline: &Pipeline, stdin: &Stream) -> Stream {
        self.disk.work.spend(stdin.weight());
        let mut stream = stdin.clone();
        if let [only] = &pipeline.commands[..] {
            return self.command(only, stream);
        }
        for command in &pipeline.commands {
            stream = self.subshell(|walker| walker.command(command, stream));
        }
        stream
    }

    fn command(&mut self, command: &Command, stdin: Stream) -> Stream {
        self.disk.work.spend(stdin.weight());
        self.deeper(|walker| {
            walker.position.step = walker.first_step.wrapping_add(command.step);
            walker.run_substitutions(command.words());
            let mut redirects = Redirects::expand(&command.redirects, &walker.expander());
            let cwd = walker.scope.cwd.clone();
            let stdin = redirects.take_input(&walker.site()).unwrap_or(stdin);
            let output = walker.body(&command.body, stdin);
            redirects.deliver(output, &mut Site { cwd, ..walker.site() })
        })
    }

    fn body(&mut self, body: &Body, stdin: Stream) -> Stream {
        // In a compound command, it is not known which command gets which part of the input.
        let shared = stdin.clone().filtered(Origin::Computed);
        let mut output = match body {
            Body::Simple(words) => return self.simple(words, stdin),
            Body::Group(list) => self.list(list, &shared),
            Body::Subshell(list) => self.subshell(|walker| walker.list(list, &shared)),
            Body::Branches(list) => self.branch(|walker| walker.list(list, &shared)),
            Body::For { variable, values, body } => self.branch(|walker| walker.for_loop(variable, values, body)),
            Body::Function { name, body } => {
                self.ledger.may_write();
                self.scope.functions.insert(name.clone(), Rc::clone(body));
                Stream::default()
            }
        };
        output.sources.extend(stdin.consumed().sources);
        Stream { heredoc: None, ..output }
    }

    fn for_loop(&mut self, variable: &str, values: &[Word], body: &[Chain]) -> Stream {
        builtins::check_assignment(variable, &self.scope, self.disk, &mut self.ledger);
        let expander = self.expander();
        let mut values: Vec<_> = expander.args(values).iter().flat_map(|value| expander.glob(value)).collect();
        // An earlier step may make the files that a pattern does not match yet.
        if values.is_empty() {
            values.push(Arg::unknown(variable));
        }
        let mut output = Stream::default();
        for value in values {
            self.scope.variables.insert(variable.into(), Rc::new([value]));
            output.append(self.list(body, &Stream::new(Origin::Computed)));
        }
        self.scope.variables.remove(variable);
        output
    }

    fn run_substitutions(&mut self, words: Vec<&Word>) {
        for piece in words.into_iter().flat_map(|word| &word.0) {
            self.disk.work.spend(PIECE_COST);
            match piece {
                Piece::Commands(list) | Piece::Backticks { list, .. } => {
                    let stdin = Stream::new(Origin::Computed);
                    self.branch(|walker| walker.subshell(|walker| walker.list(list, &stdin)));
                }
                Piece::Array(items) => self.run_substitutions(items.iter().collect()),
                Piece::Opaque => self.ledger.may_write_anything(),
                _ => {}
            }
        }
    }

    fn simple(&mut self, words: &[Word], stdin: Stream) -> Stream {
        let command = builtins::assign(words, self.position.step, &mut self.scope, self.disk, &mut self.ledger);
        let args = self.expander().args(command);
        let function = args.first().and_then(|name| self.scope.functions.get(&name.text));
        let Some(function) = function.cloned() else { return self.call(&args, stdin) };
        let outer = self.scope.variables.insert("@".into(), args[1..].into());
        let output = self.command(&function, stdin);
        self.scope.variables.insert("@".into(), outer.unwrap_or_else(|| Rc::new([Arg::unknown("@")])));
        output
    }

    fn call(&mut self, args: &[Arg], stdin: Stream) -> Stream {
        let Some(call) = Call::new(args, stdin, self.dialect, &mut self.ledger) else { return Stream::default() };
        if builtins::run(&call, &mut self.scope, self.disk, &mut self.ledger) {
            return Stream::default();
        }
        let inner = wrappers::inner(&call, &mut self.ledger);
        if inner.is_empty() {
            return programs::run(call, &mut self.site());
        }
        let mut output = Stream::default();
        for inner in inner {
            output.append(self.deeper(|walker| walker.subshell(|walker| walker.inner(inner))));
        }
        output
    }

    fn inner(&mut self, inner: Inner) -> Stream {
        match inner {
            Inner::Program { args, folder, stdin } => {
                let args_cost: usize = args.iter().map(|arg| PIECE_COST + arg.text.len()).sum();
                self.disk.work.spend(stdin.weight() + args_cost);
                if let Some(folder) = folder {
                    self.scope.cwd = self.disk.locate(&self.scope.cwd, &folder);
                }
                self.call(&args, stdin)
            }
            Inner::Script { text, args } if self.disk.work.spend(PARSE_COST * text.len()) => {
                self.scope.variables.insert("@".into(), args.into());
                let outer = self.first_step;
                self.first_step = self.position.step.wrapping_mul(syntax::MAX_TOKENS + 1);
                let output = self.script(&text, &Stream::new(Origin::Computed));
                self.first_step = outer;
                Stream { heredoc: None, ..output }
            }
            Inner::Script { .. } => Stream::default(),
        }
    }

    fn deeper(&mut self, run: impl FnOnce(&mut Self) -> Stream) -> Stream {
        if self.depth >= MAX_DEPTH || !self.disk.work.spend(COMMAND_COST) {
            self.give_up();
            return Stream::default();
        }
        let outer = self.position;
        self.depth += 1;
        let output = run(self);
        self.depth -= 1;
        self.position = outer;
        output
    }

    fn subshell(&mut self, run: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let Some(outer) = self.copy_scope() else { return Stream::default() };
        self.scope.has_jobs = false;
        let output = run(self);
        self.ledger.hints.outlives |= self.scope.has_jobs;
        self.scope = outer;
        output
    }

    /// Follows commands that may or may not run.
    fn branch(&mut self, run: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let Some(before) = self.copy_scope() else { return Stream::default() };
        let outer = self.position;
        self.position.is_sure = false;
        let output = run(self);
        self.position = outer;
        self.scope.doubt_changes(&before);
        output
    }

    fn copy_scope(&self) -> Option<Scope> {
        let is_affordable = !self.disk.work.is_spent() && self.disk.work.spend(self.scope.weight());
        is_affordable.then(|| self.scope.clone())
    }

    fn expander(&self) -> Expander<'_> {
        Expander { scope: &self.scope, disk: self.disk, step: self.position.step }
    }

    fn site(&mut self) -> Site<'_> {
        let mut position = self.position;
        position.is_sure &= !self.ledger.may_have_exited;
        Site { cwd: self.scope.cwd.clone(), disk: self.disk, ledger: &mut self.ledger, position }
    }
}

/// Whether it stands before `&&` as a step that is expected to succeed, and not as a test.
fn is_no_condition(pipeline: &Pipeline) -> bool {
    pipeline.commands.iter().all(|command| matches!(command.bare_words().next(), Some("cd" | "mkdir" | "cat")))
}
