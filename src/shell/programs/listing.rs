//! Output that is a list of names, for `xargs`, `read` or `$(...)` to hand on.

use super::{Call, cmdlets, find};
use crate::model::words::among;
use crate::shell::arg::{Arg, Form, Options};
use crate::shell::location::Location;
use crate::shell::site::Site;
use crate::shell::stream::{Listing, Stream};

const LISTERS: &str = "pwd git find ls echo printf dirname realpath readlink write-output join-path split-path \
    resolve-path convert-path get-item gi get-childitem gci dir";

pub fn of(call: &Call, site: &Site) -> Option<Listing> {
    let program = call.name.to_ascii_lowercase();
    among(LISTERS, &program).then(|| Listing {
        program,
        args: call.args.into(),
        cwd: site.cwd.clone(),
        is_sifted: false,
    })
}

fn printed_by(listing: &Listing, site: &mut Site) -> Option<Vec<Arg>> {
    let options = Options::parse(&listing.args, "");
    let words: Vec<&str> = listing.args.iter().map(|arg| arg.text.as_str()).collect();
    match (listing.program.as_str(), &options.operands[..]) {
        ("pwd", _) => Some(vec![site.cwd.as_arg()]),
        ("git", _) if words == ["rev-parse", "--show-toplevel"] => {
            let mut folders = site.cwd.path()?.ancestors();
            let top = folders.find(|folder| site.disk.entry(&Location::Known(folder.join(".git"))).is_some())?;
            Some(vec![Arg::literal(top.to_str()?)])
        }
        _ if !site.disk.is_wary => None,
        ("find", _) => find::search(&listing.args, site),
        ("ls" | "get-childitem" | "gci" | "dir", _) if !site.disk.is_posix() => cmdlets::children(&listing.args, site),
        ("ls", [folder]) if !options.has("d") && site.is_folder(&site.locate(folder)) => {
            Some(site.disk.glob(&site.locate(folder), &Arg::pattern("*"), &site.disk.entries))
        }
        ("ls", []) => Some(site.glob(&[&Arg::pattern("*")])),
        ("ls" | "echo" | "realpath" | "readlink" | "resolve-path" | "convert-path" | "get-item" | "gi", names) => {
            Some(site.glob(names))
        }
        ("printf", [format, names @ ..]) if among(r"%s\n %s\0", &format.text) => Some(site.glob(names)),
        // With an operator among them, the values are no list.
        ("write-output", _) if !words.iter().any(|word| word.starts_with(['+', '-'])) => Some(listing.args.to_vec()),
        ("dirname" | "split-path", [name]) if name.form == Form::Literal && !words.contains(&"-Leaf") => {
            Some(vec![name.derive(format!("{}/..", name.text))])
        }
        ("join-path", [folder, name]) if folder.is_known() => {
            Some(vec![name.derive(format!("{}/{}", folder.text, name.text))])
        }
        _ => None,
    }
}

/// The names in the stream, if they are known. Of a sifted list, any may be meant, so all are candidates.
pub fn names(stream: &Stream, site: &mut Site) -> Option<Vec<Arg>> {
    let (names, is_sifted) = match &stream.listing {
        Some(listing) => {
            let mut there = Site { cwd: listing.cwd.clone(), ledger: site.ledger, ..*site };
            (printed_by(listing, &mut there)?, listing.is_sifted)
        }
        None if site.disk.is_wary => {
            let text = stream.heredoc.as_ref().filter(|text| text.is_known()).map(|text| text.text.clone());
            let text = text.or_else(|| site.text(stream.source.as_ref()?))?;
            (text.lines().map(Arg::literal).collect(), stream.may_be_empty)
        }
        None => return None,
    };
    if is_sifted && site.disk.is_wary {
        site.add_candidates(&names);
    }
    (!is_sifted).then_some(names)
}
