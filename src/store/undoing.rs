//! The plan of the undo, redo or restore that is under way, so that the next one can finish it if it is cut short.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::host::os;
use crate::model::call::Caller;
use crate::model::path::FilePath;
use crate::model::record::Record;
use crate::model::repository::Step;

#[derive(Serialize, Deserialize)]
pub struct Intention<'a> {
    /// Its id, and whose changes it takes back.
    pub caller: Caller,
    /// The command and its subject. The same again goes on under the same id.
    pub request: String,
    /// What was chosen by that: a turn, or an earlier undo.
    pub subject: String,
    /// The work trees whose repositories it changes, each with the steps that it takes back there.
    pub rewinds: Vec<(FilePath, Vec<Step>)>,
    /// The records that it is to leave, in the order that names its temp files.
    #[serde(borrow)]
    pub records: Vec<Record<'a>>,
}

/// Only one process has it at a time.
pub struct Undoing(File);

impl Undoing {
    /// Waits for any other to end.
    pub fn lock(state: &Path) -> io::Result<Self> {
        let file = super::create(&state.join("undoing"), os::options().read(true).write(true))?;
        super::lock(&file, std::time::Duration::MAX);
        Ok(Self(file))
    }

    pub fn unfinished(&mut self) -> io::Result<Option<Intention<'static>>> {
        let mut bytes = Vec::new();
        self.0.read_to_end(&mut bytes)?;
        // One that was not written whole had not begun.
        let Ok(Intention { caller, request, subject, rewinds, records }) = serde_json::from_slice(&bytes) else {
            return Ok(None);
        };
        Ok(Some(Intention {
            caller,
            request,
            subject,
            rewinds,
            records: records.into_iter().map(Record::into_owned).collect(),
        }))
    }

    pub fn begin(&self, intention: &Intention<'_>) -> io::Result<()> {
        let bytes = serde_json::to_vec(intention)?;
        let mut file = &self.0;
        file.rewind()?;
        file.write_all(&bytes)?;
        file.set_len(bytes.len() as u64)
    }

    pub fn end(&self) -> io::Result<()> {
        self.0.set_len(0)
    }
}
