//! A program's arguments, and their split into options and operands.

use crate::model::words::among;

/// The most letters that are read from one argument such as `-rf`.
const MAX_CLUSTER: usize = 16;

/// One argument after expansion. Its wildcards are matched only when its files matter.
#[derive(Clone, Debug, PartialEq)]
pub struct Arg {
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Literal,
    /// The text as a pattern, in which all that was quoted is escaped.
    Pattern(String),
    /// A folder that stands for the files below it, which were too many to list.
    Files,
    /// Only the run gives it. The text holds a stand-in, which is the same wherever the same value is used.
    Unknown,
}

impl Arg {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), form: Form::Literal }
    }

    pub fn pattern(text: &str) -> Self {
        Self { text: text.into(), form: Form::Pattern(text.into()) }
    }

    /// The stand-in is unknown again when `sh -c` reads it.
    pub fn unknown(label: impl std::fmt::Display) -> Self {
        Self { text: format!("${{?{label}}}"), form: Form::Unknown }
    }

    pub fn is_known(&self) -> bool {
        self.form != Form::Unknown
    }

    /// Other text that is made from this one, and so is known only if this one is.
    pub fn derive(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), form: if self.is_known() { Form::Literal } else { Form::Unknown } }
    }

    pub fn is_option(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with('-')
    }
}

/// Whether any argument could be one of these options, in a cluster or abbreviated. An unknown one could.
pub fn may_have_option(args: &[Arg], letters: &str, long_names: &str) -> bool {
    args.iter().any(|arg| match arg.text.strip_prefix("--") {
        _ if !arg.is_known() => true,
        Some(long) => {
            let name = long.split_once('=').map_or(long, |(name, _)| name);
            !name.is_empty() && long_names.split(' ').any(|listed| listed.starts_with(name))
        }
        None => arg.is_option() && arg.text.contains(|letter| letters.contains(letter)),
    })
}

/// Arguments as getopt splits them. Lists of options are names without dashes, separated by spaces.
#[derive(Default)]
pub struct Options<'a> {
    /// A value is empty if there is none.
    flags: Vec<(&'a str, Arg)>,
    pub operands: Vec<&'a Arg>,
    /// How many operands stood before `--`.
    pub before_dashes: Option<usize>,
}

impl<'a> Options<'a> {
    /// `valued` lists the options that take a value. One listed as `i?` takes it only when it is attached.
    pub fn parse(mut args: &'a [Arg], valued: &str) -> Self {
        let mut options = Self::default();
        while let [operand, rest @ ..] = options.read_flags(args, valued) {
            options.operands.push(operand);
            args = rest;
        }
        options
    }

    /// The options before the first operand, and all arguments from there on.
    pub fn leading(args: &'a [Arg], valued: &str) -> (Self, &'a [Arg]) {
        let mut options = Self::default();
        let rest = options.read_flags(args, valued);
        (options, rest)
    }

    /// Returns the arguments from the next operand on.
    fn read_flags(&mut self, mut args: &'a [Arg], valued: &str) -> &'a [Arg] {
        while let [arg, rest @ ..] = args
            && arg.is_option()
            && self.before_dashes.is_none()
        {
            args = rest;
            if let Some(name) = self.read_flag(arg, valued) {
                self.flags.extend(args.split_off_first().map(|value| (name, value.clone())));
            }
        }
        args
    }

    /// Returns the name of an option whose value is the next argument.
    fn read_flag(&mut self, arg: &'a Arg, valued: &str) -> Option<&'a str> {
        if let Some(long) = arg.text.strip_prefix("--") {
            match long.split_once('=') {
                Some((name, value)) => self.flags.push((name, arg.derive(value))),
                None if long.is_empty() => self.before_dashes = Some(self.operands.len()),
                None if among(valued, long) => return Some(long),
                None => self.flags.push((long, Arg::literal(""))),
            }
            return None;
        }
        for (at, letter) in arg.text.char_indices().skip(1).take(MAX_CLUSTER) {
            let (name, attached) = arg.text[at..].split_at(letter.len_utf8());
            if among(valued, name) && attached.is_empty() {
                return Some(name);
            }
            if valued.split(' ').any(|listed| listed.trim_end_matches('?') == name) {
                self.flags.push((name, arg.derive(attached)));
                break;
            }
            self.flags.push((name, Arg::literal("")));
        }
        None
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &Arg> {
        self.flags.iter().filter(move |(name, _)| among(names, name)).map(|(_, value)| value)
    }

    pub fn value(&self, names: &str) -> Option<&Arg> {
        self.values(names).last()
    }

    pub fn has(&self, names: &str) -> bool {
        self.values(names).next().is_some()
    }

    pub fn has_only(&self, names: &str) -> bool {
        self.flags.iter().all(|(name, _)| among(names, name))
    }

    /// Empty if there is none.
    pub fn first_operand(&self) -> &'a str {
        self.operands.first().map_or("", |operand| &operand.text)
    }

    pub fn take_first_operand(&mut self) -> Option<&'a Arg> {
        if self.operands.is_empty() { None } else { Some(self.operands.remove(0)) }
    }
}
