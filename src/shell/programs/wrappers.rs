//! Programs that run another program.

use super::{Call, find, listing, readers};
use crate::shell::arg::{Arg, Form, Options};
use crate::shell::site::Site;
use crate::shell::stream::Stream;
use crate::shell::syntax::is_name;

/// Of one command for each name of a list.
const MAX_CALLS: usize = 2_000;

/// A call that a wrapper makes.
#[derive(Default)]
pub struct Inner {
    pub args: Vec<Arg>,
    pub folder: Option<Arg>,
    /// Each is `NAME=value`.
    pub assignments: Vec<Arg>,
    pub stdin: Stream,
}

/// What the call runs. Empty if it is no wrapper.
pub fn inner(call: &Call, site: &mut Site) -> Vec<Inner> {
    let inner = match call.name {
        _ if !site.disk.is_posix() => Vec::new(),
        "find" => find(call.args, site),
        "xargs" => xargs(call, site),
        _ => Vec::from_iter(prefix(call)),
    };
    let adds_nothing = matches!(call.name, "command" | "timeout" | "nice" | "xargs") && is_plain(call.args);
    if !inner.is_empty() && !adds_nothing {
        site.ledger.may_write();
    }
    site.ledger.hints.outlives |= call.name == "setsid";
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
        "command" | "builtin" | "exec" | "nohup" | "setsid" | "rtk" | "busybox" | "caffeinate" => "",
        "sudo" | "doas" => "u g p D user group chdir",
        "env" => "u C unset chdir",
        "timeout" => "s k signal kill-after",
        "nice" | "ionice" | "stdbuf" => "c n i o e",
        "flock" => "w E",
        _ => return None,
    };
    let (options, mut command) = Options::leading(call.args, valued);
    // The first operand is a time or a lock.
    if matches!(call.name, "timeout" | "flock") {
        command = command.get(1..)?;
    }
    let takes_assignments = matches!(call.name, "env" | "sudo");
    let is_assignment =
        |arg: &&Arg| takes_assignments && arg.text.split_once('=').is_some_and(|(name, _)| is_name(name));
    let (assignments, command) = command.split_at(command.iter().take_while(is_assignment).count());
    let only_looks_up = call.name == "command" && options.has("v V");
    if command.is_empty() || only_looks_up {
        return None;
    }
    let folder = options.value("C D chdir").cloned();
    Some(Inner { args: command.into(), folder, assignments: assignments.into(), stdin: call.stdin.clone() })
}

fn xargs(call: &Call, site: &mut Site) -> Vec<Inner> {
    let (options, command) = Options::leading(call.args, "a d E I J L n P s i? max-args max-procs delimiter");
    let names = || listing::names(&call.stdin, site);
    match options.value("I J i replace") {
        _ if command.is_empty() => Vec::new(),
        Some(slot) if !slot.text.is_empty() => for_each(command, &slot.text, names),
        Some(_) => for_each(command, "{}", names),
        None => for_each(&[command, &[Arg::literal("{}")]].concat(), "{}", names),
    }
}

/// The commands after `-exec` and `-execdir`, and the one that `-delete` amounts to.
fn find(args: &[Arg], site: &mut Site) -> Vec<Inner> {
    let removal = [Arg::literal("rm"), Arg::literal("{}")];
    let mut inner = Vec::new();
    for part in args.split(|arg| matches!(arg.text.as_str(), ";" | "+")) {
        let command = match part.iter().position(|arg| matches!(arg.text.as_str(), "-exec" | "-execdir" | "-delete")) {
            Some(at) if part[at].text == "-delete" => &removal,
            Some(at) => &part[at + 1..],
            None => continue,
        };
        let runs_elsewhere = part.iter().any(|arg| arg.text == "-execdir") && !site.disk.is_wary;
        let folder = runs_elsewhere.then(|| Arg::unknown("folder"));
        let calls = for_each(command, "{}", || site.disk.is_wary.then(|| find::search(args, site))?);
        inner.extend(calls.into_iter().map(|call| Inner { folder: folder.clone(), ..call }));
    }
    inner
}

/// The command with each of the names in place of `slot`. They are not looked for if it only reads.
fn for_each(command: &[Arg], slot: &str, names: impl FnOnce() -> Option<Vec<Arg>>) -> Vec<Inner> {
    let only_reads = command.split_first().is_none_or(|(program, args)| readers::only_reads(&program.text, args));
    let names = if only_reads { None } else { names() };
    let names = names.filter(|names| !names.is_empty()).unwrap_or_else(|| vec![Arg::unknown("")]);
    // Where the slot is one whole argument, a single call takes all the names.
    let is_whole = command.iter().filter(|arg| arg.text.contains(slot)).map(|arg| &arg.text).eq([slot]);
    let is_script = command.iter().any(|arg| arg.text == "-c");
    let call = |names: &[Arg]| {
        let args = command.iter().flat_map(|arg| fill(arg, slot, names)).collect();
        Inner { args, stdin: Stream::computed(), ..Inner::default() }
    };
    names.chunks(if is_whole && !is_script { names.len() } else { 1 }).take(MAX_CALLS).map(call).collect()
}

fn fill(arg: &Arg, slot: &str, names: &[Arg]) -> Vec<Arg> {
    let filled = |name: &Arg| {
        let form = if arg.is_known() && name.is_known() { Form::Literal } else { Form::Unknown };
        Arg { text: arg.text.replace(slot, &name.text), form }
    };
    if arg.text == slot {
        names.to_vec()
    } else if arg.text.contains(slot) {
        names.iter().map(filled).collect()
    } else {
        vec![arg.clone()]
    }
}
