//! What a shell remembers from one command to the next.

use std::rc::Rc;

use foldhash::HashMap;

use super::arg::Arg;
use super::disk::Disk;
use super::location::Location;
use super::syntax::{Command, SCRIPT_FOLDER};
use crate::model::words::among;

/// A shell gives values to these itself.
const SHELLS_OWN: &str = "_ 0 # ? $ ! - * RANDOM SRANDOM SECONDS EPOCHSECONDS LINENO PPID UID EUID USER HOSTNAME OSTYPE SHELL \
    BASHPID BASH_SOURCE BASH_REMATCH FUNCNAME REPLY OPTARG";

#[derive(Clone)]
pub struct Scope {
    pub cwd: Location,
    /// Where `cd -` leads.
    pub previous: Location,
    /// Where `popd` leads.
    pub pushed: Vec<Location>,
    /// A plain variable is an array of one. The arguments of a function or script are under `@`.
    pub variables: HashMap<String, Rc<[Arg]>>,
    pub functions: HashMap<String, Rc<Command>>,
    /// A job was started by `&`, and nothing has waited for it.
    pub has_jobs: bool,
    pub traps: Vec<Arg>,
    /// Something that could not be followed may have set any variable.
    pub has_unseen_variables: bool,
    /// `set -u` is in force.
    pub stops_at_unset: bool,
    /// `set -e` is in force.
    pub stops_at_failure: bool,
}

impl Scope {
    pub fn new(cwd: Location) -> Self {
        Self {
            cwd,
            previous: Location::lost(),
            pushed: Vec::new(),
            variables: HashMap::default(),
            functions: HashMap::default(),
            has_jobs: false,
            traps: Vec::new(),
            has_unseen_variables: false,
            stops_at_unset: false,
            stops_at_failure: false,
        }
    }

    /// The work of making a copy.
    pub fn weight(&self) -> usize {
        let names: usize = self.variables.keys().chain(self.functions.keys()).map(|name| 64 + name.len()).sum();
        let folders: usize = self.pushed.iter().chain([&self.cwd, &self.previous]).map(Location::weight).sum();
        let traps: usize = self.traps.iter().map(|trap| 64 + trap.text.len()).sum();
        names + folders + traps
    }

    pub fn value(&self, name: &str, disk: &Disk) -> Rc<[Arg]> {
        let unset = || if self.stops_at_unset { Arg::unknown(name) } else { Arg::literal("") };
        self.value_if_set(name, disk).unwrap_or_else(|| Rc::new([unset()]))
    }

    /// The shell's environment may differ from the hook's, so only a wary reading finds a variable unset.
    pub fn value_if_set(&self, name: &str, disk: &Disk) -> Option<Rc<[Arg]>> {
        if let Some(values) = self.variables.get(name) {
            // An empty value is often only a default, for a file of settings to replace.
            let may_be_replaced = self.has_unseen_variables && matches!(&values[..], [only] if only.text.is_empty());
            return Some(if may_be_replaced { Rc::new([Arg::unknown(name)]) } else { Rc::clone(values) });
        }
        let value = match name.parse::<usize>() {
            Ok(number) => self.argument(number),
            Err(_) if name == "_" => None,
            Err(_) if name == "PWD" => Some(self.cwd.as_arg()),
            Err(_) if name == "OLDPWD" => Some(self.previous.as_arg()),
            Err(_) => disk.variable(name).map(Arg::literal),
        };
        let may_be_set = !disk.is_wary || self.has_unseen_variables || among(SHELLS_OWN, name);
        Some(Rc::new([value.or_else(|| may_be_set.then(|| Arg::unknown(name)))?]))
    }

    /// An unknown argument may be any number of them.
    fn argument(&self, number: usize) -> Option<Arg> {
        let args = self.variables.get("@")?;
        args.get(number.checked_sub(1)?).or(args.last().filter(|last| !last.is_known())).cloned()
    }

    /// `assignments` are for its environment, and `args` start with `$0`.
    pub fn start_script(&mut self, assignments: &[Arg], args: &[Arg]) {
        for assignment in assignments {
            let (name, value) = assignment.text.split_once('=').unwrap_or_default();
            self.set(name, assignment.derive(value));
        }
        self.set("0", args.first().cloned().unwrap_or_else(|| Arg::unknown(0)));
        self.variables.insert("@".into(), args.get(1..).unwrap_or_default().into());
        self.stops_at_unset = false;
        self.stops_at_failure = false;
    }

    /// Returns the file that was at hand before.
    pub fn start_file(&mut self, file: Arg) -> Arg {
        let outer = self.variables.get("BASH_SOURCE").and_then(|files| files.first().cloned());
        self.set(SCRIPT_FOLDER, file.derive(format!("{}/..", file.text)));
        self.set("BASH_SOURCE", file);
        outer.unwrap_or_else(|| Arg::unknown("BASH_SOURCE"))
    }

    pub fn set(&mut self, name: &str, value: Arg) {
        self.variables.insert(name.into(), Rc::new([value]));
    }

    pub fn forget(&mut self, name: &str) {
        self.set(name, Arg::unknown(name));
    }

    pub fn enter(&mut self, folder: Location) {
        self.previous = std::mem::replace(&mut self.cwd, folder);
    }

    /// Forgets what has changed since `before`, because the commands between may not have run.
    /// A wary reading supposes that they did, unless that leaves a variable empty.
    pub fn doubt_changes(&mut self, before: &Self, disk: &Disk) {
        if self.cwd != before.cwd {
            self.cwd = Location::lost();
        }
        for (name, values) in &mut self.variables {
            let is_supposed = disk.is_wary && values.iter().any(|value| !value.text.is_empty());
            if !is_supposed && !before.variables.get(name).is_some_and(|earlier| Rc::ptr_eq(earlier, values)) {
                *values = Rc::new([Arg::unknown(name)]);
            }
        }
    }
}

/// Whether setting this variable could make a program that only reads do something else.
pub fn steers_programs(name: &str, disk: &Disk) -> bool {
    let upper = name.to_ascii_uppercase();
    let is_known_to_steer = ["PATH", "PAGER", "NULLCMD", "IFS"].iter().any(|ending| upper.ends_with(ending))
        || ["LD_", "DYLD_", "GIT_", "GH_", "BASH"].iter().any(|start| upper.starts_with(start));
    // Programs see a new value only if the variable is in the environment already.
    is_known_to_steer || disk.variable(name).is_some()
}
