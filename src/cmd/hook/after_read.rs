//! After a Read: note which lines the agent has seen.

use super::Hook;
use crate::host::file;
use crate::model::file::MAX_FILE;
use crate::model::lines;
use crate::model::text::Text;
use crate::rules::before::guard::unread;

impl Hook<'_> {
    pub fn after_read(&mut self) {
        let (Some(target), Some(range)) = (self.payload.target(), self.payload.lines_read()) else { return };
        // The disk rather than the response, which cuts long lines and shows a notebook as cells.
        let Ok(bytes) = file::read(&target, MAX_FILE) else { return };
        let text = Text::decode(&bytes).body;
        let marks = lines::split(&text).skip(range.start).take(range.len()).filter_map(unread::mark);
        self.session.see(&self.payload.agent, &target.to_string_lossy(), marks);
    }
}
