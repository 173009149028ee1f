//! Following a file's lines through its versions, from the earliest to the present one.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use memchr::{memchr, memchr_iter, memrchr};

use super::layout::{self, Passage};
use crate::model::actor::Actor;
use crate::model::diff::{MOST_LINES_COMPARED, hunks_of};
use crate::model::hash::Hash;
use crate::model::record::Record;
use crate::model::repository::Brought;
use crate::model::text::Text;

/// Where a line comes from. Of two links, the later one is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Older,
    Unknown,
    Git,
    /// A change since the last link.
    Unlogged,
    /// By its position among the links.
    Link(usize),
}

impl Origin {
    pub fn link(self) -> Option<usize> {
        if let Self::Link(position) = self { Some(position) } else { None }
    }
}

/// What a step's new lines are taken for.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// Somebody wrote them.
    Writing,
    /// The file has had them before, unless it turns out otherwise. They are as old as when they were first there.
    Return,
}

/// The origin of each line of `now`. `links` come oldest first, and `since` is the origin of what has changed after them.
pub fn origins(links: &[Record<'_>], now: &[u8], since: Origin, load: impl Fn(Hash) -> Option<Vec<u8>>) -> Vec<Origin> {
    let content = |hash: Option<Hash>, exists: bool| if exists { load(hash?) } else { Some(Vec::new()) };
    let mut lines = Lines { blind: Some(Origin::Older), ..Lines::default() };
    let mut seen: HashSet<Option<Hash>> = HashSet::default();
    for (position, link) in links.iter().enumerate() {
        // Between two links that do not meet, git has put a commit's version in place.
        if position == 0 || links[position - 1].after != link.source() {
            let exists = link.source().is_some() || link.before_version().is_some_and(|it| !it.is_folder());
            lines.advance(content(link.source(), exists), Origin::Git, Step::Return);
        }
        seen.insert(link.source());
        let has_come_back = seen.contains(&link.after) && !link.actor().is_agents_hand();
        let is_return = has_come_back || link.actor() == Actor::Hookguard || link.brought().is_some();
        let origin = if link.brought() == Some(Brought::Commits) { Origin::Git } else { Origin::Link(position) };
        let exists = link.after_version().is_some_and(|it| !it.is_folder());
        lines.advance(content(link.after, exists), origin, if is_return { Step::Return } else { Step::Writing });
        seen.insert(link.after);
    }
    lines.advance(Some(now.to_vec()), since, Step::Return);
    lines.origins
}

/// The latest version that could be read.
#[derive(Default)]
struct Lines {
    text: String,
    origins: Vec<Origin>,
    /// The origins of the lines that have gone, by their text. The latest to go comes last.
    gone: HashMap<String, Vec<Origin>>,
    /// If a version has been missed since, the origin of all that the next one brings.
    blind: Option<Origin>,
}

impl Lines {
    /// Goes on to the next version, which is `None` if it has no copy.
    fn advance(&mut self, content: Option<Vec<u8>>, origin: Origin, step: Step) {
        let Some(content) = content else {
            self.blind.get_or_insert(Origin::Unknown);
            return;
        };
        let origin = self.blind.take().unwrap_or(origin);
        let next = Text::decode(&content).body.into_owned();
        let text = std::mem::take(&mut self.text);

        // Most changes are to a few lines, so only those between the first difference and the last are told apart.
        let (old, new) = differing_parts(&text, &next);
        let first = memchr_iter(b'\n', &text.as_bytes()[..old.start]).count();
        let (old, new) = (Passage::new(&text, old), Passage::new(&next, new));
        let hunks = hunks_of(&old.lines(), &new.lines(), MOST_LINES_COMPARED);

        let earlier = self.origins[first..first + old.len()].to_vec();
        let mut origins = Vec::with_capacity(new.len());
        let mut copied = 0;
        for hunk in &hunks {
            origins.extend(&earlier[copied..hunk.old.start]);
            copied = hunk.old.end;
            let (removed, added) = (old.part(&hunk.old), new.part(&hunk.new));
            let recalled = if step == Step::Return { self.recall(&added.lines()) } else { vec![None; added.len()] };
            let inherited = layout::inherited(&removed, &earlier[hunk.old.clone()], &added);
            origins.extend(recalled.into_iter().zip(inherited).map(|(was, kept)| was.or(kept).unwrap_or(origin)));
        }
        origins.extend(&earlier[copied..]);

        let lines = old.lines();
        for line in hunks.iter().flat_map(|hunk| hunk.old.clone()).rev() {
            self.gone.entry(lines[line].to_owned()).or_default().push(earlier[line]);
        }
        self.origins.splice(first..first + old.len(), origins);
        self.text = next;
    }

    /// The origins that these lines had when they went. A blank line or a bracket could be any, and comes back only
    /// among lines that all do.
    fn recall(&mut self, lines: &[&str]) -> Vec<Option<Origin>> {
        let are_all_known = lines.iter().all(|line| self.gone.get(*line).is_some_and(|origins| !origins.is_empty()));
        let recall = |line: &&str| {
            let is_telling = are_all_known || line.contains(char::is_alphanumeric);
            self.gone.get_mut(*line).filter(|_| is_telling)?.pop()
        };
        lines.iter().map(recall).collect()
    }
}

/// Of each text, the whole lines from the first difference to the last.
fn differing_parts(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    const BLOCK: usize = 128;
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let same_blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let start = memrchr(b'\n', &old[..same_blocks * BLOCK]).map_or(0, |newline| newline + 1);

    let from_the_end = old[start..].rchunks_exact(BLOCK).zip(new[start..].rchunks_exact(BLOCK));
    let same_end = &old[old.len() - from_the_end.take_while(|(a, b)| a == b).count() * BLOCK..];
    let tail = memchr(b'\n', same_end).map_or(0, |newline| same_end.len() - newline - 1);
    (start..old.len() - tail, start..new.len() - tail)
}
