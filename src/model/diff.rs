//! A diff for people to read.

use std::time::Duration;

use similar::TextDiff;

use super::path::printable;
use super::text::Text;

/// A unified diff of two versions of a file, safe to print.
pub fn unified(path: &str, before: &[u8], after: &[u8]) -> String {
    let (old, new, path) = (Text::decode(before), Text::decode(after), printable(path));
    if before == after {
        return String::new();
    } else if old.body == new.body {
        return format!("{path}: only the line endings or the encoding differ\n");
    } else if old.body.contains('\0') && new.body.contains('\0') {
        return format!("{path}: binary content differs ({} bytes, then {})\n", before.len(), after.len());
    }
    let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(&*old.body, &*new.body);
    let text = diff.unified_diff().header(&path, &path).to_string();
    text.split_terminator('\n')
        .map(|line| line.split('\t').map(printable).collect::<Vec<_>>().join("\t") + "\n")
        .collect()
}
