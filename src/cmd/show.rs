//! `hookguard show`

use std::io::Write;
use std::process::ExitCode;

use jiff::tz::TimeZone;

use super::filter::Logs;
use crate::host::env;
use crate::model::file::MAX_FILE;
use crate::model::policy::Policy;
use crate::report::story;
use crate::store::copies::Copies;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard show toolu_01Xq7\n  hookguard show 9fKd2")]
pub struct Args {
    /// The call's id; a unique start or end of it will do
    id: String,
    #[command(flatten)]
    logs: Logs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let records = args.logs.history()?.call(&args.id)?;
    let copies = env::state_dir().map(|state| Copies::new(&state, &Policy::default()));
    let load = |hash| match copies.as_ref().map(|copies| copies.load(hash, MAX_FILE).map_err(<&str>::from)) {
        Some(found) if found.is_ok() || !args.logs.are_gathered() => found,
        _ => Err("the copies are not on this machine"),
    };
    anstream::stdout().write_all(story::call(&records, &TimeZone::system(), load).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
