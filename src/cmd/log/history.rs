//! `hookguard log PATH`: gathers the changes, finds their commands, and prints them in batches.

use std::io::{self, Write};
use std::mem;

use crate::cmd::review::Accounts;
use crate::cmd::secrecy::Secrecy;
use crate::model::path::FilePath;
use crate::model::record::Record;
use crate::report::patch::FileDiff;
use crate::report::story::history::{self, Entry};
use crate::report::story::is_of_call;
use crate::report::story::listing::{Line, Listing};
use crate::report::terminal::opening;

/// The records of one change lie close together, so a longer history need not be held whole.
const BATCH: usize = 20_000;
const COMMAND_START: usize = 200;

pub struct FileHistory<'a> {
    accounts: Accounts<'a>,
    secrecy: Secrecy,
    listing: Listing<'a>,
    /// The call whose records are being read. Any of its files may be a secret that its command holds.
    call: String,
    files: Vec<FileDiff>,
    listed: Vec<Record<'static>>,
    entries: Vec<Entry>,
}

impl<'a> FileHistory<'a> {
    pub fn new(accounts: Accounts<'a>, secrecy: Secrecy, listing: Listing<'a>) -> Self {
        Self {
            accounts,
            secrecy,
            listing,
            call: String::new(),
            files: Vec::new(),
            listed: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Takes every record of the log, in order.
    pub fn add(&mut self, record: &Record<'_>, is_listed: bool) {
        if self.call != record.cause() {
            self.end_call();
            record.cause().clone_into(&mut self.call);
        }
        self.files.push(FileDiff::of_record(record));
        if is_listed {
            self.listed.push(record.clone().into_owned());
        }
    }

    fn end_call(&mut self) {
        let own = self.listed.iter().find(|record| record.id == self.call && is_of_call(record));
        let command = own.and_then(|record| {
            let text = self.accounts.command(record)?;
            let project = FilePath::from_text(&record.project);
            Some(opening(self.secrecy.quote(text, self.files.drain(..), &project), COMMAND_START))
        });
        for record in self.listed.drain(..) {
            let command = if record.id == self.call { command.clone() } else { None };
            self.entries.push(Entry { record, command });
        }
        self.files.clear();
    }

    pub fn print_if_long(&mut self, out: &mut impl Write) -> io::Result<()> {
        if self.entries.len() >= BATCH { self.print_entries(out) } else { Ok(()) }
    }

    pub fn print(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.end_call();
        self.print_entries(out)
    }

    fn print_entries(&mut self, out: &mut impl Write) -> io::Result<()> {
        let entries = history::merged(mem::take(&mut self.entries));
        let listing = self.listing;
        entries.iter().try_for_each(|Entry { record, command }| {
            writeln!(out, "{}", Line { listing, record, command: command.as_deref() })
        })
    }
}
