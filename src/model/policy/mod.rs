//! What the user's and the project's config files add up to.

mod choices;
mod globs;
mod lowering;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

pub use self::choices::{Choices, Complaint, Owner};
use self::globs::Globs;
pub use self::lowering::Lowering;
use super::finding::{Level, Rule};
use super::hash::Hash;

const MB: u64 = 1 << 20;
const DAY: u64 = 24 * 60 * 60;
const MIN_FREE: u64 = 50 * MB;

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// Below this many free bytes, the `space` rule warns.
    pub min_free: u64,
    /// No copy may leave its volume with fewer free bytes. A project has no say in it.
    pub copies_min_free: u64,
    pub receipts: bool,
    pub keep_for: Duration,
    /// In bytes.
    pub keep_at_most: u64,
    /// The user's and the project's, kept apart so that a `!` in one cannot take back what the other ignores.
    ignore: [Globs; 2],
    levels: BTreeMap<Rule, Level>,
}

impl Default for Policy {
    fn default() -> Self {
        Self::new(&Choices::default(), &Choices::default())
    }
}

impl Policy {
    /// Where both files set something, the stricter value holds.
    pub fn new(user: &Choices, project: &Choices) -> Self {
        let mut levels = user.levels.clone();
        for (&rule, &level) in &project.levels {
            levels.entry(rule).and_modify(|users| *users = level.max(*users)).or_insert(level);
        }
        // `None` is less than any value, so the maximum of two options is the greater of those that are set.
        Self {
            min_free: user.min_free.max(project.min_free).unwrap_or(MIN_FREE),
            copies_min_free: user.min_free.unwrap_or(MIN_FREE),
            receipts: user.receipts.max(project.receipts).unwrap_or(true),
            keep_for: user.keep_for.unwrap_or(Duration::from_secs(30 * DAY)),
            keep_at_most: user.keep_at_most.unwrap_or(2048 * MB),
            ignore: [Globs::new(&user.ignore), Globs::new(&project.ignore)],
            levels,
        }
    }

    pub fn level(&self, rule: Rule) -> Level {
        let wanted = self.levels.get(&rule).copied().unwrap_or(Level::Block);
        wanted.min(rule.full_level())
    }

    /// Globs work as in `.gitignore`: one without a slash matches a name at any depth, and a folder covers what is in it.
    pub fn ignores(&self, path: &Path, project: &Path) -> bool {
        self.ignore.iter().any(|globs| globs.cover(path, project))
    }

    pub fn has_globs(&self) -> bool {
        !self.ignore.iter().all(Globs::is_empty)
    }

    /// The same in every run for the same globs, and 0 for none.
    pub fn ignore_digest(&self) -> u64 {
        if !self.has_globs() {
            return 0;
        }
        let [users, projects] = self.ignore.each_ref().map(Globs::to_string);
        Hash::of_parts([users.as_str(), projects.as_str()]).short()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(user: &str, project: &str) -> Policy {
        Policy::new(&Choices::parse(user, Owner::User).0, &Choices::parse(project, Owner::Project).0)
    }

    #[test]
    fn a_project_lowers_only_what_the_user_left_open() {
        let rows = [
            ("", "", Level::Block),
            ("", "rules.omission = 'OFF'", Level::Off),
            ("rules.omission = 'Warn'", "", Level::Warn),
            ("rules.omission = 'warn'", "rules.omission = 'off'", Level::Warn),
            ("rules.omission = 'block'", "rules.omission = 'warn'", Level::Block),
            ("rules.omission = 'off'", "rules.omission = 'block'", Level::Block),
        ];
        for (user, project, wanted) in rows {
            assert_eq!(policy(user, project).level(Rule::Omission), wanted, "{user} | {project}");
        }
        assert!(policy("receipts = true", "receipts = false").receipts);
        assert!(!policy("", "receipts = false").receipts);
    }

    #[test]
    fn a_project_moves_the_warning_but_not_the_floor_for_copies() {
        let rows = [
            ("", "min_free_mb = 900", (900, 50)),
            ("", "min_free_mb = 0", (0, 50)),
            ("min_free_mb = 200", "min_free_mb = 0", (200, 200)),
            ("min_free_mb = 0", "min_free_mb = 900", (900, 0)),
        ];
        for (user, project, wanted) in rows {
            let policy = policy(user, project);
            assert_eq!((policy.min_free / MB, policy.copies_min_free / MB), wanted, "{user} | {project}");
        }
    }

    #[test]
    fn a_project_cannot_take_back_what_the_user_ignores() {
        assert!(policy("ignore = ['.env']", "ignore = ['!.env']").ignores(Path::new("/p/.env"), Path::new("/p")));
    }

    #[test]
    fn the_digest_follows_the_globs_alone() {
        let digest = |user, project| policy(user, project).ignore_digest();
        assert_eq!(digest("receipts = false", "ignore = []"), 0);
        assert_eq!(digest("ignore = ['a']", "receipts = false"), digest("ignore = [ \"a\" ]", ""));
        assert_ne!(digest("ignore = ['a']", ""), digest("ignore = ['a', 'b']", ""));
        assert_ne!(digest("ignore = ['a']", "ignore = ['!a']"), digest("ignore = ['a', '!a']", ""));
    }
}
