//! Any other program. All that is known is which files its arguments and its inline script mention.

use super::Call;
use crate::model::hints::Intent;
use crate::model::path::file_name;
use crate::model::words::among;
use crate::shell::arg::Arg;
use crate::shell::site::Site;
use crate::shell::stream::Stream;

const INTERPRETERS: &str = "python py node bun deno tsx perl ruby php";
const SCRIPT_OPTIONS: &str = "-c -e -E -p -r --eval --print eval";
const QUOTES: [char; 3] = ['\'', '"', '`'];
const MAX_NAME: usize = 1024;

pub fn run(call: Call, site: &mut Site) -> Stream {
    site.ledger.may_write_anything();
    if site.disk.is_wary {
        return Stream::computed();
    }
    let script = inline_script(&call, site);
    for arg in call.args {
        // The value of `--out=a` or `of=a`.
        let value = arg.text.split_once('=').map(|(_, value)| arg.derive(value));
        let arg = value.as_ref().unwrap_or(arg);
        if arg.is_option() || !could_be_name(&arg.text) {
            continue;
        }
        for name in site.disk.glob(&site.cwd, arg, &site.disk.entries_to_read) {
            let Some(file) = site.guess_file(&name) else { continue };
            site.name(&file, Intent::Mention);
            site.ledger.read.push(file);
        }
    }
    if let Some(script) = script {
        site.ledger.hints.has_inline_script = true;
        mention_literals(&script, site);
    }
    Stream::computed()
}

/// The interpreter may come after another program, as in `uv run python -c`.
fn inline_script(call: &Call, site: &Site) -> Option<String> {
    let args = if is_interpreter(call.program) {
        call.args
    } else {
        &call.args[call.args.iter().position(is_interpreter)? + 1..]
    };
    let first_operand = args.iter().position(|arg| !arg.is_option() && arg.text != "eval");
    let script = match first_operand {
        Some(at) if at > 0 && among(SCRIPT_OPTIONS, &args[at - 1].text) => &args[at],
        // A file that the command itself has written.
        Some(at) if args[at].text != "-" => site.ledger.contents.get(&site.locate(&args[at]))?.heredoc.as_deref()?,
        _ => call.stdin.heredoc.as_deref()?,
    };
    site.disk.work.spend(8 * script.text.len()).then(|| script.text.clone())
}

fn is_interpreter(program: &Arg) -> bool {
    let name = file_name(&program.text).trim_end_matches(".exe");
    among(INTERPRETERS, name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

fn could_be_name(text: &str) -> bool {
    !text.is_empty() && text.len() <= MAX_NAME && !text.contains('\n')
}

fn mention_literals(script: &str, site: &mut Site) {
    // Pairing the quotes would need the language, so all text between two quotes is a candidate.
    let mut names: Vec<_> = script.split(QUOTES).skip(1).filter(|text| could_be_name(text)).collect();
    names.retain(|name| !name.starts_with([' ', ',', ')', ']', ':']) && !name.ends_with([' ', '(']));
    // Lookups are few, so the likeliest names come first.
    names.sort_by_cached_key(|name| (name.contains([' ', '=']), !name.contains(['.', '/']), *name));
    names.dedup();
    for name in names {
        if let Some(file) = site.guess_file(&Arg::literal(name)) {
            site.name(&file, Intent::Mention);
        }
    }
}
