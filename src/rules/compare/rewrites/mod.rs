//! What lint fixers trade for something else that means the same.

mod table;

use foldhash::{HashMap, HashSet};

use self::table::{GO, PYTHON, PYTHON_IDIOMS, Rewrite, SCRIPT, Setting};
use super::reading::token::{Role, STATEMENT, Token, code_at};
use crate::model::diff::Hunk;
use crate::model::words::among;
use crate::rules::syntax::Dialect;

/// Comments that linters take out once they are needless.
const DIRECTIVES: &str = "eslint noqa NoQA NOQA pylint coding nolint";
/// How many tokens before a place tell its setting.
const REACH: usize = 80;
/// In tokens.
const LONGEST_IDIOM: usize = 200;

/// What a statement has in one place, in each of two texts.
pub struct Swap<'t, 'a> {
    pub old: &'t [Token<'a>],
    pub new: &'t [Token<'a>],
    /// The old tokens on either side of the place.
    earlier: &'t [Token<'a>],
    later: &'t [Token<'a>],
}

/// The lines whose comments speak to a linter.
pub fn directive_lines(comments: &[Token<'_>]) -> HashSet<u32> {
    let is_directive = |line: &&[Token<'_>]| match line {
        [first, _, third, ..] if first.text == "type" => third.text == "ignore",
        [first, second, ..] if first.text == "@" => second.text == "ts",
        _ => line[0].is_any(DIRECTIVES) || line.iter().any(|token| token.text == "noqa"),
    };
    comments.chunk_by(|a, b| a.line == b.line).filter(is_directive).map(|line| line[0].line).collect()
}

impl<'t, 'a> Swap<'t, 'a> {
    /// From the first of some hunks to the last.
    pub fn of(old: &'t [Token<'a>], new: &'t [Token<'a>], hunks: &[Hunk]) -> Self {
        let (first, last) = (&hunks[0], &hunks[hunks.len() - 1]);
        Self {
            old: &old[first.old.start..last.old.end],
            new: &new[first.new.start..last.new.end],
            earlier: &old[..first.old.start],
            later: &old[last.old.end..],
        }
    }

    pub fn is_fix(&self, dialect: Dialect) -> bool {
        match dialect {
            Dialect::Python => {
                self.follows(PYTHON) || self.moves_only("not") || self.moves_only("None |") || self.is_mirrored()
            }
            Dialect::JavaScript | Dialect::Component => self.follows(SCRIPT),
            Dialect::Go => self.follows(GO),
            _ => false,
        }
    }

    /// The old lines from its first token to its last.
    pub fn lines(&self) -> impl Iterator<Item = u32> {
        self.old.first().zip(self.old.last()).into_iter().flat_map(|(first, last)| first.line..=last.line)
    }

    /// Whether Python's own words were traded, as linters do in hundreds of fixes.
    pub fn changes_idiom(&self) -> bool {
        let gone = surplus(self.old, self.new);
        let come = surplus(self.new, self.old);
        let is_one_for_one = self.old.len() == 1 && self.new.len() == 1;
        let is_trade = !gone.is_empty()
            && !come.is_empty()
            && !is_one_for_one
            && self.old.len().max(self.new.len()) <= LONGEST_IDIOM;
        is_trade && gone.iter().chain(&come).any(|token| token.is_any(PYTHON_IDIOMS))
    }

    /// Whether every name and value of each side is still at hand in the other.
    pub fn keeps_names(&self) -> bool {
        let around = || self.earlier.iter().rev().take(REACH).chain(self.later.iter().take(REACH));
        let is_covered = |side: &[Token<'_>], other: &[Token<'_>]| {
            let mut names = side.iter().filter(|token| token.is_word() && !token.is_any(PYTHON_IDIOMS));
            names.all(|name| other.iter().chain(around()).any(|token| token.text == name.text))
        };
        is_covered(self.old, self.new) && is_covered(self.new, self.old)
    }

    fn follows(&self, table: &[Rewrite]) -> bool {
        let gone = surplus(self.old, self.new);
        let come = surplus(self.new, self.old);
        let has_any = |tokens: &[Token<'_>], list| tokens.iter().any(|token| among(list, token.text));
        let applies = |rewrite: &&Rewrite| {
            let has_come = rewrite.comes.is_empty() || has_any(&come, rewrite.comes);
            has_any(&gone, rewrite.sign) && has_come && self.is_in_setting(rewrite)
        };
        let rewrites: Vec<&Rewrite> = table.iter().filter(applies).collect();
        if rewrites.is_empty() {
            return false;
        }
        // Brackets come and go with the operators that need them.
        let is_bracket = |token: &Token<'_>| matches!(token.text, "(" | ")");
        let may_go = |token: &Token<'_>| is_bracket(token) || rewrites.iter().any(|rewrite| rewrite.takes(token));
        let may_come = |token: &Token<'_>| is_bracket(token) || rewrites.iter().any(|it| among(it.comes, token.text));
        let keeps_order = || self.is_equal_without(|token| may_go(token) || may_come(token));
        gone.iter().all(may_go) && come.iter().all(may_come) && (rewrites.iter().any(|it| it.reorders) || keeps_order())
    }

    fn is_equal_without(&self, is_free: impl Fn(&Token<'_>) -> bool) -> bool {
        let [old, new] = [self.old, self.new].map(|side| side.iter().filter(|token| !is_free(token)).map(Token::id));
        old.eq(new)
    }

    /// As from `not a in b` to `a not in b`, and from `None | int` to `int | None`.
    fn moves_only(&self, list: &str) -> bool {
        let is_test = matches!(code_at(self.later, 0), "in" | "is") || self.old.iter().any(|token| token.text == "is");
        let is_union = list.contains('|') && self.old.iter().any(|token| token.code() == "|");
        let has_the_same = surplus(self.old, self.new).is_empty() && self.old.len() == self.new.len();
        (is_test || is_union) && has_the_same && self.is_equal_without(|token| token.is_any(list))
    }

    /// As from `1 < a` to `a > 1`.
    fn is_mirrored(&self) -> bool {
        let Some(at) = self.old.iter().position(|token| token.is_any("== != < > <= >=")) else { return false };
        let operator = self.old[at].text;
        let mirrored = if operator.contains('<') { operator.replace('<', ">") } else { operator.replace('>', "<") };
        let texts = |tokens: &[Token<'_>]| tokens.iter().map(|token| token.text.to_owned()).collect::<Vec<_>>();
        texts(self.new) == [texts(&self.old[at + 1..]), vec![mirrored], texts(&self.old[..at])].concat()
    }

    fn is_in_setting(&self, rewrite: &Rewrite) -> bool {
        let sign = self.old.iter().position(|token| among(rewrite.sign, token.text)).unwrap_or(0);
        let mut preceding = self.old[..sign].iter().rev().chain(self.earlier.iter().rev()).take(REACH);
        match rewrite.setting {
            Setting::Code => self.old.iter().any(|token| token.is_any(rewrite.sign)),
            Setting::Anywhere => true,
            Setting::After(words) => preceding.take_while(|it| it.text != STATEMENT).any(|it| it.is_any(words)),
            Setting::Before(text) => code_at(self.later, 0) == text,
            Setting::AfterJump => preceding.any(|token| token.is_any("return raise throw continue break")),
            Setting::BeforeDefinition => {
                self.later.iter().find(|token| !token.is_layout()).is_none_or(|next| next.is_any("def class @"))
            }
            Setting::Annotation => {
                let mut signs = preceding.skip_while(|token| !token.is_layout() && !token.is_any(": -> = ( {"));
                match (signs.next().map(|sign| sign.text), signs.next()) {
                    (Some("->"), _) => true,
                    // A key in quotes is followed by a value.
                    (Some(":"), Some(name)) => name.is_word() && name.role == Role::Code,
                    _ => false,
                }
            }
        }
    }
}

/// One of each token that one side has more often than the other.
fn surplus<'a>(side: &[Token<'a>], other: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut counts: HashMap<&'a str, (isize, Token<'a>)> = HashMap::default();
    for token in side {
        counts.entry(token.text).or_insert((0, *token)).0 += 1;
    }
    for token in other {
        counts.entry(token.text).and_modify(|(count, _)| *count -= 1);
    }
    counts.into_values().filter(|(count, _)| *count > 0).map(|(_, token)| token).collect()
}
