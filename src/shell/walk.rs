//! Follows a script's control flow. Every branch is taken, since any may run.

use std::rc::Rc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand};

use super::flow::{Flow, UNKNOWN};
use super::ledger::{Ledger, Place};
use super::programs::Call;
use super::state::{COMMAND_COST, Shell, Source};
use super::syntax::{self, Script};

/// The work of parsing one byte.
const PARSE_COST: usize = 24;

impl Shell<'_> {
    pub fn follow(mut self, script: &Rc<Script>) -> Ledger {
        self.script(Source { script: script.clone(), place: Place::default() }, &mut Flow::literal(UNKNOWN));
        self.spend(0);
        self.ledger
    }

    /// Follows shell text that a command runs.
    pub fn evaluate(&mut self, text: &str, place: Place, stdin: &mut Flow) -> Flow {
        if !self.spend(text.len() * PARSE_COST) {
            return Flow::unknown();
        }
        self.script(Source { script: syntax::parse(text), place }, stdin)
    }

    fn script(&mut self, source: Source, stdin: &mut Flow) -> Flow {
        if let Some(trouble) = source.script.trouble {
            self.ledger.give_up(trouble);
        }
        self.lists(&source, &source.script.lists, stdin)
    }

    pub fn lists<'l>(
        &mut self,
        source: &Source,
        lists: impl IntoIterator<Item = &'l ast::CompoundList>,
        stdin: &mut Flow,
    ) -> Flow {
        let mut output = Flow::default();
        for ast::CompoundListItem(chain, separator) in lists.into_iter().flat_map(|list| &list.0) {
            if !self.spend(0) {
                break;
            }
            output.append(match separator {
                ast::SeparatorOperator::Async => self.in_background(|shell| shell.chain(source, chain, stdin)),
                ast::SeparatorOperator::Sequence => self.chain(source, chain, stdin),
            });
        }
        output
    }

    fn chain(&mut self, source: &Source, chain: &ast::AndOrList, stdin: &mut Flow) -> Flow {
        let mut output = self.pipeline(source, &chain.first, stdin);
        for link in &chain.additional {
            let (before, ast::AndOr::And(pipeline) | ast::AndOr::Or(pipeline)) = (output.succeeded, link);
            match (link, before) {
                (ast::AndOr::And(_), Some(false)) | (ast::AndOr::Or(_), Some(true)) => {}
                (ast::AndOr::Or(_), None) => {
                    output.append(self.branch(|shell| shell.pipeline(source, pipeline, stdin)))
                }
                _ => output.append(self.pipeline(source, pipeline, stdin)),
            }
            output.succeeded = before.and(output.succeeded);
        }
        output
    }

    fn pipeline(&mut self, source: &Source, pipeline: &ast::Pipeline, stdin: &mut Flow) -> Flow {
        let mut output = match &pipeline.seq[..] {
            [] => Flow::default(),
            [only] => self.command(source, only, stdin),
            [first, rest @ ..] => {
                let output = self.subshell(|shell| shell.command(source, first, stdin));
                rest.iter()
                    .fold(output, |mut input, next| self.subshell(|shell| shell.command(source, next, &mut input)))
            }
        };
        output.succeeded = output.succeeded.map(|succeeded| succeeded != pipeline.bang);
        output
    }

    fn command(&mut self, source: &Source, command: &ast::Command, stdin: &mut Flow) -> Flow {
        self.deeper(|shell| match command {
            ast::Command::Simple(simple) => shell.simple(source, simple, stdin),
            ast::Command::Compound(compound, redirects) => shell.compound(source, compound, redirects, stdin),
            ast::Command::Function(function) => {
                let name = source.word(&function.fname).bare().unwrap_or_default();
                // The body is copied, and may be as long as the script.
                shell.spend(4 * source.script.tokens);
                shell.scope.functions.insert(name.into(), Rc::new((source.clone(), function.body.clone())));
                Flow::default()
            }
            ast::Command::ExtendedTest(..) => Flow::default(),
        })
    }

    fn compound(
        &mut self,
        source: &Source,
        compound: &CompoundCommand,
        redirects: &Option<ast::RedirectList>,
        stdin: &mut Flow,
    ) -> Flow {
        let redirects: Vec<_> = redirects.iter().flat_map(|list| &list.0).collect();
        self.redirected(source, &redirects, stdin, |shell, stdin| match compound {
            CompoundCommand::BraceGroup(group) => shell.lists(source, [&group.list], stdin),
            CompoundCommand::Subshell(group) => shell.subshell(|shell| shell.lists(source, [&group.list], stdin)),
            CompoundCommand::ForClause(clause) => shell.for_loop(source, clause, stdin),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                shell.while_loop(source, clause, stdin)
            }
            CompoundCommand::IfClause(clause) => {
                let elses = clause.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                shell.branch(|shell| {
                    shell.lists(source, [&clause.condition, &clause.then].into_iter().chain(elses), stdin)
                })
            }
            CompoundCommand::CaseClause(clause) => {
                shell.branch(|shell| shell.lists(source, clause.cases.iter().flat_map(|case| &case.cmd), stdin))
            }
            _ => Flow::unknown(),
        })
    }

    fn for_loop(&mut self, source: &Source, clause: &ast::ForClauseCommand, stdin: &mut Flow) -> Flow {
        let name = source.script.word(&clause.variable_name).0.bare();
        let values = match (&clause.values, name.and(self.scope.variables.get("@"))) {
            (Some(words), _) => words.iter().flat_map(|word| self.fields(source, source.word(word))).collect(),
            (None, Some(arguments)) => arguments.to_vec(),
            (None, None) => vec![UNKNOWN.into()],
        };
        let mut output = Flow::default();
        for value in values {
            if !self.spend(COMMAND_COST) {
                break;
            }
            self.scope.variables.insert(name.unwrap_or_default().into(), [value].into());
            output.append(self.lists(source, [&clause.body.list], stdin));
        }
        output
    }

    /// One round for each line that the condition reads; one in all if it reads none.
    fn while_loop(&mut self, source: &Source, clause: &ast::WhileOrUntilClauseCommand, stdin: &mut Flow) -> Flow {
        let mut output = Flow::default();
        loop {
            let unread = stdin.text().len();
            output.append(self.lists(source, [&clause.0], stdin));
            let left = stdin.text().len();
            output.append(self.lists(source, [&clause.1.list], &mut Flow::literal(UNKNOWN)));
            if left == unread || left == 0 {
                return output;
            }
        }
    }

    fn simple(&mut self, source: &Source, command: &ast::SimpleCommand, stdin: &mut Flow) -> Flow {
        let (mut words, mut redirects) = (Vec::from_iter(&command.word_or_name), Vec::new());
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0);
        for item in prefix.chain(command.suffix.iter().flat_map(|suffix| &suffix.0)) {
            match item {
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::Word(word) => words.push(word),
                _ => {}
            }
        }
        let place = words.first().map_or(source.place, |word| source.place(word));
        let words: Vec<_> = words.into_iter().map(|word| source.word(word)).collect();
        let (assignments, words) = words.split_at(words.iter().take_while(|word| word.assigns().is_some()).count());
        let declares = words
            .first()
            .is_none_or(|word| matches!(word.bare(), Some("export" | "local" | "declare" | "typeset" | "readonly")));
        let args: Vec<_> = match declares {
            true => Vec::new(),
            false => words.iter().flat_map(|word| self.fields(source, word)).collect(),
        };
        if declares {
            assignments.iter().chain(words).for_each(|word| self.assign(source, word));
        }
        self.redirected(source, &redirects, stdin, |shell, stdin| {
            let Some((name, args)) = args.split_first() else { return Flow::default() };
            let names = assignments.iter().filter_map(|word| word.assigns());
            let outer: Vec<_> = names.map(|name| (name, shell.scope.variables.get(name).cloned())).collect();
            assignments.iter().for_each(|word| shell.assign(source, word));
            let output = match shell.scope.functions.get(name.as_str()).cloned() {
                Some(function) => shell.call(&function.0, &function.1, args, stdin),
                None => shell.program(Call { name, args, stdin, place }),
            };
            outer.into_iter().for_each(|(name, values)| shell.put_back(name, values));
            output
        })
    }

    fn call(&mut self, source: &Source, body: &ast::FunctionBody, args: &[String], stdin: &mut Flow) -> Flow {
        let outer = self.scope.variables.insert("@".into(), args.into());
        let output = self.compound(source, &body.0, &body.1, stdin);
        self.put_back("@", outer);
        output
    }
}
