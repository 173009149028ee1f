//! Programs that copy, move, remove and create files.

use std::path::Path;

use super::Call;
use crate::model::hints::Intent;
use crate::model::path::file_name;
use crate::shell::arg::{Arg, Form, Options};
use crate::shell::location::{Location, is_sink};
use crate::shell::site::Site;
use crate::shell::stream::{Mode, Origin, Stream};

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Copy,
    Move,
}

/// False if the call is of something else.
pub fn run(call: &Call, site: &mut Site) -> bool {
    let parse = |valued| Options::parse(call.args, valued);
    match call.name {
        "rm" | "unlink" => remove(&parse(""), site),
        "shred" => site.change(&parse("n s iterations size").operands, Intent::Shred),
        "truncate" => site.change(&parse("s r size reference").operands, Intent::Empty),
        "cp" | "mv" if parse("").has("n no-clobber") => return false,
        "cp" | "ln" => copy_or_move(call.args, Transfer::Copy, site),
        "mv" => copy_or_move(call.args, Transfer::Move, site),
        "touch" => touch(&parse("d r t date reference").operands, site),
        "chmod" => {
            // The mode comes first, and may look like an option.
            let mode = call.args.iter().position(|arg| !matches!(arg.text.as_str(), "-R" | "-f" | "-v" | "--"));
            touch(&Vec::from_iter(&call.args[mode.map_or(0, |mode| mode + 1)..]), site);
        }
        "mkdir" => {
            for folder in site.files(&parse("m mode").operands) {
                site.disk.work.spend(16 * folder.weight());
                site.ledger.made_folders.extend(folder.path().into_iter().flat_map(Path::ancestors).map(Into::into));
            }
        }
        _ => return false,
    }
    site.ledger.may_write();
    true
}

fn remove(options: &Options, site: &mut Site) {
    let is_recursive = options.has("r R recursive");
    for name in site.glob(&options.operands) {
        let file = site.locate(&name);
        match site.disk.link_target(&file) {
            // A slash at the end leads through a symlink.
            Some(target) if is_recursive && name.text.ends_with('/') => site.name(&target, Intent::Remove),
            None if !is_recursive && name.form != Form::Files && site.is_folder(&file) => {}
            _ => site.name(&file, Intent::Remove),
        }
    }
}

fn touch(names: &[&Arg], site: &mut Site) {
    for file in site.files(names) {
        if !site.is_folder(&file) {
            site.name(&file, Intent::Mention);
        }
    }
}

pub fn tee(call: Call, site: &mut Site) -> Stream {
    let options = Options::parse(call.args, "");
    let mode = match call.name {
        _ if options.has("a append") => Mode::Append,
        "sponge" => Mode::Replace,
        _ => Mode::Truncate,
    };
    site.ledger.may_write();
    for name in &options.operands {
        site.write(name, &call.stdin, mode);
    }
    call.stdin
}

pub fn copy_or_move(args: &[Arg], how: Transfer, site: &mut Site) {
    let options = Options::parse(args, "t S m o g target-directory suffix");
    let names = site.glob(&options.operands);
    if let Some(folder) = options.value("t target-directory") {
        transfer(&names, &folder.derive(format!("{}/", folder.text)), how, site);
    } else if let [source, destination] = &names[..]
        && options.has("T no-target-directory")
    {
        transfer_one(source, site.locate(destination), how, site);
    } else if let [sources @ .., destination] = &names[..] {
        transfer(sources, destination, how, site);
    }
}

/// `destination` is the new name, or a folder to put the sources in.
pub fn transfer(sources: &[Arg], destination: &Arg, how: Transfer, site: &mut Site) {
    if is_sink(&destination.text) {
        return;
    }
    let target = site.locate(destination);
    // `mv old new/` renames a folder if `new` does not exist.
    let must_be_folder = |source: &Arg| destination.text.ends_with('/') && !site.is_folder(&site.locate(source));
    if let [source] = sources
        && !must_be_folder(source)
        && !site.is_folder(&target)
    {
        return transfer_one(source, target, how, site);
    }
    for source in sources {
        match file_name(source.text.trim_end_matches('/')) {
            // `cp -r a/. b` replaces only those entries of `b` that `a` has too.
            "." | ".." => {
                for (name, _) in site.disk.list(&site.locate(source), &site.disk.entries) {
                    site.name(&site.disk.locate(&target, &Arg::literal(name)), Intent::Overwrite);
                }
            }
            name => transfer_one(source, site.disk.locate(&target, &source.derive(name)), how, site),
        }
    }
}

fn transfer_one(source: &Arg, destination: Location, how: Transfer, site: &mut Site) {
    let from = site.locate(source);
    let origin = if source.text == "/dev/null" { Origin::Nothing } else { Origin::Given };
    let content = site.content(&from, origin);
    if how == Transfer::Move {
        site.name(&from, Intent::Move);
    }
    site.store(destination, &content, Mode::Replace);
}
