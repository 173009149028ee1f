//! find and fd. A test that needs more than a name and a type may go either way.

use super::Call;
use crate::model::path::file_name;
use crate::model::plan::Reach;
use crate::model::words::among;
use crate::shell::disk::{Found, capped};
use crate::shell::flow::{Flow, UNKNOWN, is_known};
use crate::shell::options::Options;
use crate::shell::paths::{is_known_path, join, parent};
use crate::shell::pattern::Pattern;
use crate::shell::state::Shell;
use crate::shell::{Entry, MAX_DEPTH, MAX_WORK};

const MAX_ARGUMENTS: usize = 400;
const WITHOUT_VALUE: &str =
    "-empty -depth -xdev -mount -follow -readable -writable -executable -true -nouser -nogroup -quit -ls -daystart";

enum Test {
    Name { pattern: Pattern, whole_path: bool, folded: bool },
    Type(Entry),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Prune,
    Action(usize),
    True,
    Unknown,
}

enum Action<'a> {
    Print,
    Delete,
    Run { command: &'a [String], together: bool, in_folder: bool },
}

/// What one file came to.
#[derive(Default)]
struct Outcome {
    actions: Vec<usize>,
    pruned: bool,
}

impl Test {
    /// None if it may go either way. `sure` tells that the test is certainly reached.
    fn apply(&self, found: &Found, mut sure: bool, outcome: &mut Outcome) -> Option<bool> {
        match self {
            Self::Name { pattern, whole_path, folded } => {
                let text = if *whole_path { found.text } else { found.name };
                return Some(if *folded { pattern.matches(&text.to_lowercase()) } else { pattern.matches(text) });
            }
            Self::Type(entry) => return Some(found.entry == *entry),
            Self::Not(test) => return test.apply(found, sure, outcome).map(|holds| !holds),
            Self::All(tests) | Self::Any(tests) => {
                let (decisive, mut certain) = (matches!(self, Self::Any(_)), true);
                for test in tests {
                    match test.apply(found, sure, outcome) {
                        Some(holds) if holds == decisive => return Some(decisive),
                        Some(_) => {}
                        None => (sure, certain) = (false, false),
                    }
                }
                return certain.then_some(!decisive);
            }
            Self::Prune => outcome.pruned |= sure,
            Self::Action(action) => outcome.actions.push(*action),
            Self::True => {}
            Self::Unknown => return None,
        }
        Some(true)
    }
}

struct Expression<'a> {
    rest: &'a [String],
    actions: Vec<Action<'a>>,
    depths: std::ops::RangeInclusive<usize>,
    writes_elsewhere: bool,
}

impl<'a> Expression<'a> {
    fn next(&mut self) -> &'a str {
        self.rest.split_off_first().map_or("", String::as_str)
    }

    fn any(&mut self, depth: usize) -> Test {
        let (mut any, mut all) = (Vec::new(), Vec::new());
        while !self.rest.is_empty() {
            match self.next() {
                ")" => break,
                "-o" | "-or" | "," => any.push(Test::All(std::mem::take(&mut all))),
                "-a" | "-and" => {}
                word => all.push(self.test(word, depth)),
            }
        }
        any.push(Test::All(all));
        Test::Any(any)
    }

    fn test(&mut self, word: &str, depth: usize) -> Test {
        match word {
            _ if depth > MAX_DEPTH => Test::Unknown,
            "(" => self.any(depth + 1),
            "!" | "-not" => {
                let word = self.next();
                Test::Not(self.test(word, depth + 1).into())
            }
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                let (text, folded) = (self.next(), word.starts_with("-i"));
                let pattern = Pattern::new(&if folded { text.to_lowercase() } else { text.into() });
                let whole_path = !matches!(word, "-name" | "-iname");
                if is_known(text) { Test::Name { pattern, whole_path, folded } } else { Test::Unknown }
            }
            "-type" => match self.next() {
                "f" => Test::Type(Entry::File),
                "d" => Test::Type(Entry::Folder),
                "l" => Test::Type(Entry::Other),
                _ => Test::Unknown,
            },
            "-maxdepth" | "-mindepth" => {
                let (least, most, given) = (*self.depths.start(), *self.depths.end(), self.next().parse());
                self.depths =
                    if word == "-maxdepth" { least..=given.unwrap_or(most) } else { given.unwrap_or(least)..=most };
                Test::True
            }
            "-prune" => Test::Prune,
            "-print" | "-print0" => self.action(Action::Print),
            "-delete" => self.action(Action::Delete),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let end = self.rest.iter().position(|arg| arg == ";" || arg == "+").unwrap_or(self.rest.len());
                let command = self.rest.split_off(..end).unwrap_or_default();
                let together = self.next() == "+";
                Test::All(vec![
                    self.action(Action::Run { command, together, in_folder: word.ends_with("dir") }),
                    Test::Unknown,
                ])
            }
            _ => {
                self.writes_elsewhere |= word.starts_with("-fprint") || word == "-fls";
                if word.starts_with('-') && !among(WITHOUT_VALUE, word) {
                    self.next();
                }
                Test::Unknown
            }
        }
    }

    fn action(&mut self, action: Action<'a>) -> Test {
        self.actions.push(action);
        Test::Action(self.actions.len() - 1)
    }
}

