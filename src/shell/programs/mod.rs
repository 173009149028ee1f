//! What a call of one program means. A program that is not listed may write anything.

pub mod builtins;
mod editors;
mod files;
mod git;
mod powershell;
mod readers;
mod sed;
mod unknown;
pub mod wrappers;

use super::Dialect;
use super::arg::Arg;
use super::ledger::Ledger;
use super::site::Site;
use super::stream::{Origin, Stream};

pub struct Call<'a> {
    /// The program's plain name. Empty if it is unknown, or could be any program.
    pub name: &'a str,
    /// The program as it was written.
    pub program: &'a Arg,
    pub args: &'a [Arg],
    pub stdin: Stream,
    pub dialect: Dialect,
}

impl<'a> Call<'a> {
    /// None if there is no program.
    pub fn new(words: &'a [Arg], stdin: Stream, dialect: Dialect, ledger: &mut Ledger) -> Option<Self> {
        let (program, args) = words.split_first()?;
        let name = match program.text.rsplit_once('/') {
            None if program.is_known() => &program.text,
            // `/bin/rm` very likely means what `rm` means, but that is not sure enough to count as only reading.
            Some((folder, name)) if folder.starts_with('/') && folder.ends_with("/bin") => {
                ledger.may_write_anything();
                name
            }
            _ => "",
        };
        Some(Self { name, program, args, stdin, dialect })
    }

    /// The lines of these files, or of standard input if there are none.
    fn input(self, files: &[&Arg], site: &Site) -> Stream {
        match files {
            [] => self.stdin,
            [only] if only.text == "-" => self.stdin,
            _ => site.read(files),
        }
    }
}

/// Notes what the call does, and returns its output.
pub fn run(call: Call, site: &mut Site) -> Stream {
    match (call.name, call.dialect) {
        ("git", _) => git::git(call.args, site),
        ("gh", _) => git::gh(call.args, site),
        (name, Dialect::PowerShell) if name != "rg" => powershell::run(call, site),
        ("sed" | "gsed", _) => editors::sed(call, site),
        ("awk" | "gawk" | "mawk", _) => editors::awk(call, site),
        ("jq", _) => editors::jq(call, site),
        ("perl" | "ruby" | "yq" | "sd", _) => editors::one_liner(call, site),
        ("tee" | "sponge", _) => files::tee(call, site),
        _ if readers::only_reads(call.name, call.args) => readers::output(call, site),
        _ if files::run(&call, site) => Stream::new(Origin::Given),
        _ => unknown::run(call, site),
    }
}
