//! The files that a closing message says were created or changed.
//!
//! A false challenge costs far more than a miss, so only known forms count, and any sign of doubt outweighs them.

mod english;
mod japanese;
mod kind;
mod names;
mod tokens;

use std::collections::HashSet;

use tokens::Token;

use crate::model::lines::indent;

/// What a heading or a lead-in says of the lines under it. A later variant outweighs an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Neutral,
    /// They list changed files.
    Changed,
    /// They are plans, examples or someone else's work. Only "I created" still counts.
    Doubtful,
}

/// Each name as the message has it: a bare file name, or a partial, relative or absolute path.
pub fn named(message: &str) -> Vec<String> {
    let mut reader = Reader::default();
    let mut fence = None;
    for line in message.trim_start_matches('\u{feff}').lines() {
        let text = line.trim();
        let opened = ['`', '~'].into_iter().find_map(|mark| {
            let after = without_bullet(text).unwrap_or(text);
            let (width, rest) = (after.len() - after.trim_start_matches(mark).len(), after.trim_start_matches(mark));
            (width >= 3 && !rest.contains(mark)).then_some((mark, width))
        });
        match (fence, opened) {
            (None, None) if !text.is_empty() && !text.starts_with('>') => {
                reader.read(indent(line), text);
            }
            (None, _) => fence = opened,
            (Some(open), Some(close)) if close.0 == open.0 && close.1 >= open.1 => fence = None,
            _ => {}
        }
    }
    let mut seen = HashSet::new();
    reader.claims.into_iter().filter(|name| seen.insert(*name)).map(str::to_owned).collect()
}

fn without_bullet(text: &str) -> Option<&str> {
    let numbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match numbered.len() < text.len() {
        true => numbered.strip_prefix(['.', ')'])?.strip_prefix(' '),
        false => text.strip_prefix(['・', '•']).or_else(|| text.strip_prefix(['-', '*', '+'])?.strip_prefix(' ')),
    };
    rest.map(str::trim_start)
}

/// How deep a line lies in the message's outline: headings by level, then prose, then items.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    Heading(usize),
    Prose,
    /// A file's name in place of an item, with no bullet or as a heading.
    Entry,
    /// By indentation.
    Item(usize),
}

#[derive(Default)]
struct Reader<'a> {
    claims: Vec<&'a str>,
    /// The lines above that the next one may belong to, outermost first.
    outline: Vec<(Depth, Scope)>,
    /// Set once the message has turned out to describe a commit, a branch or a proposal.
    is_commentary: bool,
    in_table: bool,
}

impl<'a> Reader<'a> {
    fn read(&mut self, indent: usize, text: &'a str) {
        let level = text.len() - text.trim_start_matches('#').len();
        let is_row = text.starts_with('|');
        let is_header = is_row && !self.in_table;
        self.in_table = is_row;
        let (depth, body) = match without_bullet(text) {
            Some(body) => (Depth::Item(indent), body),
            None if level > 0 => (Depth::Heading(level), &text[level..]),
            None if is_row => (Depth::Item(indent + usize::from(!is_header)), text.trim_matches('|')),
            None if indent > 1 => (Depth::Item(indent), text),
            None => (Depth::Prose, text),
        };
        let body = ["[x]", "[X]"].iter().find_map(|tick| body.strip_prefix(tick)).unwrap_or(body);
        let mut tokens = tokens::split(body);
        let number = tokens.iter().take_while(|token| token.is_mark(".|-") || token.word().parse::<u32>().is_ok());
        tokens.drain(..number.count());
        if tokens.is_empty() || body.starts_with("[ ]") {
            return;
        }

        let follows_lead = self.outline.contains(&(Depth::Prose, Scope::Changed));
        let depth = if follows_lead && tokens[0].file().is_some() { depth.max(Depth::Entry) } else { depth };
        while self.outline.last().is_some_and(|(above, _)| *above >= depth) {
            self.outline.pop();
        }
        if let (Some((_, above)), (files, note)) = (self.outline.last_mut(), leading_files(&tokens))
            && !files.is_empty()
            && english::gives_order(note)
        {
            *above = Scope::Doubtful;
        }
        let above = self.outline.last().map_or(Scope::Neutral, |(_, scope)| *scope);
        let scope = if self.is_commentary { Scope::Doubtful } else { above };
        self.read_sentences(&tokens, scope);

        let is_title = matches!(depth, Depth::Heading(_)) || body.starts_with("**") && body.ends_with("**");
        let last = tokens.split_inclusive(|token| token.is_mark(".?")).next_back().unwrap_or_default();
        let own = match last {
            _ if is_header => match lead(tokens.split(|token| token.is_mark("|")).next().unwrap_or_default()) {
                _ if english::is_comparison(&tokens) => Scope::Doubtful,
                Scope::Neutral => above,
                own => own,
            },
            [words @ .., Token::Mark(':')] => lead(words),
            _ if is_title || depth == Depth::Prose || tokens.len() <= 3 => lead(last),
            _ => Scope::Neutral,
        };
        self.outline.push((depth, if above == Scope::Doubtful { above } else { own }));
    }

