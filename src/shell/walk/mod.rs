//! Follows a script's control flow. Every branch is taken, since any may run.

mod calls;

use std::path::Path;
use std::rc::Rc;

use super::arg::Arg;
use super::disk::Disk;
use super::expand::{Expander, output_name};
use super::ledger::Ledger;
use super::location::Location;
use super::programs::{builtins, listing};
use super::redirect::Redirects;
use super::scope::Scope;
use super::site::{Position, Site};
use super::stream::{Origin, Stream};
use super::syntax::{self, Body, Chain, Command, Grammar, Link, Piece, Pipeline, Word};

/// Of commands inside each other, with those that functions and wrappers run.
const MAX_DEPTH: usize = 48;
const COMMAND_COST: usize = 1024;
const PIECE_COST: usize = 64;

pub fn follow(command: &str, cwd: &Path, disk: &Disk) -> Ledger {
    let scope = Scope::new(Location::Known(cwd.to_owned()));
    let position = Position { is_sure: true, ..Position::default() };
    let mut walker = Walker { disk, ledger: Ledger::default(), scope, position, first_step: 0, depth: 0 };
    walker.text(command, disk.grammar.get());
    walker.leave_shell();
    if disk.work.is_spent() {
        walker.ledger.may_undo_anything();
    }
    walker.ledger
}

struct Walker<'a> {
    disk: &'a Disk<'a>,
    ledger: Ledger,
    scope: Scope,
    position: Position,
    /// Keeps the steps of a script that a command runs apart from those of the script around it.
    first_step: u32,
    depth: usize,
}

