//! Shells and script languages: finding the text that they run.

use super::Call;
use crate::model::path::{extension, file_name};
use crate::model::plan::Reach;
use crate::shell::flow::{Flow, UNKNOWN};
use crate::shell::options::Options;
use crate::shell::script::Language;
use crate::shell::state::Shell;

impl Shell<'_> {
    /// Runs a file that the command itself wrote.
    pub(super) fn own_script(&mut self, call: &mut Call) -> Option<Flow> {
        let path = (!self.contents.is_empty() && call.name.contains(['/', '.'])).then(|| self.path(call.name))?;
        let first = self.contents.get(&path)?.text().lines().next()?;
        let mut words = first.strip_prefix("#!").unwrap_or_default().split_whitespace().map(file_name);
        let named = words.find(|word| *word != "env" && !word.starts_with('-'));
        let name = named.unwrap_or(if extension(call.name) == "py" { "python" } else { "sh" }).to_owned();
        let args = [&[call.name.to_owned()], call.args].concat();
        self.interpreter(&mut Call { name: &name, args: &args, stdin: call.stdin, place: call.place })
    }

    pub(super) fn interpreter(&mut self, call: &mut Call) -> Option<Flow> {
        let (language, valued, inline) = match call.name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            _ if matches!(call.name, "." | "source") => return Some(self.shell(call)),
            "sh" | "bash" | "zsh" | "dash" | "ksh" => return Some(self.subshell(|shell| shell.shell(call))),
            "python" | "pypy" | "py" => (Language::Python, "c m W X", "c"),
            "node" | "nodejs" | "bun" | "tsx" | "ts-node" | "deno" => {
                (Language::JavaScript, "e p r eval print require import input-type", "e p eval print")
            }
            "perl" => (Language::Perl, "e E I i? M? m? F?", "e E"),
            "ruby" => (Language::Ruby, "e I r i? F?", "e"),
            _ => return None,
        };
        self.ledger.widen(Reach::Unknown);
        // What follows Python's `-c` or `-m` is no option of its own.
        let ends = call.args.iter().position(|arg| language == Language::Python && matches!(&**arg, "-c" | "-m"));
        let (own, after) = call.args.split_at(ends.map_or(call.args.len(), |at| call.args.len().min(at + 2)));
        let (options, rest) = Options::leading(own, valued);
        let mut rest = [rest, after].concat();
        if let (Language::Python, Some(module)) = (language, options.value("m")) {
            return Some(self.program(Call { name: module, args: &rest, stdin: call.stdin, place: call.place }));
        }
        let subcommand = if matches!(call.name, "deno" | "bun") { rest.first().cloned() } else { None };
        if subcommand.as_deref() == Some("fmt") {
            return None;
        }
        let code = if options.has(inline) {
            options.values(inline).collect::<Vec<_>>().join("\n")
        } else if subcommand.as_deref() == Some("eval") && rest.len() > 1 {
            rest.drain(..2).next_back().unwrap_or_default()
        } else {
            rest.drain(..usize::from(subcommand.as_deref() == Some("run")));
            let file = if rest.is_empty() { "-".into() } else { rest.remove(0) };
            self.input(call, &[&file]).text().into()
        };
        let (suffix, loops) = (options.value("i"), options.has("p n"));
        if matches!(language, Language::Perl | Language::Ruby) && (suffix.is_some() || loops) {
            return Some(self.edit_or_filter(call, &code, &Vec::from_iter(rest.iter().map(String::as_str)), suffix));
        }
        // Only after a script that was given inline does Node's first argument come right after its own name.
        let skipped = if language == Language::JavaScript && !options.has(inline) { 2 } else { 1 };
        let skipped = if matches!(language, Language::Perl | Language::Ruby) { 0 } else { skipped };
        let argv = [vec![UNKNOWN.to_owned(); skipped], rest].concat();
        Some(self.inline_script(language, &code, &argv, call.place).unwrap_or_else(|| {
            self.ledger.runs += 1;
            self.opaque(call)
        }))
    }

    fn shell(&mut self, call: &mut Call) -> Flow {
        let (options, rest) = Options::leading(call.args, "o O");
        if options.has("n") {
            return Flow::default();
        }
        let (first, mut rest) = rest.split_first().map_or(("-", rest), |(first, rest)| (first, rest));
        let (code, name) = if options.has("c") {
            (first.to_owned(), rest.split_off_first().map_or(call.name, String::as_str))
        } else if options.has("s") {
            rest = &call.args[call.args.len() - rest.len() - usize::from(first != "-")..];
            (self.input(call, &[]).text().into(), call.name)
        } else {
            (self.input(call, &[first]).text().into(), first)
        };
        if !matches!(call.name, "." | "source") {
            self.scope.variables.insert("0".into(), [name.to_owned()].into());
            self.scope.variables.insert("@".into(), rest.into());
        }
        if code.is_empty() || code == UNKNOWN {
            self.ledger.runs += 1;
            return self.unknown(call);
        }
        let mut no_input = Flow::default();
        self.evaluate(&code, call.place, if first == "-" { &mut no_input } else { call.stdin })
    }
}
