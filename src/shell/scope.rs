//! What a shell remembers from one command to the next.

use std::rc::Rc;

use foldhash::HashMap;

use super::arg::Arg;
use super::disk::Disk;
use super::location::Location;
use super::syntax::Command;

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
        }
    }

    /// The work of making a copy.
    pub fn weight(&self) -> usize {
        let names: usize = self.variables.keys().chain(self.functions.keys()).map(|name| 64 + name.len()).sum();
        let folders: usize = self.pushed.iter().chain([&self.cwd, &self.previous]).map(Location::weight).sum();
        names + folders
    }

    pub fn value(&self, name: &str, disk: &Disk) -> Rc<[Arg]> {
        if let Some(values) = self.variables.get(name) {
            return Rc::clone(values);
        }
        let value = match name.parse::<usize>() {
            Ok(number) => self.argument(number),
            // The last argument of the command before.
            Err(_) if name == "_" => None,
            Err(_) if name == "PWD" => Some(self.cwd.as_arg()),
            Err(_) if name == "OLDPWD" => Some(self.previous.as_arg()),
            Err(_) => disk.variable(name).map(Arg::literal),
        };
        Rc::new([value.unwrap_or_else(|| Arg::unknown(name))])
    }

    fn argument(&self, number: usize) -> Option<Arg> {
        self.variables.get("@")?.get(number.checked_sub(1)?).cloned()
    }

    pub fn forget(&mut self, name: &str) {
        self.variables.insert(name.into(), Rc::new([Arg::unknown(name)]));
    }

    pub fn enter(&mut self, folder: Location) {
        self.previous = std::mem::replace(&mut self.cwd, folder);
    }

    /// Forgets what has changed since `before`, because the commands between may not have run.
    pub fn doubt_changes(&mut self, before: &Self) {
        if self.cwd != before.cwd {
            self.cwd = Location::lost();
        }
        for (name, values) in &mut self.variables {
            if !before.variables.get(name).is_some_and(|earlier| Rc::ptr_eq(earlier, values)) {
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
