//! What records did to repositories, in words.

use super::terminal::relative;
use crate::model::path::FilePath;
use crate::model::record::Record;
use crate::model::repository::net;
use crate::undo::selection::by_repository;

/// A line for each net step. It names the work tree, unless that is the project's own. `records` come oldest first.
pub fn steps<'a, 'text: 'a>(records: impl IntoIterator<Item = &'a Record<'text>>) -> Vec<String> {
    let mut lines = Vec::new();
    for (root, records) in by_repository(records.into_iter()) {
        let project = FilePath::from_text(&records[0].project);
        let is_own = project.is_within(&root);
        let place = if is_own { String::new() } else { format!("in {}: ", relative(&root, &project)) };
        let steps = net(records.iter().flat_map(|record| &record.steps));
        lines.extend(steps.iter().map(|step| format!("{place}{}", step.describe())));
    }
    lines
}
