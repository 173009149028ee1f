//! What the user has configured, and how a config file's text changes it.

use std::path::Path;
use std::time::Duration;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::finding::{Level, Rule};
use super::lines::line_at;
use super::path::printable;

const MB: u64 = 1 << 20;
const DAY: u64 = 24 * 60 * 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// In bytes.
    pub min_free: u64,
    pub receipts: bool,
    pub keep_for: Duration,
    /// In bytes.
    pub keep_at_most: u64,
    ignore: Vec<String>,
    levels: Vec<(Rule, Level)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    User,
    Project,
}

/// A line of a config file that had no effect.
#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    pub line: usize,
    pub text: String,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            min_free: 50 * MB,
            receipts: true,
            keep_for: Duration::from_secs(7 * DAY),
            keep_at_most: 2048 * MB,
            ignore: Vec::new(),
            levels: Vec::new(),
        }
    }
}

impl Policy {
    pub fn level(&self, rule: Rule) -> Level {
        let set = self.levels.iter().rfind(|(named, _)| *named == rule);
        set.map_or(Level::Block, |(_, level)| *level).min(rule.full_level())
    }

    /// Globs work as in `.gitignore`: one without a slash matches a name at any depth, and a folder covers what is in it.
    pub fn ignores(&self, path: &Path, project: &Path) -> bool {
        let inside = path.strip_prefix(project).ok();
        self.ignore.iter().any(|glob| {
            let glob = glob.trim_end_matches('/');
            let matches = |glob: &str, part: &Path| fast_glob::glob_match(glob, part.as_os_str().as_encoded_bytes());
            if !glob.contains('/') {
                return inside.unwrap_or(path).iter().any(|name| matches(glob, Path::new(name)));
            }
            let relative = glob.trim_start_matches("./").trim_start_matches('/');
            inside.is_some_and(|inside| inside.ancestors().any(|part| matches(relative, part)))
                || (inside.is_none() || glob.starts_with('/')) && path.ancestors().any(|part| matches(glob, part))
        })
    }

    /// Takes every valid setting in the text, and returns what is wrong with the others.
    pub fn apply(&mut self, text: &str, owner: Owner) -> Vec<Complaint> {
        let complaint =
            |offset: usize, problem: String| Complaint { line: line_at(text, offset.min(text.len())), text: problem };
        let table = match DeTable::parse(text) {
            Ok(table) => table.into_inner(),
            Err(error) => {
                let offset = error.span().map_or(0, |span| span.start);
                return vec![complaint(offset, format!("{}; the whole file is ignored", error.message()))];
            }
        };
        let mut complaints = Vec::new();
        let mut set = |name: String, offset: usize, value: &Spanned<DeValue<'_>>| {
            if let Err(problem) = self.set(&name, value.get_ref(), owner) {
                complaints.push(complaint(offset, format!("`{}` {problem}; it is ignored", printable(&name))));
            }
        };
        for (key, value) in &table {
            match (key.get_ref().as_ref(), value.get_ref().as_table()) {
                (section @ ("rules" | "copies"), Some(entries)) => {
                    entries
                        .iter()
                        .for_each(|(key, value)| set(format!("{section}.{}", key.get_ref()), key.span().start, value));
                }
                (name, _) => set(name.to_owned(), key.span().start, value),
            }
        }
        complaints.sort_by_key(|complaint| complaint.line);
        complaints
    }

    fn set(&mut self, name: &str, value: &DeValue<'_>, owner: Owner) -> Result<(), &'static str> {
        let times = |unit: u64| {
            let number =
                value.as_integer().and_then(|number| u64::from_str_radix(number.as_str(), number.radix()).ok());
            number.map(|number| number.saturating_mul(unit)).ok_or("must be a whole number, 0 or more")
        };
        match name {
            "min_free_mb" => self.min_free = times(MB)?,
            "receipts" => self.receipts = value.as_bool().ok_or("must be true or false")?,
            "ignore" => {
                let strings = |globs: &toml::de::DeArray<'_>| {
                    globs.iter().map(|glob| glob.get_ref().as_str().map(str::to_owned)).collect()
                };
                let globs: Option<Vec<String>> = value.as_array().and_then(strings);
                self.ignore.extend(globs.ok_or("must be a list of globs in quotes")?);
            }
            "copies.days" | "copies.max_mb" if owner == Owner::Project => {
                return Err("can only be set in the user's config.toml");
            }
            "copies.days" => self.keep_for = Duration::from_secs(times(DAY)?),
            "copies.max_mb" => self.keep_at_most = times(MB)?,
            _ => {
                let rule =
                    name.strip_prefix("rules.").and_then(|rule| rule.parse().ok()).ok_or("is no known setting")?;
                let level =
                    value.as_str().and_then(|level| level.parse().ok()).ok_or(r#"must be "block", "warn" or "off""#)?;
                self.levels.push((rule, level));
            }
        }
        Ok(())
    }
}
