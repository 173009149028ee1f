//! What git's subcommands do to the working tree.

use super::Call;
use crate::model::plan::{Intent, Reach};
use crate::model::words::among;
use crate::shell::Entry;
use crate::shell::disk::Found;
use crate::shell::flow::{Flow, UNKNOWN, is_known};
use crate::shell::options::Options;
use crate::shell::pattern::{Pattern, has_wildcard};
use crate::shell::state::Shell;

/// Not `commit`, whose hooks often run fixers.
const LEAVE_FILES_ALONE: &str = "status diff log add show branch tag remote fetch push rev-parse rev-list blame \
    ls-files ls-tree ls-remote cat-file describe shortlog reflog merge-base show-ref for-each-ref symbolic-ref \
    check-ignore diff-tree diff-index name-rev grep version help count-objects update-ref notes range-diff cherry";

impl Shell<'_> {
    pub(super) fn git(&mut self, call: &mut Call) -> Flow {
        let (global, rest) = Options::leading(call.args, "C c git-dir work-tree");
        let Some((name, args)) = rest.split_first() else { return Flow::unknown() };
        self.subshell(|shell| {
            global.values("C work-tree").for_each(|folder| shell.scope.cwd = shell.path(folder));
            let call = Call { name, args, stdin: call.stdin, place: call.place };
            let reach = shell.git_effect(&call);
            shell.ledger.widen(reach);
            shell.git_output(&call)
        })
    }

    fn git_effect(&mut self, call: &Call) -> Reach {
        let parse = |valued| Options::parse(call.args, valued);
        let discards_if = |yes, otherwise| if yes { Reach::Discards } else { otherwise };
        match call.name {
            name if among(LEAVE_FILES_ALONE, name) && !parse("m").has("output") => Reach::Named,
            "checkout" | "switch" => self.checkout(call),
            "restore" => {
                let options = parse("s source");
                if options.has("S staged") && !options.has("W worktree") {
                    return Reach::Named;
                }
                self.discard(&options.operands, call)
            }
            "reset" => {
                let options = parse("");
                discards_if(options.has("hard"), if options.has("merge keep") { Reach::Moves } else { Reach::Named })
            }
            "stash" => match parse("m message").operands.first().copied().unwrap_or_default() {
                "list" | "show" | "drop" | "clear" | "create" | "store" => Reach::Named,
                "pop" | "apply" | "branch" => Reach::Moves,
                _ => Reach::Discards,
            },
            "clean" => discards_if(!parse("e").has("n dry-run"), Reach::Named),
            "merge" | "rebase" | "cherry-pick" | "revert" | "am" => {
                discards_if(parse("m").has("abort skip"), Reach::Moves)
            }
            "pull" | "bisect" | "worktree" | "submodule" | "sparse-checkout" => match parse("").operands.first() {
                Some(&"list" | &"status" | &"log") => Reach::Named,
                Some(&"add" | &"prune") if call.name == "worktree" => Reach::Unknown,
                _ => Reach::Moves,
            },
            "rm" => {
                let options = parse("");
                if !options.has("cached n dry-run") {
                    self.pathspecs(&options.operands).iter().for_each(|name| self.remove(name, true, call.place));
                }
                Reach::Named
            }
            "mv" => {
                self.copy_or_move(call);
                Reach::Named
            }
            "merge-file" => {
                let options = parse("L marker-size");
                if !options.has("p stdout object-id") {
                    self.edit(call, options.operands.get(..1).unwrap_or_default(), Intent::Touch);
                }
                Reach::Named
            }
            "apply" => {
                let options = parse("p directory");
                if options.has("check stat numstat summary cached") && !options.has("apply") {
                    return Reach::Named;
                }
                let diff = self.input(call, &options.operands);
                self.patch(&diff, &options, None, 1, call.place);
                Reach::Named
            }
            _ => Reach::Unknown,
        }
    }

    fn checkout(&mut self, call: &Call) -> Reach {
        let options = Options::parse(call.args, "b B c C orphan create");
        let mut paths = options.operands[options.dashes.unwrap_or(0)..].to_vec();
        if options.dashes.is_none() {
            // Without `--`, only the disk tells a path from a branch.
            paths.retain(|name| {
                let path = self.path(name);
                call.name == "checkout" && (has_wildcard(name) || self.disk.entry(&path).is_some())
            });
        }
        match () {
            () if !paths.is_empty() => self.discard(&paths, call),
            () if options.has("f force discard-changes p patch ours theirs") => Reach::Discards,
            () if options.has("b B c C create") && options.operands.is_empty() => Reach::Named,
            () => Reach::Moves,
        }
    }

    /// A whole folder is left to the recheck of the session's files: git has all the others.
    fn discard(&mut self, paths: &[&str], call: &Call) -> Reach {
        for name in self.pathspecs(paths) {
            let path = self.path(&name);
            if self.disk.entry(&path) != Some(Entry::Folder) && !name.starts_with(':') {
                self.write(&path, Intent::Other, call.place);
            }
        }
        Reach::Discards
    }

    /// git's own patterns match at any depth.
    fn pathspecs(&mut self, specs: &[&str]) -> Vec<String> {
        let expand = |spec: &&str| match has_wildcard(spec) && is_known(spec) {
            true => {
                let pattern = Pattern::new(&spec.replace("**/", "*"));
                self.disk.files(&self.scope.cwd, "", &|found: &Found| pattern.matches(found.text))
            }
            false => vec![(*spec).to_owned()],
        };
        specs.iter().flat_map(expand).collect()
    }

    fn git_output(&mut self, call: &Call) -> Flow {
        let options = || Options::parse(call.args, "e");
        let listed = match call.name {
            "rev-parse" if call.args == ["--show-toplevel"] => {
                let cwd = self.scope.cwd.clone();
                let top = cwd.ancestors().find(|folder| self.disk.entry(&folder.join(".git")).is_some());
                return Flow::computed(top.map_or(UNKNOWN.into(), |top| top.to_string_lossy()));
            }
            "ls-files" => options().operands,
            "grep" if options().has("l name-only files-with-matches") => {
                options().operands.into_iter().skip(usize::from(!options().has("e"))).collect()
            }
            _ => return Flow::unknown(),
        };
        if listed.is_empty() {
            return self.listing(&[], &|_| true);
        }
        let roots = self.pathspecs(&listed);
        if roots.is_empty() {
            Flow::computed("")
        } else {
            self.listing(&Vec::from_iter(roots.iter().map(String::as_str)), &|_| true)
        }
    }
}
