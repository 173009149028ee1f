//! Programs that print, select or list.

use super::Call;
use crate::model::path::file_name;
use crate::model::plan::Reach;
use crate::shell::Entry;
use crate::shell::disk::Found;
use crate::shell::flow::{Flow, Origin, is_known};
use crate::shell::options::Options;
use crate::shell::paths::join;
use crate::shell::pattern::{Pattern, escape};
use crate::shell::redirect::Mode;
use crate::shell::state::Shell;

/// Of a list of candidates, any may be left. Other text cannot be told.
fn selected(mut input: Flow, origin: Origin) -> Flow {
    input.origin = input.origin.max(origin);
    if input.is_listing() { input } else { input.obscured(origin) }
}

impl Shell<'_> {
    pub(super) fn filter(&mut self, call: &Call) -> Option<Flow> {
        let parse = |valued| Options::parse(call.args, valued);
        Some(match call.name {
            "cat" => self.shown_input(call, &parse("").operands),
            "head" | "tail" => {
                let options = parse("n c lines bytes");
                let input = self.shown_input(call, &options.operands);
                // Keeping the last so many lines may rightly keep them all.
                let drops = options.values("n lines").any(|count| count.starts_with(['+', '-']));
                selected(input, if drops { Origin::Edited } else { Origin::Computed })
            }
            "nl" | "tac" | "less" | "more" | "bat" | "batcat" => {
                let options = parse(if call.name == "nl" { "b w s v n" } else { "r l line-range language" });
                selected(self.shown_input(call, &options.operands), Origin::Computed)
            }
            "tr" => selected(self.input(call, &[]), Origin::Computed),
            "sort" | "uniq" => {
                let mut options = parse(if call.name == "sort" { "k t o S T output key" } else { "f s w" });
                let second =
                    if call.name == "uniq" && options.operands.len() > 1 { options.operands.pop() } else { None };
                let output = selected(self.input(call, &options.operands), Origin::Computed);
                let Some(name) = second.or(options.value("o output")) else { return Some(output) };
                self.fill(name, &output, Mode::Replace, call.place);
                Flow::default()
            }
            "grep" | "egrep" | "fgrep" | "ggrep" | "rg" | "ag" => self.grep(call, call.name.contains("grep")),
            "ls" => self.ls(&parse("")),
            _ => return None,
        })
    }

    /// A program that is not `plain` searches folders unasked.
    pub(super) fn grep(&mut self, call: &Call, plain: bool) -> Flow {
        let valued = "e f m A B C g t T regexp file include exclude exclude-dir glob type type-not max-count";
        let mut options = Options::parse(call.args, valued);
        if !options.has("e f regexp file files") {
            options.shift();
        }
        if options.has("pre") {
            self.ledger.widen(Reach::Unknown);
        }
        if !options.has("l L files files-with-matches files-without-match") {
            let origin = if options.has("v invert-match") { Origin::Edited } else { Origin::Computed };
            return selected(self.shown_input(call, &options.operands), origin);
        }
        if plain && !options.has("r R recursive") {
            return Flow::listing(options.operands.into_iter().map(String::from));
        }
        // A pattern with braces or a slash is left out of account, which can only add candidates.
        let wanted: Vec<_> = options.values("include g glob").filter(|glob| !glob.starts_with('!')).collect();
        let simple = wanted.iter().all(|glob| is_known(glob) && !glob.contains(['{', '/']));
        let patterns: Vec<_> = wanted.into_iter().filter(|_| simple).take(16).map(Pattern::new).collect();
        let keep = |found: &Found| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(found.name));
        self.listing(&options.operands, &keep)
    }

    /// The files at or under the roots, or under the working folder.
    pub(super) fn listing(&mut self, roots: &[&str], keep: &dyn Fn(&Found) -> bool) -> Flow {
        let roots = if roots.is_empty() { &[""] } else { roots };
        Flow::listing(roots.iter().flat_map(|root| self.disk.files(&self.scope.cwd, root, keep)))
    }

    fn ls(&mut self, options: &Options) -> Flow {
        if options.has("l R") {
            return Flow::unknown();
        }
        let mut names = Vec::new();
        for name in if options.operands.is_empty() { &["."] } else { &options.operands[..] } {
            let path = self.path(name);
            if options.has("d") || self.disk.entry(&path) != Some(Entry::Folder) {
                names.push((*name).to_owned());
            } else {
                let inside = self.glob(&join(&escape(name), "*"));
                names.extend(inside.iter().map(|name| file_name(name).to_owned()));
            }
        }
        Flow::listing(names)
    }
}
