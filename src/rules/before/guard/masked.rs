//! A mask in the place of a real value: the agent was shown the file with its secrets hidden, and sends that back.

use foldhash::HashSet;

use super::Proposal;
use crate::model::file_types::FileKind;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{Difference, Line};
use crate::model::path::file_name;
use crate::model::words::among;

/// Parts of a name that make a file of any language one of settings.
const SETTINGS: &str = "config configuration settings secret secrets credentials env appsettings tfvars pem key";
/// Parts of a path where a mask is what belongs.
const SAMPLES: &str = "example examples sample samples template dist fixture fixtures testdata snapshots golden \
    expected cassettes redacted sanitized";
/// Parts of the name of a setting that says how to mask.
const ABOUT_MASKS: [&str; 7] = ["mask", "redact", "censor", "placeholder", "replace", "format", "pattern"];

/// A piece of a line, with the piece before it: in any syntax, that is the value's key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pair<'a> {
    key: &'a str,
    value: &'a str,
}

pub fn masked_value(proposal: &Proposal<'_>) -> Option<Finding> {
    let Difference { dropped, added } = &proposal.difference;
    if dropped.is_empty() || !holds_settings(proposal) {
        return None;
    }
    let pairs_of = |line| pairs(proposal, line);
    let mut masks = Vec::new();
    for line in added {
        masks.extend(pairs_of(line).filter(|pair| pair.is_mask(line.text)).map(|pair| (pair.key, line.number)));
    }
    if masks.is_empty() {
        return None;
    }
    let kept: HashSet<Pair<'_>> = added.iter().flat_map(pairs_of).collect();
    let mut keys_of_lost_values = HashSet::default();
    for line in dropped {
        let lost = pairs_of(line).filter(|pair| pair.is_real(line.text) && !kept.contains(pair));
        keys_of_lost_values.extend(lost.map(|pair| pair.key));
    }
    let (_, line) = masks.iter().find(|(key, _)| keys_of_lost_values.contains(key))?;
    Some(Rule::MaskedValue.says(format!(
        "line {line} of {} would hold a mask where the file has a real value, which would be lost. Leave that value out of \
         the change, and replace only the text around it.",
        proposal.name
    )))
}

fn holds_settings(proposal: &Proposal<'_>) -> bool {
    let has_part =
        |text: &str, list| text.to_lowercase().split(['/', '\\', '.', '-', '_']).any(|part| among(list, part));
    let name = file_name(proposal.path);
    let folder = proposal.path.rsplit(['/', '\\']).nth(1).unwrap_or_default();
    if has_part(name, SAMPLES) || among(SAMPLES, folder.trim_matches('_')) {
        return false;
    }
    match proposal.kind {
        FileKind::Config => true,
        FileKind::Code => has_part(name, SETTINGS) && !has_part(name, "test spec"),
        FileKind::Documents => name.ends_with(".txt") && has_part(name, SETTINGS),
    }
}

fn pairs<'a>(proposal: &Proposal<'_>, line: &Line<'a>) -> impl Iterator<Item = Pair<'a>> + use<'a> {
    let (code, _) = proposal.dialect.split_comment(line.text);
    let parts = |c: char| c.is_whitespace() || "\"'`=:,;(){}[]<>".contains(c);
    let pieces = code.split(parts).filter(|piece| !piece.is_empty());
    let keys = std::iter::once("").chain(pieces.clone());
    keys.zip(pieces).map(|(key, value)| Pair { key, value })
}

impl Pair<'_> {
    fn is_mask(&self, line: &str) -> bool {
        let is_mask = is_blotted(self.value) || self.is_label(line);
        let is_banner = self.key.is_empty() && !self.value.contains(char::is_alphabetic);
        is_mask && !is_banner && !ABOUT_MASKS.iter().any(|word| self.key.to_lowercase().contains(word))
    }

    /// As `[hidden]`. At the start of a line, that is a section or a tag.
    fn is_label(&self, line: &str) -> bool {
        let is_label = |word: &str| word.eq_ignore_ascii_case(self.value);
        if !["hidden", "masked", "filtered", "scrubbed", "removed", "sensitive", "redacted"].into_iter().any(is_label) {
            return false;
        }
        let in_brackets = [format!("[{}]", self.value), format!("<{}>", self.value)].iter().any(|it| line.contains(it));
        in_brackets && !self.key.is_empty() && !line.contains(&format!("</{}>", self.value))
    }

    fn is_real(&self, line: &str) -> bool {
        self.value.chars().filter(|c| c.is_alphanumeric()).count() >= 3 && !self.is_mask(line)
    }
}

/// Whether some or all of a value is blotted out, as in `sk-****3f` and `sk-ant...3f9a`.
fn is_blotted(value: &str) -> bool {
    let is_shortened = |dots| {
        let Some((head, tail)) = value.split_once(dots) else { return false };
        head.contains(['-', '_']) && !value.contains('/') && tail.len() <= 6
    };
    ["***", "•••", "●●●", "███", "xxxxxx", "XXXXXX", "REDACTED", "MASKED"].iter().any(|blot| value.contains(blot))
        || ["...", "…"].into_iter().any(is_shortened)
}
