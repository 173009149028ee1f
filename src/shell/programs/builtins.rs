//! Commands that change the shell's own state or print what they are given.

use super::Call;
use crate::model::path::file_name;
use crate::model::plan::Reach;
use crate::shell::Entry;
use crate::shell::flow::{Flow, OR, UNKNOWN, derive, is_known};
use crate::shell::options::Options;
use crate::shell::paths::{is_known_path, parent};
use crate::shell::pattern::numbers;
use crate::shell::state::Shell;
use crate::shell::syntax::unescape;

fn line(text: String) -> Flow {
    Flow::computed(text + "\n")
}

fn printed(text: String) -> Flow {
    if is_known(&text) { Flow::literal(text) } else { Flow::computed(text) }
}

fn echo(args: &[String]) -> Flow {
    let is_flag = |arg: &&String| arg.strip_prefix('-').is_some_and(|flags| flags.chars().all(|c| "neE".contains(c)));
    let (flags, words) = args.split_at(args.iter().take_while(is_flag).count());
    let (flags, text) = (flags.concat(), words.join(" "));
    printed(if flags.contains('e') { unescape(&text) } else { text } + if flags.contains('n') { "" } else { "\n" })
}

impl Shell<'_> {
    pub(super) fn builtin(&mut self, call: &mut Call) -> Option<Flow> {
        let operands = || Options::parse(call.args, "").operands;
        let first = || operands().first().copied().unwrap_or_default();
        match call.name {
            "cd" | "pushd" | "popd" => return Some(self.change_folder(call.name, operands().first().copied())),
            "echo" => return Some(echo(call.args)),
            "printf" => return Some(self.printf(call.args)),
            "pwd" => return Some(line(self.scalar("PWD"))),
            "dirname" => return Some(line(derive(first(), |path| parent(path).into()))),
            "realpath" => return Some(line(self.path(first()).to_string_lossy().into())),
            "basename" => {
                let suffix = operands().get(1).copied().unwrap_or_default();
                let name = file_name(first().trim_end_matches('/'));
                return Some(line(derive(first(), |_| name.strip_suffix(suffix).unwrap_or(name).into())));
            }
            "seq" => {
                return Some(match call.args.iter().map(|arg| arg.parse().ok()).collect::<Vec<_>>()[..] {
                    [Some(last)] => self.count(1, last),
                    [Some(first), Some(last)] => self.count(first, last),
                    _ => Flow::unknown(),
                });
            }
            // Unknown, but told apart from the next, so that what is written to it can be followed.
            "mktemp" => return Some(line(format!("/{UNKNOWN}{}", self.contents.len()))),
            "eval" => return Some(self.evaluate(&call.args.join(" "), call.place, call.stdin)),
            "trap" => drop(self.subshell(|shell| shell.evaluate(first(), call.place, &mut Flow::default()))),
            "read" => self.read_line(call),
            "mapfile" | "readarray" => {
                let name = Options::parse(call.args, "d n s u").operands.first().copied().unwrap_or("MAPFILE");
                let lines: Vec<_> = std::iter::from_fn(|| call.stdin.take_line()).collect();
                self.set(name, lines);
            }
            "set" if call.args.first().is_some_and(|arg| arg == "--" || !arg.starts_with(['-', '+'])) => {
                self.set("@", operands().into_iter().map(String::from).collect());
            }
            "shift" => {
                let arguments = self.variable("@").unwrap_or_default();
                self.spend(arguments.iter().map(|argument| 64 + argument.len()).sum());
                self.set("@", arguments.iter().skip(first().parse().unwrap_or(1)).cloned().collect());
            }
            "unset" => operands().into_iter().for_each(|name| self.set(name, Vec::new())),
            // A failure with no output is what a broken generator gives, and no deliberate way to empty a file.
            "false" => return Some(Flow::computed("")),
            "exit" | "return" if first() != "0" => return Some(Flow::computed("")),
            ":" | "true" | "test" | "[" | "[[" | "set" | "shopt" | "exit" | "return" | "break" | "continue"
            | "wait" | "umask" | "ulimit" | "type" | "hash" | "jobs" | "disown" | "let" => {}
            _ => return None,
        }
        Some(Flow::default())
    }

    fn count(&mut self, first: u32, last: u32) -> Flow {
        let numbers = numbers(first, last, 0);
        self.spend(64 * numbers.len());
        line(numbers.join("\n"))
    }

    fn change_folder(&mut self, builtin: &str, to: Option<&str>) -> Flow {
        let (here, mut stack) = (self.scalar("PWD"), self.variable("DIRSTACK").unwrap_or_default().to_vec());
        let to = match (builtin, to) {
            ("popd", _) | ("pushd", None) => stack.pop().unwrap_or_else(|| here.clone()),
            (_, Some("-")) => self.scalar("OLDPWD"),
            (_, Some(to)) => to.into(),
            (_, None) => self.scalar("HOME"),
        };
        let (folder, mut output) = (self.path(&to), Flow::default());
        let nothing_made = self.ledger.reach() == Reach::Named && self.folders.is_empty() && self.contents.is_empty();
        output.succeeded = match self.disk.entry(&folder) {
            Some(Entry::Folder) => Some(true),
            _ if nothing_made && is_known_path(&folder) => Some(false),
            _ => None,
        };
        if output.succeeded != Some(false) {
            stack.extend((builtin == "pushd").then(|| here.clone()));
            self.spend(stack.iter().map(|folder| 64 + folder.len()).sum());
            self.set("DIRSTACK", stack);
            self.set("OLDPWD", vec![here]);
            self.scope.cwd = folder;
        }
        output
    }

    fn read_line(&mut self, call: &mut Call) {
        let options = Options::parse(call.args, "a d n N p t u");
        let line = call.stdin.take_line().unwrap_or_else(|| UNKNOWN.into());
        let separators = self.scope.variables.get("IFS").map_or(" \t".into(), |values| values.concat());
        let names = if options.operands.is_empty() { &["REPLY"] } else { &options.operands[..] };
        self.spend(line.len() * (names.len() + separators.len()));
        let mut parts = line.trim_start_matches(' ').splitn(names.len(), |c| separators.contains(c));
        for name in names {
            let part = parts.next().map_or_else(|| derive(&line, |_| String::new()), String::from);
            self.scope.variables.insert((*name).into(), [part].into());
        }
    }

    fn printf(&mut self, args: &[String]) -> Flow {
        let (options, args) = Options::leading(args, "v");
        let Some((format, args)) = args.split_first() else { return Flow::default() };
        let (format, mut args, mut text) = (unescape(format), args.iter(), String::new());
        while self.spend(8 * format.len()) {
            let (left, mut chars) = (args.len(), format.chars());
            while let Some(c) = chars.next() {
                match if c == '%' { chars.next() } else { None } {
                    None | Some('%') => text.push(c),
                    Some('s' | 'd') => text += args.next().map_or("", String::as_str),
                    Some(_) => text += args.next().map_or("", |_| UNKNOWN),
                }
            }
            if args.len() == 0 || args.len() == left {
                break;
            }
        }
        match options.value("v") {
            Some(name) => self.set(name, vec![text.replace(OR, " ")]),
            None => return printed(text),
        }
        Flow::default()
    }
}
