//! `hookguard restore`

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;

use crate::host::file;
use crate::model::diff;
use crate::model::file::Found;
use crate::model::path::{file_name, printable, resolve};
use crate::model::policy::Policy;
use crate::model::record::{FORMAT, Kind, Record, Verdict};
use crate::store::copies::{self, Copies};
use crate::store::history::History;
use crate::store::{config, log};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard restore src/main.rs --dry-run")]
pub struct Args {
    /// A file, for what its latest change or revert replaced; or a call's id (a unique start or end will do), for all its files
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
    let (records, copies) = (find(&History::local(&state), &args.subject)?, Copies::new(&state));
    let (policy, _) = config::load(Path::new(&*records[0].project));
    let mut out = io::stdout().lock();

    // Every file is checked before any is touched, so that a refusal leaves a call's files consistent.
    let (mut steps, mut status) = (Vec::new(), ExitCode::SUCCESS);
    for record in &records {
        let (name, now) = (printable(&record.path), file::look(Path::new(&*record.path)));
        match earlier(record, &copies) {
            Err(why) => {
                writeln!(io::stderr(), "hookguard: cannot restore {name}: {why}")?;
                status = ExitCode::FAILURE;
            }
            Ok(wanted) if now.bytes() == wanted.as_deref() && !matches!(now, Found::Unreadable(_)) => {
                writeln!(out, "{name} is already as it was")?
            }
            Ok(wanted) if args.dry_run => {
                let diff =
                    diff::unified(&record.path, now.bytes().unwrap_or_default(), wanted.as_deref().unwrap_or_default());
                let note = if now.hash() == record.after { "" } else { " with --force, since it has changed" };
                write!(out, "would {} {name}{note}\n{diff}", if wanted.is_some() { "restore" } else { "remove" })?;
            }
            Ok(wanted) => {
                clear_the_way(record, &now, &copies, &policy, args.force)
                    .with_context(|| format!("nothing was restored: {name}"))?;
                steps.push(Step { record, wanted });
            }
        }
    }
    let id = format!("restore-{}", Timestamp::now().as_microsecond());
    let mut done = Vec::new();
    for step in &steps {
        put_back(step, &id, &state, &copies)
            .with_context(|| format!("cannot restore {}", printable(&step.record.path)))?;
        done.push(format!(
            "{} {}",
            if step.wanted.is_some() { "restored" } else { "removed" },
            printable(&step.record.path)
        ));
    }
    if !done.is_empty() {
        writeln!(out, "{}\nTo undo this: hookguard restore {id}", done.join("\n"))?;
    }
    Ok(status)
}

fn replaced_something(record: &Record<'_>) -> bool {
    let ran = |verdict| !matches!(verdict, Verdict::Blocked | Verdict::Abandoned | Verdict::Failed);
    record.before != record.after && (record.kind == Kind::Restore || record.verdict.is_some_and(ran))
}

/// The latest record of a change to the path, or else of each file of the call. Never empty.
fn find(history: &History, subject: &str) -> Result<Vec<Record<'static>>> {
    let path = resolve(&std::env::current_dir()?, subject);
    let (text, real) = (path.to_string_lossy(), file::real_path(&path));
    let mut namesakes = history
        .select(file_name(&text), |record| replaced_something(record) && file_name(&record.path) == file_name(&text))?;
    if let Some(latest) =
        namesakes.iter().rposition(|record| record.path == text || file::real_path(Path::new(&*record.path)) == real)
    {
        return Ok(vec![namesakes.swap_remove(latest)]);
    }
    let id = if path.exists() || subject.contains(['/', '\\']) { None } else { history.call_id(subject)? };
    let id = id.with_context(|| {
        format!("the log has no change to {}, and no call with such an id; see `hookguard log`", printable(&text))
    })?;
    let mut records = history.select(&id, |record| record.id == id && replaced_something(record))?;
    let mut known = foldhash::HashSet::default();
    records.reverse();
    records.retain(|record| known.insert(record.path.clone()));
    records.reverse();
    ensure!(!records.is_empty(), "call {} changed no file, so there is nothing to put back", printable(&id));
    Ok(records)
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

/// Makes sure that nothing is lost with what the file holds now.
fn clear_the_way(record: &Record<'_>, now: &Found, copies: &Copies, policy: &Policy, force: bool) -> Result<()> {
    let kept = match now {
        Found::Missing => Ok(()),
        Found::Unreadable(why) if !Path::new(&*record.path).is_file() => bail!("{why}"),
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
    kept.or_else(|why| {
        if force {
            Ok(())
        } else {
            Err(anyhow!("what it holds now cannot be kept ({why}); --force restores it anyway"))
        }
    })
}

fn put_back(step: &Step<'_>, id: &str, state: &Path, copies: &Copies) -> Result<()> {
    let (record, path) = (step.record, Path::new(&*step.record.path));
    let now = file::look(path);
    match &step.wanted {
        Some(bytes) => file::replace(path, bytes, record.mode)?,
        None => fs::remove_file(path)?,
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
        before: now.hash(),
        after: record.before,
        mode: now.state().map(|state| state.mode),
        no_copy: if has_copy { "" } else { "it was overwritten with --force" }.into(),
        ..Record::default()
    };
    // The file is back, which is what was asked for, even if the log cannot say so.
    if let Err(error) = log::append(state, &[restore]) {
        writeln!(io::stderr(), "hookguard: the restore could not be logged: {error}")?;
    }
    Ok(())
}
