//! What a call of one program means. A program that is not listed may write anything.

pub mod builtins;
mod cmdlets;
mod editors;
mod files;
mod find;
mod git;
mod hazards;
pub mod listing;
mod powershell;
mod readers;
pub mod scripts;
mod sed;
mod unknown;
pub mod wrappers;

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
}

impl<'a> Call<'a> {
    /// None if there is no program.
    pub fn new(words: &'a [Arg], stdin: Stream, ledger: &mut Ledger) -> Option<Self> {
        let (program, args) = words.split_first()?;
        let name = match program.text.rsplit_once('/') {
            None if let Some(name) = program.text.strip_suffix(".exe") => {
                ledger.may_write_anything();
                name
            }
            None if program.is_known() => &program.text,
            // `/bin/rm` very likely means what `rm` means, but that is not sure enough to count as only reading.
            Some((folder, name)) if folder.starts_with('/') && folder.ends_with("/bin") => {
                ledger.may_write_anything();
                name
            }
            _ => "",
        };
        Some(Self { name, program, args, stdin })
    }

    /// The lines of these files, or of standard input if there are none.
    fn input(self, files: &[&Arg], site: &mut Site) -> Stream {
        match files {
            [] => self.stdin,
            [only] if only.text == "-" => self.stdin,
            _ => site.read(files),
        }
    }
}

/// Notes what the call does, and returns its output.
pub fn run(call: Call, site: &mut Site) -> Stream {
    let listing = listing::of(&call, site);
    let output = effects(call, site);
    if listing.is_some() { Stream { listing, ..output } } else { output }
}

fn effects(call: Call, site: &mut Site) -> Stream {
    match call.name {
        "git" => git::git(call.args, site),
        "gh" => git::gh(call.args, site),
        _ if site.disk.is_wary && hazards::run(&call, site) => Stream::computed(),
        name if !site.disk.is_posix() && name != "rg" => powershell::run(call, site),
        "sed" | "gsed" => editors::sed(call, site),
        "awk" | "gawk" | "mawk" => editors::awk(call, site),
        "jq" => editors::jq(call, site),
        "perl" | "ruby" | "yq" | "sd" => editors::one_liner(call, site),
        "tee" | "sponge" => files::tee(call, site),
        _ if readers::only_reads(call.name, call.args) => readers::output(call, site),
        _ if files::run(&call, site) => Stream::new(Origin::Given),
        _ => unknown::run(call, site),
    }
}
