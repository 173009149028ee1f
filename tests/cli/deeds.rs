//! Random things that a program or a person does to a project, for the property tests.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use gix::bstr::ByteSlice;
use proptest::prelude::*;
use serde_json::json;

use crate::world::client::Call;
use crate::world::{BINARY, SLOWNESS, World};

/// Some are folders of others, so files and folders take each other's places. Git ignores `.env`.
const NAMES: [&[u8]; 10] =
    [b"a.txt", b"b c.py", b"src", b"src/one.rs", b"src/two.rs", b"src/deep/x.md", b"lib/y.js", b"lib", b".env", ODD];
const ODD: &[u8] = if cfg!(target_os = "linux") {
    b"odd\xff\n"
} else if cfg!(windows) {
    b"odd '$x"
} else {
    b"odd\n"
};

#[derive(Clone, Debug)]
pub enum Deed {
    Write(usize, u8),
    Append(usize, u8),
    /// Other bytes of the same length, with the time of writing put back.
    Disguise(usize),
    Remove(usize),
    Move(usize, usize),
    /// A rename that changes only the case.
    Capitalise(usize),
    #[cfg(unix)]
    Chmod(usize, u32),
    #[cfg(unix)]
    Link(usize, usize),
    MakeFolder(usize),
}

pub fn deeds(most: usize) -> impl Strategy<Value = Vec<Deed>> + Clone {
    let name = || 0..NAMES.len();
    let deed = prop_oneof![
        3 => (name(), 0..4_u8).prop_map(|(name, text)| Deed::Write(name, text)),
        2 => (name(), 0..4_u8).prop_map(|(name, text)| Deed::Append(name, text)),
        1 => name().prop_map(Deed::Disguise),
        2 => name().prop_map(Deed::Remove),
        1 => (name(), name()).prop_map(|(from, to)| Deed::Move(from, to)),
        1 => name().prop_map(Deed::Capitalise),
        1 => name().prop_map(Deed::MakeFolder),
    ];
    #[cfg(unix)]
    let deed = prop_oneof![
        11 => deed,
        1 => (name(), prop::sample::select(vec![0o700, 0o755, 0o750])).prop_map(|(name, mode)| Deed::Chmod(name, mode)),
        1 => (name(), name()).prop_map(|(name, target)| Deed::Link(name, target)),
    ];
    prop::collection::vec(deed, 1..=most)
}

fn name(position: usize) -> &'static Path {
    NAMES[position].to_path().unwrap()
}

fn text(writer: &str, number: u8) -> String {
    (0..number).map(|line| format!("{writer}: line {line} of text {number}\n")).collect()
}

fn clear(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|_| fs::remove_dir_all(path))
}

/// The path, with real folders made above it.
fn prepared(project: &Path, position: usize) -> PathBuf {
    let mut path = project.to_owned();
    for part in name(position) {
        if !path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            let _ = clear(&path);
            fs::create_dir(&path).unwrap();
        }
        path.push(part);
    }
    path
}

impl Deed {
    /// One that does not apply to the project as it is does nothing.
    pub fn apply(&self, project: &Path, writer: &str) {
        let is_plain = |position: usize| {
            dunce::canonicalize(project.join(name(position))).ok() == Some(project.join(name(position)))
        };
        let vacant = |position: usize| {
            let path = prepared(project, position);
            let _ = clear(&path);
            path
        };
        let _ = match *self {
            Self::Write(at, number) => fs::write(vacant(at), text(writer, number)),
            Self::Append(at, number) if is_plain(at) => {
                let file = File::options().append(true).open(project.join(name(at)));
                file.and_then(|mut file| file.write_all(text(writer, number).as_bytes()))
            }
            Self::Disguise(at) if is_plain(at) => disguise(&project.join(name(at))),
            Self::Remove(at) => clear(&prepared(project, at)),
            Self::Move(from, to) if is_plain(from) => fs::rename(project.join(name(from)), prepared(project, to)),
            Self::Capitalise(at) if is_plain(at) => {
                let path = project.join(name(at));
                fs::rename(&path, path.with_file_name(path.file_name().unwrap().to_ascii_uppercase()))
            }
            #[cfg(unix)]
            Self::Chmod(at, mode) if is_plain(at) => {
                fs::set_permissions(project.join(name(at)), std::os::unix::fs::PermissionsExt::from_mode(mode))
            }
            #[cfg(unix)]
            Self::Link(at, target) => std::os::unix::fs::symlink(name(target), vacant(at)),
            Self::MakeFolder(at) => fs::create_dir(vacant(at)),
            _ => Ok(()),
        };
    }
}

fn disguise(path: &Path) -> io::Result<()> {
    let modified = path.metadata()?.modified()?;
    let mut bytes = fs::read(path)?;
    bytes.reverse();
    fs::write(path, bytes)?;
    File::options().write(true).open(path)?.set_modified(modified)
}

/// A project with files that are committed, changed, untracked and ignored; or the same files with no git.
pub fn project(has_git: bool) -> World {
    let world = World::new();
    for at in [0, 1, 3, 4, 5] {
        world.put(name(at).to_str().unwrap(), text(&format!("file {at}"), 3));
    }
    world.put(".gitignore", ".env\n");
    if has_git {
        world.git_init();
    }
    world.put("src/one.rs", "changed by the user\n");
    world.put("lib/y.js", "not in git\n");
    world.put(".env", "KEY=1\n");
    world
}

/// Opens a command that says nothing of its files, and does the deeds as if it ran.
pub fn start<'a>(world: &'a World, deeds: &[Deed]) -> Call<'a> {
    let call = world.call("Bash", json!({ "command": "make all" }));
    assert_eq!(call.before().status, 0);
    deeds.iter().for_each(|deed| deed.apply(&world.project, &format!("{}, {}", world.session, world.prompt)));
    call
}

/// Starts the binary and kills it after a delay. Returns its exit status if it finished first.
pub fn killed(world: &World, args: &[&str], input: &str, delay: Duration) -> Option<i32> {
    let mut command = world.command(BINARY);
    let mut child =
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    std::thread::sleep(delay * SLOWNESS);
    let finished = child.try_wait().unwrap();
    child.kill().unwrap();
    let status = child.wait().unwrap().code();
    // That is also what a kill gives on Windows.
    if cfg!(windows) && status == Some(1) { finished?.code() } else { status }
}