impl Walker<'_> {
    fn text(&mut self, text: &str, grammar: Grammar) -> Stream {
        let script = syntax::parse(text, grammar);
        let output = self.list(&script.list, &Stream::computed());
        if !script.is_whole {
            self.ledger.may_undo_anything();
            self.scope.has_unseen_variables = true;
        }
        output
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
                self.stay_if_cd_fails(chain);
            }
        }
        output
    }

    /// After a `cd` that fails and that nothing checks, the next command runs in the folder that was to be left.
    fn stay_if_cd_fails(&mut self, chain: &Chain) {
        let [Pipeline { commands, .. }] = &chain.pipelines[..] else { return };
        let is_cd = matches!(&commands[..], [only] if only.bare_words().next() == Some("cd"));
        if is_cd && self.disk.is_wary && !self.scope.stops_at_failure && self.site().is_missing_folder() {
            self.scope.cwd = self.scope.previous.clone();
        }
    }

    fn chain(&mut self, chain: &Chain, is_last: bool, stdin: &Stream) -> Stream {
        let outer = self.position;
        let fails_the_whole = is_last && chain.pipelines.iter().all(|pipeline| pipeline.link != Link::Or);
        let mut output = Stream::default();
        for pipeline in &chain.pipelines {
            self.position.first_read = self.ledger.read.len();
            output.append(match pipeline.link {
                Link::Or => self.branch(|walker| walker.pipeline(pipeline, stdin.clone())),
                Link::First | Link::And => self.pipeline(pipeline, stdin.clone()),
            });
            self.position.is_sure &= fails_the_whole || is_no_condition(pipeline);
        }
        self.position = outer;
        output
    }

    fn pipeline(&mut self, pipeline: &Pipeline, mut stream: Stream) -> Stream {
        if let [only] = &pipeline.commands[..] {
            return self.command(only, stream);
        }
        for command in &pipeline.commands {
            stream = self.subshell(|walker| walker.command(command, stream));
        }
        stream
    }

    fn command(&mut self, command: &Command, stdin: Stream) -> Stream {
        self.deeper(|walker| {
            walker.position.step = walker.first_step.wrapping_add(command.step);
            // Substitutions have done their reading before a redirect empties its file.
            let read_before = walker.ledger.read.len();
            walker.run_substitutions(command.words());
            walker.ledger.read.truncate(read_before);
            let mut redirects = Redirects::expand(&command.redirects, &walker.expander());
            let cwd = walker.scope.cwd.clone();
            let stdin = redirects.take_input(&mut walker.site()).unwrap_or(stdin);
            let output = walker.body(&command.body, stdin);
            redirects.deliver(output, &mut Site { cwd, ..walker.site() })
        })
    }

    fn body(&mut self, body: &Body, stdin: Stream) -> Stream {
        // In a compound command, it is not known which command gets which part of the input.
        let shared = stdin.clone().filtered(Origin::Computed);
        let output = match body {
            Body::Simple(words) => return self.simple(words, stdin),
            Body::Group(list) => self.list(list, &shared),
            Body::Subshell(list) => self.subshell(|walker| walker.list(list, &shared)),
            Body::Branches(list) => self.branch(|walker| {
                let variable = list.first().and_then(builtins::variable_of_read);
                match variable.and_then(|variable| Some((variable, listing::names(&stdin, &mut walker.site())?))) {
                    Some((variable, names)) => walker.for_loop(variable, names, &list[1..]),
                    None => walker.list(list, &shared),
                }
            }),
            Body::For { variable, values, body } => self.branch(|walker| {
                let values = walker.expander().args(values);
                let values = walker.site().glob(&Vec::from_iter(&values));
                walker.for_loop(variable, values, body)
            }),
            Body::ForEach(block) => self.branch(|walker| {
                let names = listing::names(&stdin, &mut walker.site());
                walker.for_loop("_", names.unwrap_or_default(), block)
            }),
            Body::Function { name, body } => {
                self.ledger.may_write();
                self.scope.functions.insert(name.clone(), Rc::clone(body));
                Stream::default()
            }
        };
        Stream { heredoc: None, ..output }
    }

    fn for_loop(&mut self, variable: &str, mut values: Vec<Arg>, body: &[Chain]) -> Stream {
        builtins::check_assignment(variable, &self.scope, self.disk, &mut self.ledger);
        // An earlier step may make the files that a pattern does not match yet.
        if values.is_empty() {
            values.push(Arg::unknown(variable));
        }
        let mut output = Stream::default();
        for value in values {
            self.scope.set(variable, value);
            output.append(self.list(body, &Stream::computed()));
        }
        self.scope.variables.remove(variable);
        output
    }

    fn run_substitutions(&mut self, words: Vec<&Word>) {
        for piece in words.into_iter().flat_map(|word| &word.0) {
            self.disk.work.spend(PIECE_COST);
            match piece {
                Piece::Commands(list) | Piece::Backticks { list, .. } => {
                    let run = |walker: &mut Self| walker.list(list, &Stream::computed());
                    // PowerShell's brackets share their variables with what is around them.
                    let output =
                        self.branch(|walker| if walker.disk.is_posix() { walker.subshell(run) } else { run(walker) });
                    match listing::names(&output, &mut self.site()).filter(|names| !names.is_empty()) {
                        Some(names) => self.scope.variables.insert(output_name(list), names.into()),
                        None => self.scope.variables.remove(&output_name(list)),
                    };
                }
                Piece::Array(items) => self.run_substitutions(items.iter().collect()),
                Piece::VariableOr { fallback, .. } => self.run_substitutions(vec![fallback]),
                Piece::Opaque => {
                    self.ledger.may_write_anything();
                    self.scope.has_unseen_variables = true;
                }
                _ => {}
            }
        }
    }

    fn deeper(&mut self, run: impl FnOnce(&mut Self) -> Stream) -> Stream {
        if self.depth >= MAX_DEPTH || !self.disk.work.spend(COMMAND_COST) {
            self.ledger.may_undo_anything();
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
        self.scope.traps.clear();
        let output = run(self);
        self.leave_shell();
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
        self.scope.doubt_changes(&before, self.disk);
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
