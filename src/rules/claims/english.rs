//! The plain English ways to say that a file was created or changed.

use super::sentences::{FILE, QUOTED, has};
use super::statement::{Act, Phrasing, Reading};
use crate::model::words::among;

const CREATING: &str = "created generated saved wrote written";
const SAVING: &str = "saved wrote written backed exported copied";
const CHANGING: &str = "updated modified edited changed rewrote rewritten patched fixed refactored added";

/// The link of a name that is the verb's own object.
const DIRECT: &str = "DIRECT";

/// Verbs, the words that link one to a name, and what the two say. The first match counts.
const FORMS: [(&str, &str, Act); 8] = [
    (CREATING, "DIRECT a an new file script called named at as", Act::Created),
    (SAVING, "to into in at as", Act::Created),
    ("added", "new file called named", Act::Created),
    ("made", "at", Act::Created),
    (CHANGING, "DIRECT file", Act::Changed),
    ("added appended", "to in", Act::ChangedWithin),
    ("updated modified changed fixed implemented made", "in", Act::ChangedWithin),
    ("removed", "from", Act::ChangedWithin),
];
const LONGEST_OBJECT: usize = 8;

const ADVERBS: &str = "also just now then successfully finally";
const MARKS: &str = ". , ; : ( ) — – - --";
/// Words that may follow a name. After any other, as in "added a.json support", the name is not the object.
const FOLLOWERS: &str = "with to so and that which for by in at under as from using containing covering based \
    outlining describing documenting summarizing before instead accordingly";
/// Words that start another clause, or turn this one into a denial, a habit or a wish.
const OTHER_CLAUSE: &str = "that which who what when where whether if once until unless because is are was were be \
    gets will would should could can must may no not never nothing none you they";
/// In "added a link to a.md", the file is only pointed at.
const POINTERS: &str = "link links symlink reference references pointer path redirect route endpoint to";

/// What a sentence says of the name between these words.
pub fn read(before: &[String], after: &[String]) -> Option<Reading> {
    let before = without_adverbs(before);
    let after = without_adverbs(after);
    let after = after.strip_prefix(&["file"]).unwrap_or(&after);
    if before.iter().all(|word| among("the file both", word)) {
        return with_name_as_subject(after);
    }
    if after.first().is_some_and(|next| !among(MARKS, next) && !among(FOLLOWERS, next)) {
        return None;
    }
    let at = before.iter().rposition(|word| FORMS.iter().any(|(verbs, ..)| among(verbs, word)))?;
    let verb = before[at];
    let (what, link) = split_link(&before[at + 1..]);
    let act = act_of(verb, link)?;
    // In "wrote code saving results to a.csv", it is the code that saves.
    let has_other_verb = what.iter().skip(1).any(|word| word.ends_with("ing") && *word != "following");
    if what.len() > LONGEST_OBJECT || leads_away(what) || (act == Act::Created && has_other_verb) {
        return None;
    }
    // The name may be only a source or a value: "changed a.md to b.md", "added a.md to the index".
    let act = match (link, after) {
        (DIRECT, ["to" | "as", FILE, ..]) => return None,
        (DIRECT, ["to" | "as", QUOTED, ..]) => Act::ChangedWithin,
        (DIRECT, ["to" | "in" | "as", ..]) if verb == "added" => Act::ChangedWithin,
        _ => act,
    };
    Some(Reading { act, phrasing: phrasing(&before[..at], verb)? })
}

/// The words between a verb and a name, as what was written and the link: "the report" and "to".
fn split_link<'a>(words: &'a [&'a str]) -> (&'a [&'a str], &'a str) {
    match words {
        [] | [":" | "the" | "your"] | ["a" | "an" | "the", "basic" | "simple" | "minimal"] => (&[], DIRECT),
        [what @ .., "file" | "files", ":" | ","] => (what, "file"),
        [what @ .., link, "the" | "your"] | [what @ .., link] => (what, link),
    }
}

fn act_of(verb: &str, link: &str) -> Option<Act> {
    FORMS.into_iter().find(|(verbs, links, _)| among(verbs, verb) && among(links, link)).map(|(.., act)| act)
}

/// Whether the words between a verb and a name hold more than what was written.
fn leads_away(words: &[&str]) -> bool {
    has(words, OTHER_CLAUSE) || has(words, POINTERS) || has(words, ", ; : — and")
}

/// "a.md has been created", "a.md updated." or "a.md: added a flag".
fn with_name_as_subject(after: &[&str]) -> Option<Reading> {
    let verb = match *after {
        [":" | "—" | "–" | "-", verb, ..] if among(CHANGING, verb) => {
            return Some(Reading { act: Act::ChangedWithin, phrasing: Phrasing::NoSubject });
        }
        // "Has been changed by the formatter", "has been added to the index".
        [_, _, _, "by", ..] | [_, _, "added", ..] => return None,
        ["has" | "have", "been", verb, ..] | [verb] | [verb, "."] => verb,
        _ => return None,
    };
    Some(Reading { act: act_of(verb, DIRECT)?, phrasing: Phrasing::Passive })
}

/// `None` if the words before the verb give the deed to someone else, or leave it in doubt.
fn phrasing(subject: &[&str], verb: &str) -> Option<Phrasing> {
    if let Some(at) = subject.iter().rposition(|word| among("i i've", word)) {
        let opening = &subject[..at];
        let rest = &subject[at + 1..];
        let starts_clause = opening.last().is_none_or(|word| among(MARKS, word) || among("and so but", word));
        let is_own = matches!(rest, [] | ["have"]) || is_earlier_deed(rest);
        return (starts_clause && is_own && !has(opening, "if example said")).then_some(Phrasing::FirstPerson);
    }
    match *subject {
        [] | ["done", _] | ["files" | "file"] | ["new", "files"] => Some(Phrasing::NoSubject),
        // "Checked the logs and".
        [first, ..] if first.ends_with("ed") => is_earlier_deed(subject).then_some(Phrasing::NoSubject),
        _ if has(subject, OTHER_CLAUSE) => None,
        [.., "has" | "have", "been"] | ["backup"] => Some(Phrasing::Passive),
        // "Report saved to", but not "It saved to" or "The script saved to".
        [first] | [first, _] if among("saved written backed", verb) && !among("it the", first) => {
            Some(Phrasing::Passive)
        }
        _ => None,
    }
}

/// Whether the next verb shares its subject with these words, as after "read the code and".
fn is_earlier_deed(words: &[&str]) -> bool {
    let is_joined = words.last().is_some_and(|last| among("and ,", last));
    let has_other_subject = words.windows(2).any(|pair| pair[0] == "it" && pair[1].ends_with("ed"));
    is_joined && !has_other_subject && !has(words, OTHER_CLAUSE) && !has(words, ": ; —")
}

fn without_adverbs(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).filter(|word| !among(ADVERBS, word)).collect()
}
