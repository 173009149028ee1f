//! What a command's change did to a file that nobody is likely to have meant, judged by its before and after.

use super::item::Item;
use crate::model::file::{FileChange, FileState, FileType};
use crate::model::finding::{Finding, Rule};
use crate::model::hints::Intent;
use crate::model::text::{BOM, Text};
use crate::rules::after::receipt::Rewrite;
use crate::rules::after::{damage, side_effects};
use crate::rules::case::Case;

/// The earlier and the present bytes of a regular file that was changed in place.
pub fn contents(case: &Case<'_>, change: &FileChange) -> Option<(Vec<u8>, Vec<u8>)> {
    let content = |state: FileState| match state.version.kind {
        FileType::File => case.lookup.content(state.hash()?),
        _ => None,
    };
    let (before, after) = (change.before?, change.after?);
    if case.is_large_binary(before) { None } else { Some((content(before)?, content(after)?)) }
}

pub fn findings(case: &Case<'_>, item: &Item<'_>, command: &str, old: &[u8], new: &[u8]) -> Vec<Finding> {
    let Item { call, change, .. } = item;
    let path = &change.path;
    let mut findings = damage::inspect(path, old, new);
    // A formatter may turn a whole file's form, and a copy or a generator brings its own.
    let is_edit = item.intent().map_or(call.edits_unnamed, |intent| intent == Intent::Edit);
    let may_be_edit = match item.intent() {
        Some(Intent::Mention) | None => call.has_inline_script,
        Some(intent) => matches!(intent, Intent::Overwrite | Intent::Generate),
    };
    if is_edit || may_be_edit {
        let before = Text::decode(old);
        let after = Text::decode(new);
        let keeps_much = || before.body != after.body && Rewrite::between(&before.body, &after.body).keeps_much;
        let on_form = side_effects::on_form(case, path, (old, &before), (new, &after));
        if !on_form.is_empty() && (is_edit || keeps_much()) {
            findings.extend(on_form);
        }
    }
    if is_edit && let (Some(before), Some(after)) = (change.before, change.after) {
        findings.extend(side_effects::on_inode(path, before, after));
    }
    let gained_bom =
        new.starts_with("\u{feff}".as_bytes()) && str::from_utf8(old).is_ok_and(|old| !old.starts_with(BOM));
    findings.retain(|finding| !is_meant(finding.rule, command, gained_bom));
    findings
}

/// Whether the command's text speaks of what the rule watches, so that changing it was the point.
fn is_meant(rule: Rule, command: &str, gained_bom: bool) -> bool {
    let command = command.to_lowercase();
    let has = |signs: &[&str]| signs.iter().any(|sign| command.contains(sign));
    match rule {
        Rule::LineEndings => {
            // Not the start of `\ref` or of `C:\repo`.
            let names_cr = command.split("\\r").skip(1).any(|rest| !rest.starts_with(char::is_alphabetic));
            names_cr || has(&["\\015", "\\x0d", "^m", "\r", "`r", "dos2unix", "unix2dos", "crlf", "newline=", "nkf"])
        }
        Rule::Bom => {
            let strips_it = has(&["utf-8-sig"]) && !has(&[".replace("]);
            // Windows PowerShell adds one under `-Encoding utf8`, unasked.
            let names_encoding = has(&["-encoding"]) && (!gained_bom || has(&["bom"]));
            strips_it
                || names_encoding
                || has(&["\\xef", "0xef", "\\357", "feff", "dos2unix", "iconv", "nkf", "tail -c"])
        }
        Rule::ExecutableBit => has(&["chmod"]),
        _ => false,
    }
}