    fn read_sentences(&mut self, tokens: &[Token<'a>], mut scope: Scope) {
        let mut previous = self.claims.len();
        for sentence in tokens.split_inclusive(|token| token.is_mark(".?")) {
            let start = self.claims.len();
            let spelled = japanese::spell(sentence);
            self.is_commentary |= english::is_commentary(sentence) || japanese::is_commentary(&spelled);
            if english::takes_back(sentence) || japanese::takes_back(&spelled) {
                self.claims.truncate(previous);
                continue;
            }
            let is_question = sentence.last().is_some_and(|last| last.is_mark("?"));
            if sentence.iter().any(|token| token.file().is_some())
                && !(is_question || english::is_elsewhere(sentence) || japanese::is_elsewhere(&spelled))
            {
                let colon = sentence.iter().position(|token| token.is_mark(":") || token.file().is_some());
                let (label, item) = match colon.filter(|at| sentence[*at].is_mark(":")) {
                    Some(at) => (lead(&sentence[..at]), &sentence[at + 1..]),
                    None => (Scope::Neutral, sentence),
                };
                let scope = if self.is_commentary { Scope::Doubtful } else { scope.max(label) };
                if scope != Scope::Doubtful {
                    self.claims.extend(entry(if label == Scope::Changed { item } else { sentence }, scope));
                    self.claims.extend(japanese::claims(sentence, scope));
                }
                self.claims.extend(english::claims(sentence, scope));
            }
            previous = start;
            scope = if scope == Scope::Changed { Scope::Neutral } else { scope };
        }
    }
}

fn lead(words: &[Token<'_>]) -> Scope {
    let scope = english::lead(words).max(japanese::lead(&japanese::spell(words)));
    // Under a line that names a file come the details of that file.
    if scope == Scope::Changed && words.iter().any(|token| token.file().is_some()) { Scope::Neutral } else { scope }
}

/// The names at the start of these tokens, joined by commas or "and", and what follows them.
fn leading_files<'t, 'a>(tokens: &'t [Token<'a>]) -> (Vec<&'a str>, &'t [Token<'a>]) {
    let is_joint = |token: &Token<'_>| token.is_mark(",") || tokens::Words("and と や および 及び").holds(Some(token));
    let run = tokens.iter().take_while(|token| token.file().is_some() || is_joint(token)).count();
    let end = tokens[..run].iter().rposition(|token| token.file().is_some()).map_or(0, |last| last + 1);
    (tokens[..end].iter().filter_map(Token::file).collect(), &tokens[end..])
}

/// An entry of a list or table: names first, and then perhaps a note on them.
fn entry<'a>(tokens: &[Token<'a>], scope: Scope) -> Vec<&'a str> {
    let (files, note) = match leading_files(tokens) {
        (_, [Token::Mark('>'), renamed @ ..]) => leading_files(renamed),
        found => found,
    };
    let spelled = japanese::spell(note);
    let is_entry = note.first().is_none_or(|next| next.is_mark(":-(|.,"));
    let is_claimed = scope == Scope::Changed || english::reports_change(note) || japanese::reports_change(&spelled);
    if is_entry && is_claimed && !english::denies_change(note) && !japanese::denies_change(&spelled) {
        files
    } else {
        Vec::new()
    }
}
