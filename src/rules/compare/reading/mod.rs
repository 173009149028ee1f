//! A text as it reads: its words and marks in order, without what formatters are free to change.

mod blocks;
mod grouping;
pub mod imports;
mod lexer;
mod prose;
mod punctuation;
mod spelling;
pub mod token;

use self::imports::Import;
use self::token::Token;
use crate::rules::syntax::Dialect;

#[derive(Default)]
pub struct Reading<'a> {
    pub code: Vec<Token<'a>>,
    /// Apart from the code, since formatters move them past brackets and commas.
    pub comments: Vec<Token<'a>>,
    /// Apart from the code, since fixers sort, merge and prune them.
    pub imports: Vec<Import<'a>>,
}

impl<'a> Reading<'a> {
    pub fn of(dialect: Dialect, text: &'a str, first_line: u32) -> Self {
        if matches!(dialect, Dialect::Prose | Dialect::Restructured) {
            return prose::read(text, first_line);
        }
        let (mut code, comments) = lexer::lex(dialect, text, first_line);
        let imports = imports::extract(dialect, &mut code);
        let code = blocks::mark(dialect, code);
        let code = spelling::unify(dialect, code);
        let code = punctuation::without_optional(dialect, code);
        let code = grouping::without_needless(dialect, code);
        Self { code, comments, imports }
    }
}
