//! The library calls that build paths, read files and write them.

use super::expressions::Arguments;
use super::value::{Value, join_paths};
use super::{Effect, Event, Language, Reader};
use crate::model::path::file_name;
use crate::shell::disk::Found;
use crate::shell::flow::{UNKNOWN, is_known};
use crate::shell::paths::{join, parent};
use crate::shell::pattern::escape;
use crate::shell::programs::is_tidying;

fn stem(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|(stem, ending)| !stem.is_empty() && !ending.contains('/'))
        .map_or(name, |(stem, _)| stem)
}

impl<'a> Reader<'a, '_> {
    pub fn environment(&self, name: &str) -> Value {
        Value::text(&self.shell.scalar(name))
    }

    pub fn attribute(&mut self, owner: &'a str, receiver: Option<Value>, name: &'a str, at: usize) -> Value {
        match (receiver, name) {
            (_, "argv" | "ARGV") => self.argv.clone(),
            (None, "__dirname") => Value::text("."),
            (None, "shift") => self.argv.at(0),
            (None, _) => self.lookup(name),
            (Some(_), _) if owner == "env" => self.environment(name),
            (Some(path @ Value::Text(_)), "parent") => path.map(|path| parent(path).into()),
            (Some(path @ Value::Text(_)), "name") => path.map(|path| file_name(path).into()),
            (Some(path @ Value::Text(_)), "stem") => path.map(|path| stem(file_name(path)).into()),
            (receiver, _) if self.language == Language::Ruby => {
                self.call(owner, receiver, name, &Arguments::default(), at)
            }
            _ => Value::Unknown,
        }
    }

    /// `owner` is the name before the dot, and `receiver` its value.
    pub fn call(
        &mut self,
        owner: &'a str,
        receiver: Option<Value>,
        name: &'a str,
        arguments: &Arguments,
        at: usize,
    ) -> Value {
        if let (None, Some(calls)) = (&receiver, self.functions.get_mut(name)) {
            calls.push(Value::list(arguments.values.iter().cloned()));
            return Value::Unknown;
        }
        let is_method = receiver.is_some();
        let receiver = receiver.unwrap_or_default();
        self.file_call(owner, is_method.then_some(&receiver), name, arguments, at);
        let (first, on_text) = (arguments.get(0), matches!(receiver, Value::Text(_)));
        let joined = |reader: &mut Self, start: Value, parts: &[Value]| {
            parts.iter().fold(start, |path, part| reader.charged(join_paths(&path, part)))
        };
        match name {
            "join" if on_text => Value::Unknown,
            "resolve" | "absolute" | "as_posix" | "toString" | "to_s" | "strip" | "trim" | "sort"
                if is_method && arguments.values.is_empty() =>
            {
                receiver
            }
            "join" | "resolve" | "Path" | "PurePath" | "Pathname" | "catfile" | "path" => {
                joined(self, Value::text(if arguments.values.is_empty() { "." } else { "" }), &arguments.values)
            }
            "joinpath" => joined(self, receiver, &arguments.values),
            "str" | "String" | "abspath" | "realpath" | "normpath" | "fspath" | "file" | "sorted" | "list" | "set"
            | "tuple" => first,
            "expanduser" | "expand_path" => (if on_text { receiver } else { first }).map(|path| {
                let (home, rest) = self.shell.tilde(path);
                home + rest
            }),
            "dirname" => first.map(|path| parent(path).into()),
            "basename" => first.map(|path| file_name(path).into()),
            "with_suffix" => {
                receiver.map(|path| stem(path).into()).cross(&first, |stem, suffix| [stem, suffix].concat())
            }
            "with_name" => join_paths(&receiver.map(|path| parent(path).into()), &first),
            "format" if on_text => self.fill(receiver, "{}", &arguments.values),
            "cwd" | "getcwd" | "pwd" => self.environment("PWD"),
            "home" | "homedir" => self.environment("HOME"),
            "getenv" | "get" | "fetch" if name == "getenv" || matches!(owner, "environ" | "ENV") => {
                self.environment(first.only().unwrap_or_default())
            }
            "chdir" => {
                self.shell.scope.cwd = self.shell.path(first.only().unwrap_or(UNKNOWN));
                Value::Unknown
            }
            "items" => receiver,
            "entries" => first,
            "keys" if owner == "Object" => first.element().at(0).many(),
            "keys" => receiver.element().at(0).many(),
            "enumerate" => Value::list([Value::Unknown, first.element()]).many(),
            "slice" if let Value::List(_) = receiver => receiver,
            "split" if let (Some(text), []) = (receiver.only(), &arguments.values[..]) => {
                Value::list(text.split_whitespace().map(Value::text))
            }
            "append" | "push" if let Value::List(_) | Value::Many(_) = receiver => {
                let known = if matches!(&receiver, Value::List(items) if items.is_empty()) {
                    vec![first]
                } else {
                    vec![receiver.element(), first]
                };
                self.names.insert(owner, Value::either(&known).many());
                Value::Unknown
            }
            "replace"
                if on_text
                    && let (Some(old), Some(new)) = (first.only(), arguments.get(1).only())
                    && new.len() < 64 =>
            {
                receiver.map(|text| text.replacen(old, new, 16))
            }
            "replace" | "replaceAll" | "sub" | "gsub" if first.only().is_some_and(is_tidying) => Value::Unknown,
            "replace" | "replaceAll" | "sub" | "subn" | "gsub" | "insert" | "splice" if owner != "os" => {
                self.note_change()
            }
            _ => self.listing(receiver, name, arguments),
        }
    }

    fn listing(&mut self, receiver: Value, name: &str, arguments: &Arguments) -> Value {
        let (first, on_text) = (arguments.get(0), matches!(receiver, Value::Text(_)));
        let folder = |folder: &Value, pattern: &str| folder.map(|folder| join(&escape(folder), pattern));
        let patterns = match name {
            "glob" if on_text => join_paths(&folder(&receiver, ""), &first),
            "rglob" => join_paths(&folder(&receiver, "**"), &first),
            "glob" | "iglob" | "globSync" => first,
            "iterdir" => folder(&receiver, "*"),
            "listdir" | "readdirSync" | "readdir" => {
                folder(&if arguments.values.is_empty() { Value::text(".") } else { first }, "*")
            }
            "walk" => {
                // Each file comes with its whole path under the root, so that joining the two names no file in vain.
                let (shell, root) = (&mut *self.shell, first.only().unwrap_or(UNKNOWN));
                let root = shell.path(root);
                let names = shell.disk.files(&root, "", &|_: &Found| true);
                let root = Value::text(&root.to_string_lossy());
                return Value::list([root, Value::Unknown, Value::any_of(names).many()]).many();
            }
            _ => return Value::Unknown,
        };
        let names = patterns.texts().into_iter().flat_map(|pattern| self.shell.glob(&pattern));
        let bare = matches!(name, "listdir" | "readdirSync" | "readdir");
        Value::any_of(names.map(|path| if bare && is_known(&path) { file_name(&path).into() } else { path })).many()
    }

    fn file_call(&mut self, owner: &str, receiver: Option<&Value>, name: &str, arguments: &Arguments, at: usize) {
        let (first, second) = (arguments.get(0), arguments.get(1));
        let path = receiver.filter(|receiver| matches!(receiver, Value::Text(_)));
        let write = |content: &Value| Effect::Write { literal: content.only().is_some_and(is_known) };
        let module = matches!(owner, "os" | "shutil" | "File" | "FileUtils" | "IO" | "Bun" | "Deno")
            || self.language == Language::JavaScript && matches!(owner, "fs" | "fsp" | "promises" | "require")
            || self.language != Language::Ruby && receiver.is_none();
        let method = receiver.filter(|_| !module);
        match name.strip_suffix("Sync").unwrap_or(name) {
            "open" if self.language == Language::Perl => self.perl_open(&second, arguments.values.get(2), at),
            "open" => {
                let file = arguments.named("file");
                let (path, mode) = path.map_or((file.as_ref().unwrap_or(&first), &second), |path| (path, &first));
                self.open(path, arguments.named("mode").as_ref().unwrap_or(mode).only().unwrap_or("r"), at);
            }
            "read_text" | "read_bytes" | "slurp" => self.read(receiver.unwrap_or(&first), at),
            "readFile" | "readTextFile" | "read_file" | "file" => self.read(&first, at),
            "read" | "readlines" | "binread" | "foreach" if module || path.is_some() => {
                self.read(path.unwrap_or(&first), at)
            }
            "write_text" | "write_bytes" | "spew" => self.note(receiver.unwrap_or(&first), || write(&first), at),
            "writeFile" | "writeTextFile" | "write_file" | "createWriteStream" => {
                self.note(&first, || write(&second), at)
            }
            "write" | "binwrite" if module && receiver.is_some() && owner != "os" => {
                self.note(&first, || write(&second), at)
            }
            "write" if owner == "nbformat" => self.note(&second, || write(&first), at),
            // Libraries give these names many meanings, so the file is only a candidate.
            "save" | "savefig" | "to_csv" | "to_excel" | "to_json" | "to_markdown" | "to_parquet"
                if first.texts().iter().all(|name| name.contains('.')) =>
            {
                self.note(&first, || Effect::Other, at)
            }
            "appendFile" => self.note(&first, || Effect::Other, at),
            "truncate" if module => self.note(&first, || Effect::Other, at),
            "touch" => self.note(method.unwrap_or(&first), || Effect::Other, at),
            "unlink" | "rmtree" | "rm" | "rm_f" | "rm_r" | "rm_rf" | "remove" | "delete"
                if module || name == "unlink" || name.ends_with("Sync") =>
            {
                let targets = method.filter(|_| arguments.values.is_empty()).unwrap_or(&first);
                self.note(
                    &if let Value::List(_) | Value::Many(_) = targets { targets.element() } else { targets.clone() },
                    || Effect::Remove,
                    at,
                );
            }
            "rename" | "replace" if path.is_some() && arguments.values.len() == 1 => {
                self.transfer(path.unwrap_or(&first), &first, true, at);
            }
            "rename" | "replace" | "move" | "mv" if module => self.transfer(&first, &second, true, at),
            "copy" | "copy2" | "copyfile" | "copyFile" | "copytree" | "cp" | "cp_r" if module => {
                self.transfer(&first, &second, false, at)
            }
            "input" | "FileInput" if arguments.named("inplace").is_some() => {
                let files = arguments.named("files").unwrap_or(first);
                self.open(&if let Value::Text(_) = files { files } else { files.element() }, "r+", at);
            }
            _ => {}
        }
    }

    fn open(&mut self, path: &Value, mode: &str, at: usize) {
        if mode.len() > 4 || !mode.starts_with(['w', 'x', 'a']) {
            self.read(path, at);
        }
        if mode.starts_with('a') && mode.len() <= 4 {
            self.note(path, || Effect::Other, at);
        } else if mode.len() <= 4 && mode.contains(['w', 'x', '+']) {
            self.note(path, || Effect::Write { literal: false }, at);
        }
    }

    /// The mode stands apart or, without a `path`, before the name.
    fn perl_open(&mut self, mode: &Value, path: Option<&Value>, at: usize) {
        let marks = |c| matches!(c, '<' | '>' | '+' | ' ');
        let joined = mode.map(|text| text.trim_start_matches(marks).into());
        let mode = match mode.texts().first().map_or("", |mode| mode.trim_start()) {
            mode if mode.starts_with(">>") => "a",
            mode if mode.starts_with('>') => "w",
            mode if mode.starts_with('+') => "r+",
            _ => "r",
        };
        self.open(path.unwrap_or(&joined), mode, at);
    }

    fn read(&mut self, paths: &Value, at: usize) {
        for name in paths.texts() {
            self.reads.entry(self.shell.path(&name)).or_insert(at);
        }
    }

    fn note(&mut self, paths: &Value, effect: impl Fn() -> Effect, at: usize) {
        for name in paths.texts() {
            self.events.push(Event { path: self.shell.path(&name), effect: effect(), at });
        }
    }

    /// Lists of one length are taken to belong together in order, as when one is made from the other.
    fn transfer(&mut self, from: &Value, to: &Value, moves: bool, at: usize) {
        let (from, to) = (from.texts(), to.texts());
        for index in 0..from.len().max(to.len()) {
            let pick = |names: &[String]| names.get(index).or(names.last()).map_or(UNKNOWN.into(), String::clone);
            let to = self.shell.path(&pick(&to)).to_string_lossy().into();
            self.events.push(Event { path: self.shell.path(&pick(&from)), effect: Effect::Transfer { to, moves }, at });
        }
    }
}
