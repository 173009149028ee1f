//! Reading a whole message, in which one sentence can cast doubt on another.

use std::collections::HashSet;

use super::sentences::{self, Sentence};
use super::statement::{Phrasing, Reading, Statement};
use super::{doubt, english, japanese};

/// A longer message is not read at all, since its end may take back its start.
const LONGEST_MESSAGE: usize = 64 << 10;
const MOST_STATEMENTS: usize = 100;

/// The plain statements that a file was created or changed, one for each name, less those that the message takes back.
pub fn statements(message: &str) -> Vec<Statement> {
    if message.len() > LONGEST_MESSAGE {
        return Vec::new();
    }
    let sentences = sentences::of(message);
    let readings: Vec<_> = sentences.iter().map(read).collect();
    if readings.iter().all(Vec::is_empty) || sentences.iter().any(doubt::admits_a_setback) {
        return Vec::new();
    }
    let commentary = (0..sentences.len()).find(|&at| readings[at].is_empty() && doubt::is_commentary(&sentences[at]));
    let mut settled: HashSet<&str> = sentences.iter().flat_map(names_taken_back).collect();
    let mut statements = Vec::new();
    for (at, sentence) in sentences.iter().enumerate() {
        for (name, Reading { act, phrasing }) in &readings[at] {
            let follows_commentary = commentary.is_some_and(|commentary| commentary < at);
            // A list reads the same whoever did the work, and a passive in one is often a step that a program takes.
            let is_own_work = match (phrasing, sentence.is_in_list) {
                (Phrasing::FirstPerson, _) => true,
                (Phrasing::NoSubject | Phrasing::Passive, false) => !follows_commentary,
                (Phrasing::NoSubject, true) => commentary.is_none(),
                (Phrasing::Passive, true) => false,
            };
            if is_own_work && settled.insert(name) {
                let is_bare_item = sentence.is_in_list && matches!(phrasing, Phrasing::NoSubject);
                statements.push(Statement { name: (*name).to_owned(), act: *act, is_bare_item });
            }
        }
    }
    statements.truncate(MOST_STATEMENTS);
    statements
}

fn read(sentence: &Sentence) -> Vec<(&str, Reading)> {
    let mut readings = Vec::new();
    for (at, names) in &sentence.names {
        let (before, after) = sentence.around(*at);
        let in_japanese = || japanese::read(&before.concat(), &after.concat());
        let reading = english::read(before, after)
            .or_else(|| in_japanese().map(|act| Reading { act, phrasing: Phrasing::NoSubject }));
        if let Some(reading) = reading {
            readings.extend(names.iter().map(|name| (name.as_str(), reading)));
        }
    }
    if readings.is_empty() || doubt::is_elsewhere(sentence) { Vec::new() } else { readings }
}

fn names_taken_back(sentence: &Sentence) -> impl Iterator<Item = &str> {
    let taken_back = sentence.names.iter().filter(|(at, _)| {
        let (before, after) = sentence.around(**at);
        doubt::takes_back(before, after)
    });
    taken_back.flat_map(|(_, names)| names).map(String::as_str)
}
