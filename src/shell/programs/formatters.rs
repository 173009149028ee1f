//! Formatters, fixers and converters that are given files by name.

use super::Call;
use crate::model::plan::Intent;
use crate::model::words::among;
use crate::shell::Entry;
use crate::shell::flow::{Flow, is_unlisted};
use crate::shell::redirect::Mode;
use crate::shell::state::Shell;

/// The arguments of which one makes the program write in place. An empty list means that it always does.
pub fn writes_with(program: &str) -> Option<&'static str> {
    Some(match program {
        "black" | "isort" | "rustfmt" | "dos2unix" | "unix2dos" | "pyupgrade" | "mdformat" | "stylua" | "nixfmt"
        | "swiftformat" | "ktfmt" => "",
        "gofmt" | "gofumpt" | "goimports" | "shfmt" | "prettier" | "codespell" | "typos" => {
            "-w --write --write-changes"
        }
        "clang-format" | "autopep8" | "yapf" | "autoflake" | "google-java-format" => "-i --in-place --replace",
        "eslint" | "stylelint" | "oxlint" | "markdownlint" | "standard" | "golangci-lint" => "--fix",
        "ruff" => "format --fix",
        "biome" => "--write --fix --apply",
        "rubocop" => "-a -A --autocorrect",
        "cargo" | "go" | "deno" | "zig" | "terraform" | "tofu" | "taplo" | "dprint" => "fmt",
        "dart" | "mix" => "format",
        _ => return None,
    })
}

impl Shell<'_> {
    pub(super) fn formatter(&mut self, call: &Call) {
        let has = |names| call.args.iter().any(|arg| among(names, arg));
        if matches!(call.name, "iconv" | "pandoc" | "base64" | "tree") {
            for pair in call.args.windows(2).filter(|pair| among("-o --output", &pair[0])) {
                self.fill(&pair[1], &Flow::unknown(), Mode::Replace, call.place);
            }
        }
        if !writes_with(call.name).is_some_and(|flags| flags.is_empty() || has(flags))
            || has("--check --diff --dry-run")
        {
            return;
        }
        for name in call.args.iter().filter(|arg| !arg.starts_with('-')) {
            let path = self.path(name);
            match self.disk.entry(&path) {
                Some(Entry::File) => self.write(&path, Intent::Touch, call.place),
                _ if is_unlisted(name) || self.ledger.has(&path) => self.write(&path, Intent::Touch, call.place),
                _ => {}
            }
        }
    }
}
