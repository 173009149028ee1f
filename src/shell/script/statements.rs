//! Assignments, loops and function definitions: what binds a name to a value.

use super::value::Value;
use super::{Language, Reader};

impl<'a> Reader<'a, '_> {
    pub fn statements(&mut self) {
        while !self.is_done() {
            self.statement();
        }
    }

    /// Passes at least one token.
    pub fn statement(&mut self) -> Value {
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
            name if self.declares_type() => {
                self.at += 4;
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

    /// Tells `p: Path = x` from `if ok: p = x` and `else: p = x`.
    fn declares_type(&self) -> bool {
        (self.mark(1), self.mark(3)) == (":", "=")
            && (self.at == 0
                || matches!(self.mark_before(1), "\n" | ";")
                || matches!(self.name_before(1), "const" | "let"))
            && !matches!(self.name(0), "" | "else" | "try" | "except" | "finally")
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
    pub fn parameters(&mut self) -> Vec<&'a str> {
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

    pub fn bind(&mut self, names: &[&'a str], value: &Value) {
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

    pub fn for_loop(&mut self) -> Value {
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
}
