//! Calls that run a script: one in their arguments, in a heredoc, or in a file.

use super::Call;
use crate::model::path::{extension, file_name};
use crate::model::words::among;
use crate::shell::arg::{Arg, Options};
use crate::shell::site::Site;
use crate::shell::syntax::Grammar;

const SHELLS: &str = "sh bash zsh dash ksh";

pub struct Script {
    pub text: String,
    pub grammar: Grammar,
    /// `$0` and the arguments after it.
    pub args: Vec<Arg>,
}

pub fn of(call: &Call, site: &Site) -> Option<Script> {
    let after = |is_switch: &dyn Fn(&str) -> bool| {
        Some(&call.args[call.args.iter().position(|arg| is_switch(&arg.text.to_lowercase()))? + 1..])
    };
    match call.name.to_ascii_lowercase().as_str() {
        name if among(SHELLS, name) => shell(call, site),
        "cmd" => Some(joined(after(&|arg| among("/c //c /k", arg))?, Grammar::Cmd)),
        "pwsh" | "powershell" => {
            match (after(&|arg| among("-f -file", arg)), after(&|arg| among("-c -command", arg))) {
                (Some(words), _) => in_file(words, Some(Grammar::PowerShell), site),
                (None, words) => Some(joined(words.unwrap_or(call.args), Grammar::PowerShell)),
            }
        }
        _ if call.program.text.contains(['/', '\\', '.']) => {
            in_file(&[std::slice::from_ref(call.program), call.args].concat(), None, site)
        }
        _ => None,
    }
}

fn shell(call: &Call, site: &Site) -> Option<Script> {
    let (options, operands) = Options::leading(call.args, "o O");
    let script =
        |text: &Arg, args: &[Arg]| Script { text: text.text.clone(), grammar: Grammar::Posix, args: args.into() };
    match operands {
        _ if options.has("n") => None,
        [text, args @ ..] if options.has("c") => Some(script(text, args)),
        [] => match &call.stdin.heredoc {
            Some(text) => Some(script(text, &[])),
            None => in_file(&[call.stdin.source.as_ref()?.as_arg()], Some(Grammar::Posix), site),
        },
        _ => in_file(operands, Some(Grammar::Posix), site),
    }
}

/// The script that several arguments make up.
pub fn joined(words: &[Arg], grammar: Grammar) -> Script {
    let needs_quotes = |word: &Arg| grammar == Grammar::Cmd && words.len() > 1 && word.text.contains(' ');
    let text = |word: &Arg| if needs_quotes(word) { format!("\"{}\"", word.text) } else { word.text.clone() };
    Script { text: words.iter().map(text).collect::<Vec<_>>().join(" "), grammar, args: Vec::new() }
}

/// `words` are the file and its arguments. Without a `grammar`, the file's name or its first line has to give one.
pub fn in_file(words: &[Arg], grammar: Option<Grammar>, site: &Site) -> Option<Script> {
    let file = words.first().filter(|_| site.disk.is_wary)?;
    let text = site.text(&site.locate(file))?;
    let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    let grammar = grammar.or(match (extension(&file.text).as_str(), interpreter) {
        ("ps1", _) => Some(Grammar::PowerShell),
        ("bat" | "cmd", _) => Some(Grammar::Cmd),
        (_, Some(line)) if !line.split(' ').any(|word| among(SHELLS, file_name(word))) => None,
        _ => Some(Grammar::Posix),
    })?;
    Some(Script { text, grammar, args: words.into() })
}
