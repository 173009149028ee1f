//! Where a command's input comes from, and where its output goes.

use std::rc::Rc;

use super::arg::{Arg, Form};
use super::expand::Expander;
use super::site::Site;
use super::stream::{Mode, Origin, Stream};
use super::syntax::{Channel, Piece, Redirect, Word};

/// The redirects of one command, with their words expanded.
#[derive(Default)]
pub struct Redirects {
    input: Option<Input>,
    output: Option<(Arg, Mode)>,
    /// Files that are opened for writing and do not get the output.
    others: Vec<(Arg, Mode)>,
    /// Errors go where the output goes, which makes that a log.
    is_log: bool,
}

enum Input {
    Files(Vec<Arg>),
    Text(Stream),
}

impl Redirects {
    pub fn expand(redirects: &[Redirect], expander: &Expander) -> Self {
        let mut all = Self::default();
        for redirect in redirects {
            match redirect {
                Redirect::Read(file) => all.input = Some(Input::Files(expander.args(std::slice::from_ref(file)))),
                Redirect::Text(body) => all.input = Some(Input::Text(heredoc(body.get(), expander))),
                Redirect::JoinErrors => all.is_log = true,
                Redirect::Write { file, channel, appends } => {
                    let mode = if *appends { Mode::Append } else { Mode::Truncate };
                    for name in expander.args(std::slice::from_ref(file)) {
                        if *channel == Channel::Errors {
                            all.others.push((name, mode));
                        } else {
                            all.others.extend(all.output.replace((name, mode)));
                            all.is_log = *channel == Channel::Both;
                        }
                    }
                }
            }
        }
        all
    }

    /// None if the command reads what it is handed.
    pub fn take_input(&mut self, site: &mut Site) -> Option<Stream> {
        Some(match self.input.take()? {
            Input::Files(names) => site.read(&Vec::from_iter(&names)),
            Input::Text(stream) => stream,
        })
    }

    /// Sends the output to its file, and returns what is left for the next in the pipeline.
    pub fn deliver(self, mut output: Stream, site: &mut Site) -> Stream {
        if self.is_log {
            output.origin = Origin::Given;
        }
        for (name, mode) in self.others {
            site.write(&name, &Stream::new(Origin::Given), mode);
        }
        let Some((name, mode)) = self.output else { return output };
        site.write(&name, &output, mode);
        Stream::default()
    }
}

/// A heredoc has no body if the text ends before its last line.
fn heredoc(body: Option<&Word>, expander: &Expander) -> Stream {
    let Some(body) = body else { return Stream::new(Origin::Given) };
    let mut text = expander.text(body);
    // The shell's variables may differ from the hook's, so no expansion gives exact text.
    if !expander.disk.is_wary && !body.0.iter().all(|piece| matches!(piece, Piece::Quoted(_))) {
        text.form = Form::Unknown;
    }
    let backticks = body.0.iter().filter_map(|piece| match piece {
        Piece::Backticks { program, .. } if !program.is_empty() => Some(program.clone()),
        _ => None,
    });
    Stream { heredoc: Some(Rc::new(text)), backticks: backticks.collect(), ..Stream::new(Origin::Given) }
}
