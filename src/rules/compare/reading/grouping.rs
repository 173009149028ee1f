//! The round brackets that change nothing, which formatters add for clarity or to break a line.

use super::token::{Brackets, Role, Token, code_at, code_before, without};
use crate::rules::syntax::Dialect;

/// Words after which a bracket starts a value, and not a call.
const KEYWORDS: &str = "return yield await throw case else in as";
const PYTHON_KEYWORDS: &str = "if elif while for with assert del raise except lambda from not and or is";
const SCRIPT_KEYWORDS: &str = "async of typeof new default extends";

/// How tightly an operator holds its operands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grip {
    None,
    Comma,
    Choice,
    Or,
    And,
    Not,
    /// Bitwise operators where, as in C, they are looser than a comparison.
    LooseBitOr,
    LooseBitAnd,
    Comparison,
    BitOr,
    BitAnd,
    Shift,
    Sum,
    Product,
    Prefix,
    Power,
    Suffix,
}

/// The indices of the tokens on either side of a pair of brackets.
#[derive(Clone, Copy)]
struct Neighbours {
    left: usize,
    right: usize,
}

pub fn without_needless(dialect: Dialect, tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    if matches!(dialect, Dialect::Commands | Dialect::Css | Dialect::Json | Dialect::Yaml) {
        return tokens;
    }
    let brackets = Brackets::of(&tokens);
    let mut dropped = vec![false; tokens.len()];
    // The neighbours of the latest pair that was dropped, which become those of a pair directly inside it.
    let mut outside = Neighbours { left: 0, right: 0 };
    for open in 0..tokens.len() {
        if tokens[open].code() != "(" || !is_group(dialect, &tokens, open) {
            continue;
        }
        let Some(close) = brackets.partner(open).filter(|close| *close > open + 1) else { continue };
        let mut neighbours = Neighbours { left: open.wrapping_sub(1), right: close + 1 };
        if open > 0 && dropped[open - 1] && tokens[open - 1].opens() {
            neighbours.left = outside.left;
            if brackets.partner(open - 1) == Some(close + 1) {
                neighbours.right = outside.right;
            }
        }
        if is_needless(dialect, &tokens, inner_grip(dialect, &tokens, &brackets, open), neighbours) {
            dropped[open] = true;
            dropped[close] = true;
            outside = neighbours;
        }
    }
    without(tokens, &dropped)
}

/// Whether a bracket starts a value of its own, and not the arguments of what precedes it.
pub fn is_group(dialect: Dialect, tokens: &[Token<'_>], open: usize) -> bool {
    let is_macro =
        dialect == Dialect::Rust && code_before(tokens, open) == "!" && ends_value(dialect, tokens, open - 1);
    !is_macro && !ends_value(dialect, tokens, open) && !matches!(code_before(tokens, open), ">" | "?.")
}

/// Whether the token before this index can be the last of a value.
pub fn ends_value(dialect: Dialect, tokens: &[Token<'_>], index: usize) -> bool {
    let Some(last) = tokens[..index].last() else { return false };
    if last.role != Role::Code || !last.is_word() {
        return last.closes() || last.role == Role::ClosingQuote;
    }
    let is_keyword = match dialect {
        Dialect::Python => last.is_any(PYTHON_KEYWORDS),
        Dialect::Go | Dialect::Rust => last.is_any("if while for switch match"),
        Dialect::JavaScript | Dialect::Component | Dialect::Markup => last.is_any(SCRIPT_KEYWORDS),
        _ => false,
    };
    let is_member = code_before(tokens, index - 1) == ".";
    is_member || !(is_keyword || last.is_any(KEYWORDS))
}

fn is_needless(dialect: Dialect, tokens: &[Token<'_>], inner: Grip, Neighbours { left, right }: Neighbours) -> bool {
    let from_left = match code_at(tokens, left) {
        "" => Grip::None,
        "(" | "{" => Grip::Comma,
        "[" if !ends_value(dialect, tokens, left) => Grip::Comma,
        // `for` takes whatever follows its `in`.
        "in" if is_in_loop_header(tokens, left) => Grip::None,
        _ => grip(dialect, tokens, left).filter(|grip| *grip != Grip::Choice).unwrap_or(Grip::None),
    };
    let from_right = match code_at(tokens, right) {
        "." | "?." | "(" | "[" => Grip::Suffix,
        "?" | "if" => Grip::Or,
        "in" if is_in_loop_header(tokens, right) => Grip::None,
        "" => Grip::None,
        _ => grip(dialect, tokens, right).filter(|grip| *grip != Grip::Choice).unwrap_or(Grip::None),
    };
    let is_associative = matches!(inner, Grip::Or | Grip::And);
    let is_tuple_in_list = inner == Grip::Comma && from_right == Grip::Comma;
    (inner > from_left || (inner == from_left && is_associative)) && inner >= from_right && !is_tuple_in_list
}

fn is_in_loop_header(tokens: &[Token<'_>], index: usize) -> bool {
    let targets = tokens[..index].iter().rev().take(40);
    let mut signs = targets.filter(|token| token.is_layout() || token.is_any("for in if"));
    signs.next().is_some_and(|sign| sign.text == "for")
}

/// The loosest operator directly inside a bracket.
fn inner_grip(dialect: Dialect, tokens: &[Token<'_>], brackets: &Brackets, open: usize) -> Grip {
    let is_element = code_at(tokens, open + 1) == "<";
    if is_element {
        return Grip::Suffix;
    }
    brackets.children(open).filter_map(|child| grip(dialect, tokens, child)).min().unwrap_or(Grip::Suffix)
}

fn grip(dialect: Dialect, tokens: &[Token<'_>], index: usize) -> Option<Grip> {
    let has_tight_bits = matches!(dialect, Dialect::Python | Dialect::Rust | Dialect::Go);
    Some(match tokens[index].code() {
        "," => Grip::Comma,
        "=" | ":=" | "=>" | "?" | "if" | "else" | "for" | "lambda" | "yield" => Grip::Choice,
        "||" | "??" | "or" => Grip::Or,
        "&&" | "and" => Grip::And,
        "not" if ends_value(dialect, tokens, index) || code_before(tokens, index) == "is" => Grip::Comparison,
        "not" => Grip::Not,
        "==" | "!=" | "===" | "!==" | "<" | ">" | "<=" | ">=" | "in" | "is" | "instanceof" | "as" => Grip::Comparison,
        "-" | "+" | "*" | "&" | "**" if !ends_value(dialect, tokens, index) => Grip::Prefix,
        "|" | "^" if has_tight_bits => Grip::BitOr,
        "&" if has_tight_bits => Grip::BitAnd,
        "|" | "^" => Grip::LooseBitOr,
        "&" => Grip::LooseBitAnd,
        "<<" => Grip::Shift,
        "+" | "-" => Grip::Sum,
        "*" | "/" | "//" | "%" => Grip::Product,
        "!" | "~" | "await" | "typeof" => Grip::Prefix,
        "**" => Grip::Power,
        _ => return None,
    })
}
