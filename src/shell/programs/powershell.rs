//! PowerShell's common commands, under their names and their aliases.

use super::cmdlets::{Parameters, with_wildcards};
use super::files::{self, Transfer};
use super::{Call, listing, readers, unknown};
use crate::model::hints::Intent;
use crate::model::words::among;
use crate::shell::arg::{Arg, may_have_option};
use crate::shell::site::Site;
use crate::shell::stream::{Mode, Origin, Stream};

const READERS: &str = "get-childitem gci ls dir get-item gi get-itemproperty get-location gl pwd get-command gcm \
    get-date get-filehash get-process test-path resolve-path split-path join-path compare-object measure-object measure \
    group-object convertfrom-json convertto-json write-host out-null start-sleep";
/// Readers that pass on lines of their input.
const FILTERS: &str = "select-object select where-object where ? sort-object format-table ft format-list fl out-string";

/// The POSIX builtin that does the same, or nothing.
pub fn as_builtin(name: &str) -> &'static str {
    match name.to_ascii_lowercase().as_str() {
        "set-location" | "sl" | "cd" | "chdir" => "cd",
        "push-location" | "pushd" => "pushd",
        "pop-location" | "popd" => "popd",
        _ => "",
    }
}

pub fn run(call: Call, site: &mut Site) -> Stream {
    let args: Vec<Arg> = call.args.iter().map(with_wildcards).collect();
    let parameters = Parameters::parse(&args);
    let name = call.name.to_ascii_lowercase();
    let is_removal = among("remove-item ri rm del erase rd rmdir", &name);
    let paths = &parameters.positional[..];
    match name.as_str() {
        "get-content" | "gc" | "cat" | "type" => return site.read(paths),
        "select-string" | "sls" => {
            return Stream { may_be_empty: true, ..call.input(paths, site).sifted() };
        }
        "write-output" | "echo" if call.args.is_empty() => return call.stdin,
        "write-output" | "echo" => return readers::printed(call.args),
        // Outside Windows, `sort` is the system's own.
        "sort" if !may_have_option(call.args, "o", "output compress-program") => {
            return call.stdin.filtered(Origin::Computed);
        }
        "where-object" | "where" | "?" if only_excludes(call.args) => return call.stdin.filtered(Origin::Computed),
        name if among(FILTERS, name) => return call.stdin.sifted(),
        name if among(READERS, name) => return Stream::computed(),
        _ if is_removal && site.disk.is_wary && !parameters.has("whatif include filter") => {
            site.change(paths, Intent::Remove);
            if paths.is_empty() {
                let piped = listing::names(&call.stdin, site).unwrap_or_else(|| vec![Arg::unknown("")]);
                site.change(&Vec::from_iter(&piped), Intent::Remove);
            }
        }
        // With these, the paths do not tell which files are changed.
        _ if parameters.has("whatif include exclude filter") || paths.is_empty() => return unknown::run(call, site),
        _ if is_removal => site.change(paths, Intent::Remove),
        "clear-content" | "clc" => site.change(paths, Intent::Empty),
        "copy-item" | "cpi" | "cp" | "copy" => transfer(&parameters, Transfer::Copy, site),
        "move-item" | "mi" | "mv" | "move" => transfer(&parameters, Transfer::Move, site),
        "add-content" | "ac" => site.write(paths[0], &call.stdin, Mode::Append),
        "new-item" | "ni"
            if site.disk.is_wary && parameters.has("force") && !site.is_folder(&site.locate(paths[0])) =>
        {
            site.change(&paths[..1], Intent::Overwrite);
            site.ledger.may_write_anything();
        }
        "out-file" if parameters.has("append") => site.write(paths[0], &call.stdin, Mode::Append),
        "out-file" => site.write(paths[0], &call.stdin, Mode::Truncate),
        "set-content" => {
            let value = parameters.value("value").or(paths.get(1).copied());
            let content = value.map_or(call.stdin, |value| readers::printed(std::slice::from_ref(value)));
            site.write(paths[0], &content, Mode::Replace);
        }
        _ => return unknown::run(call, site),
    }
    site.ledger.may_write();
    Stream::default()
}

/// Whether a filter only excludes, and so lets nearly all through.
fn only_excludes(args: &[Arg]) -> bool {
    let operators: Vec<String> = args.iter().filter(|arg| arg.is_option()).map(|arg| arg.text.to_lowercase()).collect();
    !operators.is_empty() && operators.iter().all(|operator| among("-ne -notlike -notmatch -notin -and", operator))
}

fn transfer(parameters: &Parameters, how: Transfer, site: &mut Site) {
    let mut sources = parameters.positional.clone();
    if let Some(destination) = parameters.value("destination dest").or_else(|| sources.pop()) {
        files::transfer(&site.glob(&sources), destination, how, site);
    }
}
