//! Programs that copy, move, remove, fetch or patch files.

use std::path::{Path, PathBuf};

use super::Call;
use crate::model::path::file_name;
use crate::model::plan::{Intent, Reach};
use crate::shell::Entry;
use crate::shell::flow::{Flow, Origin, UNKNOWN, is_known, is_unlisted};
use crate::shell::ledger::Place;
use crate::shell::options::Options;
use crate::shell::paths::{is_known_path, join, locate};
use crate::shell::redirect::Mode;
use crate::shell::state::Shell;

/// The files that a unified diff names, without their first `strip` components.
fn patched(diff: &str, strip: usize) -> impl Iterator<Item = &str> {
    diff.lines().zip(diff.lines().skip(1)).flat_map(move |(one, next)| {
        let names = match (one.strip_prefix("--- "), next.strip_prefix("+++ ")) {
            (Some(old), Some(new)) => Some([(old, strip), (new, strip)]),
            _ => one.strip_prefix("rename from ").zip(next.strip_prefix("rename to ")).map(|(a, b)| [(a, 0), (b, 0)]),
        };
        let names = names.into_iter().flatten().filter(|(name, _)| !name.starts_with("/dev/null"));
        names.filter_map(|(name, strip)| name.split('\t').next()?.splitn(strip.saturating_add(1), '/').last())
    })
}