impl Shell<'_> {
    pub(super) fn find(&mut self, call: &Call) -> Flow {
        let args = &call.args[call.args.iter().take_while(|arg| among("-H -L -P -E", arg)).count()..];
        let (roots, rest) = args.split_at(args.iter().take_while(|arg| !arg.starts_with(['-', '(', '!'])).count());
        if rest.len() > MAX_ARGUMENTS {
            return self.unknown(call);
        }
        let mut expression = Expression { rest, actions: Vec::new(), depths: 0..=usize::MAX, writes_elsewhere: false };
        let mut test = expression.any(0);
        if expression.actions.is_empty() {
            test = Test::All(vec![test, expression.action(Action::Print)]);
        }
        if expression.writes_elsewhere {
            self.ledger.widen(Reach::Unknown);
        }
        let here = [".".to_owned()];
        let mut hits = vec![Vec::new(); expression.actions.len()];
        for root in if roots.is_empty() { &here } else { roots } {
            if !is_known_path(&self.path(root)) {
                hits.iter_mut().for_each(|names| names.push(join(root, UNKNOWN)));
                continue;
            }
            let (mut seen, cost) = (0, 8 * rest.len());
            let whole = self.disk.search(&self.scope.cwd, root, &mut |found| {
                let mut outcome = Outcome::default();
                seen += 1;
                if expression.depths.contains(&found.depth) && seen * cost < MAX_WORK {
                    test.apply(found, true, &mut outcome);
                }
                outcome.actions.iter().for_each(|action| hits[*action].push(found.text.to_owned()));
                !outcome.pruned && found.depth < *expression.depths.end()
            });
            hits = hits.into_iter().map(|names| capped(names, whole, root)).collect();
            if !self.spend(seen * cost) {
                break;
            }
        }
        let mut output = Flow::computed("");
        for (number, (action, names)) in expression.actions.iter().zip(hits).enumerate() {
            let call = Call { place: call.place.part(number), stdin: &mut Flow::default(), ..*call };
            output.append(self.act(action, names, &call));
        }
        output
    }

    fn act(&mut self, action: &Action, names: Vec<String>, call: &Call) -> Flow {
        let mut output = Flow::default();
        match *action {
            Action::Print => return Flow::listing(names),
            Action::Delete => names.iter().for_each(|name| self.remove(name, false, call.place)),
            Action::Run { command, in_folder: true, .. } => {
                for name in &names {
                    output.append(self.subshell(|shell| {
                        shell.scope.cwd = shell.path(parent(name));
                        shell.run_over(command, Some("{}"), None, &[join(".", file_name(name))], call)
                    }));
                }
            }
            Action::Run { command: [command @ .., _], together: true, .. } => {
                return self.run_over(command, None, None, &names, call);
            }
            Action::Run { command, .. } => return self.run_over(command, Some("{}"), None, &names, call),
        }
        output
    }

    pub(super) fn fd(&mut self, call: &Call) -> Flow {
        let runs = call.args.iter().position(|arg| among("-x -X --exec --exec-batch", arg)).unwrap_or(call.args.len());
        let mut options = Options::parse(&call.args[..runs], "e t d E extension type max-depth exclude");
        options.shift();
        let endings: Vec<_> = options.values("e extension").take(16).collect();
        let keep = |found: &Found| endings.is_empty() || endings.iter().any(|ending| found.name.ends_with(ending));
        let mut listing = self.listing(&options.operands, &keep);
        let Some(command) = call.args.get(runs + 1..) else { return listing };
        let names: Vec<_> = std::iter::from_fn(|| listing.take_line()).collect();
        let command = command.strip_suffix(&[";".to_owned()]).unwrap_or(command);
        self.run_over(command, command.iter().any(|arg| arg.contains("{}")).then_some("{}"), None, &names, call)
    }
}
