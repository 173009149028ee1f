//! Redirects, and what it means to send output to a file.

use std::path::{Path, PathBuf};

use brush_parser::ast::{self, IoFileRedirectKind as Kind, IoFileRedirectTarget as To, IoRedirect};

use super::Entry;
use super::flow::{Flow, Origin, UNKNOWN};
use super::ledger::{Place, is_special};
use super::state::{Shell, Source};
use super::syntax::Piece;
use crate::model::plan::Intent;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The file is emptied before the output is made.
    Truncate,
    /// The output is complete before the file is replaced.
    Replace,
    Append,
}

#[derive(Default)]
struct Streams {
    input: Option<Flow>,
    outputs: Vec<(PathBuf, Mode, Place)>,
    /// Standard error goes to the same file, which makes that a log.
    logs: bool,
}

impl Shell<'_> {
    pub fn redirected(
        &mut self,
        source: &Source,
        redirects: &[&IoRedirect],
        stdin: &mut Flow,
        run: impl FnOnce(&mut Self, &mut Flow) -> Flow,
    ) -> Flow {
        let mut streams = Streams::default();
        redirects.iter().for_each(|redirect| self.open(source, redirect, &mut streams));
        let (shown, stdin) = (self.ledger.shown.len(), streams.input.as_mut().unwrap_or(stdin));
        let mut output = run(self, stdin);
        if streams.outputs.is_empty() {
            return output;
        }
        self.ledger.shown.truncate(shown);
        self.spend(stdin.weight());
        output.sources.extend_from_slice(&stdin.sources);
        if streams.logs {
            output.origin = Origin::Literal;
        }
        for (path, mode, place) in streams.outputs {
            self.store(&path, &output, mode, place);
        }
        let mut nothing = Flow::default();
        nothing.succeeded = output.succeeded;
        nothing
    }

    fn open(&mut self, source: &Source, redirect: &IoRedirect, streams: &mut Streams) {
        let mode = |append| if append { Mode::Append } else { Mode::Truncate };
        match redirect {
            IoRedirect::HereString(_, word) => {
                streams.input = Some(Flow::literal(self.text(source, source.word(word))))
            }
            IoRedirect::OutputAndError(word, append) => {
                self.open_output(source, word, 1, mode(*append), streams);
                streams.logs = true;
            }
            IoRedirect::File(_, Kind::Read, To::Filename(word)) => {
                streams.input = Some(match &source.word(word).0[..] {
                    [Piece::Process(lists)] => self.substitute(source, lists),
                    _ => {
                        let names = self.fields(source, source.word(word));
                        self.read_all(names.iter().map(String::as_str))
                    }
                });
            }
            IoRedirect::File(descriptor, Kind::DuplicateOutput, To::Duplicate(word)) => {
                let copies = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
                if descriptor.is_none() && !source.word(word).bare().is_some_and(copies) {
                    self.open_output(source, word, 1, Mode::Truncate, streams);
                }
                streams.logs = !streams.outputs.is_empty();
            }
            IoRedirect::File(descriptor, kind, To::Filename(word)) => {
                let keeps = matches!(kind, Kind::Append | Kind::ReadAndWrite);
                self.open_output(source, word, descriptor.unwrap_or(1), mode(keeps), streams);
            }
            _ => {}
        }
    }

    fn open_output(&mut self, source: &Source, word: &ast::Word, descriptor: i32, mode: Mode, streams: &mut Streams) {
        for name in self.fields(source, source.word(word)) {
            let path = self.path(&name);
            if descriptor == 1 {
                streams.outputs.push((path, mode, source.place(word)));
            } else {
                self.store(&path, &Flow::literal(UNKNOWN), mode, source.place(word));
            }
        }
    }

    /// The content of a file, which is known only if the command wrote it.
    pub fn read(&mut self, path: &Path) -> Flow {
        if path == Path::new("/dev/null") || !self.spend(self.contents.get(path).map_or(0, Flow::weight)) {
            return Flow::default();
        }
        let mut content = self.contents.get(path).cloned().unwrap_or_else(Flow::unknown);
        // What the file was made from is no longer open, so only this path can be truncated under a reader.
        content.ancestors.append(&mut content.sources);
        content.sources.push(path.into());
        content
    }

    pub fn read_all<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) -> Flow {
        let mut content = Flow::default();
        for name in names {
            let path = self.path(name);
            content.append(self.read(&path));
        }
        content
    }

    pub fn store(&mut self, path: &Path, content: &Flow, mode: Mode, place: Place) {
        if !self.spend(content.weight()) || is_special(path) || self.disk.entry(path) == Some(Entry::Folder) {
            return;
        }
        let is_open = content.sources.iter().any(|source| source == path);
        let from_itself = is_open || content.ancestors.iter().any(|source| source == path);
        let intent = match (mode, content.origin) {
            (Mode::Append, _) => Intent::Other,
            (Mode::Truncate, _) if is_open => Intent::Clobber,
            (_, Origin::Edited) if from_itself => Intent::Edit,
            (_, Origin::Literal) => Intent::Other,
            _ => Intent::Generate,
        };
        let mut whole = match mode {
            Mode::Append => self.contents.remove(path).unwrap_or_else(|| Flow::literal(UNKNOWN)),
            _ => Flow::default(),
        };
        whole.append(content.clone());
        self.write(path, intent, place);
        self.contents.insert(path.into(), whole);
    }
}
