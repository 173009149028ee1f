//! A Markdown message as sentences, in a form that is simple to match.

use std::collections::BTreeMap;
use std::mem::take;

use super::names;
use crate::model::path::file_name;
use crate::model::words::among;

/// Stands for a file's name, or for several in a row. All other words are in lower case.
pub const FILE: &str = "FILE";
/// Stands for anything else in backticks or quotes.
pub const QUOTED: &str = "QUOTED";

const QUOTES: [(char, char); 4] = [('`', '`'), ('"', '"'), ('“', '”'), ('「', '」')];
/// What ends a word with no space after it: Japanese punctuation and particles, and a dash.
const BREAKS: &str = "、。！？：（）—をにとはのへや";
/// What joins one name to the next in a list.
const JOINTS: &str = ", and 、 と や";
/// A longer sentence is not plain. The limit also keeps the work linear.
const MOST_WORDS: usize = 120;
const LONGEST_LEAD: usize = 12;
const MOST_SPACES_IN_PATH: usize = 6;

#[derive(Default)]
pub struct Sentence {
    /// Each mark of punctuation is a word too.
    pub words: Vec<String>,
    /// The names that each `FILE` stands for, by its place among the words.
    pub names: BTreeMap<usize, Vec<String>>,
    pub is_in_list: bool,
}

impl Sentence {
    /// The words before and after the one at this place.
    pub fn around(&self, at: usize) -> (&[String], &[String]) {
        (&self.words[..at], &self.words[at + 1..])
    }

    fn push_name(&mut self, name: &str) {
        let joints = self.words.iter().rev().take(2).take_while(|word| among(JOINTS, word)).count();
        let before_joints = self.words.len() - joints;
        if joints > 0 && self.words[..before_joints].last().is_some_and(|word| word == FILE) {
            self.words.truncate(before_joints);
        } else {
            self.words.push(FILE.to_owned());
        }
        self.names.entry(self.words.len() - 1).or_default().push(name.to_owned());
    }

    /// Reads "Files changed:" and the item "a.py" as "Files changed: a.py".
    fn continue_from(&mut self, lead: &[String]) {
        self.words.splice(..0, lead.iter().cloned());
        self.names = take(&mut self.names).into_iter().map(|(at, names)| (at + lead.len(), names)).collect();
    }
}

/// Whether one of the words is in the list.
pub fn has(words: &[impl AsRef<str>], list: &str) -> bool {
    words.iter().any(|word| among(list, word.as_ref()))
}

/// Whether an entry of the list occurs in the text, which has no spaces to go by.
pub fn has_part(text: &str, list: &str) -> bool {
    list.split(' ').any(|part| text.contains(part))
}

/// The sentences outside code blocks, block quotes and tables.
pub fn of(message: &str) -> Vec<Sentence> {
    let mut all = Vec::new();
    let mut lead = Vec::new();
    for line in prose_lines(message) {
        let item = without_bullet(line.trim());
        let text = item.unwrap_or(line).trim().trim_start_matches('#');
        let mut sentences = split(&text.replace("**", "").replace('’', "'"));
        if item.is_none() {
            lead = sentences.last().map(as_lead).unwrap_or_default();
        } else if let Some(first) = sentences.first_mut() {
            let is_nested = line.starts_with("  ");
            if first.words[0] == FILE && !is_nested {
                first.continue_from(&lead);
            }
        }
        all.extend(sentences.into_iter().map(|sentence| Sentence { is_in_list: item.is_some(), ..sentence }));
    }
    all
}

/// The words with a colon at their end, if they say that a list of files follows.
fn as_lead(sentence: &Sentence) -> Vec<String> {
    let speaks_of_files = sentence.words.iter().any(|word| word == "files" || word.contains("ファイル"));
    if !speaks_of_files || sentence.words.len() > LONGEST_LEAD || !sentence.names.is_empty() {
        return Vec::new();
    }
    let words = sentence.words.iter().filter(|word| !among(": .", word));
    words.cloned().chain([":".to_owned()]).collect()
}

fn prose_lines(message: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut open_fence = None;
    for line in message.trim_start_matches('\u{feff}').lines() {
        let text = without_bullet(line.trim()).unwrap_or(line.trim());
        match (open_fence, fence(text)) {
            (Some(open), Some(_)) if text.starts_with(open) => open_fence = None,
            (Some(_), _) => {}
            (None, Some(fence)) => open_fence = Some(fence),
            (None, None) if text.is_empty() || text.starts_with(['>', '|']) || text.starts_with("[ ]") => {}
            (None, None) => lines.push(line),
        }
    }
    lines
}

