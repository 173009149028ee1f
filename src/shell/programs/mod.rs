//! What each known program does to files, and what it prints.

mod builtins;
mod editors;
mod files;
mod filters;
mod find;
mod formatters;
mod git;
mod interpreters;
mod wrappers;

pub use self::editors::is_tidying;
use super::flow::{Flow, Origin};
use super::ledger::Place;
use super::state::Shell;
use crate::model::path::file_name;
use crate::model::plan::Reach;

pub struct Call<'a> {
    pub name: &'a str,
    pub args: &'a [String],
    pub stdin: &'a mut Flow,
    pub place: Place,
}

impl Shell<'_> {
    pub fn program(&mut self, call: Call) -> Flow {
        self.deeper(|shell| {
            shell.spend(call.args.iter().map(|arg| 64 + arg.len()).sum());
            let mut call = call;
            if let Some(output) = shell.own_script(&mut call) {
                return output;
            }
            let name = file_name(call.name);
            call.name = name.strip_suffix(".exe").unwrap_or(name);
            let call = &mut call;
            // Builtins, wrappers and editors count for themselves whether a program ran between two edits.
            let quiet = shell.builtin(call).or_else(|| shell.wrapper(call)).or_else(|| shell.editor(call));
            quiet.or_else(|| shell.interpreter(call)).unwrap_or_else(|| shell.external(call))
        })
    }

    /// Runs a command that another program was given as arguments.
    fn run(&mut self, command: &[String], stdin: &mut Flow, place: Place) -> Flow {
        command.split_first().map_or_else(Flow::unknown, |(name, args)| self.program(Call { name, args, stdin, place }))
    }

    fn external(&mut self, call: &mut Call) -> Flow {
        match call.name {
            "find" | "gfind" => return self.find(call),
            "fd" | "fdfind" => return self.fd(call),
            _ => {}
        }
        if let Some(output) = self.file_tool(call) {
            return output;
        }
        self.ledger.runs += 1;
        match call.name {
            "git" => self.git(call),
            "gh" if call.args.starts_with(&["pr".into(), "checkout".into()]) => {
                self.ledger.widen(Reach::Moves);
                Flow::unknown()
            }
            "tar" | "unzip" => {
                self.ledger.may_undo = true;
                self.unknown(call)
            }
            "sleep" | "wc" | "date" | "which" | "whoami" | "id" | "uname" | "hostname" | "ps" | "pgrep" | "df"
            | "du" | "stat" | "file" | "diff" | "cmp" | "comm" | "od" | "hexdump" | "strings" | "md5" | "md5sum"
            | "shasum" | "sha1sum" | "sha256sum" | "cksum" | "printenv" | "lsof" | "nproc" | "free" | "uptime"
            | "expr" | "bc" | "cut" | "paste" | "column" | "fold" | "fmt" | "rev" | "expand" | "unexpand" | "join"
            | "readlink" | "chmod" | "chown" | "chgrp" | "rmdir" | "sync" | "yes" | "envsubst" => self.opaque(call),
            "tree" | "base64" | "iconv" if !call.args.iter().any(|arg| arg.starts_with("-o")) => self.opaque(call),
            _ => self.filter(call).unwrap_or_else(|| {
                self.formatter(call);
                self.unknown(call)
            }),
        }
    }

    fn unknown(&mut self, call: &Call) -> Flow {
        self.ledger.widen(Reach::Unknown);
        self.opaque(call)
    }

    /// The output of a program that may read its input and any file among its arguments.
    fn opaque(&mut self, call: &Call) -> Flow {
        let mut input = self.read_all(call.args.iter().map(String::as_str).filter(|arg| !arg.starts_with('-')));
        input.append(self.input(call, &[]));
        input.obscured(Origin::Computed)
    }

    /// The content of the named files or, without any, of standard input.
    fn input(&mut self, call: &Call, names: &[&str]) -> Flow {
        let mut input = Flow::default();
        for name in if names.is_empty() { &["-"] } else { names } {
            if *name != "-" {
                input.append(self.read_all([*name]));
            } else if self.spend(call.stdin.weight()) {
                input.append(call.stdin.clone());
            }
        }
        input.succeeded = None;
        input
    }

    /// The same, from a program that prints their lines.
    fn shown_input(&mut self, call: &Call, names: &[&str]) -> Flow {
        let input = self.input(call, names);
        input.sources.iter().for_each(|path| self.ledger.show(path));
        input
    }
}
