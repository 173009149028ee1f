//! Programs that make one folder like another: rsync and robocopy.

use super::files::{self, Transfer};
use crate::model::hints::Intent;
use crate::model::path::file_name;
use crate::model::path::windows::has_drive;
use crate::shell::arg::{Arg, Options};
use crate::shell::location::Location;
use crate::shell::site::Site;
use crate::shell::{Entry, pattern};

pub fn rsync(args: &[Arg], site: &mut Site) {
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

pub fn robocopy(args: &[Arg], site: &mut Site) {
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
