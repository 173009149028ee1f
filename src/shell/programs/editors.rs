//! sed, awk and their like: filters that can also edit files in place.

use super::sed::{self, Command};
use super::{Call, unknown};
use crate::model::hints::{Intent, Named};
use crate::shell::arg::{Arg, Options};
use crate::shell::site::Site;
use crate::shell::stream::{Origin, Stream};

/// The work of reading one byte of a script.
const SCRIPT_COST: usize = 16;

pub fn sed(call: Call, site: &mut Site) -> Stream {
    let mut options = Options::parse(call.args, "e f l expression file i? I?");
    let mut backup = options.value("i I in-place").cloned();
    if backup.is_some() && has_bsd_suffix(call.args, &options) {
        backup = options.take_first_operand().cloned();
    }
    let script = if options.has("e expression f file") {
        options.values("e expression f file").map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n")
    } else {
        options.take_first_operand().map(|script| script.text.clone()).unwrap_or_default()
    };
    if let Some(backup) = backup {
        return edit_in_place(&script, &options.operands, &backup.text, site);
    }
    let has_plain_options = options.has_only("n E r e s u z quiet silent expression regexp-extended");
    if !has_plain_options || sed::parse(&script).is_none() || !call.args.iter().all(Arg::is_known) {
        site.ledger.may_write_anything();
    }
    filter(call, &script, &options.operands, site)
}

/// BSD's `-i` takes the next argument as the backup's suffix. No script or file name looks like one.
fn has_bsd_suffix(args: &[Arg], options: &Options) -> bool {
    let next = options.first_operand();
    let looks_like_suffix = next.starts_with(['.', '~']) && !next.contains('/') && options.operands.len() > 1;
    let follows_option = |pair: &[Arg]| pair[0].is_option() && pair[0].text.ends_with('i') && pair[1].text == next;
    (next.is_empty() || looks_like_suffix) && args.windows(2).any(follows_option)
}

pub fn awk(call: Call, site: &mut Site) -> Stream {
    let mut options = Options::parse(call.args, "F v f i include file");
    let script = if options.has("f file") { None } else { options.take_first_operand() };
    let script = script.map_or("", |script| &script.text);
    options.operands.retain(|operand| !operand.text.contains('='));
    if options.values("i include").any(|library| library.text.starts_with("inplace")) {
        return edit_in_place(script, &options.operands, "", site);
    }
    // Before the first `print`, a `>` can only compare.
    let redirects = script.split_once("print").is_some_and(|(_, after)| after.contains('>'));
    let runs = script.contains("system") || script.contains('@') || script.replace("||", "").contains('|');
    if redirects || runs || !options.has_only("F v") || !call.args.iter().all(Arg::is_known) {
        site.ledger.may_write_anything();
    }
    filter(call, script, &options.operands, site)
}

/// jq has no way to write a file.
pub fn jq(call: Call, site: &mut Site) -> Stream {
    let options = Options::parse(call.args, "indent");
    // Each of these options takes a name and a value.
    let skipped = 2 * options.values("arg argjson slurpfile rawfile").count();
    match options.operands.get(skipped..) {
        Some([script, files @ ..]) => filter(call, &script.text, files, site),
        _ => call.stdin.filtered(Origin::Computed),
    }
}

/// `perl -i`, `ruby -i`, `yq -i` and `sd`. In any other form, these are unknown programs.
pub fn one_liner(call: Call, site: &mut Site) -> Stream {
    let valued = match call.name {
        "yq" => "o p indent",
        "sd" => "f n flags",
        _ => "e E I M m r i?",
    };
    let options = Options::parse(call.args, valued);
    let backup = options.value("i inplace in-place").map(|suffix| suffix.text.as_str());
    match (call.name, &options.operands[..], options.value("e E"), backup) {
        ("sd", [from, to, files @ ..], ..) if !files.is_empty() && !options.has("p preview") => {
            edit_in_place(&format!("s/{}/{}/", from.text, to.text), files, "", site)
        }
        ("yq", [.., script, file], _, Some(_)) => edit_in_place(&script.text, &[file], "", site),
        ("perl" | "ruby", files @ [_, ..], Some(script), Some(backup)) => {
            edit_in_place(&script.text, files, backup, site)
        }
        _ => unknown::run(call, site),
    }
}

fn deletes_lines(script: &str) -> bool {
    sed::parse(script).is_some_and(|commands| commands.iter().any(|command| matches!(command, Command::Delete { .. })))
}

fn filter(call: Call, script: &str, files: &[&Arg], site: &mut Site) -> Stream {
    site.disk.work.spend(SCRIPT_COST * script.len());
    let origin = if sed::intent(script) == Intent::Edit { Origin::Edited } else { Origin::Computed };
    let input = call.input(files, site);
    // A script may turn a name into any other.
    Stream { may_be_empty: input.may_be_empty || deletes_lines(script), listing: None, ..input.filtered(origin) }
}

/// Unless `backup` is empty, each file's earlier content is kept under that suffix.
fn edit_in_place(script: &str, files: &[&Arg], backup: &str, site: &mut Site) -> Stream {
    site.ledger.may_write();
    site.disk.work.spend(SCRIPT_COST * script.len());
    site.ledger.may_undo |= reverses_earlier_edit(script, site);
    let intent = sed::intent(script);
    let change = Named { may_leave_nothing: deletes_lines(script), ..site.change_of(intent) };
    for name in site.glob(files) {
        let file = site.locate(&name);
        if site.disk.work.is_spent() || site.is_folder(&file) {
            continue;
        }
        site.ledger.change(&file, change.clone());
        if !backup.is_empty() && !backup.contains('*') {
            site.change(&[&name.derive(format!("{}{backup}", name.text))], Intent::Overwrite);
        }
    }
    Stream::default()
}

/// Notes the script's substitutions, and says whether one of them is an earlier one the other way round.
fn reverses_earlier_edit(script: &str, site: &mut Site) -> bool {
    let mut reverses = false;
    for command in sed::parse(script).unwrap_or_default() {
        if let Command::Substitute { pattern, replacement } = command {
            let from = pattern.replace('\\', "");
            let to = replacement.replace('\\', "");
            reverses |= site.ledger.substitutions.contains(&(to.clone(), from.clone()));
            site.ledger.substitutions.insert((from, to));
        }
    }
    reverses
}
