//! The commas, semicolons, braces and quotes that a language leaves to taste.

use std::ops::Range;

use super::grouping::{ends_value, is_group};
use super::spelling::QUOTE;
use super::token::{Brackets, Token, code_at, code_before, without};
use crate::rules::syntax::Dialect;

pub fn without_optional(dialect: Dialect, tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let code = Code { dialect, tokens: &tokens, brackets: Brackets::of(&tokens) };
    let mut dropped = vec![false; tokens.len()];
    for index in 0..tokens.len() {
        dropped[code.optional_at(index)].fill(true);
        if let Some(partner) = code.optional_partner(index) {
            dropped[index] = true;
            dropped[partner] = true;
        }
        if code.separates_freely(index) {
            for comma in code.brackets.children(index).filter(|child| tokens[*child].code() == ",") {
                dropped[comma] = true;
            }
        }
    }
    without(tokens, &dropped)
}

struct Code<'t, 'a> {
    dialect: Dialect,
    tokens: &'t [Token<'a>],
    brackets: Brackets,
}

impl Code<'_, '_> {
    fn is_script(&self) -> bool {
        matches!(self.dialect, Dialect::JavaScript | Dialect::Component | Dialect::Markup)
    }

    fn reads(&self, index: usize, texts: &[&str]) -> bool {
        self.tokens
            .get(index..index + texts.len())
            .is_some_and(|run| run.iter().map(|token| token.text).eq(texts.iter().copied()))
    }

    /// The optional tokens that start at this one.
    fn optional_at(&self, index: usize) -> Range<usize> {
        let previous = code_before(self.tokens, index);
        let count = match self.tokens[index].code() {
            "," => self.is_trailing_comma(index).into(),
            ";" => self.is_optional_semicolon(index).into(),
            // A union of types that is spread over lines starts with a bar.
            "|" if self.is_script() => matches!(previous, "=" | ":" | "(" | "<" | "," | "[" | "=>" | "as").into(),
            "/" if self.is_script() => (code_at(self.tokens, index + 1) == ">").into(),
            // The blank at the end of a line in JSX.
            "{" if self.is_script() && self.reads(index + 1, &[QUOTE, QUOTE, "}"]) => 4,
            "(" if self.reads(index + 1, &[")"]) && self.is_optional_call(index) => 2,
            "return" if previous == "{" && self.wraps_one_statement(index - 1) => self.is_arrow_body(index - 1).into(),
            "None" if previous == "return" => self.tokens.get(index + 1).is_none_or(Token::is_layout).into(),
            ":" if self.repeats_its_key(index) => 2,
            // rustfmt makes one list of two.
            ")" if self.dialect == Dialect::Rust && self.reads(index + 1, &["]", "#", "[", "derive", "("]) => 6,
            _ => 0,
        };
        index..index + count
    }

    fn is_trailing_comma(&self, index: usize) -> bool {
        let next = code_at(self.tokens, index + 1);
        match (self.dialect, next) {
            (Dialect::Json | Dialect::Commands | Dialect::Sql, _) => false,
            (Dialect::Python | Dialect::Rust, ")") => !self.makes_a_tuple(index),
            (_, ")" | "]" | "}" | ">") => true,
            // The end of a `where` clause.
            (Dialect::Rust, "{" | ";") => true,
            _ => false,
        }
    }

    /// Whether this comma is the only one in brackets that are no call's.
    fn makes_a_tuple(&self, comma: usize) -> bool {
        let Some(open) = self.brackets.partner(comma + 1) else { return false };
        let is_only = self.brackets.children(open).all(|child| child == comma || self.tokens[child].code() != ",");
        is_only && is_group(self.dialect, self.tokens, open)
    }

    fn is_optional_semicolon(&self, index: usize) -> bool {
        let ends_block = code_at(self.tokens, index + 1) == "}";
        match self.dialect {
            Dialect::C | Dialect::Commands | Dialect::Json | Dialect::Sql | Dialect::Yaml => false,
            Dialect::Css => ends_block || code_before(self.tokens, index) == ";",
            Dialect::Rust => ends_block && self.ends_a_jump(index),
            _ => true,
        }
    }

    fn ends_a_jump(&self, semicolon: usize) -> bool {
        let Some(open) = self.brackets.partner(semicolon + 1) else { return false };
        let statements = self.brackets.children(open).filter(|child| *child < semicolon);
        let last_sign = statements.filter(|child| self.tokens[*child].is_any("; return break continue")).last();
        last_sign.is_some_and(|sign| self.tokens[sign].text != ";")
    }

