//! What one config file's text sets.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use toml::de::{DeTable, DeValue};

use super::{DAY, MB};
use crate::model::finding::{Level, Rule};
use crate::model::lines::line_at;
use crate::model::path::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    User,
    Project,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    pub(super) min_free: Option<u64>,
    pub(super) receipts: Option<bool>,
    pub(super) keep_for: Option<Duration>,
    pub(super) keep_at_most: Option<u64>,
    pub(super) ignore: Vec<String>,
    pub(super) levels: BTreeMap<Rule, Level>,
}

/// A line of a config file that had no effect.
#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    line: usize,
    flaw: Flaw,
}

#[derive(Clone, Debug, PartialEq)]
enum Flaw {
    /// With the parser's message.
    Syntax(String),
    Setting(String, Refusal),
    /// A glob such as `*.{js,css}`.
    Braces(String),
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
enum Refusal {
    #[strum(to_string = "is no known setting")]
    Unknown,
    #[strum(to_string = "can only be set in the user's config.toml")]
    UsersOnly,
    #[strum(to_string = "must be a whole number, 0 or more")]
    NoNumber,
    #[strum(to_string = "must be true or false")]
    NoBoolean,
    #[strum(to_string = "must be a list of globs in quotes")]
    NoGlobs,
    #[strum(to_string = r#"must be "block", "warn" or "off""#)]
    NoLevel,
}

impl fmt::Display for Complaint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: ", self.line)?;
        match &self.flaw {
            Flaw::Syntax(message) => write!(f, "{message}; the whole file is ignored."),
            Flaw::Setting(name, refusal) => write!(f, "`{}` {refusal}; it is ignored.", printable(name)),
            Flaw::Braces(glob) => {
                write!(f, "braces are not expanded in `{}`; give one glob for each choice.", printable(glob))
            }
        }
    }
}

impl Choices {
    /// Every valid setting in the text, and what is wrong with the others.
    pub fn parse(text: &str, owner: Owner) -> (Self, Vec<Complaint>) {
        let complain = |offset: usize, flaw| Complaint { line: line_at(text, offset.min(text.len())), flaw };
        let mut choices = Self::default();
        let table = match DeTable::parse(text) {
            Ok(table) => table.into_inner(),
            Err(error) => {
                let offset = error.span().map_or(0, |span| span.start);
                return (choices, vec![complain(offset, Flaw::Syntax(error.message().to_owned()))]);
            }
        };
        let mut complaints = Vec::new();
        for Setting { name, offset, value } in settings(&table) {
            if let Err(refusal) = choices.set(&name, value, owner) {
                complaints.push(complain(offset, Flaw::Setting(name, refusal)));
            } else if name == "ignore" {
                let unexpanded = choices.ignore.iter().filter(|glob| has_alternatives(glob));
                complaints.extend(unexpanded.map(|glob| complain(offset, Flaw::Braces(glob.clone()))));
            }
        }
        complaints.sort_by_key(|complaint| complaint.line);
        (choices, complaints)
    }

    fn set(&mut self, name: &str, value: &DeValue<'_>, owner: Owner) -> Result<(), Refusal> {
        match name {
            "min_free_mb" => self.min_free = Some(amount(value, MB)?),
            "receipts" => self.receipts = Some(value.as_bool().ok_or(Refusal::NoBoolean)?),
            "ignore" => self.ignore = strings(value).ok_or(Refusal::NoGlobs)?,
            // These reach beyond the project.
            "copies.days" | "copies.max_mb" | "rules.irreversible" if owner == Owner::Project => {
                return Err(Refusal::UsersOnly);
            }
            "copies.days" => self.keep_for = Some(Duration::from_secs(amount(value, DAY)?)),
            "copies.max_mb" => self.keep_at_most = Some(amount(value, MB)?),
            _ => {
                let rule = name.strip_prefix("rules.").and_then(|rule| rule.parse().ok()).ok_or(Refusal::Unknown)?;
                let level = value.as_str().and_then(|level| level.to_ascii_lowercase().parse().ok());
                self.levels.insert(rule, level.ok_or(Refusal::NoLevel)?);
            }
        }
        Ok(())
    }
}

struct Setting<'a> {
    /// With its section, as in `rules.omission`.
    name: String,
    offset: usize,
    value: &'a DeValue<'a>,
}

fn settings<'a>(table: &'a DeTable<'a>) -> Vec<Setting<'a>> {
    let mut found = Vec::new();
    for (key, value) in table {
        let name = key.get_ref().to_string();
        match value.get_ref().as_table() {
            Some(section) if name == "rules" || name == "copies" => {
                for (key, value) in section {
                    let name = format!("{name}.{}", key.get_ref());
                    found.push(Setting { name, offset: key.span().start, value: value.get_ref() });
                }
            }
            _ => found.push(Setting { name, offset: key.span().start, value: value.get_ref() }),
        }
    }
    found
}

fn amount(value: &DeValue<'_>, unit: u64) -> Result<u64, Refusal> {
    let digits = value.as_integer().ok_or(Refusal::NoNumber)?;
    let number = u64::from_str_radix(digits.as_str(), digits.radix()).map_err(|_| Refusal::NoNumber)?;
    Ok(number.saturating_mul(unit))
}

fn strings(value: &DeValue<'_>) -> Option<Vec<String>> {
    value.as_array()?.iter().map(|item| item.get_ref().as_str().map(str::to_owned)).collect()
}

fn has_alternatives(glob: &str) -> bool {
    let mut braced = glob.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    braced.any(|(inside, _)| inside.contains(','))
}
