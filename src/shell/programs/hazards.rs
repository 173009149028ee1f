//! Programs whose targets serve only for keeping and asking: mirrors, downloads, and those that overwrite disks.

use super::Call;
use super::cmdlets::Parameters;
use super::files::{self, Transfer};
use crate::model::hints::Intent;
use crate::model::path::file_name;
use crate::model::path::windows::has_drive;
use crate::shell::arg::{Arg, Options};
use crate::shell::location::Location;
use crate::shell::site::Site;
use crate::shell::{Entry, pattern};

/// Notes what the call may destroy. False if it is of some other program.
pub fn run(call: &Call, site: &mut Site) -> bool {
    let args = call.args;
    let first = args.first().map_or("", |arg| &arg.text);
    match call.name.to_ascii_lowercase().as_str() {
        "rsync" => rsync(args, site),
        "robocopy" => robocopy(args, site),
        "install" => files::copy_or_move(args, Transfer::Copy, site),
        "rimraf" => site.change(&Options::parse(args, "").operands, Intent::Remove),
        "npx" | "bunx" | "npm" | "pnpm" | "yarn" => {
            let operands = Options::parse(args, "").operands;
            let mut words = operands.into_iter().skip_while(|word| matches!(word.text.as_str(), "exec" | "dlx"));
            if words.next().is_none_or(|program| program.text != "rimraf") {
                return false;
            }
            site.change(&words.collect::<Vec<_>>(), Intent::Remove);
        }
        "format" if first.contains(':') => remove_drive(args.first(), site),
        "format-volume" => remove_drive(Parameters::parse(args).value("driveletter"), site),
        program => {
            let Some(target) = overwritten(program, args) else { return false };
            site.change(&[&target], Intent::Overwrite);
        }
    }
    site.ledger.may_write_anything();
    true
}

fn remove_drive(letter: Option<&Arg>, site: &mut Site) {
    let root = letter.map(|letter| letter.derive(format!("{}:/", letter.text.trim_end_matches([':', '/']))));
    site.change(&Vec::from_iter(&root), Intent::Remove);
}

fn overwritten(program: &str, args: &[Arg]) -> Option<Arg> {
    let first = args.first()?;
    match program {
        "dd" => args.iter().find_map(|arg| Some(arg.derive(arg.text.strip_prefix("of=")?))),
        "curl" => Options::parse(args, "o output").value("o output").cloned(),
        "wget" => Options::parse(args, "O output-document").value("O output-document").cloned(),
        "diskutil" if first.text.to_lowercase().starts_with("erase") => args.last().cloned(),
        "wipefs" if args.len() > 1 => args.last().cloned(),
        _ if program.starts_with("mkfs") || program == "blkdiscard" => args.last().cloned(),
        _ => None,
    }
}

fn rsync(args: &[Arg], site: &mut Site) {
    let options = Options::parse(args, "e f T rsh filter exclude include exclude-from include-from files-from");
    let names = site.glob(&options.operands);
    let [sources @ .., destination] = &names[..] else { return };
    let host = destination.text.split('/').next().unwrap_or_default();
    if options.has("n dry-run list-only") || (host.contains(':') && !has_drive(&destination.text)) {
        return;
    }
    let deletes = options.has("del delete delete-before delete-during delete-delay delete-after delete-excluded");
    let excluded: Vec<&str> = options.values("exclude").map(|name| name.text.trim_matches('/')).collect();
    for source in sources {
        // With a slash at its end, a source stands for what is in it.
        let source = source.derive(format!("{}{}", source.text, if source.text.ends_with('/') { "." } else { "" }));
        files::transfer(std::slice::from_ref(&source), destination, Transfer::Copy, site);
        if deletes {
            let name = file_name(&source.text);
            let name = source.derive(if name == ".." { "." } else { name });
            purge(site.locate(&source), site.disk.locate(&site.locate(destination), &name), &excluded, site);
        }
    }
}

fn robocopy(args: &[Arg], site: &mut Site) {
    let [source, destination, rest @ ..] = args else { return };
    let has = |switch: &str| rest.iter().any(|arg| arg.text.trim_start_matches('/').eq_ignore_ascii_case(switch));
    if has("l") {
        return;
    }
    files::transfer(&[source.derive(format!("{}/.", source.text))], destination, Transfer::Copy, site);
    if has("mir") || has("purge") {
        purge(site.locate(source), site.locate(destination), &[], site);
    }
}

/// Names all that the destination has and the source lacks. A source that cannot be listed may lack anything.
fn purge(source: Location, destination: Location, excluded: &[&str], site: &mut Site) {
    let disk = site.disk;
    let mut waiting = vec![(source, destination)];
    while let Some((source, destination)) = waiting.pop() {
        let entries = disk.list(&destination, &disk.entries_to_search);
        let inside = |folder, name: &str| disk.locate(folder, &Arg::literal(name));
        disk.note_bulk(&destination, entries.iter().map(|(name, _)| inside(&destination, name)));
        for (name, entry) in entries.iter().filter(|(name, _)| !excluded.iter().any(|part| pattern::fits(part, name))) {
            let (from, to) = (inside(&source, name), inside(&destination, name));
            if disk.entry(&from).is_none() && !disk.work.is_spent() {
                site.name(&to, Intent::Remove);
            } else if *entry == Entry::Folder {
                waiting.push((from, to));
            }
        }
    }
}
