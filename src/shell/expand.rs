//! From words to arguments: variables, `~` and braces.

use std::rc::Rc;

use super::arg::{Arg, Form};
use super::disk::Disk;
use super::pattern::{self, MAX_PATTERN};
use super::scope::Scope;
use super::syntax::{List, Piece, Word};

/// The work of making one argument, apart from its text.
const ARG_COST: usize = 64;

pub struct Expander<'a> {
    pub scope: &'a Scope,
    pub disk: &'a Disk<'a>,
    /// Tells the output of this command's substitutions from that of others.
    pub step: u32,
}

/// An argument in the making.
#[derive(Default)]
struct Field {
    pattern: String,
    has_unknown_part: bool,
}

impl Expander<'_> {
    /// The word as one text, as in an assignment or a heredoc.
    pub fn text(&self, word: &Word) -> Arg {
        let mut whole = Arg::literal("");
        for piece in &word.0 {
            let separator = if matches!(piece, Piece::Variable { .. }) { " " } else { "\n" };
            for (index, value) in self.values(piece).iter().enumerate() {
                whole.text.extend([if index > 0 { separator } else { "" }, &value.text]);
                if !value.is_known() {
                    whole.form = Form::Unknown;
                }
            }
        }
        whole
    }

    /// The values that `name=...` gives to its variable.
    pub fn assigned(&self, word: &Word) -> Vec<Arg> {
        let whole = self.text(word);
        let (left, value) = whole.text.split_once('=').unwrap_or_default();
        let earlier = left.strip_suffix('+').map(|name| self.variable(name));
        match (word.0.last(), earlier) {
            (Some(Piece::Array(items)), earlier) => {
                let items = self.args(items).into_iter().flat_map(|item| self.glob(&item));
                earlier.as_deref().unwrap_or_default().iter().cloned().chain(items).collect()
            }
            (_, Some(_)) => vec![Arg::unknown(self.step)],
            (_, None) => match after_tilde(value) {
                Some(rest) => {
                    let home = self.home();
                    let text = format!("{}{rest}", home.text);
                    vec![if home.is_known() { whole.derive(text) } else { home.derive(text) }]
                }
                None => vec![whole.derive(value)],
            },
        }
    }

    pub fn args(&self, words: &[Word]) -> Vec<Arg> {
        words.iter().flat_map(|word| self.fields(word)).flat_map(|field| self.finish(field)).collect()
    }

    fn glob(&self, arg: &Arg) -> Vec<Arg> {
        self.disk.glob(&self.scope.cwd, arg, &self.disk.entries)
    }

    fn fields(&self, word: &Word) -> Vec<Field> {
        let mut fields = Vec::new();
        let mut field = Field::default();
        for (position, piece) in word.0.iter().enumerate() {
            if let Piece::Bare(text) = piece {
                let after_home = if position == 0 { after_tilde(text) } else { None };
                if after_home.is_some() {
                    field.push_quoted(&self.home());
                }
                field.has_unknown_part |= position == 0 && after_home.is_none() && text.starts_with('~');
                field.pattern += after_home.unwrap_or(text);
                self.disk.work.spend(text.len());
                continue;
            }
            let splits = matches!(piece, Piece::Variable { is_quoted: false, .. });
            for (index, value) in self.values(piece).iter().enumerate() {
                if index > 0 {
                    fields.push(std::mem::take(&mut field));
                }
                if splits && value.is_known() {
                    field.push_unquoted(&value.text, &mut fields);
                } else {
                    field.push_quoted(value);
                }
            }
        }
        fields.push(field);
        if matches!(word.0[..], [Piece::Variable { is_quoted: false, .. }]) {
            fields.retain(|field| !field.pattern.is_empty());
        }
        fields
    }

    fn finish(&self, field: Field) -> Vec<Arg> {
        let unknown = |pattern: &str| vec![Arg { text: pattern::unescape(pattern), form: Form::Unknown }];
        let is_long = field.pattern.len() > MAX_PATTERN;
        if !self.disk.work.spend(ARG_COST) || field.has_unknown_part {
            return unknown(&field.pattern);
        }
        if is_long && pattern::has_wildcard_or_brace(&field.pattern) {
            return unknown(&field.pattern);
        }
        let Some(patterns) = pattern::expand_braces(&field.pattern, &self.disk.work) else {
            return unknown(&field.pattern);
        };
        let to_arg = |pattern: String| Arg {
            text: pattern::unescape(&pattern),
            form: if pattern::has_wildcard(&pattern) { Form::Pattern(pattern) } else { Form::Literal },
        };
        patterns.into_iter().map(to_arg).collect()
    }

    fn values(&self, piece: &Piece) -> Rc<[Arg]> {
        let value = match piece {
            Piece::Variable { name, .. } => return self.variable(name),
            Piece::Bare(text) | Piece::Quoted(text) if self.disk.work.spend(text.len()) => Some(Arg::literal(text)),
            Piece::VariableOr { name, fallback } => match self.scope.value_if_set(name, self.disk) {
                Some(values) if values.iter().any(|value| !value.text.is_empty()) => return self.variable(name),
                _ => return self.args(std::slice::from_ref(fallback)).into(),
            },
            Piece::VariableWithout { name, suffix } => {
                return self.variable(name).iter().map(|value| self.without_suffix(value, suffix)).collect();
            }
            Piece::Commands(list) | Piece::Backticks { list, .. }
                if self.scope.variables.contains_key(&output_name(list)) =>
            {
                return self.variable(&output_name(list));
            }
            _ => None,
        };
        Rc::new([value.unwrap_or_else(|| Arg::unknown(self.step))])
    }

    fn without_suffix(&self, value: &Arg, suffix: &str) -> Arg {
        let text = &value.text;
        if !value.is_known() || !self.disk.work.spend(text.len().saturating_pow(2).saturating_mul(suffix.len())) {
            return Arg::unknown(self.step);
        }
        let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]).rev();
        let start = starts.find(|start| pattern::fits(suffix, &text[*start..]));
        Arg::literal(&text[..start.unwrap_or(text.len())])
    }

    fn variable(&self, name: &str) -> Rc<[Arg]> {
        let values = self.scope.value(name, self.disk);
        let is_affordable = values.iter().all(|value| self.disk.work.spend(ARG_COST + value.text.len()));
        if is_affordable { values } else { Rc::new([Arg::unknown(name)]) }
    }

    fn home(&self) -> Arg {
        self.variable("HOME").first().cloned().unwrap_or_else(|| Arg::unknown("HOME"))
    }
}

impl Field {
    fn push_quoted(&mut self, value: &Arg) {
        self.pattern += &pattern::escape(&value.text);
        self.has_unknown_part |= !value.is_known();
    }

    /// Blanks in the value of an unquoted variable end the field, and its stars are wildcards.
    fn push_unquoted(&mut self, value: &str, finished: &mut Vec<Self>) {
        for (index, part) in value.split([' ', '\t', '\n']).enumerate() {
            if index > 0 && !self.pattern.is_empty() {
                finished.push(std::mem::take(self));
            }
            self.pattern += &pattern::escape(part).replace("\\*", "*");
        }
    }
}

/// The variable that holds the names which a substitution has printed, if they are known.
pub fn output_name(list: &List) -> String {
    let first = list.first().and_then(|chain| chain.pipelines.first()?.commands.first());
    format!("({})", first.map_or(0, |command| command.step))
}

/// The rest of a text that starts with the home folder.
fn after_tilde(text: &str) -> Option<&str> {
    text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