    /// As in `{ a: a }`, which has a short form.
    fn repeats_its_key(&self, colon: usize) -> bool {
        let has_short_form = self.is_script() || self.dialect == Dialect::Rust;
        let is_whole_member = matches!(code_at(self.tokens, colon.wrapping_sub(2)), "{" | ",")
            && matches!(code_at(self.tokens, colon + 2), "}" | ",");
        has_short_form && is_whole_member && code_before(self.tokens, colon) == code_at(self.tokens, colon + 1)
    }

    /// As in `class A():` and `new A()`.
    fn is_optional_call(&self, open: usize) -> bool {
        let keyword = code_at(self.tokens, open.wrapping_sub(2));
        let has_member = code_at(self.tokens, open + 2) == ".";
        (self.dialect == Dialect::Python && keyword == "class") || (self.is_script() && keyword == "new" && !has_member)
    }

    /// Members of a type, arms of a `match` and derived traits may be parted by a comma, or by something else.
    fn separates_freely(&self, open: usize) -> bool {
        match self.tokens[open].code() {
            "{" => self.is_script() || self.dialect == Dialect::Rust,
            // An element that is spread over lines gains brackets, and the commas of its text then lie in those.
            "(" if self.is_script() => {
                code_at(self.tokens, open + 1) == "<" && is_group(self.dialect, self.tokens, open)
            }
            "(" => self.dialect == Dialect::Rust && code_before(self.tokens, open) == "derive",
            _ => false,
        }
    }

    /// The other half, if this token opens an optional pair.
    fn optional_partner(&self, index: usize) -> Option<usize> {
        match self.tokens[index].text {
            "{" if self.wraps_one_statement(index) => self.brackets.partner(index),
            QUOTE if self.is_script() && self.quotes_a_key(index) => Some(index + 2),
            _ => None,
        }
    }

    fn quotes_a_key(&self, quote: usize) -> bool {
        let is_name = self.tokens.get(quote + 1).is_some_and(Token::is_word) && self.reads(quote + 2, &[QUOTE]);
        let starts_member = matches!(code_before(self.tokens, quote), "{" | ",") || self.follows_an_end(quote);
        is_name && starts_member && (self.reads(quote + 3, &[":"]) || self.reads(quote + 3, &["?", ":"]))
    }

    /// As in `x => { return y }`.
    fn is_arrow_body(&self, open: usize) -> bool {
        self.is_script() && code_before(self.tokens, open) == "=>" && code_at(self.tokens, open + 1) == "return"
    }

    fn wraps_one_statement(&self, open: usize) -> bool {
        let previous = code_before(self.tokens, open);
        let Some(close) = self.brackets.partner(open) else { return false };
        let ends_early = |child: usize| self.tokens[child].code() == ";" && child + 1 < close;
        if self.dialect == Dialect::Rust {
            return matches!(previous, "=>" | "|" | "||") && !self.brackets.children(open).any(ends_early);
        }
        let is_body = self.ends_a_header(open.wrapping_sub(1)) || self.is_arrow_body(open);
        (self.is_script() || self.dialect == Dialect::C)
            && is_body
            && !self.brackets.children(open).skip(1).any(|child| self.starts_a_statement(child))
    }

    fn starts_a_statement(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        let is_start = token.is_word() && !token.code().is_empty() && !token.is_any("else catch finally as in");
        // Before a bracket, the semicolon stays in either style.
        let is_guarded = token.opens() && code_before(self.tokens, index) == ";";
        is_guarded || (is_start && self.follows_an_end(index))
    }

    /// Whether a token follows a semicolon, or starts a line after one that could end there.
    fn follows_an_end(&self, index: usize) -> bool {
        let Some(previous) = self.tokens[..index].last() else { return false };
        let is_value = ends_value(self.dialect, self.tokens, index) || previous.is_any("++ -- ! return \" `");
        let could_end = is_value && !self.ends_a_header(index - 1) && !previous.is_any("const let var");
        previous.code() == ";" || (could_end && self.tokens[index].indent.is_some())
    }

    /// Whether this is an `else`, or the bracket that closes the condition of a branch or a loop.
    fn ends_a_header(&self, index: usize) -> bool {
        match (code_at(self.tokens, index), self.brackets.partner(index)) {
            (")", Some(open)) => matches!(code_before(self.tokens, open), "if" | "for" | "while"),
            (text, _) => text == "else",
        }
    }
}
