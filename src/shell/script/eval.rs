//! Statements and expressions, as far as the four languages agree on them. What is not understood is passed over.

use super::lex::{TEMPLATE, Token};
use super::value::Value;
use super::{Language, Reader};
use crate::shell::MAX_DEPTH;
use crate::shell::disk::join;
use crate::shell::flow::UNKNOWN;

#[derive(Default)]
pub struct Arguments<'a> {
    pub values: Vec<Value>,
    pub named: Vec<(&'a str, Value)>,
    /// They are the keys and values of a dictionary or object.
    keyed: bool,
}

impl Arguments<'_> {
    pub fn get(&self, position: usize) -> Value {
        self.values.get(position).cloned().unwrap_or_default()
    }

    pub fn named(&self, name: &str) -> Option<Value> {
        self.named.iter().find(|(given, _)| *given == name).map(|(_, value)| value.clone())
    }
}

pub fn join_paths(left: &Value, right: &Value) -> Value {
    left.cross(right, |left, right| if right.starts_with('/') { right.into() } else { join(left, right) })
}

impl<'a> Reader<'a, '_> {
    fn mark(&self, ahead: usize) -> &'a str {
        if let Some(Token::Mark(mark)) = self.tokens.get(self.at + ahead) { mark } else { "" }
    }

    fn name(&self, ahead: usize) -> &'a str {
        self.name_at(self.at + ahead)
    }

    fn eat(&mut self, mark: &str) -> bool {
        let found = self.mark(0) == mark;
        self.at += usize::from(found);
        found
    }

    fn is_done(&mut self) -> bool {
        !self.shell.spend(32) || self.at >= self.tokens.len()
    }

    pub fn statements(&mut self) {
        while !self.is_done() {
            self.statement();
        }
    }

    /// Passes at least one token.
    fn statement(&mut self) -> Value {
        let start = self.at;
        let value = match self.name(0) {
            "for" | "foreach" => self.for_loop(),
            "def" | "function" if self.mark(2) == "(" => {
                self.at += 2;
                self.define(self.name_before(1))
            }
            "const" | "let" | "var" | "my" | "our" | "return" | "await" | "with" | "if" | "elif" | "while" | "new" => {
                Value::Unknown
            }
            // These drop or pick lines.
            "del" | "continue" => self.note_change(),
            "not" if self.depth > 0 => self.note_change(),
            name if !name.is_empty() && self.mark(1) == "=" => {
                self.at += 2;
                self.assignment(name)
            }
            name if !name.is_empty() && self.mark(1) == "+=" => {
                self.at += 2;
                let (old, added) = (self.lookup(name), self.expression());
                let sum = self.add(&old, &added);
                self.names.insert(name, sum);
                Value::Unknown
            }
            _ => self.unpacking().unwrap_or_else(|| self.expression()),
        };
        self.at = self.at.max(start + 1);
        value
    }

    fn name_before(&self, back: usize) -> &'a str {
        self.name_at(self.at.wrapping_sub(back))
    }

    pub fn note_change(&mut self) -> Value {
        self.changed = Some(self.at);
        Value::Unknown
    }

    fn assignment(&mut self, name: &'a str) -> Value {
        self.at += usize::from(self.name(0) == "async");
        let start = self.at;
        let parameters = self.parameters();
        let is_function = self.mark(0) == "=>" || parameters.first() == Some(&"function");
        self.at = start + usize::from(self.name_at(start) == "function");
        if is_function {
            return self.define(name);
        }
        let value = self.expression();
        self.names.insert(name, value.clone());
        value
    }

    fn name_at(&self, at: usize) -> &'a str {
        if let Some(Token::Name(name)) = self.tokens.get(at) { name } else { "" }
    }

    /// `a, b = x, y`.
    fn unpacking(&mut self) -> Option<Value> {
        let count = (0..8).take_while(|at| !self.name(2 * at).is_empty() && self.mark(2 * at + 1) == ",").count() + 1;
        if self.depth > 0 || count == 1 || self.mark(2 * count - 1) != "=" {
            return None;
        }
        let names: Vec<_> = (0..count).map(|at| self.name(2 * at)).collect();
        self.at += 2 * count;
        let mut values = vec![self.expression()];
        while self.eat(",") {
            values.push(self.expression());
        }
        self.bind(&names, &if let [only] = &values[..] { only.clone() } else { Value::list(values) });
        Some(Value::Unknown)
    }

    /// Passes a short list of names, however it is bracketed.
    fn parameters(&mut self) -> Vec<&'a str> {
        let mut names = Vec::new();
        for _ in 0..32 {
            match (self.name(0), self.mark(0)) {
                ("in" | "of", _) => break,
                ("const" | "let" | "var" | "my" | "async" | "await", _) | (_, "(" | "[" | "]" | ",") => {}
                (_, ")") => {
                    self.at += 1;
                    if self.mark(0) == "," { continue } else { break }
                }
                ("", _) => break,
                (name, _) => names.push(name),
            }
            self.at += 1;
        }
        names
    }

    fn bind(&mut self, names: &[&'a str], value: &Value) {
        for (at, name) in names.iter().enumerate() {
            self.names.insert(name, if names.len() == 1 { value.clone() } else { value.at(at) });
        }
    }

    fn define(&mut self, function: &'a str) -> Value {
        let calls = std::mem::take(self.functions.entry(function).or_default());
        self.shell.spend(8 * calls.iter().map(Value::weight).sum::<usize>());
        let arguments = Value::either(&calls);
        let enclosed = self.eat("(");
        for position in 0..16 {
            self.names.insert(self.name(0), arguments.at(position));
            // A type or a default may follow the name.
            while enclosed && !matches!(self.mark(0), "," | ")") && !self.is_done() {
                self.at += 1;
            }
            if !self.eat(",") {
                break;
            }
        }
        self.at += 1;
        Value::Unknown
    }

    fn for_loop(&mut self) -> Value {
        self.at += 1;
        let enclosed = self.mark(0) == "(" && self.language == Language::JavaScript;
        let names = if self.language == Language::Perl {
            self.at += usize::from(self.name(0) == "my");
            let name = self.name(0);
            self.at += usize::from(!name.is_empty());
            vec![if name.is_empty() { "_" } else { name }]
        } else {
            let names = self.parameters();
            if !matches!(self.name(0), "in" | "of") {
                return Value::Unknown;
            }
            self.at += 1;
            names
        };
        let mut items = vec![self.expression()];
        while self.language == Language::Python && self.eat(",") {
            items.push(self.expression());
        }
        let element = match &items[..] {
            [text @ Value::Text(_)] if self.language == Language::Perl => text.clone(),
            [only] => only.element(),
            _ => Value::either(&items),
        };
        self.bind(&names, &element);
        if enclosed {
            self.eat(")");
        }
        element
    }

    fn add(&mut self, left: &Value, right: &Value) -> Value {
        let sum = match (left, right) {
            (Value::List(_) | Value::Many(_), _) => Value::either(&[left.element(), right.element()]).many(),
            (Value::Unknown, Value::Unknown) => Value::Unknown,
            _ => left.cross(right, |left, right| [left, right].concat()),
        };
        self.charged(sum)
    }

    /// Unknown once the work is spent.
    pub fn charged(&mut self, value: Value) -> Value {
        if self.shell.spend(4 * value.weight()) { value } else { Value::Unknown }
    }

    fn expression(&mut self) -> Value {
        if self.depth > 2 * MAX_DEPTH || self.is_done() {
            return Value::Unknown;
        }
        self.depth += 1;
        let mut value = self.operand();
        while let operator @ ("+" | "/" | "%" | "||") = self.mark(0) {
            self.at += 1;
            while self.eat("\n") {}
            let right = self.operand();
            value = match (operator, &right) {
                ("+", _) => self.add(&value, &right),
                ("/", _) => self.charged(join_paths(&value, &right)),
                ("||", _) => self.charged(Value::either(&[value, right])),
                (_, Value::List(items)) => self.fill(value, "%s", items),
                _ => self.fill(value, "%s", &[right]),
            };
        }
        self.depth -= 1;
        value
    }

    /// Puts values into the holes of a format.
    pub fn fill(&mut self, format: Value, hole: &str, values: &[Value]) -> Value {
        let filled = values
            .iter()
            .fold(format, |text, value| self.charged(text.cross(value, |text, value| text.replacen(hole, value, 1))));
        filled.map(|text| if text.contains(['%', '{']) { UNKNOWN } else { text }.into())
    }

    fn operand(&mut self) -> Value {
        let Some(token) = self.tokens.get(self.at) else { return Value::Unknown };
        let mut owner = "";
        self.at += 1;
        let value = match token {
            Token::Text(text) => Value::text(text),
            Token::Substitution => self.note_change(),
            Token::Name("await" | "new" | "my") if self.mark(0).is_empty() => return self.expression(),
            Token::Name(name) => {
                owner = name;
                self.member("", None, name)
            }
            Token::Mark("(" | TEMPLATE) => match self.arguments().values {
                values if values.len() == 1 && self.mark_before(2) != "," => values[0].clone(),
                values => Value::list(values),
            },
            Token::Mark("[") => self.collection(),
            Token::Mark("{")
                if matches!(self.mark_before(2), "=" | "(" | "," | "[" | ":") || self.name_before(2) == "in" =>
            {
                self.collection()
            }
            Token::Mark(_) => {
                self.at -= 1;
                return Value::Unknown;
            }
        };
        let value = self.charged(value);
        self.suffixes(value, owner)
    }

    fn mark_before(&self, back: usize) -> &'a str {
        if let Some(Token::Mark(mark)) = self.tokens.get(self.at.wrapping_sub(back)) { mark } else { "" }
    }

    /// A dictionary is a list of pairs.
    fn collection(&mut self) -> Value {
        let Arguments { values, keyed, .. } = self.arguments();
        if keyed { Value::list(values.chunks(2).map(|pair| Value::list(pair.to_vec()))) } else { Value::list(values) }
    }

    fn suffixes(&mut self, mut value: Value, mut owner: &'a str) -> Value {
        loop {
            self.at += usize::from(self.mark(0) == "\n" && self.mark(1) == ".");
            if self.mark(0) == "." && !self.name(1).is_empty() {
                let name = self.name(1);
                self.at += 2;
                value = self.member(owner, Some(value), name);
                owner = name;
            } else if self.mark(0) == "[" || self.mark(0) == "{" && owner == "ENV" {
                self.at += 1;
                let (position, slices) = (self.name(0), self.mark(1) == ":" || self.mark(0) == ":");
                let key = self.arguments().get(0);
                value = match position.parse::<usize>() {
                    _ if matches!(owner, "environ" | "env" | "ENV") => self.environment(key.only().unwrap_or(position)),
                    Ok(from) if slices && let Value::List(items) = &value => {
                        Value::list(items.iter().skip(from).cloned())
                    }
                    Ok(position) => value.at(position),
                    Err(_) => value.element(),
                };
                if slices && owner != "argv" || self.mark(0) == "=" {
                    self.note_change();
                }
                owner = "";
            } else {
                return value;
            }
            value = self.charged(value);
        }
    }

    pub fn lookup(&mut self, name: &str) -> Value {
        let value = self.names.get(name).cloned().unwrap_or_default();
        self.charged(value)
    }

    /// A name, an attribute, or a call of either.
    fn member(&mut self, owner: &'a str, receiver: Option<Value>, name: &'a str) -> Value {
        let at = self.at;
        let bare_call = matches!(self.language, Language::Perl | Language::Ruby)
            && matches!(
                name,
                "open" | "unlink" | "rename" | "glob" | "write" | "delete" | "rm" | "rm_rf" | "cp" | "mv"
            )
            && matches!(self.mark(0), "" | TEMPLATE);
        if let (Some(items), "forEach" | "map" | "filter" | "each" | "flatMap") = (&receiver, name) {
            return self.callback(items, name);
        }
        if self.eat("(") {
            let arguments = self.arguments();
            self.call(owner, receiver, name, &arguments, at)
        } else if bare_call {
            let mut arguments = Arguments { values: vec![self.expression()], ..Arguments::default() };
            while self.eat(",") {
                arguments.values.push(self.expression());
            }
            self.call(owner, receiver, name, &arguments, at)
        } else {
            self.attribute(owner, receiver, name, at)
        }
    }

    /// Binds the parameter of a function or block that is given each item.
    fn callback(&mut self, items: &Value, method: &str) -> Value {
        let (enclosed, start) = (self.eat("("), self.at);
        if self.mark(1) == "|" {
            self.at += 2;
        }
        self.at += usize::from(self.name(0) == "function");
        let mut names = self.parameters();
        if !self.tokens[start.min(self.tokens.len())..self.at.min(self.tokens.len())].contains(&Token::Mark("["))
            && enclosed
        {
            names.truncate(1);
        }
        self.bind(&names, &items.element());
        if !self.eat("=>") && !self.eat("|") && self.mark(0) != "{" {
            self.at = start;
        }
        let result = if enclosed { self.arguments().get(0) } else { Value::Unknown };
        match (method, items) {
            ("filter", Value::Unknown) => self.note_change(),
            ("filter", _) => items.clone(),
            _ => result.many(),
        }
    }

    /// Reads past the closing bracket. The value of each part is that of its first expression.
    fn arguments(&mut self) -> Arguments<'a> {
        let (mut arguments, mut fresh, mut braces, start) = (Arguments::default(), true, 0_usize, self.at);
        while !self.is_done() {
            match self.mark(0) {
                "}" if braces > 0 => braces -= 1,
                ")" | "]" | "}" => break,
                "," => fresh = braces == 0,
                ":" if braces == 0 => (fresh, arguments.keyed) = (true, true),
                "{" if !fresh || self.mark_before(1) == "=>" => braces += 1,
                "\n" | "*" | "." => {}
                _ if fresh && self.mark(1) == "=" && self.language == Language::Python => {
                    let name = self.name(0);
                    self.at += 2;
                    let value = self.expression();
                    arguments.named.push((name, value));
                    fresh = false;
                    continue;
                }
                _ if self.name(0) == "for" && self.language == Language::Python && arguments.values.len() == 1 => {
                    // A comprehension names its variable after using it.
                    self.for_loop();
                    let end = std::mem::replace(&mut self.at, start);
                    arguments.values = vec![if end - start < 64 { self.expression() } else { Value::Unknown }];
                    self.at = end;
                    continue;
                }
                _ => {
                    let value = self.statement();
                    if std::mem::take(&mut fresh) {
                        arguments.values.push(value);
                    }
                    continue;
                }
            }
            self.at += 1;
        }
        self.at += 1;
        arguments
    }
}
