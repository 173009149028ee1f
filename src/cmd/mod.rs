//! The command line: one module for each command.

mod audit;
mod bisect;
mod blame;
mod catch_up;
mod diff;
mod filter;
mod forget;
mod here;
mod hook;
mod invocation;
mod log;
mod observe;
mod output;
mod pager;
mod pick;
mod redo;
mod refusal;
mod report;
mod restore;
mod review;
mod scope;
mod secrecy;
mod session_state;
mod sessions;
mod setup;
mod show;
mod take_back;
mod undo;
mod when;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser};

use self::setup::{doctor, install, uninstall};
use crate::host::env;

/// A safety net under a coding agent: it checks each edit, tells of lost work, and can undo a turn.
#[derive(Parser)]
#[command(
    name = "hookguard",
    version,
    after_help = "Example:
  hookguard install     # once
  hookguard sessions    # what happened
  hookguard diff        # what the latest turn changed
  hookguard undo        # take it back"
)]
enum Command {
    /// Register the hook with an agent, and test it
    Install(install::Args),
    /// Remove the hook from an agent's settings
    Uninstall(uninstall::Args),
    /// Check that the hook is installed, running and healthy
    Doctor(doctor::Args),
    /// List the latest sessions and turns, with what each changed and any fault
    Sessions(sessions::Args),
    /// Show what the latest turn, a session, or all since a time changed
    Diff(diff::Args),
    /// Say which turn wrote each line of a file
    Blame(blame::Args),
    /// Find the first turn after which a command fails
    Bisect(bisect::Args),
    /// Take back the latest turn, a session, or all since a time
    Undo(undo::Args),
    /// Take back the latest undo or restore
    Redo(redo::Args),
    /// Put back what a call replaced, or a file as it once was
    Restore(restore::Args),
    /// Destroy every kept version of a file or folder
    Forget(forget::Args),
    /// Give a file's history, or list the log's records
    Log(log::Args),
    /// Tell the story of one call or turn, with its prompt, commands and diff
    Show(show::Args),
    /// Sum up what became of the agent's changes
    Report(report::Args),
    /// Measure failures and rework in past transcripts
    Audit(audit::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  hookguard completions bash > ~/.local/share/bash-completion/completions/hookguard"
    )]
    Completions { shell: clap_complete::Shell },
    /// Serve one hook event from standard input, as an agent sends it
    #[command(after_help = "Example:\n  hookguard hook < payload.json")]
    Hook,
}

/// Returns the exit status.
pub fn main() -> u8 {
    // The hook never meets clap, whose exit status for a usage error would block the tool call.
    let mut words = std::env::args_os().skip(1);
    let is_hook = match words.next() {
        Some(first) => first == "hook" && !words.any(|word| word == "--help" || word == "-h"),
        None => !io::stdin().is_terminal(),
    };
    if is_hook {
        return hook::run();
    }
    match run(Command::parse()) {
        Ok(status) => (status != ExitCode::SUCCESS).into(),
        Err(error) if error.chain().any(is_closed_pipe) => 0,
        Err(error) => {
            let _ = writeln!(io::stderr(), "hookguard: {error:#}");
            1
        }
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    mind_bisect(&command)?;
    match command {
        Command::Install(args) => install::run(args),
        Command::Uninstall(args) => uninstall::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Sessions(args) => sessions::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Blame(args) => blame::run(args),
        Command::Bisect(args) => bisect::run(args),
        Command::Report(args) => report::run(args),
        Command::Log(args) => log::run(args),
        Command::Show(args) => show::run(args),
        Command::Undo(args) => undo::run(args),
        Command::Redo(args) => redo::run(args),
        Command::Restore(args) => restore::run(args),
        Command::Forget(args) => forget::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Hook => Ok(hook::run().into()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "hookguard", &mut script);
            io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// While a bisect has the files in an earlier state, a command that looks at them would take that for a person's work.
fn mind_bisect(command: &Command) -> anyhow::Result<()> {
    let Some(reminder) = bisect::reminder() else { return Ok(()) };
    match command {
        Command::Bisect(_) => {}
        Command::Diff(_)
        | Command::Blame(_)
        | Command::Undo(_)
        | Command::Redo(_)
        | Command::Restore(_)
        | Command::Forget(_) => {
            anyhow::bail!(reminder)
        }
        _ => note(&reminder),
    }
    Ok(())
}

fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
    kind.or_else(|| cause.downcast_ref::<serde_json::Error>()?.io_error_kind()) == Some(io::ErrorKind::BrokenPipe)
}

/// Says something on standard error, beside a command's output.
fn note(text: &str) {
    // With no one to hear it, the rest of the output still stands.
    let _ = writeln!(io::stderr(), "hookguard: {text}");
}

fn state_dir() -> anyhow::Result<PathBuf> {
    env::state_dir().context("neither HOME nor XDG_STATE_HOME is set, so there is no state directory")
}

fn project() -> anyhow::Result<PathBuf> {
    Ok(env::project(&std::env::current_dir().context("cannot find the current directory")?))
}
