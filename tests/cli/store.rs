//! Packs, fair shares and forgetting.

mod bounds;
mod forget;
mod mishaps;
mod packing;
mod room;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use hookguard::model::hash::Hash;
use hookguard::store::copies::pack::Pack;
use jiff::Timestamp;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::world::{Ran, World};

const MB: usize = 1 << 20;

/// Bytes that cannot be compressed, and that share no stretch with those of another seed.
pub fn noise(seed: usize, length: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(length + size_of::<Hash>());
    let mut block = Hash::of(&seed.to_le_bytes());
    while bytes.len() < length {
        bytes.extend_from_slice(&block.0);
        block = Hash::of(&block.0);
    }
    bytes.truncate(length);
    bytes
}

/// A command whose text says nothing, and during which `work` is done. Returns its id and the reply after it.
fn program(world: &World, work: impl FnOnce()) -> (String, Ran) {
    let call = world.call("Bash", json!({ "command": "./program" }));
    assert_eq!(call.before().status, 0);
    work();
    let reply = call.after(json!({ "stdout": "" }));
    assert_eq!(reply.status, 0, "{reply:?}");
    (call.id, reply)
}

/// Has a program write the file. Returns the call's id.
fn written(world: &World, name: &str, content: impl AsRef<[u8]>) -> String {
    program(world, || drop(world.put(name, content))).0
}

fn next_turn(world: &mut World) -> Ran {
    let reply = world.stop("Done.");
    world.prompt = format!("{:.16}", Hash::of(world.prompt.as_bytes()));
    reply
}

/// What the file holds once it has been restored to how the call left it, or else what `restore` said.
fn as_left_by(world: &World, name: &str, id: &str) -> Result<Vec<u8>, String> {
    let ran = world.run(&["restore", name, "--at", id]);
    if ran.status == 0 { Ok(fs::read(world.path(name)).unwrap()) } else { Err(ran.out + &ran.err) }
}

#[track_caller]
fn comes_back(world: &World, name: &str, id: &str, content: impl AsRef<[u8]>) {
    assert!(as_left_by(world, name, id).unwrap() == content.as_ref(), "{name} differs from how {id} left it");
}

/// The files that hold content, in the order of their names.
fn files_of_store(world: &World) -> Vec<PathBuf> {
    let entries = WalkDir::new(world.state().join("copies")).sort_by_file_name().into_iter().flatten();
    let is_bookkeeping = |name: &str| name.starts_with('.') || name == "lock";
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter(|file| !is_bookkeeping(&file.file_name().to_string_lossy())).map(|file| file.into_path()).collect()
}

pub fn packs(world: &World) -> Vec<PathBuf> {
    files_of_store(world).into_iter().filter(|file| file.extension() == Some("pack".as_ref())).collect()
}

pub fn plain_copies(world: &World) -> usize {
    files_of_store(world).iter().filter(|file| file.parent() == Some(&world.state().join("copies"))).count()
}

fn store_size(world: &World) -> usize {
    files_of_store(world).iter().map(|file| file.metadata().unwrap().len() as usize).sum()
}

/// Whether the bytes are anywhere in the copies, be they plain or in any frame of a pack.
fn store_holds(world: &World, wanted: impl AsRef<[u8]>) -> bool {
    let has = |bytes: Vec<u8>| memchr::memmem::find(&bytes, wanted.as_ref()).is_some();
    let has_in_frame = |pack: Pack| {
        let frames = pack.table().map_or(0, |table| table.frames.len() as u32);
        (0..frames).filter_map(|number| pack.frame(number).ok()).any(has)
    };
    files_of_store(world).into_iter().any(|file| has(fs::read(&file).unwrap()) || has_in_frame(Pack::at(file)))
}

/// Moves the times of the state's files, and of the records in its log, that many days into the past.
pub fn let_days_pass(world: &World, days: u64) {
    let span = Duration::from_secs(days * 86_400);
    for log in fs::read_dir(world.state().join("log")).unwrap().flatten() {
        let mut lines = String::new();
        for line in fs::read_to_string(log.path()).unwrap().lines() {
            let record: Value = serde_json::from_str(line).unwrap();
            let at = record["at"].as_str().unwrap();
            // The line keeps its length, since records point at each other by their offsets.
            let (day, time) = at.split_at("2027-01-02".len());
            let earlier = format!("{day}T00:00:00Z").parse::<Timestamp>().unwrap() - span;
            lines += &line.replace(&format!("\"at\":\"{at}"), &format!("\"at\":\"{:.10}{time}", earlier.to_string()));
            lines.push('\n');
        }
        fs::write(log.path(), lines).unwrap();
    }
    // Windows opens no folder this way.
    for entry in WalkDir::new(world.state()).into_iter().flatten() {
        let modified: SystemTime = entry.metadata().unwrap().modified().unwrap();
        let opened = fs::File::options().write(true).open(entry.path()).or_else(|_| fs::File::open(entry.path()));
        let _ = opened.and_then(|file| file.set_modified(modified - span));
    }
}

/// The part of `doctor`'s output that is about the store.
fn diagnosis(world: &World) -> String {
    let out = world.run(&["doctor"]).out;
    let lines: Vec<&str> = out.lines().skip_while(|line| line.split_whitespace().nth(1) != Some("store")).collect();
    let details = lines[1..].iter().take_while(|line| line.starts_with(' ')).count();
    lines[..=details].join("\n")
}
