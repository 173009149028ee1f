//! Programs that only read, and what they print.

use super::Call;
use crate::model::words::among;
use crate::shell::arg::{Arg, Form, Options, may_have_option};
use crate::shell::site::Site;
use crate::shell::stream::{Origin, Stream};

/// No argument makes one of these write a file or run a program.
const ALWAYS_READ: &str = ": [ basename break cat cmp column comm continue cut df diff dirname du echo egrep false fgrep \
    grep head hexdump id ls md5sum nl nproc od paste pgrep printenv ps pwd readlink realpath rev seq sha1sum sha256sum \
    shasum sleep stat strings tac tail test tr true type uname wc which whoami";

const FIND_ACTIONS: &str = "-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf -rm";

pub fn only_reads(name: &str, args: &[Arg]) -> bool {
    match name {
        "find" => args.iter().all(|arg| arg.is_known() && !among(FIND_ACTIONS, &arg.text)),
        "rg" => !may_have_option(args, "", "pre hostname-bin"),
        "sort" => !may_have_option(args, "o", "output compress-program"),
        "tree" => !may_have_option(args, "oR", ""),
        "file" => !may_have_option(args, "C", "compile"),
        "printf" => !may_have_option(&args[..args.len().min(1)], "v", ""),
        "date" => args.iter().all(|arg| arg.text.starts_with('+') || arg.text == "-u"),
        "uniq" => has_no_output_operand(args, "-f -s -w"),
        "xxd" => has_no_output_operand(args, "-c -g -l -s"),
        "set" => args.iter().all(|arg| arg.text == "pipefail" || arg.text.chars().all(|c| "-+euxo".contains(c))),
        "command" => args.first().is_some_and(|arg| among("-v -V", &arg.text)),
        "env" => args.is_empty(),
        _ => among(ALWAYS_READ, name),
    }
}

/// For programs that write to their second operand: nothing but the last argument is an operand.
fn has_no_output_operand(args: &[Arg], valued: &str) -> bool {
    let mut rest = args;
    while let [option, after @ ..] = rest
        && option.is_option()
        && option.text != "--"
    {
        rest = if among(valued, &option.text) { after.get(1..).unwrap_or_default() } else { after };
    }
    rest.len() <= 1 && args.iter().all(|arg| arg.form == Form::Literal)
}

pub fn output(call: Call, site: &mut Site) -> Stream {
    match call.name {
        ":" | "true" => Stream::default(),
        "echo" | "printf" => printed(call.args),
        "cat" => {
            let options = Options::parse(call.args, "");
            let input = call.input(&options.operands, site);
            if options.has_only("") { input } else { input.filtered(Origin::Computed) }
        }
        "head" | "tail" | "nl" | "tac" | "sort" | "uniq" | "cut" | "rev" | "paste" | "column" => {
            let valued = if matches!(call.name, "head" | "tail") { "n c" } else { "" };
            let options = Options::parse(call.args, valued);
            let skips_a_few =
                call.name == "tail" && options.value("n").is_some_and(|first| first.text.starts_with('+'));
            let keeps_lines = skips_a_few || matches!(call.name, "sort" | "uniq" | "tac");
            let input = call.input(&options.operands, site);
            if keeps_lines { input.filtered(Origin::Computed) } else { input.sifted() }
        }
        "tr" if call.args.iter().all(|arg| among(r"\n \0", &arg.text)) => call.stdin.filtered(Origin::Computed),
        "tr" => call.stdin.sifted(),
        "grep" | "egrep" | "fgrep" | "rg" => search(call, site),
        "find" | "diff" | "comm" => Stream { may_be_empty: true, ..Stream::computed() },
        _ => Stream::computed(),
    }
}

/// The output of `echo` and its like.
pub fn printed(args: &[Arg]) -> Stream {
    let is_blank = |arg: &Arg| matches!(arg.text.as_str(), "" | "-n" | "/dev/null");
    if !args.iter().all(Arg::is_known) {
        Stream::computed()
    } else if args.iter().all(is_blank) {
        Stream::new(Origin::Nothing)
    } else {
        Stream::new(Origin::Given)
    }
}

fn search(call: Call, site: &mut Site) -> Stream {
    let mut options = Options::parse(call.args, "e f m A B C g t regexp include exclude glob type");
    if !options.has("e f regexp") {
        options.take_first_operand();
    }
    if site.disk.is_wary && options.has("l L files-with-matches files-without-match") {
        let searched = if options.operands.is_empty() { vec![site.cwd.as_arg()] } else { site.glob(&options.operands) };
        site.add_candidates(&searched);
    }
    let input = call.input(&options.operands, site);
    let found = if options.has("v invert-match") { input.filtered(Origin::Edited) } else { input.sifted() };
    Stream { may_be_empty: true, ..found }
}
