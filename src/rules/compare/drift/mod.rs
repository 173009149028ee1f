//! How a text differs from another beyond what formatters and fixers do.

mod imports;

use foldhash::HashSet;

use super::alignment::{starts_line, token_hunks};
use super::gap::{Gap, Kind, moved_comments, whole_lines};
use super::pieces;
use super::reading::Reading;
use super::reading::imports::Import;
use super::reading::token::{DEDENT, INDENT, STATEMENT, Token};
use super::rewrites::{Swap, directive_lines};
use crate::model::diff::Hunk;
use crate::rules::syntax::Dialect;

/// Differences with no more tokens than this between them may be parts of one rewording.
const PASSAGE: usize = 40;

/// A line of the old text that lost some of its words.
#[derive(Debug)]
pub struct Thinned<'a> {
    pub line: usize,
    pub dropped: Vec<&'a str>,
    pub kept: usize,
}

#[derive(Debug, Default)]
pub struct Drift<'a> {
    pub gaps: Vec<Gap<'a>>,
    pub thinned: Vec<Thinned<'a>>,
    pub lost_imports: Vec<Import<'a>>,
    pub new_imports: Vec<Import<'a>>,
    /// The lines of the old text from which a fixer took something and left nothing in its place.
    pub trimmed: Vec<usize>,
    /// How many differences were put down to a fixer.
    pub fixes: usize,
    /// The lines of the old text that a fixer may have worked on.
    reworked: HashSet<u32>,
}

impl<'a> Drift<'a> {
    pub fn between(dialect: Dialect, old: &'a str, new: &'a str) -> Self {
        let mut drift = Self::default();
        for (old, new) in pieces::pairs(old, new, 1).filter(|(old, new)| old.text != new.text) {
            let mut old = Reading::of(dialect, old.text, old.first_line as u32);
            let mut new = Reading::of(dialect, new.text, new.first_line as u32);
            imports::forget_sorted_comments(&mut old, &mut new);
            let in_code = token_hunks(&old.code, &new.code);
            let in_comments = token_hunks(&old.comments, &new.comments);
            if in_code.is_empty() {
                drift.gaps.extend(moved_comments(&old, &new, &in_comments));
            }
            let is_modernised = drift.add_code(dialect, &old.code, &new.code, &in_code);
            drift.add_imports(dialect, &old, &new, is_modernised);
            drift.add_comments(&old.comments, &new.comments, in_comments);
        }
        drift.trimmed.sort_unstable();
        drift.trimmed.dedup();
        drift
    }

    pub fn is_empty(&self) -> bool {
        self.gaps.is_empty() && self.lost_imports.is_empty() && self.new_imports.is_empty()
    }

    /// How many tokens and imports differ, rewordings aside.
    pub fn size(&self) -> usize {
        let gaps = self.gaps.iter().filter(|gap| gap.kind != Kind::Reworded);
        let tokens: usize = gaps.map(|gap| gap.dropped.len() + gap.added.len()).sum();
        tokens + self.lost_imports.len() + self.new_imports.len()
    }

    /// Returns whether a fixer rewrote some of it.
    fn add_code(&mut self, dialect: Dialect, old: &[Token<'a>], new: &[Token<'a>], hunks: &[Hunk]) -> bool {
        let mut unknown = Vec::new();
        // The blocks whose start a fixer took, and whose end is still to go.
        let mut lifted = 0;
        for statement in hunks.chunk_by(|a, b| share_a_statement(dialect, old, new, a, b)) {
            let swap = Swap::of(old, new, statement);
            let ends = swap.old.len() as isize;
            let ends_lifted_blocks = swap.new.is_empty() && depth(swap.old) == -ends && lifted >= ends;
            if ends_lifted_blocks || swap.is_fix(dialect) {
                self.fixes += 1;
                self.reworked.extend(swap.lines());
                lifted += depth(swap.old) - depth(swap.new);
            } else {
                unknown.extend_from_slice(statement);
            }
        }
        let mut changed = Vec::new();
        for passage in unknown.chunk_by(|a, b| b.old.start - a.old.end <= PASSAGE) {
            let swap = Swap::of(old, new, passage);
            let changes_idiom = dialect == Dialect::Python && swap.changes_idiom();
            if changes_idiom {
                self.reworked.extend(swap.lines());
            }
            if changes_idiom && swap.keeps_names() {
                let gaps = passage.iter().map(|hunk| Gap::of(old, new, hunk, Kind::Reworded));
                self.gaps.extend(gaps.map(|gap| Gap { kind: Kind::Reworded, ..gap }));
            } else {
                changed.extend_from_slice(passage);
            }
        }
        self.add_gaps(old, new, &changed, Kind::NewLines);
        changed.len() < hunks.len()
    }

    fn add_comments(&mut self, old: &[Token<'a>], new: &[Token<'a>], mut hunks: Vec<Hunk>) {
        let directives = directive_lines(old);
        hunks.retain(|hunk| {
            let dropped = whole_lines(old, hunk.old.clone()).next().unwrap_or(hunk.old.clone());
            let dropped = &old[dropped];
            // A comment goes with the code that it was on.
            let may_go = |token: &Token<'_>| directives.contains(&token.line) || self.reworked.contains(&token.line);
            let is_fix = hunk.new.is_empty() && dropped.iter().all(may_go);
            if is_fix {
                self.fixes += 1;
                self.trimmed.extend(dropped.iter().map(|token| token.line as usize));
            }
            !is_fix
        });
        self.add_gaps(old, new, &hunks, Kind::NewComment);
    }

    fn add_gaps(&mut self, old: &[Token<'a>], new: &[Token<'a>], hunks: &[Hunk], insertion: Kind) {
        let mut is_dropped = vec![false; old.len()];
        for hunk in hunks {
            let dropped = whole_lines(old, hunk.old.clone()).next().filter(|_| hunk.new.is_empty());
            is_dropped[dropped.unwrap_or(hunk.old.clone())].fill(true);
            self.gaps.push(Gap::of(old, new, hunk, insertion));
        }
        let mut flags = is_dropped.iter();
        for line in old.chunk_by(|a, b| a.line == b.line) {
            let words = line.iter().zip(&mut flags).filter(|(token, _)| token.is_word());
            let mut thinned = Thinned { line: line[0].line as usize, dropped: Vec::new(), kept: 0 };
            for (token, is_dropped) in words {
                if *is_dropped { thinned.dropped.push(token.text) } else { thinned.kept += 1 }
            }
            if !thinned.dropped.is_empty() && !self.reworked.contains(&line[0].line) {
                self.thinned.push(thinned);
            }
        }
    }
}

/// How many more blocks these tokens start than they end.
fn depth(tokens: &[Token<'_>]) -> isize {
    let step = |token: &Token<'_>| match token.code() {
        "{" | INDENT => 1,
        "}" | DEDENT => -1,
        _ => 0,
    };
    tokens.iter().map(step).sum()
}

fn share_a_statement(dialect: Dialect, old: &[Token<'_>], new: &[Token<'_>], a: &Hunk, b: &Hunk) -> bool {
    if dialect == Dialect::Python {
        return old[a.old.end..b.old.start].iter().all(|token| token.text != STATEMENT);
    }
    let is_unbroken = |tokens, from: usize, to: usize| (from + 1..to).all(|index| !starts_line(tokens, index));
    is_unbroken(old, a.old.end, b.old.start) || is_unbroken(new, a.new.end, b.new.start)
}
