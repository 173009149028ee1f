//! One spelling for each string and number that formatters may spell in several ways.

use super::token::{Role, STATEMENT, Token, code_at, code_before};
use crate::rules::syntax::Dialect;

pub const QUOTE: &str = "\"";
/// A brace that starts an expression in one of Python's f-strings.
const FIELD: &str = "f{";

pub fn unify(dialect: Dialect, tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let mut tokens = numbers(dialect, tokens);
    if !matches!(dialect, Dialect::C | Dialect::Commands | Dialect::Go | Dialect::Json | Dialect::Rust | Dialect::Sql) {
        tokens = quotes(tokens);
    }
    match dialect {
        Dialect::Python => sort_names(python_strings(&tokens)),
        Dialect::JavaScript | Dialect::Component | Dialect::Markup => sort_classes(tokens),
        _ => tokens,
    }
}

/// Without the zeros around a decimal point, and in either case where that is free.
fn numbers(dialect: Dialect, tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let has_styles = matches!(dialect, Dialect::Css | Dialect::Component | Dialect::Markup);
    let mut unified: Vec<Token<'_>> = Vec::with_capacity(tokens.len());
    for (index, mut token) in tokens.iter().copied().enumerate() {
        let previous = code_before(&tokens, index);
        let is_colour = has_styles && previous == "#" && token.text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_keyword = token.role == Role::Code && (dialect == Dialect::Sql || token.text == "DOCTYPE");
        token.ignores_case = is_colour || is_keyword || is_number(token.code());
        if is_colour || !is_number(token.code()) {
            unified.push(token);
            continue;
        }
        let (digits, unit) = token.text.split_at(token.text.bytes().take_while(u8::is_ascii_digit).count());
        let has_fraction = code_at(&tokens, index + 1) == "." && is_number(code_at(&tokens, index + 2));
        if previous == "." {
            push_fraction(&mut unified, token, digits.trim_end_matches('0'), has_styles);
        } else if token.text != "0" || !has_fraction {
            unified.push(Token { text: digits, ..token });
        }
        if !unit.is_empty() {
            unified.push(Token { text: unit, ..token });
        }
    }
    unified
}

/// `1.0` and `1.` are one number everywhere, and the same as `1` in a style sheet.
fn push_fraction<'a>(unified: &mut Vec<Token<'a>>, token: Token<'a>, digits: &'a str, has_styles: bool) {
    if !digits.is_empty() {
        return unified.push(Token { text: digits, ..token });
    }
    let Some(point) = unified.pop() else { return };
    let has_whole_part = unified.last().is_some_and(|last| last.text.starts_with(|c: char| c.is_ascii_digit()));
    if !has_whole_part {
        unified.push(Token { text: "0", ..token });
    }
    if !has_styles {
        unified.push(point);
    }
}

/// Either kind of quote, with or without the backslash that the other kind would need.
fn quotes(tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let mut unified: Vec<Token<'_>> = Vec::with_capacity(tokens.len());
    for mut token in tokens {
        if token.text.starts_with(['"', '\'']) {
            token.text = QUOTE;
            if token.role != Role::ClosingQuote
                && let Some(backslash) = unified.pop_if(|last| last.text == "\\")
            {
                token.blanks = backslash.blanks;
            }
        }
        unified.push(token);
    }
    unified
}

/// Strings side by side as one, and without the prefixes that say nothing.
fn python_strings<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut unified: Vec<Token<'a>> = Vec::with_capacity(tokens.len());
    let mut has_fields = false;
    let mut is_joined = false;
    for mut token in tokens.iter().copied() {
        if token.role == Role::OpeningQuote {
            let prefix = unified.pop_if(|last| last.is_any("f F u U r R b B rb br Rb rf fr Rf"));
            has_fields = prefix.is_some_and(|prefix| prefix.text.contains(['f', 'F']));
            is_joined = unified.pop_if(|last| last.role == Role::ClosingQuote).is_some();
            if is_joined {
                continue;
            }
            let kind = match prefix.map_or("", |prefix| prefix.text.trim_matches(['f', 'F', 'u', 'U'])) {
                "br" => "rb",
                kind => kind,
            };
            if !kind.is_empty() {
                unified.push(Token { ignores_case: true, ..Token::new(kind, token.line) });
            }
        } else if token.is_inside_string() {
            if std::mem::take(&mut is_joined) {
                token.blanks = None;
            }
            if has_fields && token.text == "{" {
                token.text = FIELD;
            }
            // The digits of an escape such as `\xFF`.
            token.ignores_case =
                token.text.starts_with(['x', 'u', 'U']) && unified.last().is_some_and(|last| last.text == "\\");
        }
        unified.push(token);
    }
    unified
}

/// The names of `__all__` and `__slots__` in any order, since fixers sort them.
fn sort_names(mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    for statement in tokens.split_mut(|token| token.text == STATEMENT) {
        if let [name, _, list @ ..] = statement
            && name.is_any("__all__ __slots__")
        {
            let mut names: Vec<Token<'_>> = list.iter().copied().filter(Token::is_word).collect();
            names.sort_by_key(|name| name.text);
            for (place, name) in list.iter_mut().filter(|token| token.is_word()).zip(names) {
                *place = Token { line: name.line, text: name.text, ..*place };
            }
        }
    }
    tokens
}

/// The classes of an element in any order, since Tailwind's formatters sort them.
fn sort_classes(mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let mut index = 0;
    while index + 3 < tokens.len() {
        let is_list = matches!(tokens[index].code(), "class" | "className")
            && tokens[index + 1].text == "="
            && tokens[index + 2].text == QUOTE;
        if !is_list {
            index += 1;
            continue;
        }
        index += 3;
        let length = tokens[index..].iter().take_while(|token| token.text != QUOTE).count();
        let classes = &mut tokens[index..index + length];
        if !classes.iter().any(|token| token.text == "{") {
            let line = classes.first().map_or(0, |first| first.line);
            classes.sort_by_key(|token| token.text);
            for token in classes {
                *token = Token { line, blanks: None, ..*token };
            }
        }
        index += length;
    }
    tokens
}
