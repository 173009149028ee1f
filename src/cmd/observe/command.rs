//! What a command, or a tool that is not known, is about to do.

use std::path::{Path, PathBuf};

use crate::cmd::invocation::Invocation;
use crate::host::{env, file, path};
use crate::model::call::{Name, Pending, Reach};
use crate::model::change::{Change, Expected, Request};
use crate::model::event::Action;
use crate::model::hints::{Heredoc, Hints, Intent, Named};
use crate::model::path::FilePath;
use crate::model::text::Text;
use crate::shell::{self, Entry};
use crate::worktree::locate::{self, Checkout};

/// The hints on a command or an unknown tool. `None` for any other call.
pub fn hints(action: &Action<'_>, cwd: &Path) -> Option<Hints> {
    match action {
        Action::Shell(command, dialect) => Some(shell::hints(command, *dialect, cwd, &Surroundings { trees: &[] })),
        Action::Unknown(paths) => {
            let mention = |path: &PathBuf| Named::new(path.clone(), Intent::Mention);
            Some(Hints { named: paths.iter().filter(|path| path.is_file()).map(mention).collect(), ..Hints::default() })
        }
        _ => None,
    }
}

/// Adds the hints to what is noted of the call.
pub fn describe(invocation: &Invocation, hints: &Hints, call: Pending) -> Pending {
    Pending {
        reach: if hints.only_reads { Reach::OnlyReads } else { Reach::Anything },
        names: hints.named.iter().filter(|named| !invocation.ignores(&named.path)).flat_map(names).collect(),
        edits_unnamed: hints.edits_unnamed,
        has_inline_script: hints.has_inline_script,
        outlives: hints.outlives,
        has_heredoc: !hints.heredocs.is_empty() || !hints.backticks.is_empty(),
        shown: hints.shown.iter().map(|shown| path::followed(shown)).collect(),
        ..call
    }
}

/// A symlink is named itself. So is what it leads to, unless it is only removed or moved.
pub fn names(named: &Named) -> Vec<Name> {
    let Named { intent, step, may_leave_nothing, is_read_too, .. } = *named;
    let name = |path| Name { path, intent, step, may_leave_nothing, is_read_too };
    let mut names = vec![name(path::unfollowed(&named.path))];
    let follows_links = !matches!(named.intent, Intent::Remove | Intent::Move);
    if follows_links && names[0].path.to_path().is_symlink() {
        let target = path::followed(&named.path);
        if !target.to_path().is_dir() {
            names.push(name(target));
        }
    }
    names
}

/// The tree that the call works in, those that it enters, and those that it removes, unless they are clones in a temp directory.
pub fn trees(invocation: &Invocation, hints: &Hints, cwd: &FilePath) -> Vec<FilePath> {
    let entered = hints.entered.iter().filter_map(|folder| Checkout::holding(&path::followed(folder)));
    let removed = hints.named.iter().filter_map(|named| {
        let checkout = || Checkout::at(&path::followed(&named.path).to_path());
        let matters = |it: &Checkout| it.is_linked_worktree() || !locate::is_temporary(&it.root, None);
        match named.intent {
            Intent::Git => checkout(),
            Intent::Remove => checkout().filter(matters),
            _ => None,
        }
    });
    let others = entered.chain(removed).map(|checkout| checkout.root);
    locate::tree_for(cwd, &invocation.project).into_iter().chain(others).collect()
}

/// A heredoc as the Write that it amounts to.
pub fn request(heredoc: &Heredoc) -> Request<'static> {
    fn replace<'a>(_: &'a Text<'a>, change: &'a Change<'a>) -> Option<Expected<'a>> {
        let Change::Write(content) = change else { return None };
        Some(Expected::whole(Text::of(content).body))
    }
    fn append<'a>(earlier: &'a Text<'a>, change: &'a Change<'a>) -> Option<Expected<'a>> {
        let Change::Write(content) = change else { return None };
        Some(Expected::whole([&*earlier.body, &Text::of(content).body].concat().into()))
    }
    let apply = if heredoc.appends { append } else { replace };
    Request { path: heredoc.path.clone(), source: None, change: Change::Write(heredoc.content.clone().into()), apply }
}

pub struct Surroundings<'a> {
    /// The roots of the trees that are swept for the call.
    pub trees: &'a [FilePath],
}

fn entry(kind: std::fs::FileType) -> Entry {
    if kind.is_file() {
        Entry::File
    } else if kind.is_dir() {
        Entry::Folder
    } else {
        Entry::Other
    }
}

impl shell::World for Surroundings<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        env::variable(name)
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        Some(entry(path.metadata().ok()?.file_type()))
    }

    fn list(&self, folder: &Path, most: usize) -> Vec<(String, Entry)> {
        let named =
            |found: std::fs::DirEntry| Some((found.file_name().into_string().ok()?, entry(found.file_type().ok()?)));
        folder.read_dir().into_iter().flatten().flatten().take(most).filter_map(named).collect()
    }

    fn text(&self, file: &Path, most: u64) -> Option<String> {
        let text = Text::decode(&file::read(file, most).ok()?).body.into_owned();
        (!text.contains('\0')).then_some(text)
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        link.is_symlink().then(|| file::real_path(link))
    }

    fn is_watched(&self, folder: &Path) -> bool {
        let folder = path::followed(folder);
        self.trees.iter().any(|root| folder.is_within(root))
    }
}
