//! How a client is told to start a hook, and whether that hook is hookguard.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::model::path::file_name;

pub const NAME: &str = "hookguard";
/// A line that projects have committed. It fails in PowerShell, so `install` replaces it.
const POSIX_LINE: &str = "command -v hookguard >/dev/null && exec hookguard hook; cat >/dev/null";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Handler {
    pub command: String,
    /// With these the client starts `command` itself, and without them through a shell.
    pub args: Option<Vec<String>>,
    /// All the others.
    #[serde(flatten)]
    pub fields: BTreeMap<String, Value>,
}

/// What in a handler keeps the hook from its work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hindrance {
    /// By the field of this name.
    Unawaited(&'static str),
    Conditional,
    SwitchedOff,
    PosixLine,
}

impl Handler {
    /// Starts a program without a shell.
    pub fn direct(program: &str) -> Self {
        Self { command: with_slashes(program), args: Some(vec!["hook".into()]), ..Self::default() }
    }

    /// Starts a program through the system's usual shell: PowerShell on Windows, and else a POSIX one.
    pub fn through_shell(program: &str) -> Self {
        let program = with_slashes(program);
        let command = if Self::needs_no_quotes(&program) {
            format!("{program} hook")
        } else if cfg!(windows) {
            format!("& '{}' hook", program.replace('\'', "''"))
        } else {
            format!("{} hook", shlex::try_quote(&program).unwrap_or_default())
        };
        Self { command, ..Self::default() }
    }

    pub fn needs_no_quotes(path: &str) -> bool {
        path.chars().all(|c| c.is_alphanumeric() || "/._-+@:".contains(c))
    }

    pub fn starts_like(&self, other: &Self) -> bool {
        self.command == other.command && self.args == other.args
    }

    /// In seconds.
    pub fn timeout(&self) -> Option<f64> {
        self.fields.get("timeout")?.as_f64()
    }

    fn words(&self) -> Vec<String> {
        if self.command == POSIX_LINE {
            return vec![NAME.to_owned()];
        }
        if let Some(args) = &self.args {
            return [std::slice::from_ref(&self.command), args].concat();
        }
        let words = match self.command.strip_prefix("& ") {
            // PowerShell's call, in which a quote is doubled.
            Some(call) => shlex::split(&call.replace("''", r"'\''")),
            None => shlex::split(&self.command),
        };
        words.unwrap_or_default()
    }

    /// The `NAME=value` words before the program.
    pub fn variables(&self) -> Vec<String> {
        self.words().into_iter().take_while(|word| leads_up(word)).filter(|word| is_assignment(word)).collect()
    }

    /// The program, if all that the handler does is to start one as hookguard is started.
    pub fn program(&self) -> Option<String> {
        let words: Vec<_> = self.words().into_iter().skip_while(|word| leads_up(word)).collect();
        match words.as_slice() {
            [program] => Some(program.clone()),
            [program, word] if word == "hook" => Some(program.clone()),
            _ => None,
        }
    }

    /// `binary` is the running one, whatever its name. A user's script around hookguard is the user's.
    pub fn is_own(&self, binary: &str) -> bool {
        self.program().is_some_and(|program| is_hookguard(&program, binary))
    }

    /// Whether it does other work than the running hook's. A wrapper such as `timeout 5 hookguard hook` does none.
    pub fn is_another_hook(&self) -> bool {
        let binary = crate::host::program::invoked().unwrap_or_default();
        let binary = binary.to_string_lossy();
        let has_one_command =
            self.args.is_some() || !(self.command.contains([';', '|', '\n']) || self.command.contains("&&"));
        let starts_hook = self.words().windows(2).any(|pair| is_hookguard(&pair[0], &binary) && pair[1] == "hook");
        !(self.is_own(&binary) || (has_one_command && starts_hook))
    }

    pub fn hindrance(&self) -> Option<Hindrance> {
        let is_set =
            |name: &str| self.fields.get(name).is_some_and(|value| !value.is_null() && value != false && value != "");
        if let Some(field) = ["async", "asyncRewake"].into_iter().find(|field| is_set(field)) {
            Some(Hindrance::Unawaited(field))
        } else if is_set("if") {
            Some(Hindrance::Conditional)
        } else if self.variables().iter().any(|variable| variable.eq_ignore_ascii_case("HOOKGUARD=off")) {
            Some(Hindrance::SwitchedOff)
        } else if self.command == POSIX_LINE {
            Some(Hindrance::PosixLine)
        } else {
            None
        }
    }
}

fn is_hookguard(program: &str, binary: &str) -> bool {
    matches!(file_name(program), NAME | "hookguard.exe") || program == with_slashes(binary)
}

/// The fields that Copilot CLI prefers to `command`. It denies every call whose hook cannot be started, so these end
/// well where the program is missing.
pub fn lines_for_copilot(program: &str) -> BTreeMap<String, Value> {
    let program = with_slashes(program);
    let word = shlex::try_quote(&program).unwrap_or_default();
    let bash = format!("command -v {word} >/dev/null || exit 0; exec {word} hook");
    let word = format!("'{}'", program.replace('\'', "''"));
    let powershell =
        format!("if (Get-Command {word} -ErrorAction Ignore) {{ & {word} hook; exit $LASTEXITCODE }}; exit 0");
    [("bash".into(), bash.into()), ("powershell".into(), powershell.into())].into()
}

/// Windows takes either separator, and a client that hands the path to Git Bash only this one.
fn with_slashes(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

fn leads_up(word: &str) -> bool {
    is_assignment(word) || matches!(file_name(word), "env" | "exec")
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_is_found_in_each_shells_spelling() {
        let rows = [
            ("hookguard hook", Some("hookguard")),
            ("env A=1 exec '/my tools/hookguard'", Some("/my tools/hookguard")),
            ("& 'C:/Users/Ann O''Neil/hookguard.exe' hook", Some("C:/Users/Ann O'Neil/hookguard.exe")),
            (POSIX_LINE, Some("hookguard")),
            ("hookguard report --check", None),
            ("hookguard hook; true", None),
        ];
        for (command, wanted) in rows {
            let handler = Handler { command: command.into(), ..Handler::default() };
            assert_eq!(handler.program().as_deref(), wanted, "{command}");
        }
    }
}
