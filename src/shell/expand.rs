//! Words to arguments: variables, substitutions, braces, splitting and globs.

use std::rc::Rc;

use super::flow::{Flow, OR, UNKNOWN, UNLISTED, derive};
use super::pattern::{Pattern, brace_group, escape, has_wildcard, trim, unescape};
use super::state::{Shell, Source};
use super::syntax::{Lists, Parameter, Piece, Word};
use super::{MAX_DEPTH, MAX_TARGETS};

/// The longest value that is trimmed by a pattern or searched for braces.
const MAX_PATTERN: usize = 1024;

/// The arguments that a word has come to so far, as patterns in which quoted text is escaped.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    open: Option<String>,
}

impl Fields {
    fn push(&mut self, pattern: &str) {
        *self.open.get_or_insert_default() += pattern;
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }

    fn push_value(&mut self, value: &str, quoted: bool) {
        for (at, part) in value.split(|c| c == OR || !quoted && matches!(c, ' ' | '\t' | '\n')).enumerate() {
            if at > 0 {
                self.close();
            }
            if quoted {
                self.push(&escape(part));
            } else if !part.is_empty() {
                self.push(&part.replace('\\', "\\\\").replace('{', "\\{"));
            }
        }
    }
}

impl Shell<'_> {
    /// The arguments that a word becomes.
    pub fn fields(&mut self, source: &Source, word: &Word) -> Vec<String> {
        match &word.0[..] {
            [Piece::Bare(text)] if !text.contains(['~', '{', '*', '?', '[']) => return self.literal(text),
            [Piece::Quoted(text)] => return self.literal(text),
            _ => {}
        }
        let mut fields = Fields::default();
        for (at, piece) in word.0.iter().enumerate() {
            if let Piece::Bare(text) = piece {
                let (home, text) = if at == 0 { self.tilde(text) } else { (String::new(), text.as_str()) };
                self.spend(8 * text.len());
                fields.push(&(escape(&home) + text));
                continue;
            }
            let (values, quoted) = self.values(source, piece);
            for (at, value) in values.iter().enumerate() {
                if at > 0 {
                    fields.close();
                }
                fields.push_value(value, quoted);
            }
        }
        fields.close();
        let mut names = Vec::new();
        fields.done.iter().for_each(|pattern| self.names(pattern, 0, &mut names));
        names
    }

    fn literal(&mut self, text: &str) -> Vec<String> {
        vec![if self.spend(64 + text.len()) { text } else { UNKNOWN }.into()]
    }

    /// Expands the braces and wildcards of one pattern.
    pub fn names(&mut self, pattern: &str, depth: usize, names: &mut Vec<String>) {
        if !self.spend(128 + 4 * pattern.len()) {
        } else if pattern.len() > MAX_PATTERN {
            names.push(unescape(pattern));
        } else if let Some((start, parts, end)) = brace_group(pattern) {
            self.spend(64 * parts.len());
            for part in parts {
                if depth > MAX_DEPTH || names.len() > 2 * MAX_TARGETS {
                    return names.push(UNLISTED.into());
                }
                self.names(&[&pattern[..start], &part, &pattern[end..]].concat(), depth + 1, names);
            }
        } else {
            let matches =
                if has_wildcard(pattern) && !pattern.contains("://") { self.glob(pattern) } else { Vec::new() };
            if matches.is_empty() { names.push(unescape(pattern)) } else { names.extend(matches) }
        }
    }

    pub fn glob(&mut self, pattern: &str) -> Vec<String> {
        self.disk.glob(&self.scope.cwd, pattern)
    }

    /// A word as one text, as in an assignment or a heredoc.
    pub fn text(&mut self, source: &Source, word: &Word) -> String {
        word.0.iter().map(|piece| self.values(source, piece).0.join(" ")).collect()
    }

    pub fn assign(&mut self, source: &Source, word: &Word) {
        let Some(left) = word.assigns() else { return };
        let mut values = match &word.0[..] {
            [_, Piece::Array(words)] => words.iter().flat_map(|word| self.fields(source, word)).collect(),
            _ => {
                let text = self.text(source, word);
                let (home, rest) = self.tilde(text.get(left.len() + 1..).unwrap_or(UNKNOWN));
                vec![home + rest]
            }
        };
        let name = left.trim_end_matches('+');
        if name != left {
            let earlier = self.variable(name).unwrap_or_default();
            self.spend(earlier.iter().map(|value| 64 + value.len()).sum());
            values = [&earlier, &values[..]].concat();
            if !matches!(word.0.last(), Some(Piece::Array(_))) {
                values = vec![values.concat()];
            }
        }
        self.set(name, values);
    }

    /// The home folder if the text starts with a tilde, and the rest.
    pub fn tilde<'t>(&self, text: &'t str) -> (String, &'t str) {
        match text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => (self.scalar("HOME"), rest),
            _ => (String::new(), text),
        }
    }

    pub fn variable(&self, name: &str) -> Option<Rc<[String]>> {
        if name == "PWD" {
            return Some([self.scope.cwd.to_string_lossy().into()].into());
        }
        if let Ok(position) = name.parse::<usize>() {
            let value = match position {
                0 => self.scope.variables.get("0")?.first(),
                _ => self.scope.variables.get("@")?.get(position - 1),
            };
            return Some(value.cloned().into_iter().collect());
        }
        let own = self.scope.variables.get(if name == "*" { "@" } else { name }).cloned();
        // The hook's own value of these is not the shell's.
        let inherited = super::syntax::is_name(name) && !matches!(name, "OLDPWD" | "_");
        own.or_else(|| Some([inherited.then(|| self.disk.world.variable(name))??].into()))
    }

    pub fn scalar(&self, name: &str) -> String {
        self.variable(name).map_or(UNKNOWN.into(), |values| values.first().cloned().unwrap_or_default())
    }

    pub fn substitute(&mut self, source: &Source, lists: &Lists) -> Flow {
        self.deeper(|shell| shell.subshell(|shell| shell.lists(source, lists, &mut Flow::literal(UNKNOWN))))
    }

    /// What a piece stands for, and whether that is safe from splitting.
    fn values(&mut self, source: &Source, piece: &Piece) -> (Vec<String>, bool) {
        let (values, quoted) = match piece {
            _ if !self.spend(64) => return (vec![UNKNOWN.into()], true),
            Piece::Bare(text) | Piece::Quoted(text) => (vec![text.clone()], true),
            Piece::Parameter(parameter) => (self.parameter(source, parameter), parameter.quoted),
            Piece::Command { lists, quoted } => {
                (vec![self.substitute(source, lists).text().trim_end_matches(['\n', OR]).into()], *quoted)
            }
            Piece::Process(lists) => {
                self.substitute(source, lists);
                (vec!["/dev/fd/63".into()], true)
            }
            Piece::Array(_) | Piece::Unknown => (vec![UNKNOWN.into()], true),
        };
        self.spend(values.iter().map(|value| 64 + 4 * value.len()).sum());
        (values, quoted)
    }

    fn parameter(&mut self, source: &Source, parameter: &Parameter) -> Vec<String> {
        let Parameter { name, index, operator, operand, .. } = parameter;
        let index = index.as_ref().map(|index| self.text(source, index));
        let values = self.variable(name).and_then(|all| match index.as_deref().unwrap_or(name) {
            "@" | "*" => Some(all.to_vec()),
            _ => Some(vec![all.get(index.map_or(Some(0), |index| index.parse().ok())?).cloned().unwrap_or_default()]),
        });
        if matches!(*operator, ":-" | ":=" | "-" | "=") && values.iter().flatten().all(String::is_empty) {
            let default = self.text(source, operand);
            let (home, rest) = self.tilde(&default);
            let values = vec![home + rest];
            if operator.ends_with('=') {
                self.set(name, values.clone());
            }
            return values;
        }
        let values = values.unwrap_or_else(|| vec![UNKNOWN.into()]);
        if matches!(*operator, ":-" | ":=" | "-" | "=" | ":?" | "?") || operator.is_empty() && operand.0.is_empty() {
            return values;
        }
        let operand = self.text(source, operand);
        values.iter().map(|value| derive(value, |value| self.modify(value, operator, &operand))).collect()
    }

    fn modify(&mut self, value: &str, operator: &str, operand: &str) -> String {
        let fits = value.len().max(operand.len()) <= MAX_PATTERN
            && self.spend(value.len() * (value.len() + operand.len()) / 4);
        let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
        derive(operand, |_| match operator {
            "%" | "%%" | "#" | "##" if fits => trim(value, operator, &Pattern::new(operand)),
            "/" | "//" if fits && !old.is_empty() && !has_wildcard(old) && !old.starts_with(['#', '%']) => {
                value.replacen(old, new, if operator == "/" { 1 } else { usize::MAX })
            }
            _ => UNKNOWN.into(),
        })
    }
}
