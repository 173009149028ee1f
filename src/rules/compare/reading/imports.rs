//! What a file imports, as single names in no order.

use super::token::{Brackets, Role, Token, code_at, code_before, without};
use crate::rules::syntax::Dialect;

const KEYWORDS: &str = "import export from use pub as type self";

#[derive(Clone, Debug)]
pub struct Import<'a> {
    /// The words of the module, and then those of the name with its alias.
    pub path: Vec<&'a str>,
    /// The name by which the file uses it. `None` if it counts without being used.
    pub binding: Option<&'a str>,
    pub line: u32,
}

/// Takes the import statements out of the code.
pub fn extract<'a>(dialect: Dialect, code: &mut Vec<Token<'a>>) -> Vec<Import<'a>> {
    let brackets = Brackets::of(code);
    let mut imports = Vec::new();
    let mut dropped = vec![false; code.len()];
    let mut start = 0;
    while start < code.len() {
        let follows_on_a_line = code[start].code() == "import" && matches!(code_before(code, start), ":" | ";");
        let starts_statement = code[start].indent.is_some() || follows_on_a_line;
        if !starts_statement || !starts_import(dialect, &code[start..]) {
            start += 1;
            continue;
        }
        let end = statement_end(code, &brackets, start);
        let statement = &code[start..end];
        match dialect {
            Dialect::Go => imports.extend(go(statement)),
            Dialect::Rust => imports.extend(rust(statement)),
            Dialect::Python => imports.extend(python(statement)),
            Dialect::JavaScript | Dialect::Component => imports.extend(script(statement)),
            _ => {
                imports.push(Import { path: words(statement), binding: last_word(statement), line: statement[0].line })
            }
        }
        dropped[start..end].fill(true);
        start = end;
    }
    *code = without(std::mem::take(code), &dropped);
    imports
}

fn starts_import(dialect: Dialect, tokens: &[Token<'_>]) -> bool {
    let texts = [0, 1, 2].map(|index| code_at(tokens, index));
    match (dialect, texts) {
        (Dialect::Go | Dialect::Python, ["import", ..]) | (Dialect::Python, ["from", ..]) => {
            let line = tokens.iter().take_while(|token| token.line == tokens[0].line);
            line.take(40).any(|token| token.code() == "import")
        }
        (Dialect::JavaScript | Dialect::Component, ["import", next, _]) => !matches!(next, "(" | "." | ":"),
        (Dialect::JavaScript, ["export", "{" | "*", _] | ["export", "type", "{"]) => true,
        (Dialect::Rust, ["use", ..] | ["pub", "use", _] | ["extern", "crate", _]) => true,
        (Dialect::Rust, ["mod", _, ";"]) => true,
        (Dialect::Rust, ["pub", "mod", _]) => code_at(tokens, 3) == ";",
        (Dialect::Rust, ["pub", "(", _]) => code_at(tokens, 4) == "use",
        (Dialect::C | Dialect::Other, ["import" | "use", ..] | ["#", "include", _]) => true,
        (Dialect::C, ["using", _, "." | ";"]) => true,
        _ => false,
    }
}

/// After a semicolon, or at the first new line that lies in no brackets and does not continue the statement.
fn statement_end(code: &[Token<'_>], brackets: &Brackets, start: usize) -> usize {
    let mut index = start;
    loop {
        index = brackets.partner(index).filter(|close| *close > index).unwrap_or(index) + 1;
        let last = &code[index - 1];
        let is_continued = last.is_any("\\ , ::");
        if last.code() == ";" || code.get(index).is_none_or(|next| next.indent.is_some() && !is_continued) {
            return index;
        }
    }
}

fn words<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let counts =
        |token: &&Token<'a>| (token.is_word() && !token.is_any(KEYWORDS)) || matches!(token.text, "*" | "." | "...");
    tokens.iter().filter(counts).map(|token| token.text).collect()
}

fn last_word<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    tokens.iter().rfind(|token| token.is_word() || token.text == "*").map(|last| last.text).filter(|last| *last != "*")
}

/// One import for each item of a list with commas.
fn items<'a>(module: &[Token<'a>], list: &[Token<'a>]) -> Vec<Import<'a>> {
    let items = list.split(|token| token.code() == ",").filter(|item| !words(item).is_empty());
    let import = |item: &[Token<'a>]| {
        let mut name = words(item);
        // `a as a`
        name.dedup();
        let line = item.iter().find(|token| token.is_word()).unwrap_or(&item[0]).line;
        Import { path: [words(module), name].concat(), binding: last_word(item), line }
    };
    items.map(import).collect()
}

fn python<'a>(statement: &[Token<'a>]) -> Vec<Import<'a>> {
    let keyword = statement.iter().position(|token| token.text == "import").unwrap_or(0);
    items(&statement[..keyword], &statement[keyword..])
}

fn script<'a>(statement: &[Token<'a>]) -> Vec<Import<'a>> {
    let quote = statement.iter().position(|token| token.text.starts_with(['"', '\'']));
    let (list, module) = statement.split_at(quote.unwrap_or(statement.len()));
    let list = &list[..list.iter().rposition(|token| token.text == "from").unwrap_or(list.len())];
    let mut imports = items(module, list);
    if imports.is_empty() {
        imports.push(Import { path: words(module), binding: None, line: statement[0].line });
    }
    if statement[0].text == "export" {
        for import in &mut imports {
            import.path.push("export");
            import.binding = None;
        }
    }
    imports
}

fn go<'a>(statement: &[Token<'a>]) -> Vec<Import<'a>> {
    let specs = statement.split_inclusive(|token| token.role == Role::ClosingQuote);
    let import = |spec: &[Token<'a>]| {
        let last = spec.last().filter(|last| last.role == Role::ClosingQuote)?;
        let alias = spec.iter().find(|token| token.role == Role::Code && token.is_word() && token.text != "import");
        let is_version = |word: &str| word.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
        let package = spec.iter().rfind(|token| token.is_word() && !is_version(token.text));
        let binding = alias.or(package).map(|name| name.text).filter(|name| *name != "_");
        Some(Import { path: words(spec), binding, line: last.line })
    };
    specs.filter_map(import).collect()
}

/// No name has a binding, since a trait is used without being named.
fn rust<'a>(statement: &[Token<'a>]) -> Vec<Import<'a>> {
    let mut imports = Vec::new();
    let mut path: Vec<&'a str> = Vec::new();
    // The length of the path at each open brace.
    let mut branches = Vec::new();
    let mut is_leaf = false;
    for token in statement {
        match token.text {
            "{" => branches.push(path.len()),
            "," | "}" | ";" => {
                if is_leaf {
                    imports.push(Import { path: path.clone(), binding: None, line: token.line });
                }
                if token.text == "}" {
                    branches.pop();
                }
                path.truncate(branches.last().copied().unwrap_or(0));
            }
            "::" | "self" => {}
            text => path.push(text),
        }
        is_leaf = token.is_word() || token.text == "*";
    }
    imports
}
