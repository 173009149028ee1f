//! What git and gh do to the work tree.

use super::files::{self, Transfer};
use crate::model::hints::{GitUse, Intent};
use crate::model::words::among;
use crate::shell::arg::{Arg, Form, Options, may_have_option};
use crate::shell::ledger;
use crate::shell::site::Site;
use crate::shell::stream::Stream;

const READING_COMMANDS: &str = "blame cat-file check-ignore cherry count-objects describe diff diff-index diff-tree \
    for-each-ref grep log ls-files ls-tree merge-base name-rev range-diff rev-list rev-parse shortlog show show-ref \
    status version";
/// They write only inside `.git`. `commit` and `push` are not among them, since their hooks often run fixers.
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
        site.ledger.may_write();
        site.ledger.forces_push |= command.text == "push" && is_forced(args);
        match change(&command.text, args, site) {
            GitUse::None => {}
            git => site.ledger.use_git(git),
        }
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
fn change(command: &str, args: &[Arg], site: &mut Site) -> GitUse {
    let options = Options::parse(args, "b B c C e m s create message orphan source");
    let is_dry_run = options.has("n dry-run");
    match (command, options.first_operand()) {
        ("checkout" | "switch", _) => return checkout(command, &options, site),
        ("restore", _) if options.has("S staged") && !options.has("W worktree") => {}
        ("restore", _) => return revert(&options.operands, site),
        ("worktree", "remove") => return revert(&options.operands[1..], site),
        ("reset", _) if options.has("hard") => return GitUse::Discards,
        ("reset", _) if options.has("merge keep") => return GitUse::Moves,
        ("clean" | "rm" | "mv", _) if is_dry_run => {}
        ("clean", _) if options.has("x X") => return GitUse::DiscardsIgnored,
        ("clean", _) => return GitUse::Discards,
        ("merge" | "rebase" | "cherry-pick" | "revert" | "am", _) => {
            return if options.has("abort skip") { GitUse::Discards } else { GitUse::Moves };
        }
        ("reset", _) | ("stash", "list" | "show" | "drop" | "clear" | "create" | "store") => {}
        ("stash" | "pull" | "bisect" | "sparse-checkout", _) | ("submodule", "update") | ("worktree", "move") => {
            return GitUse::Moves;
        }
        ("rm", _) if options.has("cached") => {}
        ("rm", _) => site.change(&plain_paths(&options.operands), Intent::Remove),
        ("mv", _) => files::copy_or_move(args, Transfer::Move, site),
        _ if among(BOOKKEEPING_COMMANDS, command) => {}
        _ => site.ledger.may_write_anything(),
    }
    GitUse::None
}

fn checkout(command: &str, options: &Options, site: &mut Site) -> GitUse {
    let paths: Vec<_> = match options.before_dashes {
        _ if command == "switch" || options.has("b B") => Vec::new(),
        Some(commits) => options.operands[commits..].to_vec(),
        // Without `--`, only the disk tells a path from a branch.
        None => {
            let is_path =
                |arg: &&Arg| matches!(arg.form, Form::Pattern(_)) || site.disk.entry(&site.locate(arg)).is_some();
            options.operands.iter().copied().filter(is_path).collect()
        }
    };
    let only_adds_branch = options.has("b B c C create") && options.operands.is_empty();
    if !paths.is_empty() {
        revert(&paths, site)
    } else if options.has("f force discard-changes p patch ours theirs") {
        GitUse::Discards
    } else if only_adds_branch {
        GitUse::None
    } else {
        GitUse::Moves
    }
}

fn revert(paths: &[&Arg], site: &mut Site) -> GitUse {
    site.change(&plain_paths(paths), Intent::Git);
    GitUse::Discards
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
        ("pr", "checkout" | "merge") | ("repo", "sync") => site.ledger.use_git(GitUse::Moves),
        ("pr" | "issue" | "run" | "repo" | "release", "view" | "list" | "diff" | "checks" | "status")
            if !may_have_option(args, "w", "web") => {}
        ("api", _) if !may_have_option(args, "XfF", "method field raw-field input cache") => {}
        _ => site.ledger.may_write_anything(),
    }
    Stream::computed()
}
