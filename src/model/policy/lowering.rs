//! Where a project's config file makes the guard weaker than the user would have it.

use std::fmt;

use super::{Choices, MB, Policy};
use crate::model::finding::{Level, Rule};
use crate::model::hash::Hash;
use crate::model::path::printable;

/// The file may come from a stranger, so it cannot make the sentence as long as it likes.
const GLOBS_NAMED: usize = 5;
const GLOB_CHARACTERS: usize = 60;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lowering {
    levels: Vec<(Rule, Level)>,
    stops_receipts: bool,
    min_free: Option<u64>,
    /// The whole list, with its exceptions, unless the user's file has all of it.
    ignore: Vec<String>,
}

impl Lowering {
    pub fn of(user: &Choices, project: &Choices) -> Option<Self> {
        if *project == Choices::default() {
            return None;
        }
        let without = Policy::new(user, &Choices::default());
        let with = Policy::new(user, project);
        let lowered_rules = project.levels.keys().filter(|rule| with.level(**rule) < without.level(**rule));
        let ignores_more = project.ignore.iter().any(|glob| !glob.starts_with('!') && !user.ignore.contains(glob));
        let lowering = Self {
            levels: lowered_rules.map(|&rule| (rule, with.level(rule))).collect(),
            stops_receipts: without.receipts && !with.receipts,
            min_free: (with.min_free < without.min_free).then_some(with.min_free),
            ignore: if ignores_more { project.ignore.clone() } else { Vec::new() },
        };
        (lowering != Self::default()).then_some(lowering)
    }

    /// Covers the globs that the sentence leaves out, too.
    pub fn digest(&self) -> Hash {
        Hash::of_parts([&self.to_string()].into_iter().chain(&self.ignore).map(String::as_str))
    }
}

/// As the rest of a sentence about the file: "ignores `vendor/`; sets `omission` to warn".
impl fmt::Display for Lowering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if !self.ignore.is_empty() {
            parts.push(format!("ignores {}", named(&self.ignore)));
        }
        if !self.levels.is_empty() {
            let levels: Vec<_> = self.levels.iter().map(|(rule, level)| format!("`{rule}` to {level}")).collect();
            parts.push(format!("sets {}", levels.join(", ")));
        }
        if self.stops_receipts {
            parts.push("turns receipts off".to_owned());
        }
        if let Some(bytes) = self.min_free {
            parts.push(format!("lowers `min_free_mb` to {}", bytes / MB));
        }
        f.write_str(&parts.join("; "))
    }
}

/// Exceptions last, and else the shortest first, since those tend to cover the most.
fn named(globs: &[String]) -> String {
    let mut globs: Vec<_> = globs.iter().collect();
    globs.sort_by_key(|glob| (glob.starts_with('!'), glob.len()));
    let quoted = globs.iter().take(GLOBS_NAMED).map(|glob| format!("`{:.GLOB_CHARACTERS$}`", printable(glob)));
    let listed = quoted.collect::<Vec<_>>().join(", ");
    match globs.len().saturating_sub(GLOBS_NAMED) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Owner;
    use super::*;

    #[test]
    fn only_what_takes_effect_and_weakens_is_named() {
        let rows = [
            ("", "", ""),
            ("", "min_free_mb = 900\nreceipts = true\nrules.omission = 'block'\nrules.bom = 'warn'", ""),
            ("rules.omission = 'warn'\nreceipts = true", "rules.omission = 'off'\nreceipts = false", ""),
            ("ignore = ['vendor/']", "ignore = ['vendor/', '!a']", ""),
            ("", "rules.bom = 'off'\nrules.omission = 'Warn'", "sets `omission` to warn, `bom` to off"),
            ("", "receipts = false\nmin_free_mb = 1", "turns receipts off; lowers `min_free_mb` to 1"),
            (
                "",
                "ignore = ['aa', 'bb', 'cc', 'dd', 'ee', 'ff', '*']",
                "ignores `*`, `aa`, `bb`, `cc`, `dd` and 2 more",
            ),
            ("", r#"ignore = ["a\n\u001b"]"#, r"ignores `a\n\u{1b}`"),
        ];
        for (user, project, wanted) in rows {
            let lowering =
                Lowering::of(&Choices::parse(user, Owner::User).0, &Choices::parse(project, Owner::Project).0);
            assert_eq!(lowering.map(|lowering| lowering.to_string()).unwrap_or_default(), wanted, "{user} | {project}");
        }
    }
}