/// The run of backticks or tildes with which this line opens or closes a code block.
fn fence(line: &str) -> Option<&str> {
    let (run, rest) = line.split_at(line.len() - line.trim_start_matches(['`', '~']).len());
    (run.len() >= 3 && !rest.contains('`')).then_some(run)
}

fn without_bullet(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let bullets: &[&str] = if rest.len() < line.len() { &[". ", ") "] } else { &["- ", "* ", "+ ", "• ", "・"] };
    let item = bullets.iter().find_map(|bullet| rest.strip_prefix(bullet))?;
    Some(item.strip_prefix("[x] ").unwrap_or(item))
}

fn split(line: &str) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    let mut sentence = Sentence::default();
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        if let Some((quoted, after)) = quotation(rest).or_else(|| link(rest)) {
            match names::path_in(quoted) {
                Some(name) => sentence.push_name(name),
                None => sentence.words.push(QUOTED.to_owned()),
            }
            rest = after.trim_start();
            continue;
        }
        let (word, after) = spaced_path(rest).unwrap_or_else(|| first_word(rest));
        match (names::path_in_bare_word(word), word) {
            (Some(name), _) => sentence.push_name(name),
            (None, "!" | "。" | "！") => sentence.words.push(".".to_owned()),
            (None, "？") => sentence.words.push("?".to_owned()),
            (None, "：") => sentence.words.push(":".to_owned()),
            (None, "✅" | "✓" | "✔" | "✔️") => {}
            (None, _) => sentence.words.push(word.to_lowercase()),
        }
        if sentence.words.last().is_some_and(|last| among(". ?", last)) {
            sentences.push(take(&mut sentence));
        }
        rest = after.trim_start();
    }
    sentences.push(sentence);
    sentences.retain(|sentence| (1..=MOST_WORDS).contains(&sentence.words.len()));
    sentences
}

/// What is between the quotes with which the text starts, and what follows them.
fn quotation(text: &str) -> Option<(&str, &str)> {
    let (open, close) = QUOTES.into_iter().find(|(open, _)| text.starts_with(*open))?;
    enclosed(text, open, close)
}

/// The label of the link with which the text starts, and what follows the link.
fn link(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = enclosed(text, '[', ']')?;
    let (_, after) = enclosed(rest, '(', ')')?;
    Some((label.trim_matches('`'), after))
}

fn enclosed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let text = text.strip_prefix(open)?;
    let (inside, rest) = text.split_at(text.find([open, close])?);
    Some((inside, rest.strip_prefix(close)?))
}

/// The absolute path with spaces and no quotes with which the text starts, and what follows it.
fn spaced_path(text: &str) -> Option<(&str, &str)> {
    let (first, mut rest) = first_word(text);
    if !names::is_absolute(first) || first.ends_with(['/', '\\']) || names::path_in(first).is_some() {
        return None;
    }
    for _ in 0..MOST_SPACES_IN_PATH {
        let (word, after) = first_word(rest.strip_prefix(' ').filter(|next| !next.is_empty())?);
        // Between two spaces, a word in lower case is more likely prose, as in `C:\out and src\a.md`.
        let is_prose = word.starts_with(char::is_lowercase) && word.chars().all(char::is_alphabetic);
        let is_sign = word != "-" && !word.starts_with(char::is_alphanumeric);
        if is_prose || is_sign || names::is_absolute(word) {
            return None;
        }
        let path = &text[..text.len() - after.len()];
        if names::path_in(path).is_some() {
            // A dash may be in a folder's name. Before a file's, it sets off a remark.
            return (!file_name(path).contains(" - ")).then_some((path, after));
        }
        rest = after;
    }
    None
}

/// The word or the mark with which the text starts, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let is_mark = |c: char| ",;:!?)".contains(c);
    let ends_word = |c: char| c.is_whitespace() || BREAKS.contains(c) || "`\"“「".contains(c);
    let first = text.ceil_char_boundary(1);
    if text.starts_with(|c| c == '(' || is_mark(c) || ends_word(c)) {
        return text.split_at(first);
    }
    let run = text.split(ends_word).next().unwrap_or(text);
    let word = if run == "e.g." { run } else { run.trim_end_matches(|c| c == '.' || is_mark(c)) };
    // Of a run of marks alone, the first stands for all.
    if word.is_empty() { (&run[..first], &text[run.len()..]) } else { text.split_at(word.len()) }
}