impl Shell<'_> {
    pub(super) fn file_tool(&mut self, call: &mut Call) -> Option<Flow> {
        let parse = |valued| Options::parse(call.args, valued);
        match call.name {
            "rm" | "unlink" | "shred" | "trash" | "rimraf" => {
                let options = parse("");
                let folders = options.has("r R recursive") || matches!(call.name, "trash" | "rimraf");
                options.operands.iter().for_each(|name| self.remove(name, folders, call.place));
            }
            "cp" | "mv" | "ln" | "install" | "rsync" => self.copy_or_move(call),
            "mkdir" => {
                for name in parse("m mode").operands {
                    let path = self.path(name);
                    self.make_folder(&path);
                }
            }
            "touch" | "truncate" => {
                for name in parse("d t r s date reference size").operands {
                    self.fill(name, &Flow::default(), Mode::Append, call.place);
                }
            }
            "tee" | "sponge" => {
                let (options, input) = (parse(""), self.input(call, &[]));
                let mode = if call.name == "tee" { Mode::Truncate } else { Mode::Replace };
                let mode = if options.has("a append") { Mode::Append } else { mode };
                options.operands.iter().for_each(|name| self.fill(name, &input, mode, call.place));
                return Some(input);
            }
            "dd" => {
                let value = |key| call.args.iter().find_map(|arg| arg.strip_prefix(key));
                let mut input = self.input(call, value("if=").as_slice()).obscured(Origin::Literal);
                let Some(name) = value("of=") else { return Some(input) };
                input.origin = Origin::Literal;
                self.fill(name, &input, Mode::Replace, call.place);
            }
            "curl" | "wget" => {
                self.download(call);
                return Some(Flow::unknown());
            }
            "patch" => {
                let options = parse("p i o d strip input output directory");
                if !options.has("dry-run check C") {
                    let diff =
                        self.input(call, options.value("i input").or(options.operands.get(1).copied()).as_slice());
                    let named = options.value("o output").or(options.operands.first().copied());
                    self.patch(&diff, &options, named, usize::MAX, call.place);
                }
                return Some(Flow::unknown());
            }
            _ => return None,
        }
        Some(Flow::default())
    }

    pub(super) fn fill(&mut self, name: &str, content: &Flow, mode: Mode, place: Place) {
        let path = self.path(name);
        self.store(&path, content, mode, place);
    }

    fn make_folder(&mut self, path: &Path) {
        if self.spend(path.as_os_str().len() * path.components().count()) {
            self.folders.extend(path.ancestors().map(Path::to_owned));
        }
    }

    fn is_folder(&mut self, path: &Path) -> bool {
        self.folders.contains(path) || self.disk.entry(path) == Some(Entry::Folder)
    }

    /// The files in a folder, relative to it.
    fn files_in(&mut self, folder: &Path) -> Vec<String> {
        let skips = self.disk.skips;
        let names = self.disk.files(folder, "", &|_| true);
        if self.disk.skips > skips {
            self.ledger.widen(Reach::Unknown);
        }
        names
    }

    /// Marks a file that is there, or with `folders` all in a folder, as removed or put back.
    pub fn remove(&mut self, name: &str, folders: bool, place: Place) {
        let path = self.path(name);
        match self.disk.entry(&path) {
            _ if name.is_empty() => {}
            Some(Entry::Folder) if folders => {
                self.files_in(&path).iter().for_each(|name| self.write(&path.join(name), Intent::Other, place));
            }
            Some(Entry::File) => self.write(&path, Intent::Other, place),
            None if self.ledger.has(&path) || !is_known_path(&path) => self.write(&path, Intent::Other, place),
            // The pattern may match in a folder that no glob enters.
            None if name.contains('*') => self.ledger.widen(Reach::Unknown),
            _ => {}
        }
    }

    pub(super) fn copy_or_move(&mut self, call: &Call) {
        let valued = match call.name {
            "install" => "t m o g target-directory mode owner group",
            "rsync" => "e exclude include",
            _ => "t S target-directory suffix",
        };
        let mut options = Options::parse(call.args, valued);
        if call.name == "install" && options.has("d directory") || call.name == "rsync" && options.has("n dry-run") {
            return;
        }
        let into = options.value("t target-directory").filter(|_| call.name != "rsync");
        let alone = (call.name == "ln" && options.operands.len() == 1).then_some(".");
        let Some(to) = into.or(alone).or_else(|| options.operands.pop()) else { return };
        self.ledger.may_undo |= !is_known(to) && !options.operands.iter().all(|from| is_known(from));
        if call.name == "rsync" || !is_known(to) {
            self.ledger.widen(Reach::Unknown);
        }
        let remote = |name: &str| call.name == "rsync" && name.contains(':');
        let path = self.path(to);
        let is_folder = !options.has("T no-target-directory") && (to.ends_with('/') || self.is_folder(&path));
        // A search that was not made yet may stand for both ends.
        if options.operands.is_empty() && !is_known(to) {
            self.write(&path, Intent::Other, call.place);
        }
        for from in options.operands.iter().filter(|from| !remote(from) && !remote(to)) {
            let contents_only = from.ends_with("/.") || call.name == "rsync" && from.ends_with('/');
            let name = if is_folder && !contents_only { file_name(from.trim_end_matches('/')) } else { "" };
            let to = locate(&path, name);
            match call.name {
                "ln" => self.store(&to, &Flow::literal(UNKNOWN), Mode::Replace, call.place),
                _ => self.transfer(from, &to, call.name == "mv", call.place),
            }
        }
        if options.has("delete") && !remote(to) {
            self.remove(to, true, call.place);
        }
    }

    /// Where a file goes that is copied to a path, which may be a folder.
    pub fn destination(&mut self, from: &str, to: &str) -> PathBuf {
        let to = self.path(to);
        if self.is_folder(&to) { to.join(file_name(from)) } else { to }
    }

    pub fn transfer(&mut self, from: &str, to: &Path, moves: bool, place: Place) {
        let source = self.path(from);
        if self.is_folder(&source) {
            self.make_folder(to);
            for name in self.files_in(&source) {
                if moves {
                    self.write(&source.join(&name), Intent::Other, place.part(0));
                }
                self.write(&to.join(name), Intent::Other, place.part(0));
            }
        } else if !from.contains('*') || !is_known(from) || self.disk.entry(&source).is_some() {
            let mut content = self.read(&source);
            if !self.contents.contains_key(&source) {
                content.origin = Origin::Literal;
            }
            self.ledger.lacks_targets |= is_unlisted(from);
            // The destination's own step, so that an edit through a temp file is judged alone.
            self.store(to, &content, Mode::Replace, place);
            if moves {
                self.remove(from, false, place.part(0));
            }
        }
    }

    fn download(&mut self, call: &Call) {
        let (valued, output, by_address) = match call.name {
            "curl" => ("o H d X u A e F w m b c D T output header data request", "o output", "O remote-name"),
            _ => ("O o P output-document", "O output-document", ""),
        };
        let options = Options::parse(call.args, valued);
        self.ledger.widen(Reach::Unknown);
        self.ledger.runs += 1;
        let mut names: Vec<_> = options.values(output).collect();
        if options.has(by_address) || call.name == "wget" && names.is_empty() {
            let addresses = options.operands.iter().filter(|operand| operand.contains("://"));
            names.extend(addresses.filter_map(|address| address.split(['?', '#']).next()).map(file_name));
        }
        for name in names.into_iter().filter(|name| !matches!(*name, "" | "-")) {
            self.fill(name, &Flow::unknown(), Mode::Replace, call.place);
        }
    }

    /// A patch that does not apply says so, and one may reverse an edit, so neither is an alarm.
    pub(super) fn patch(&mut self, diff: &Flow, options: &Options, named: Option<&str>, strip: usize, place: Place) {
        let strip = options.value("p strip").and_then(|count| count.parse().ok()).unwrap_or(strip);
        let folder = options.value("d directory").unwrap_or_default();
        if named.is_none() && !is_known(diff.text()) {
            self.ledger.widen(Reach::Unknown);
            self.ledger.may_undo = true;
        }
        for name in named.into_iter().chain(patched(diff.text(), strip).filter(|_| named.is_none())) {
            let path = self.path(&join(folder, name));
            if !self.is_folder(&path) {
                self.write(&path, Intent::Touch, place);
            }
        }
    }
}
