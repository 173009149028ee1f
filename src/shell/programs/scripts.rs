//! Calls that run a script: one in their arguments, in a heredoc, or in a file.

use super::Call;
use crate::model::path::{extension, file_name};
use crate::model::words::among;
use crate::shell::arg::{Arg, Options};
use crate::shell::site::Site;
use crate::shell::stream::Stream;
use crate::shell::syntax::Grammar;

const SHELLS: &str = "sh bash zsh dash ksh";
/// The options of PowerShell's program that take a value and come before its script.
const POWERSHELL_OPTIONS: &str = "-executionpolicy -ep -ex -windowstyle -w -inputformat -outputformat -version";

pub struct Script {
    pub text: String,
    pub grammar: Grammar,
    /// `$0` and the arguments after it.
    pub args: Vec<Arg>,
    pub file: Option<Arg>,
}

pub fn of(call: &Call, site: &Site) -> Option<Script> {
    let after = |switches: &str| {
        let at = call.args.iter().position(|arg| among(switches, &arg.text.to_lowercase()))?;
        Some(&call.args[at + 1..])
    };
    match call.name.to_ascii_lowercase().as_str() {
        name if among(SHELLS, name) => shell(call, site),
        "cmd" => Some(joined(after("/c //c /k")?, Grammar::Cmd)),
        "pwsh" | "powershell" => powershell(call.args, site),
        // These run it as another user or on another system, so its paths are no more than a guess.
        "su" if site.disk.is_wary => Some(joined(after("-c")?.get(..1)?, Grammar::Posix)),
        "wsl" if site.disk.is_wary => Some(joined(Options::leading(call.args, "d u cd").1, Grammar::Posix)),
        _ if call.program.text.contains(['/', '\\', '.']) => {
            in_file(&[std::slice::from_ref(call.program), call.args].concat(), None, site)
        }
        _ => None,
    }
}

fn shell(call: &Call, site: &Site) -> Option<Script> {
    let (options, operands) = Options::leading(call.args, "o O");
    let script =
        |text: &Arg, args: &[Arg]| Script { args: args.into(), ..joined(std::slice::from_ref(text), Grammar::Posix) };
    match operands {
        _ if options.has("n") => None,
        [text, args @ ..] if options.has("c") => Some(script(text, args)),
        [] => match &call.stdin {
            Stream { heredoc: Some(text), .. } => Some(script(text, &[])),
            Stream { listing: Some(echo), .. } if echo.program == "echo" => Some(joined(&echo.args, Grammar::Posix)),
            Stream { source, .. } => in_file(&[source.as_ref()?.as_arg()], Some(Grammar::Posix), site),
        },
        _ => in_file(operands, Some(Grammar::Posix), site),
    }
}

fn powershell(mut args: &[Arg], site: &Site) -> Option<Script> {
    while let [option, rest @ ..] = args
        && option.is_option()
    {
        args = if among(POWERSHELL_OPTIONS, &option.text.to_lowercase()) { rest.get(1..)? } else { rest };
    }
    in_file(args, None, site).or_else(|| Some(joined(args, Grammar::PowerShell)))
}

/// The script that several arguments make up.
pub fn joined(words: &[Arg], grammar: Grammar) -> Script {
    let text = |(index, word): (usize, &Arg)| {
        let needs_quotes = grammar == Grammar::Cmd && index > 0 && word.text.contains(' ');
        if needs_quotes { format!("\"{}\"", word.text) } else { word.text.clone() }
    };
    let text = words.iter().enumerate().map(text).collect::<Vec<_>>().join(" ");
    Script { text, grammar, args: Vec::new(), file: None }
}

/// `words` are the file and its arguments. Without a `grammar`, the file's name or its first line has to give one.
pub fn in_file(words: &[Arg], grammar: Option<Grammar>, site: &Site) -> Option<Script> {
    let file = words.first().filter(|_| site.disk.is_wary)?;
    let location = site.locate(file);
    let text = site.text(&location)?;
    let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    let grammar = grammar.or(match (extension(&file.text).as_str(), interpreter) {
        ("ps1", _) => Some(Grammar::PowerShell),
        ("bat" | "cmd", _) => Some(Grammar::Cmd),
        (_, Some(line)) if !line.split(' ').any(|word| among(SHELLS, file_name(word))) => None,
        _ => Some(Grammar::Posix),
    })?;
    Some(Script { text, grammar, args: words.into(), file: Some(location.as_arg()) })
}
