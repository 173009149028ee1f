//! Whatever befalls the store, a version comes back exactly or is named as gone, and only what was hit is gone.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use hookguard::model::hash::Hash;
use hookguard::store::copies::pack::{Kind, Pack};
use proptest::prelude::*;
use serde_json::json;

use super::{MB, as_left_by, files_of_store, next_turn, noise, program, store_holds, written};
use crate::world::{BINARY, World, seeded};

/// Two files that are packed whole, one that is cut into chunks when it is packed, and one that is cut at once.
const FILES: [(&str, usize); 4] = [("a.txt", 100), ("b.bin", 60 << 10), ("c.bin", 600 << 10), ("d.bin", 4 * MB + 1)];
/// The length of the part that no other version has.
const MARK: usize = 64;

#[derive(Clone, Debug)]
enum Step {
    Write(usize),
    EndTurn,
    /// The end of a turn is killed once the store's listing has been seen to change this often.
    Kill(usize),
    Damage {
        file: usize,
        place: usize,
        harm: Harm,
    },
    Forget(usize),
}

#[derive(Clone, Copy, Debug)]
enum Harm {
    FlipBit,
    FlipBitNearEnd,
    Truncate,
    Zero,
    Remove,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Kept,
    /// It may have another copy, or lie in a part of the pack that was spared.
    Hit,
    Forgotten,
}

struct Version {
    file: usize,
    call: String,
    content: Vec<u8>,
    fate: Fate,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let file = || prop_oneof![4 => Just(0), 4 => Just(1), 3 => Just(2), 1 => Just(3)];
    let harm = prop::sample::select(&[Harm::FlipBit, Harm::FlipBitNearEnd, Harm::Truncate, Harm::Zero, Harm::Remove]);
    let step = prop_oneof![
        10 => file().prop_map(Step::Write),
        4 => Just(Step::EndTurn),
        4 => (1..5usize).prop_map(Step::Kill),
        1 => (any::<usize>(), any::<usize>(), harm).prop_map(|(file, place, harm)| Step::Damage { file, place, harm }),
        1 => file().prop_map(Step::Forget),
    ];
    prop::collection::vec(step, 20..40)
}

fn mark(number: usize) -> Vec<u8> {
    noise(1000 + number, MARK)
}

fn write(world: &World, file: usize, number: usize) -> Version {
    let (name, size) = FILES[file];
    let mut content = noise(file, size);
    let place = number * 99_991 % size;
    content.splice(place..place, mark(number));
    Version { file, call: written(world, name, &content), content, fate: Fate::Kept }
}

fn kill_end_of_turn(world: &World, changes: usize) {
    let stop = world.payload("Stop", json!({ "last_assistant_message": "Done." })).to_string();
    let mut listing = files_of_store(world);
    let mut hook = world.command(BINARY).arg("hook").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(stop.as_bytes()).unwrap();
    let mut seen = 0;
    while seen < changes && hook.try_wait().unwrap().is_none() {
        let now = files_of_store(world);
        seen += usize::from(now != listing);
        listing = now;
    }
    hook.kill().unwrap();
    hook.wait().unwrap();
}

fn mark_as_hit(versions: &mut [Version], path: &Path) {
    let pack = Pack::at(path.to_owned());
    let labels: Vec<_> = pack.entries().unwrap_or_default().into_iter().map(|entry| entry.label).collect();
    let plain = path.file_name().and_then(|name| name.to_str()?.parse().ok());
    let names: HashSet<Hash> = labels.iter().map(|label| label.name).chain(plain).collect();
    let has_pieces = labels.iter().any(|label| matches!(label.kind, Kind::List | Kind::Chunk));
    for version in versions.iter_mut().filter(|version| version.fate == Fate::Kept) {
        let may_share_pieces = has_pieces && version.content.len() > MB / 2;
        if may_share_pieces || names.contains(&Hash::of(&version.content)) {
            version.fate = Fate::Hit;
        }
    }
}

fn damage(path: &Path, place: usize, harm: Harm) {
    let mut bytes = fs::read(path).unwrap();
    let Some(last) = bytes.len().checked_sub(1) else { return };
    match harm {
        Harm::FlipBit => bytes[place % (last + 1)] ^= 1,
        Harm::FlipBitNearEnd => bytes[last.saturating_sub(place % 200)] ^= 1,
        Harm::Truncate => bytes.truncate(place % (last + 1)),
        Harm::Zero => bytes.fill(0),
        Harm::Remove => return fs::remove_file(path).unwrap(),
    }
    fs::write(path, bytes).unwrap();
}

fn remove(world: &World, names: &[&str]) {
    program(world, || names.iter().for_each(|name| drop(fs::remove_file(world.path(name)))));
}

fn forget(world: &World, versions: &mut [Version], file: usize) {
    let (name, _) = FILES[file];
    remove(world, &[name]);
    let ran = world.run(&["forget", name]);
    if ran.status != 0 {
        assert!(ran.err.contains("hookguard forget --damaged"), "{ran:?}");
        assert_eq!(world.run(&["forget", "--damaged"]).status, 0);
    }
    for (number, version) in versions.iter_mut().enumerate().filter(|(_, version)| version.file == file) {
        version.fate = Fate::Forgotten;
        assert!(!store_holds(world, mark(number)), "version {number} of {name} is still in the store");
    }
}

fn check(world: &World, versions: &[Version]) {
    remove(world, &FILES.map(|(name, _)| name));
    for Version { file, call, content, fate } in versions {
        let (name, _) = FILES[*file];
        match as_left_by(world, name, call) {
            Ok(found) => {
                assert!(found == *content, "{name} differs from how {call} left it");
                assert_ne!(*fate, Fate::Forgotten, "{name} came back as {call} left it");
                fs::remove_file(world.path(name)).unwrap();
            }
            Err(said) => {
                assert_ne!(*fate, Fate::Kept, "{said}");
                assert!(said.contains(name) && !world.path(name).exists(), "{said}");
            }
        }
    }
}

#[test]
fn every_version_comes_back_exactly_or_is_named_as_gone() {
    seeded(8, steps(), |steps| {
        let mut world = World::new();
        let mut versions = Vec::new();
        for step in steps {
            match step {
                Step::Write(file) => versions.push(write(&world, file, versions.len())),
                Step::EndTurn => assert_eq!(next_turn(&mut world).status, 0),
                Step::Kill(changes) => kill_end_of_turn(&world, changes),
                Step::Damage { file, place, harm } => {
                    let files = files_of_store(&world);
                    let Some(path) = files.get(file % files.len().max(1)) else { continue };
                    mark_as_hit(&mut versions, path);
                    damage(path, place, harm);
                }
                Step::Forget(file) => forget(&world, &mut versions, file),
            }
        }
        check(&world, &versions);
    });
}
