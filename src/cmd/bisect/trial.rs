//! Running the user's command once, and hearing of Ctrl-C meanwhile.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use signal_hook::consts::signal;

use crate::model::path::show;
use crate::undo::bisect::Outcome;

/// The exit status by which a command says that it cannot judge a state, as for `git bisect run`.
const CANNOT_JUDGE: i32 = 125;
/// How long the command has to end by itself after an interruption.
const GRACE: Duration = Duration::from_secs(2);
const LONGEST_NAP: Duration = Duration::from_millis(20);

pub struct Trial<'a> {
    program: &'a OsString,
    arguments: &'a [OsString],
    cwd: &'a Path,
    is_interrupted: Arc<AtomicBool>,
    has_run: bool,
}

impl<'a> Trial<'a> {
    /// From here on, a signal to stop only sets a flag, so that the files can be put back first.
    pub fn new(command: &'a [OsString], cwd: &'a Path) -> Result<Self> {
        let (program, arguments) = command.split_first().context("give a command after `--`")?;
        let is_interrupted = Arc::new(AtomicBool::new(false));
        #[cfg(unix)]
        let signals = [signal::SIGINT, signal::SIGTERM, signal::SIGHUP, signal::SIGQUIT];
        #[cfg(windows)]
        let signals = [signal::SIGINT, signal::SIGTERM, signal::SIGBREAK];
        for signal in signals {
            signal_hook::flag::register(signal, is_interrupted.clone())?;
        }
        Ok(Self { program, arguments, cwd, is_interrupted, has_run: false })
    }

    pub fn unless_interrupted(&self) -> Result<()> {
        ensure!(!self.is_interrupted.load(Ordering::Relaxed), "interrupted");
        Ok(())
    }

    /// The outcome, and the same in words. All of the command's output goes to standard output.
    pub fn run(&mut self) -> Result<(Outcome, String)> {
        self.unless_interrupted()?;
        let name = show(Path::new(self.program));
        let started =
            Command::new(self.program).args(self.arguments).current_dir(self.cwd).stderr(io::stdout()).spawn();
        let mut child = match started {
            Ok(child) => child,
            // A turn may have made the script, or the folder in which it runs.
            Err(error) if self.has_run && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                return Ok((Outcome::Skipped, format!("skipped, since {name} cannot be run there")));
            }
            Err(error) => bail!("cannot run {name}: {error}. For a line of shell, write: -- sh -c 'LINE'"),
        };
        self.has_run = true;
        let status = self.wait(&mut child)?;
        self.unless_interrupted()?;
        Ok(match status.code() {
            Some(0) => (Outcome::Passes, "passes".to_owned()),
            Some(CANNOT_JUDGE) => (Outcome::Skipped, format!("skipped (exit status {CANNOT_JUDGE})")),
            Some(code @ 1..128) => (Outcome::Fails, format!("fails (exit status {code})")),
            _ => bail!("stopped, since {name} ended with {status}; only 1 to 127 count as failing"),
        })
    }

    fn wait(&self, child: &mut Child) -> io::Result<ExitStatus> {
        let began = Instant::now();
        let mut interrupted_at = None;
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            // Ctrl-C has reached the command too. A signal that was sent to this process alone has not.
            if self.unless_interrupted().is_err() && interrupted_at.get_or_insert_with(Instant::now).elapsed() > GRACE {
                child.kill()?;
                return child.wait();
            }
            thread::sleep((began.elapsed() / 10).clamp(Duration::from_micros(100), LONGEST_NAP));
        }
    }
}
