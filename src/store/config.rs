//! Loading the user's and the project's config files, and remembering what the user was told of the project's.

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use crate::host::{env, file, os};
use crate::model::hash::Hash;
use crate::model::path::show;
use crate::model::policy::{Choices, Complaint, Lowering, Owner, Policy};
use crate::model::text::Text;

const MAX_CONFIG: u64 = 1 << 20;
const COMPLAINTS_NAMED: usize = 5;

pub struct Config {
    pub policy: Policy,
    /// One for each file that has something wrong with it.
    pub problems: Vec<Problem>,
    pub lowered: Option<Lowered>,
}

#[derive(Debug)]
pub enum Problem {
    Unreadable(PathBuf, io::Error),
    Lines(PathBuf, Vec<Complaint>),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(path, error) => write!(f, "{} cannot be read: {error}.", show(path)),
            Self::Lines(path, complaints) => {
                let named: Vec<_> = complaints.iter().take(COMPLAINTS_NAMED).map(Complaint::to_string).collect();
                write!(f, "{} {}", show(path), named.join(" Also "))
            }
        }
    }
}

/// What a project's file lowers or ignores. It displays as a sentence that names the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Lowered {
    path: PathBuf,
    lowering: Lowering,
}

impl fmt::Display for Lowered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}.", show(&self.path), self.lowering)
    }
}

pub fn load(project: &Path) -> Config {
    let mut problems = Vec::new();
    let users = env::user_config().map(|path| read(&path, Owner::User, &mut problems)).unwrap_or_default();
    let path = project.join(".claude").join("hookguard.toml");
    let projects = read(&path, Owner::Project, &mut problems);
    let lowered = Lowering::of(&users, &projects).map(|lowering| Lowered { path, lowering });
    Config { policy: Policy::new(&users, &projects), problems, lowered }
}

fn read(path: &Path, owner: Owner, problems: &mut Vec<Problem>) -> Choices {
    match file::read(path, MAX_CONFIG) {
        Ok(bytes) => {
            let (choices, complaints) = Choices::parse(&Text::decode(&bytes).body, owner);
            if !complaints.is_empty() {
                problems.push(Problem::Lines(path.to_owned(), complaints));
            }
            choices
        }
        Err(error) if file::is_absent(&error) => Choices::default(),
        Err(error) => {
            problems.push(Problem::Unreadable(path.to_owned(), error));
            Choices::default()
        }
    }
}

/// True once, across sessions, each time that a project's file starts to lower something or changes what it lowers.
/// The caller must then tell the user. While the state takes no write, the news waits.
pub fn is_news(state: &Path, project: &Path, lowered: Option<&Lowered>) -> bool {
    let name = Hash::of(project.as_os_str().as_encoded_bytes());
    let note = state.join(format!("{}/{name:.32}", super::state::LOWERED));
    match lowered {
        Some(lowered) => replace_digest(&note, lowered.lowering.digest()).unwrap_or(false),
        None => {
            // Mostly there is none. Without this, a lowering that ended and began again would pass untold.
            let _ = fs::remove_file(note);
            false
        }
    }
}

/// Returns whether the note held another. The lock leaves that answer to one of several hooks that run at once.
fn replace_digest(note: &Path, digest: Hash) -> io::Result<bool> {
    let digest = digest.to_string().into_bytes();
    let mut note = super::create(note, os::options().read(true).write(true))?;
    super::lock(&note, super::LOCK_WAIT);
    let mut told = Vec::new();
    (&note).take(digest.len() as u64).read_to_end(&mut told)?;
    if told == digest {
        return Ok(false);
    }
    note.rewind()?;
    note.write_all(&digest)?;
    Ok(true)
}
