//! The four promises, on random nights.
//!
//! In a night, a person and two sessions work in one project with real git. The binary is a black box, and snapshots of
//! the disk and of the repository are the truth. A seed decides the whole night, but for the moment at which a kill lands.
//!
//! `HOOKGUARD_NIGHTS` is the number of nights that each test plays, and `HOOKGUARD_FIRST_NIGHT` is the first seed.
#![cfg(unix)]

mod calls;
mod chain;
mod deeds;
mod dice;
mod examples;
mod kept;
mod night;
mod routes;
mod sabotage;
mod script;
mod snapshot;
mod stage;
mod told;
mod undone;

use std::collections::BTreeMap;
use std::env;
use std::fmt::Write;

use rayon::prelude::*;

use self::night::Night;
use self::script::{Level, Script};
use self::stage::{Broken, Promise, Stage};

/// The most replays that go into shortening one failing night.
const MOST_REPLAYS: usize = 40;

type Trial = fn(&Script) -> Result<(), Broken>;

#[test]
fn the_promises_hold_while_the_agent_changes_files() {
    play_nights(8, |seed| Script::new(seed, Level::Files), |script| judge(Stage::new(), script));
}

#[test]
fn the_promises_hold_while_the_agent_changes_the_repository() {
    play_nights(8, |seed| Script::new(seed, Level::Git), |script| judge(Stage::new(), script));
}

#[test]
fn a_night_is_the_same_by_any_route() {
    let level = |seed: u64| if seed.is_multiple_of(2) { Level::Files } else { Level::Git };
    play_nights(3, |seed| Script::new(seed, level(seed)).undisturbed(), routes::check);
}

fn judge(stage: Stage, script: &Script) -> Result<(), Broken> {
    let mut night = Night::play(stage, script)?;
    chain::follow(&night.stage)?;
    undone::check(&mut night, script.morning)?;
    kept::check(&mut night, script.rewinds)?;
    chain::check(&mut night.stage)
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is no number: {text}")))
}

/// Fails with the seeds that break each promise, and with the story of the shortest such night.
fn play_nights(usual_count: u64, script_of: impl Fn(u64) -> Script + Sync, trial: Trial) {
    let (first, count) = (setting("HOOKGUARD_FIRST_NIGHT", 0), setting("HOOKGUARD_NIGHTS", usual_count));
    let seeds = (first..first + count).into_par_iter();
    let failures: Vec<(u64, Broken)> = seeds.filter_map(|seed| Some((seed, trial(&script_of(seed)).err()?))).collect();
    let good_nights = count - failures.len() as u64;

    let mut by_promise: BTreeMap<Promise, Vec<(u64, Broken)>> = BTreeMap::new();
    for (seed, broken) in failures {
        by_promise.entry(broken.promise).or_default().push((seed, broken));
    }
    let (mut stories, mut summary) = (String::new(), String::new());
    for (promise, nights) in by_promise {
        for (seed, broken) in nights.iter().take(20) {
            writeln!(summary, "seed {seed}, {promise:?}: {}", broken.what).unwrap();
        }
        let (seed, broken) = nights.into_iter().min_by_key(|(_, broken)| broken.story.len()).unwrap();
        let Broken { what, story, .. } = shortened(script_of(seed), broken, trial);
        writeln!(
            stories,
            "==== seed {seed}, less the steps that do not matter\n{story}\nBROKEN, {promise:?}: {what}\n"
        )
        .unwrap();
    }
    assert!(
        good_nights == count,
        "\n{stories}{summary}{good_nights} of {count} nights keep every promise. \
         To play one again, set HOOKGUARD_NIGHTS=1 and HOOKGUARD_FIRST_NIGHT to its seed."
    );
}

/// Simplifies the script for as long as it breaks the same promise.
fn shortened(mut script: Script, mut broken: Broken, trial: Trial) -> Broken {
    let mut position = 0;
    for _ in 0..MOST_REPLAYS {
        let Some(simpler) = script.simplifications().into_iter().nth(position) else { break };
        match trial(&simpler) {
            Err(still) if still.promise == broken.promise => (script, broken) = (simpler, still),
            _ => position += 1,
        }
    }
    broken
}
