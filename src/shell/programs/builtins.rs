//! Assignments, and the commands that change the shell itself.

use super::{Call, powershell};
use crate::model::words::among;
use crate::shell::Dialect;
use crate::shell::arg::{Arg, Options};
use crate::shell::disk::Disk;
use crate::shell::expand::Expander;
use crate::shell::ledger::Ledger;
use crate::shell::location::Location;
use crate::shell::scope::{Scope, steers_programs};
use crate::shell::syntax::Word;

/// Variables that may be set for one program without changing what it writes.
const HARMLESS_VARIABLES: &str = "IFS LANG LC_ALL LC_COLLATE LC_CTYPE NO_COLOR TZ";

/// Carries out the assignments of a simple command, and returns the words that call a program.
pub fn assign<'w>(words: &'w [Word], step: u32, scope: &mut Scope, disk: &Disk, ledger: &mut Ledger) -> &'w [Word] {
    let leading = words.iter().take_while(|word| word.assigned_name().is_some()).count();
    let (assignments, command) = words.split_at(leading);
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
    for word in words {
        if let Some(name) = word.assigned_name() {
            check_assignment(name, scope, disk, ledger);
            let values = Expander { scope, disk, step }.assigned(word);
            scope.variables.insert(name.into(), values.into());
        }
    }
    &[]
}

/// A variable that is set twice has a value that depends on the way taken, and a wrong guess could hide an option.
pub fn check_assignment(name: &str, scope: &Scope, disk: &Disk, ledger: &mut Ledger) {
    if scope.variables.contains_key(name) || steers_programs(name, disk) {
        ledger.may_write();
    }
}

/// False if the call is of something else.
pub fn run(call: &Call, scope: &mut Scope, disk: &Disk, ledger: &mut Ledger) -> bool {
    let name = if call.dialect == Dialect::PowerShell { powershell::as_builtin(call.name) } else { call.name };
    let operands = || Options::parse(call.args, "").operands;
    match name {
        "cd" | "pushd" => {
            let folder = destination(operands().first().copied(), scope, disk);
            if name == "pushd" {
                scope.pushed.push(scope.cwd.clone());
            }
            ledger.enter(&folder);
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
            }
        }
        "shift" => scope.forget("@"),
        "wait" => scope.has_jobs &= !call.args.is_empty(),
        "exit" | "return" => ledger.may_have_exited |= call.args.first().is_none_or(|status| status.text == "0"),
        "trap" => {
            ledger.may_write_anything();
            ledger.may_undo = true;
        }
        _ => return false,
    }
    true
}

/// A folder that does not exist is entered all the same: an earlier step may make it.
fn destination(operand: Option<&Arg>, scope: &Scope, disk: &Disk) -> Location {
    let names = match operand {
        Some(operand) if operand.text == "-" => return scope.previous.clone(),
        Some(operand) => disk.glob(&scope.cwd, operand, &disk.entries),
        None => scope.value("HOME", disk).to_vec(),
    };
    if let [name] = &names[..] { disk.locate(&scope.cwd, name) } else { Location::lost() }
}
