//! From what a script does to each file, to what it meant by that.

use foldhash::{HashMap, HashSet};

use super::lex::Token;
use super::{Effect, Event, Reader};
use crate::model::plan::Intent;
use crate::model::words::among;
use crate::shell::Entry;
use crate::shell::flow::{Flow, Origin, UNKNOWN, is_known};
use crate::shell::ledger::Place;
use crate::shell::redirect::Mode;

impl Reader<'_, '_> {
    pub fn conclude(self, place: Place) -> Flow {
        let Self { shell, events, reads, changed, tokens, functions, .. } = self;
        // A script that runs a program may change a file for that run alone.
        let runs = |name| among("subprocess system popen child_process execSync spawnSync", name);
        let changed = changed.filter(|_| !tokens.iter().any(|token| matches!(token, Token::Name(name) if runs(name))));
        let mut output = Flow::default();
        output.sources.extend(reads.keys().cloned());
        let output = output.obscured(if changed.is_some() { Origin::Edited } else { Origin::Computed });
        let mut writes = HashMap::<_, Vec<usize>>::default();
        events.iter().for_each(|event| writes.entry(&event.path).or_default().push(event.at));
        let moved: HashSet<_> = events
            .iter()
            .filter(|event| matches!(event.effect, Effect::Transfer { .. }))
            .map(|event| &event.path)
            .collect();
        // Each call of the script's own function on a file that it names is an edit of its own.
        let sites = tokens.windows(3).enumerate().filter_map(|(at, call)| match call {
            [Token::Name(name), Token::Mark("("), Token::Text(text)]
                if functions.contains_key(name) && text.len() < 256 =>
            {
                Some((shell.path(text), at))
            }
            _ => None,
        });
        let sites: HashMap<_, _> = sites.take(200).collect();
        for Event { path, effect, at } in &events {
            let (name, place) = (path.to_string_lossy(), place.part(*sites.get(path).unwrap_or(at)));
            let read = reads.get(path).copied();
            let edited = read.is_some() && changed >= read;
            let alone = writes[path].first() == writes[path].last();
            let intent = match effect {
                Effect::Remove => {
                    shell.remove(&name, true, place);
                    continue;
                }
                Effect::Transfer { to, moves } => {
                    let to = shell.destination(&name, to);
                    shell.transfer(&name, &to, *moves, place);
                    continue;
                }
                Effect::Other | Effect::Write { literal: true } => Intent::Other,
                // A temp file passes on how it was made.
                _ if read.is_none() && moved.contains(path) => {
                    shell.store(path, &output, Mode::Replace, place);
                    continue;
                }
                _ if edited && alone => Intent::Edit,
                _ if read.is_some_and(|read| read < *at) => Intent::Touch,
                _ => Intent::Generate,
            };
            if !name.contains('\n') {
                shell.write(path, intent, place);
            }
        }
        // Where a path could not be followed, any file that the script names may be the one.
        if writes.keys().any(|path| path.to_string_lossy().contains(UNKNOWN)) {
            for token in tokens {
                let Token::Text(text) = token else { continue };
                if text.len() < 256 && is_known(text) && !text.contains('\n') && text.contains(['.', '/']) {
                    let path = shell.path(text);
                    if !writes.contains_key(&path) && shell.disk.entry(&path) == Some(Entry::File) {
                        shell.write(&path, Intent::Other, place);
                    }
                }
            }
        }
        shell.ledger.runs += usize::from(events.is_empty());
        output
    }
}
