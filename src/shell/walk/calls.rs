//! Follows a simple command into what it runs: a function, a builtin, a script, a wrapped call or a program.

use std::rc::Rc;

use super::{PIECE_COST, Walker};
use crate::model::words::among;
use crate::shell::arg::Arg;
use crate::shell::programs::scripts::{self, Script};
use crate::shell::programs::wrappers::{self, Inner};
use crate::shell::programs::{self, Call, builtins};
use crate::shell::stream::Stream;
use crate::shell::syntax::{self, Grammar, Word};

/// For each byte of a script that a command runs.
const PARSE_COST: usize = 24;

impl Walker<'_> {
    pub(super) fn simple(&mut self, words: &[Word], stdin: Stream) -> Stream {
        let command = builtins::assign(words, self.position.step, &mut self.scope, self.disk, &mut self.ledger);
        let args = self.expander().args(command);
        let leading = &words[..words.len() - command.len()];
        let assignments = leading.iter().map(|word| self.expander().text(word)).collect();
        let function = args.first().and_then(|name| self.scope.functions.get(&name.text));
        let Some(function) = function.cloned() else {
            return self.call(Inner { args, assignments, stdin, folder: None });
        };
        let outer = self.scope.variables.insert("@".into(), args[1..].into());
        let output = self.command(&function, stdin);
        self.scope.variables.insert("@".into(), outer.unwrap_or_else(|| Rc::new([Arg::unknown("@")])));
        output
    }

    fn call(&mut self, inner: Inner) -> Stream {
        let Inner { args, assignments, stdin, .. } = inner;
        let Some(call) = Call::new(&args, stdin, &mut self.ledger) else { return Stream::default() };
        if call.name == "exit" && !self.scope.traps.is_empty() {
            let traps = self.scope.traps.clone();
            self.subshell(|walker| {
                walker.scope.traps = traps;
                Stream::default()
            });
        }
        if builtins::run(&call, &mut self.scope, self.disk, &mut self.ledger) {
            return Stream::default();
        }
        self.scope.has_unseen_variables |=
            among("import-module ipmo set-variable new-variable sv nv", &call.name.to_ascii_lowercase());
        if among("eval invoke-expression iex source .", &call.name.to_ascii_lowercase()) {
            return self.in_this_shell(call);
        }
        if let Some(script) = scripts::of(&call, &self.site()) {
            return self.subshell(|walker| {
                walker.scope.start_script(&assignments, &script.args);
                walker.script(&script)
            });
        }
        let wrapped = wrappers::inner(&call, &mut self.site());
        if wrapped.is_empty() {
            return programs::run(call, &mut self.site());
        }
        let mut output = Stream::default();
        for mut inner in wrapped {
            inner.assignments.splice(..0, assignments.iter().cloned());
            self.disk
                .work
                .spend(inner.args.iter().chain(&inner.assignments).map(|arg| PIECE_COST + arg.text.len()).sum());
            output.append(self.subshell(|walker| {
                if let Some(folder) = &inner.folder {
                    walker.scope.cwd = walker.site().locate(folder);
                }
                walker.deeper(|walker| walker.call(inner))
            }));
        }
        output
    }

    /// What `eval` or `source` runs may set any variable, unless all of its text is known.
    fn in_this_shell(&mut self, call: Call) -> Stream {
        let grammar = self.disk.grammar.get();
        let script = match call.name {
            "source" | "." => scripts::in_file(call.args, Some(grammar), &self.site()),
            _ if call.args.is_empty() => None,
            _ => Some(scripts::joined(call.args, grammar)),
        };
        self.scope.has_unseen_variables |= script.is_none() || !call.args.iter().all(Arg::is_known);
        match script {
            Some(script) => self.script(&script),
            None => programs::run(call, &mut self.site()),
        }
    }

    fn script(&mut self, script: &Script) -> Stream {
        self.ledger.may_write();
        let outer_file = script.file.clone().map(|file| self.scope.start_file(file));
        self.disk.work.spend(PARSE_COST * script.text.len());
        let outer = (self.first_step, self.disk.grammar.replace(script.grammar));
        self.first_step = self.position.step.wrapping_mul(syntax::MAX_TOKENS + 1);
        let output = self.deeper(|walker| {
            let output = walker.text(&script.text, script.grammar);
            Stream { heredoc: None, ..output }
        });
        self.first_step = outer.0;
        self.disk.grammar.set(outer.1);
        if let Some(file) = outer_file {
            self.scope.start_file(file);
        }
        output
    }

    /// A shell's traps run as it ends, with the variables that it has by then.
    pub(super) fn leave_shell(&mut self) {
        for trap in std::mem::take(&mut self.scope.traps) {
            self.script(&scripts::joined(&[trap], Grammar::Posix));
        }
        self.ledger.hints.outlives |= self.scope.has_jobs;
    }
}
