//! Measuring the temp directory and the target's volume.

use std::path::Path;

use super::Hook;
use crate::agent::claude::payload::Tool;
use crate::host::{env, volume};
use crate::model::finding::{Level, Rule};
use crate::model::record::{Kind, Record};
use crate::rules::before::space::{self, Low, Place, Shortage};
use crate::store::session::Flag;

pub struct Reading {
    pub free: Option<u64>,
    pub shortage: Option<Shortage>,
}

/// With `prove`, figures that look fine are not taken on trust.
pub fn read(folder: &Path, min_free: u64, prove: bool) -> Reading {
    let (existing, room) = volume::measure(folder);
    let refusal =
        || (prove || room.inodes == Some(0)).then(|| volume::refusal(existing)).flatten().map(Shortage::Refused);
    Reading { free: room.bytes, shortage: Shortage::of(room.bytes, room.inodes, min_free).or_else(refusal) }
}

impl Hook<'_> {
    /// What is free in the temp directory, and each place that is low.
    pub fn check_space<'p>(&self, temp: &'p Path, target: Option<&'p Path>) -> (Option<u64>, Vec<Low<'p>>) {
        let min_free = self.policy.min_free;
        let check = |place: Place, folder: &'p Path| {
            let flag = self.warned_flag(place);
            let was_low = flag.is_set();
            let Reading { free, shortage } =
                read(folder, min_free, place == Place::Temp && (was_low || self.payload.tool() == Tool::Shell));
            if was_low && shortage.is_none() {
                flag.clear();
            }
            (free, shortage.map(|shortage| Low { place, folder, free, min_free, shortage }))
        };
        let (free, temp) = check(Place::Temp, temp);
        let target = target.and_then(Path::parent).and_then(|folder| check(Place::Target, folder).1);
        // The same figure means the same volume, and one warning is enough.
        let target = target.filter(|target| temp.as_ref().is_none_or(|temp| temp.free != target.free));
        (free, temp.into_iter().chain(target).filter(|_| self.policy.level(Rule::Space) != Level::Off).collect())
    }

    fn warned_flag(&self, place: Place) -> Flag {
        self.session.low_space(&self.payload.agent, if place == Place::Temp { "temp" } else { "target" })
    }

    pub fn warn_of_space(&mut self, low: &Low<'_>) {
        let flag = self.warned_flag(low.place);
        let finding = if flag.is_set() {
            Rule::Space.says(low.briefly())
        } else {
            flag.set();
            let existing = volume::measure(low.folder).0;
            let volume = volume::describe(existing).map(|volume| (volume.mount, volume.file_system));
            low.in_full(volume, &volume::largest(existing))
        };
        let record = Record {
            kind: Kind::Space,
            reason: low.shortage.reason().into(),
            temp_free: low.free.filter(|_| low.place == Place::Temp),
            rules: self.speak([finding]),
            ..self.record(&low.folder.to_string_lossy())
        };
        self.records.push(record);
    }

    /// Some clients say that the temp directory is full when it is not, and agents then give up.
    pub fn dispute_full_temp(&mut self) {
        let temp = env::client_temp();
        let Reading { free, shortage } = read(&temp, self.policy.min_free, true);
        if shortage.is_none() && self.policy.level(Rule::Space) != Level::Off {
            self.reply.told.push(space::not_full(&temp, free).to_string());
        }
    }
}
