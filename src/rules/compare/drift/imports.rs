//! The imports that only one of two texts has.

use foldhash::{HashMap, HashSet};

use super::Drift;
use crate::rules::compare::reading::Reading;
use crate::rules::compare::reading::imports::Import;
use crate::rules::compare::reading::token::{Role, Token, code_at, code_before};
use crate::rules::syntax::Dialect;

impl<'a> Drift<'a> {
    /// An import that this drift brings and another to the same text does not, because that one started with it.
    pub fn import_not_new_in(&self, other: &Self) -> Option<&Import<'a>> {
        only_in(&self.new_imports, &other.new_imports).first().copied()
    }

    /// Fixers take the imports that are not used. goimports adds those that are, and so does a fixer for what it wrote.
    pub(super) fn add_imports(&mut self, dialect: Dialect, old: &Reading<'a>, new: &Reading<'a>, is_modernised: bool) {
        let lost = only_in(&old.imports, &new.imports);
        let gained = only_in(&new.imports, &old.imports);
        if lost.is_empty() && gained.is_empty() {
            return;
        }
        let used = used_names(dialect, &new.code);
        let is_used = |import: &Import<'_>| import.binding.is_none_or(|name| used.contains(name));
        // Newer versions of Python keep these names elsewhere.
        let sources: HashMap<_, _> = lost.iter().map(|import| (import.binding, import.path.first().copied())).collect();
        let is_moved = |import: &Import<'_>| {
            matches!(sources.get(&import.binding), Some(Some("typing" | "typing_extensions" | "collections")))
        };
        let rebound: HashSet<_> =
            gained.iter().filter(|import| is_moved(import)).map(|import| import.binding).collect();
        for import in &lost {
            if is_used(import) && !rebound.contains(&import.binding) {
                self.lost_imports.push((*import).clone());
                continue;
            }
            self.fixes += 1;
            if !is_used(import) {
                self.trimmed.push(import.line as usize);
                self.reworked.insert(import.line);
            }
        }
        let may_add = dialect == Dialect::Go || is_modernised;
        for import in gained {
            let is_needed = import.binding.is_some() && is_used(import) && !sources.contains_key(&import.binding);
            if is_moved(import) || (may_add && is_needed) {
                self.fixes += 1;
            } else {
                self.new_imports.push(import.clone());
            }
        }
    }
}

/// A comment beside an import moves with it, and so says nothing once the imports have been sorted.
pub fn forget_sorted_comments<'a>(old: &mut Reading<'a>, new: &mut Reading<'a>) {
    if old.imports.iter().map(|import| &import.path).eq(new.imports.iter().map(|import| &import.path)) {
        return;
    }
    for reading in [old, new] {
        let lines: HashSet<u32> = reading.imports.iter().map(|import| import.line).collect();
        reading.comments.retain(|token| !lines.contains(&token.line));
    }
}

fn only_in<'i, 'a>(side: &'i [Import<'a>], other: &[Import<'a>]) -> Vec<&'i Import<'a>> {
    let known: HashSet<&[&str]> = other.iter().map(|import| &import.path[..]).collect();
    side.iter().filter(|import| !known.contains(&import.path[..])).collect()
}

/// The names that the code refers to, and not only as members or keys.
fn used_names<'a>(dialect: Dialect, code: &[Token<'a>]) -> HashSet<&'a str> {
    let is_use = |(index, token): &(usize, &Token<'a>)| {
        let next = code_at(code, index + 1);
        let is_package = dialect != Dialect::Go || next == ".";
        token.role == Role::Code && token.is_word() && code_before(code, *index) != "." && is_package
    };
    code.iter().enumerate().filter(is_use).map(|(_, token)| token.text).collect()
}
