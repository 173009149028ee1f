//! The values of literals, operators, subscripts and argument lists.

use super::lex::{TEMPLATE, Token};
use super::value::{Value, join_paths};
use super::{Language, Reader};
use crate::shell::MAX_DEPTH;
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

impl<'a> Reader<'a, '_> {
    pub fn add(&mut self, left: &Value, right: &Value) -> Value {
        let sum = match (left, right) {
            (Value::List(_) | Value::Many(_), _) => Value::either(&[left.element(), right.element()]).many(),
            (Value::Unknown, Value::Unknown) => Value::Unknown,
            _ => left.cross(right, |left, right| [left, right].concat()),
        };
        self.charged(sum)
    }

    pub fn expression(&mut self) -> Value {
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
