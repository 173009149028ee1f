//! Programs that run another program, or a script.

use super::Call;
use crate::shell::Dialect;
use crate::shell::arg::{Arg, Form, Options};
use crate::shell::ledger::Ledger;
use crate::shell::stream::{Origin, Stream};
use crate::shell::syntax::is_name;

pub enum Inner {
    Program { args: Vec<Arg>, folder: Option<Arg>, stdin: Stream },
    Script { text: String, args: Vec<Arg> },
}

/// What the call runs. Empty if it is no wrapper.
pub fn inner(call: &Call, ledger: &mut Ledger) -> Vec<Inner> {
    if call.dialect == Dialect::PowerShell {
        return Vec::new();
    }
    let inner = match call.name {
        "find" => find(call.args),
        "xargs" => Vec::from_iter(xargs(call.args)),
        "sh" | "bash" | "zsh" | "dash" => Vec::from_iter(shell(call)),
        "eval" => {
            let words: Vec<_> = call.args.iter().map(|arg| arg.text.as_str()).collect();
            vec![Inner::Script { text: words.join(" "), args: vec![Arg::unknown("@")] }]
        }
        _ => Vec::from_iter(prefix(call)),
    };
    let adds_nothing = matches!(call.name, "command" | "timeout" | "nice" | "xargs") && is_plain(call.args);
    if !inner.is_empty() && !adds_nothing {
        ledger.may_write();
    }
    ledger.hints.outlives |= call.name == "setsid";
    inner
}

/// Whether a wrapper's own arguments are surely read as the wrapper reads them.
fn is_plain(args: &[Arg]) -> bool {
    let is_long_option = |arg: &Arg| arg.text.starts_with("--");
    args.first().is_some_and(Arg::is_known) && !args.iter().take_while(|arg| arg.is_option()).any(is_long_option)
}

/// A program whose arguments end with a whole command.
fn prefix(call: &Call) -> Option<Inner> {
    let valued = match call.name {
        "command" | "builtin" | "exec" | "nohup" | "setsid" | "rtk" => "",
        "sudo" | "doas" => "u g p D user group chdir",
        "env" => "u C unset chdir",
        "timeout" => "s k signal kill-after",
        "nice" | "stdbuf" => "n i o e",
        _ => return None,
    };
    let (options, mut command) = Options::leading(call.args, valued);
    if call.name == "timeout" {
        command = command.get(1..)?;
    }
    let is_assignment = |arg: &&Arg| arg.text.split_once('=').is_some_and(|(name, _)| is_name(name));
    if matches!(call.name, "env" | "sudo") {
        command = &command[command.iter().take_while(is_assignment).count()..];
    }
    let only_looks_up = call.name == "command" && options.has("v V");
    if command.is_empty() || only_looks_up {
        return None;
    }
    let folder = options.value("C D chdir").cloned();
    Some(Inner::Program { args: command.to_vec(), folder, stdin: call.stdin.clone() })
}

fn shell(call: &Call) -> Option<Inner> {
    let (options, operands) = Options::leading(call.args, "o O");
    match operands {
        _ if options.has("n") => None,
        [script, rest @ ..] if options.has("c") => {
            Some(Inner::Script { text: script.text.clone(), args: rest.iter().skip(1).cloned().collect() })
        }
        [] => Some(Inner::Script { text: call.stdin.heredoc.as_ref()?.text.clone(), args: Vec::new() }),
        _ => None,
    }
}

fn xargs(args: &[Arg]) -> Option<Inner> {
    let (options, command) = Options::leading(args, "a d E I J L n P s i? max-args max-procs delimiter");
    if command.is_empty() {
        return None;
    }
    let args = match options.value("I J i replace") {
        Some(slot) if slot.text.is_empty() => fill(command, "{}"),
        Some(slot) => fill(command, &slot.text),
        None => [command, &[Arg::unknown("xargs")]].concat(),
    };
    Some(Inner::Program { args, folder: None, stdin: Stream::new(Origin::Computed) })
}

/// The commands after `-exec` and `-execdir`.
fn find(args: &[Arg]) -> Vec<Inner> {
    let to_command = |part: &[Arg]| {
        let start = part.iter().position(|arg| matches!(arg.text.as_str(), "-exec" | "-execdir"))?;
        let folder = (part[start].text == "-execdir").then(|| Arg::unknown("folder"));
        Some(Inner::Program { args: fill(&part[start + 1..], "{}"), folder, stdin: Stream::new(Origin::Computed) })
    };
    args.split(|arg| matches!(arg.text.as_str(), ";" | "+")).filter_map(to_command).collect()
}

/// The command with an unknown name in place of `slot`.
fn fill(command: &[Arg], slot: &str) -> Vec<Arg> {
    let name = Arg::unknown("");
    let filled = |arg: &Arg| Arg { text: arg.text.replace(slot, &name.text), form: Form::Unknown };
    command.iter().map(|arg| if arg.text.contains(slot) { filled(arg) } else { arg.clone() }).collect()
}
