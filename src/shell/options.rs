//! A program's arguments, split the way getopt does.

use crate::model::words::among;

#[derive(Default)]
pub struct Options<'a> {
    /// Without dashes. A value is empty if there is none.
    flags: Vec<(&'a str, &'a str)>,
    pub operands: Vec<&'a str>,
    /// How many operands stood before `--`.
    pub dashes: Option<usize>,
}

impl<'a> Options<'a> {
    /// `valued` names the options that take a value. One listed with a `?` takes it only when attached.
    pub fn parse(args: &'a [String], valued: &str) -> Self {
        Self::scan(args, valued, false).0
    }

    /// The options before the first operand, and the arguments from there on.
    pub fn leading(args: &'a [String], valued: &str) -> (Self, &'a [String]) {
        Self::scan(args, valued, true)
    }

    fn scan(args: &'a [String], valued: &str, stop: bool) -> (Self, &'a [String]) {
        let (mut options, mut args) = (Self::default(), args.iter());
        loop {
            let rest = args.as_slice();
            let Some(arg) = args.next() else { return (options, rest) };
            let mut next = || args.next().map_or("", String::as_str);
            if options.dashes.is_some() || arg.len() < 2 || !arg.starts_with('-') {
                if stop {
                    return (options, rest);
                }
                options.operands.push(arg);
            } else if arg == "--" {
                options.dashes = Some(options.operands.len());
            } else if let Some(long) = arg.strip_prefix("--") {
                let separate = || (long, if among(valued, long) { next() } else { "" });
                options.flags.push(long.split_once('=').unwrap_or_else(separate));
            } else {
                for (at, letter) in arg.char_indices().skip(1).take(16) {
                    let (name, attached) = arg[at..].split_at(letter.len_utf8());
                    if among(valued, name) {
                        options.flags.push((name, if attached.is_empty() { next() } else { attached }));
                        break;
                    } else if valued.split(' ').any(|listed| listed.strip_suffix('?') == Some(name)) {
                        options.flags.push((name, attached));
                        break;
                    }
                    options.flags.push((name, ""));
                }
            }
        }
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(move |(name, _)| among(names, name)).map(|(_, value)| *value)
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    pub fn has(&self, names: &str) -> bool {
        self.values(names).next().is_some()
    }

    /// Removes the first operand.
    pub fn shift(&mut self) -> Option<&'a str> {
        (!self.operands.is_empty()).then(|| self.operands.remove(0))
    }
}
