//! Assignments, and the commands that change the shell itself.

use super::{Call, powershell};
use crate::model::words::among;
use crate::shell::arg::{Arg, Options};
use crate::shell::disk::Disk;
use crate::shell::expand::Expander;
use crate::shell::ledger::{self, Ledger};
use crate::shell::location::Location;
use crate::shell::scope::{Scope, steers_programs};
use crate::shell::syntax::{Chain, Piece, Word};

/// Variables that may be set for one program without changing what it writes.
const HARMLESS_VARIABLES: &str = "IFS LANG LC_ALL LC_COLLATE LC_CTYPE NO_COLOR TZ";

/// `[[` and `case` are parsed as `:`, and PowerShell's conditions as `Write-Output`.
const TESTS: &str = "[ test : test-path write-output";

/// Carries out the assignments of a simple command, and returns the words that call a program.
pub fn assign<'w>(words: &'w [Word], step: u32, scope: &mut Scope, disk: &Disk, ledger: &mut Ledger) -> &'w [Word] {
    let leading = words.iter().take_while(|word| word.assigned_name().is_some()).count();
    let (assignments, command) = words.split_at(leading);
    heed_tests(command, scope, disk);
    match command.first().map(Word::bare) {
        None => {}
        Some(Some("export" | "local" | "declare" | "typeset" | "readonly")) => ledger.may_write(),
        Some(_) => {
            if !assignments.iter().filter_map(Word::assigned_name).all(|name| among(HARMLESS_VARIABLES, name)) {
                ledger.may_write();
            }
            return command;
        }
    }
    // As in `export $(cat .env)`.
    scope.has_unseen_variables |= command.iter().any(|word| word.assigned_name().is_none() && word.bare().is_none());
    for word in words {
        if let Some(name) = word.assigned_name() {
            check_assignment(name, scope, disk, ledger);
            let values = Expander { scope, disk, step }.assigned(word);
            scope.variables.insert(name.into(), values.into());
        }
    }
    &[]
}

/// A script that tests a variable is taken to go on only if that is set.
fn heed_tests(command: &[Word], scope: &mut Scope, disk: &Disk) {
    let is_test = command.first().and_then(Word::bare).is_none_or(|name| among(TESTS, &name.to_ascii_lowercase()));
    for word in command.iter().filter(|_| is_test) {
        let mut pieces = word.0.iter().filter(|piece| !matches!(piece, Piece::Quoted(text) if text.is_empty()));
        match (pieces.next_back(), pieces.next()) {
            (Some(Piece::Variable { name, .. }), _) if name == "#" && scope.value("@", disk).is_empty() => {
                scope.forget("@")
            }
            // In PowerShell's `[string]$name`, the type comes first.
            (Some(Piece::Variable { name, .. } | Piece::VariableOr { name, .. }), before)
                if before.is_none_or(|piece| matches!(piece, Piece::Bare(text) if text.starts_with('[')))
                    && scope.value(name, disk).iter().all(|value| value.text.is_empty()) =>
            {
                scope.forget(name);
            }
            _ => {}
        }
    }
}

/// The variable of a `read` that takes whole lines.
pub fn variable_of_read(chain: &Chain) -> Option<&str> {
    let command = chain.pipelines.first()?.commands.first()?;
    let mut words = command.words().into_iter().filter_map(Word::bare).filter(|word| !word.contains(['=', '-']));
    match (words.next()?, words.next()?, words.next()) {
        ("read", variable, None) => Some(variable),
        _ => None,
    }
}

/// A variable that is set twice has a value that depends on the way taken, and a wrong guess could hide an option.
pub fn check_assignment(name: &str, scope: &Scope, disk: &Disk, ledger: &mut Ledger) {
    if scope.variables.contains_key(name) || steers_programs(name, disk) {
        ledger.may_write();
    }
}

/// False if the call is of something else.
pub fn run(call: &Call, scope: &mut Scope, disk: &Disk, ledger: &mut Ledger) -> bool {
    let name = if disk.is_posix() { call.name } else { powershell::as_builtin(call.name) };
    let operands = || Options::parse(call.args, "").operands;
    match name {
        "cd" | "pushd" => {
            let folder = destination(operands().first().copied(), scope, disk);
            if name == "pushd" {
                scope.pushed.push(scope.cwd.clone());
            }
            if let Some(path) = folder.path() {
                ledger::add(&mut ledger.hints.entered, path.to_owned());
            }
            scope.enter(folder);
        }
        "popd" => {
            let folder = scope.pushed.pop().unwrap_or_else(Location::lost);
            scope.enter(folder);
        }
        "read" | "unset" => {
            for variable in Options::parse(call.args, "d n p t u").operands {
                if !variable.is_known() {
                    ledger.may_write();
                }
                check_assignment(&variable.text, scope, disk, ledger);
                scope.forget(&variable.text);
                if name == "unset" && disk.is_wary {
                    scope.set(&variable.text, Arg::literal(""));
                }
            }
        }
        "shift" => scope.forget("@"),
        "wait" => scope.has_jobs &= !call.args.is_empty(),
        "exit" | "return" => ledger.may_have_exited |= call.args.first().is_none_or(|status| status.text == "0"),
        "trap" => {
            ledger.may_undo_anything();
            scope.traps.extend(operands().first().copied().filter(|_| disk.is_wary).cloned());
        }
        _ => {
            note_settings(call, scope);
            return false;
        }
    }
    true
}

/// What a call of `set` or its like says about the variables from here on.
fn note_settings(call: &Call, scope: &mut Scope) {
    match call.name {
        "set" => {
            let options = Options::parse(call.args, "o");
            let has = |letter, name| options.has(letter) || options.values("o").any(|value| value.text == name);
            scope.stops_at_unset |= has("u", "nounset");
            scope.stops_at_failure |= has("e", "errexit");
            scope.has_unseen_variables |= options.before_dashes.is_some();
        }
        "printf" => scope.has_unseen_variables |= call.args.first().is_some_and(|arg| arg.text == "-v"),
        name => scope.has_unseen_variables |= among("getopts mapfile readarray let", name),
    }
}

/// A folder that does not exist is entered all the same: an earlier step may make it.
fn destination(operand: Option<&Arg>, scope: &Scope, disk: &Disk) -> Location {
    let names = match operand {
        Some(operand) if operand.text == "-" => return scope.previous.clone(),
        Some(operand) if operand.text.is_empty() => return scope.cwd.clone(),
        Some(operand) => disk.glob(&scope.cwd, operand, &disk.entries),
        None => scope.value("HOME", disk).to_vec(),
    };
    if let [name] = &names[..] { disk.locate(&scope.cwd, name) } else { Location::lost() }
}
