//! Whole ids from the start or end of one.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use anyhow::{Context, Result, bail, ensure};

use super::{Cursor, History};
use crate::model::path::printable;
use crate::model::record::Record;

impl History {
    /// The whole id for a prefix or suffix, if there is one. Several are an error.
    pub fn call_id(&self, part: &str) -> Result<Option<String>> {
        self.complete(part, "call", |record| &record.id)
    }

    /// The whole id of the one session that has this prefix or suffix.
    pub fn session_id(&self, part: &str) -> Result<String> {
        self.complete(part, "session", |record| &record.session)?
            .with_context(|| format!("no session in the log has an id that starts or ends with `{}`", printable(part)))
    }

    pub fn turn_id_if_any(&self, part: &str) -> Result<Option<String>> {
        self.complete(part, "turn", |record| &record.turn)
    }

    pub fn turn_id(&self, part: &str) -> Result<String> {
        self.turn_id_if_any(part)?
            .with_context(|| format!("no turn in the log has an id that starts or ends with `{}`", printable(part)))
    }

    fn complete(&self, part: &str, noun: &str, field: for<'r> fn(&'r Record<'_>) -> &'r str) -> Result<Option<String>> {
        const LISTED: usize = 5;
        ensure!(!part.is_empty(), "the {noun} id is empty");
        let mut found = BTreeSet::new();
        self.scan(part, &mut Cursor::default(), |record, _| {
            let id = field(record);
            if id == part {
                found = [id.to_owned()].into();
                return Ok(ControlFlow::Break(()));
            } else if found.len() <= LISTED && (id.starts_with(part) || id.ends_with(part)) && !found.contains(id) {
                found.insert(id.to_owned());
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if found.len() > 1 {
            let listed = found.iter().take(LISTED).map(|id| printable(id)).collect::<Vec<_>>().join(", ");
            let more = if found.len() > LISTED { " and more" } else { "" };
            bail!("`{}` fits several {noun}s ({listed}{more}); give more of the id", printable(part));
        }
        Ok(found.pop_first())
    }
}
