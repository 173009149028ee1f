//! Whether a call of git or gh only reads, and which paths it is given. What git did is read from the repository.

use super::files::{self, Transfer};
use crate::model::hints::Intent;
use crate::model::words::among;
use crate::shell::arg::{Arg, Form, Options, may_have_option};
use crate::shell::ledger;
use crate::shell::site::Site;
use crate::shell::stream::Stream;

const READING_COMMANDS: &str = "blame cat-file check-ignore cherry count-objects describe diff diff-index diff-tree \
    for-each-ref grep log ls-files ls-tree merge-base name-rev range-diff rev-list rev-parse shortlog show show-ref \
    status version";
/// They write only inside `.git`.
const BOOKKEEPING_COMMANDS: &str = "add branch config fetch remote tag";
/// With these, `branch` and `tag` list, and their operands are patterns or commits.
const LISTING_OPTIONS: &str = "l list contains no-contains merged no-merged points-at";

pub fn git(args: &[Arg], site: &mut Site) -> Stream {
    let (global, rest) = Options::leading(args, "C c git-dir work-tree");
    for folder in global.values("C work-tree") {
        site.cwd = site.locate(folder);
        if let Some(path) = site.cwd.path() {
            ledger::add(&mut site.ledger.hints.entered, path.to_owned());
        }
    }
    if !global.has_only("C P no-pager no-optional-locks version") {
        site.ledger.may_write_anything();
    }
    let Some((command, args)) = rest.split_first() else { return Stream::computed() };
    if !only_reads(&command.text, args) {
        site.ledger.forces_push |= command.text == "push" && is_forced(args);
        change(&command.text, args, site);
    }
    let searches = among("diff grep ls-files status", &command.text);
    Stream { may_be_empty: searches, ..Stream::computed() }
}

fn only_reads(command: &str, args: &[Arg]) -> bool {
    let letters = if command == "grep" { "O" } else { "" };
    if may_have_option(args, letters, "output open-files-in-pager ext-diff textconv filters") {
        return false;
    }
    let options = Options::parse(args, "sort format");
    match (command, options.first_operand()) {
        ("branch" | "tag", _) => {
            let has_plain_options =
                options.has_only(&format!("a all r remotes v n show-current sort format {LISTING_OPTIONS}"));
            has_plain_options && (options.operands.is_empty() || options.has(LISTING_OPTIONS))
        }
        ("config", _) => options.has("get get-all get-regexp l list"),
        ("stash", _) => args.first().is_some_and(|first| among("list show", &first.text)),
        ("worktree", "list") | ("remote", "" | "get-url") | ("reflog", "" | "show") => true,
        _ => among(READING_COMMANDS, command),
    }
}

/// Whether a push may drop commits that were never fetched. `--force` and `+` override a lease.
fn is_forced(args: &[Arg]) -> bool {
    let options = Options::parse(args, "o push-option repo");
    let has_plus = options.operands.iter().any(|refspec| refspec.text.starts_with('+'));
    (options.has("f force mirror") || has_plus) && !options.has("n dry-run")
}

/// Names the files of a command that does more than read.
fn change(command: &str, args: &[Arg], site: &mut Site) {
    let options = Options::parse(args, "b B e s source");
    let spares_files = options.has("n dry-run cached") || (options.has("S staged") && !options.has("W worktree"));
    site.ledger.may_write();
    match command {
        _ if among(BOOKKEEPING_COMMANDS, command) => {}
        "rm" | "mv" | "restore" | "clean" if spares_files => {}
        "rm" => site.change(&plain_paths(&options.operands), Intent::Remove),
        "mv" => files::copy_or_move(args, Transfer::Move, site),
        // Their hooks often run fixers.
        "commit" | "push" => site.ledger.may_write_anything(),
        _ => {
            site.change(&plain_paths(&put_back(command, &options, site)), Intent::Git);
            site.ledger.may_undo_anything();
        }
    }
    let is_everywhere = options.operands.iter().all(|path| path.text.trim_end_matches('/') == ".");
    let cleans_all = command == "clean" && options.has("d") && is_everywhere && !spares_files;
    if cleans_all && site.disk.is_wary {
        clean_home(site);
    }
}

fn put_back<'a>(command: &str, options: &Options<'a>, site: &Site) -> Vec<&'a Arg> {
    let is_path = |arg: &&Arg| matches!(arg.form, Form::Pattern(_)) || site.disk.entry(&site.locate(arg)).is_some();
    match (command, options.before_dashes) {
        ("restore" | "clean", _) => options.operands.clone(),
        ("worktree", _) if options.first_operand() == "remove" => options.operands[1..].to_vec(),
        ("checkout", Some(commits)) => options.operands[commits..].to_vec(),
        // Without `--`, only the disk tells a path from a branch.
        ("checkout", None) => options.operands.iter().copied().filter(is_path).collect(),
        _ => Vec::new(),
    }
}

/// A repository in the home folder tracks a few settings at most, so all else is there to be cleaned away.
fn clean_home(site: &mut Site) {
    let is_home = site.disk.variable("HOME").is_some_and(|home| site.locate(&Arg::literal(home)) == site.cwd);
    if is_home && site.disk.entry(&site.locate(&Arg::literal(".git"))).is_some() {
        site.change(&[&Arg::pattern("*")], Intent::Remove);
    }
}

/// Leaves out the patterns that git matches itself, such as `'*.rs'` and `:/`.
fn plain_paths<'a>(specs: &[&'a Arg]) -> Vec<&'a Arg> {
    let is_gits_pattern =
        |spec: &Arg| spec.text.starts_with(':') || (spec.form == Form::Literal && spec.text.contains('*'));
    specs.iter().copied().filter(|spec| !is_gits_pattern(spec)).collect()
}

pub fn gh(args: &[Arg], site: &mut Site) -> Stream {
    let word = |index: usize| args.get(index).map_or("", |arg| &arg.text);
    match (word(0), word(1)) {
        ("pr" | "issue" | "run" | "repo" | "release", "view" | "list" | "diff" | "checks" | "status")
            if !may_have_option(args, "w", "web") => {}
        ("api", _) if !may_have_option(args, "XfF", "method field raw-field input cache") => {}
        _ => site.ledger.may_write_anything(),
    }
    Stream::computed()
}
