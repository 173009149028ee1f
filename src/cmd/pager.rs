//! Long output, a screen at a time.

use std::io::{self, IsTerminal, Write};
use std::process::{Child, Command, Stdio};

use anstream::{AutoStream, ColorChoice};

use crate::host::env;

/// For `less`: show a short text at once, pass colour, leave the text on the screen, and quit on Ctrl-C.
const LESS: &str = "FRXK";

/// Runs `write` on the pager's input if the output is a terminal, and else on the output. Colour is dropped where it is
/// unwanted.
pub fn page(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let colour: ColorChoice = AutoStream::choice(&io::stdout());
    let mut pager = if io::stdout().is_terminal() { start() } else { None };
    let sink: Box<dyn Write> = match pager.as_mut().and_then(|pager| pager.stdin.take()) {
        Some(input) => Box::new(io::BufWriter::new(input)),
        None => Box::new(io::BufWriter::new(io::stdout())),
    };
    let mut out = AutoStream::new(sink, colour);
    let written = write(&mut out).and_then(|()| out.flush());
    drop(out);
    if let Some(mut pager) = pager {
        pager.wait()?;
    }
    written
}

/// `None` if `PAGER` is empty, or names no program.
fn start() -> Option<Child> {
    let words = shlex::split(&env::variable("PAGER").unwrap_or_else(|| "less".to_owned()))?;
    let (program, arguments) = words.split_first()?;
    let options = env::variable("LESS").map_or(LESS.to_owned(), |own| format!("{own} -R"));
    Command::new(program).args(arguments).env("LESS", options).stdin(Stdio::piped()).spawn().ok()
}
