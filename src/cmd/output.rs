//! Where `report` and `audit` send a summary: the screen, JSON or a page.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::host::{file, jsonl, os};
use crate::model::path::show;

#[derive(clap::Args)]
pub struct Output {
    /// Print all figures as JSON
    #[arg(long)]
    json: bool,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Output {
    pub fn has_page(&self) -> bool {
        self.html.is_some()
    }

    /// Refuses a page that would replace data. In `--html *.jsonl`, the shell makes the first input the page's name.
    pub fn protect(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        let Some(page) = &self.html else { return Ok(()) };
        let identity = |path: &Path| os::stat(&file::real_path(path)).ok();
        let is_input =
            identity(page).is_some_and(|it| inputs.into_iter().any(|input| identity(input.as_ref()) == Some(it)));
        ensure!(
            !is_input && !jsonl::has_ending(page) && !jsonl::has_ending(&file::real_path(page)),
            "{} is an input or a .jsonl file; --html takes the name of the page to write, such as page.html",
            show(page)
        );
        Ok(())
    }

    /// A closed pipe is no error, so that the caller's exit status stands.
    pub fn write<S: Serialize>(
        &self,
        summary: &S,
        headline: impl FnOnce(&S) -> String,
        screen: impl FnOnce(&S) -> String,
        page: impl FnOnce(&S) -> String,
    ) -> Result<()> {
        if let Some(path) = &self.html {
            fs::write(path, page(summary)).with_context(|| format!("cannot write {}", show(path)))?;
        }
        let printed = match &self.html {
            _ if self.json => writeln!(io::stdout(), "{}", serde_json::to_string_pretty(summary)?),
            Some(path) => writeln!(io::stdout(), "{}\nWrote {}", headline(summary), show(path)),
            None => anstream::stdout().write_all(screen(summary).as_bytes()),
        };
        match printed {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            printed => Ok(printed?),
        }
    }
}
