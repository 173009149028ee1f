//! `hookguard restore`

mod find;

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;

use crate::host::file;
use crate::model::diff;
use crate::model::file::Found;
use crate::model::path::{printable, show};
use crate::model::policy::Policy;
use crate::model::record::{FORMAT, Kind, Record};
use crate::store::copies::{self, Copies};
use crate::store::history::History;
use crate::store::{config, log};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard restore src/main.rs --dry-run")]
pub struct Args {
    /// A file or folder, for what its latest change or revert replaced; or a call's id (a unique start or end will do), for all its files
    #[arg(value_name = "PATH|ID")]
    subject: String,
    /// Restore even a file that has changed since
    #[arg(long)]
    force: bool,
    /// Show the diff and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// One file, and what it is to hold again. `None` if it did not exist.
struct Step<'a> {
    record: &'a Record<'static>,
    wanted: Option<Vec<u8>>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let state = super::state_dir()?;
    let (records, copies) = (find::changes(&History::local(&state), &args.subject)?, Copies::new(&state));
    let policy = config::load(Path::new(&*records[0].project)).policy;
    let (mut out, mut steps, mut failures) = (io::stdout().lock(), Vec::new(), Vec::new());
    for record in &records {
        match earlier(record, &copies) {
            Ok(wanted) => steps.push(Step { record, wanted }),
            Err(why) => failures.push((record, anyhow!(why))),
        }
    }

    // Every file is checked before any is touched, so that a refusal leaves a call's files consistent.
    let (is_partial, mut ready) = (!failures.is_empty(), Vec::new());
    for step in steps {
        let (name, now) = (printable(&step.record.path), file::look(Path::new(&*step.record.path)));
        check_place(step.record, &now).with_context(|| format!("nothing was restored: {name}"))?;
        if now.bytes() == step.wanted.as_deref() && !matches!(now, Found::Unreadable(_)) {
            writeln!(out, "{name} is already as it was")?;
        } else if is_partial && now != Found::Missing && (step.wanted.is_none() || !args.force) {
            failures.push((step.record, anyhow!("it may hold what is left of a file that cannot be restored")));
        } else if args.dry_run {
            write!(out, "{}", preview(&step, &now))?;
        } else {
            clear_the_way(step.record, &now, &copies, &policy, args.force)
                .with_context(|| format!("nothing was restored: {name}"))?;
            ready.push(step);
        }
    }

    let id = format!("restore-{}", Timestamp::now().as_microsecond());
    let (mut told, mut can_be_undone) = (String::new(), true);
    for step in ready {
        match put_back(&step, &id, &state, &copies) {
            Ok(has_copy) => {
                let verb = if step.wanted.is_some() { "restored" } else { "removed" };
                told += &format!("{verb} {}\n", printable(&step.record.path));
                can_be_undone &= has_copy;
            }
            Err(error) => failures.push((step.record, anyhow!(error.kind()))),
        }
    }
    if !told.is_empty() && can_be_undone {
        told += &format!("To undo this: hookguard restore {id}\n");
    }
    for (record, why) in &failures {
        writeln!(io::stderr(), "hookguard: cannot restore {}: {why}", printable(&record.path))?;
    }
    write!(out, "{told}")?;
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn earlier(record: &Record<'_>, copies: &Copies) -> Result<Option<Vec<u8>>, String> {
    let missing = |why: &str| {
        format!("there is no copy ({})", printable(if record.no_copy.is_empty() { why } else { &record.no_copy }))
    };
    match record.before {
        Some(hash) => copies.load(hash).map(Some).map_err(missing),
        None if record.no_copy.is_empty() => Ok(None),
        None => Err(missing("")),
    }
}

/// Refuses what no `--force` makes right.
fn check_place(record: &Record<'_>, now: &Found) -> Result<()> {
    let path = Path::new(&*record.path);
    let real = file::real_path(path);
    ensure!(
        real == path || real == Path::new(&*record.real),
        "it now leads through a link to {}, which is another file; remove the link first",
        show(&real)
    );
    match now {
        Found::Unreadable(why) if !path.is_file() => bail!("{why}"),
        _ => Ok(()),
    }
}

fn preview(Step { record, wanted }: &Step<'_>, now: &Found) -> String {
    let verb = if wanted.is_some() { "restore" } else { "remove" };
    let note = if now.hash() == record.after { "" } else { " with --force, since it has changed" };
    let diff = match now {
        Found::Unreadable(why) => format!("All that it holds now would be lost, and cannot be shown: {why}.\n"),
        _ => diff::unified(&record.path, now.bytes().unwrap_or_default(), wanted.as_deref().unwrap_or_default()),
    };
    format!("would {verb} {}{note}\n{diff}", printable(&record.path))
}

/// Makes sure that nothing is lost with what the file holds now.
fn clear_the_way(record: &Record<'_>, now: &Found, copies: &Copies, policy: &Policy, force: bool) -> Result<()> {
    let kept = match now {
        Found::Missing => Ok(()),
        Found::Unreadable(why) => Err(*why),
        Found::File(content) => {
            copies::respect_privacy(Path::new(&*record.path), content.state, Path::new(&*record.project))
                .and_then(|()| copies.keep(content, policy))
        }
    };
    ensure!(
        force || now.hash() == record.after,
        "it has changed since; --dry-run shows what would go, and --force restores it anyway"
    );
    match kept {
        Err(why) if !force => bail!("what it holds now cannot be kept ({why}); --force restores it anyway"),
        _ => Ok(()),
    }
}

/// Returns whether there is a copy of what it replaced.
fn put_back(step: &Step<'_>, id: &str, state: &Path, copies: &Copies) -> io::Result<bool> {
    let (record, path) = (step.record, Path::new(&*step.record.path));
    let now = file::look(path);
    match &step.wanted {
        Some(bytes) => file::replace(path, bytes, record.mode)?,
        None => fs::remove_file(file::real_path(path))?,
    }
    let has_copy = now == Found::Missing || now.state().is_some_and(|state| copies.renew(state));
    let restore = Record {
        v: FORMAT,
        at: Timestamp::now(),
        kind: Kind::Restore,
        id: id.into(),
        session: record.session.clone(),
        project: record.project.clone(),
        tool: "restore".into(),
        path: record.path.clone(),
        real: file::behind_links(&record.path).into(),
        before: now.hash(),
        after: record.before,
        mode: now.state().map(|state| state.mode),
        no_copy: if has_copy { "" } else { "it was overwritten with --force" }.into(),
        ..Record::default()
    };
    // The file is back, which is what was asked for, even if the log cannot say so.
    if let Err(error) = log::append(state, &[restore]) {
        let _ = writeln!(io::stderr(), "hookguard: the restore could not be logged: {error}");
        return Ok(false);
    }
    Ok(has_copy)
}
