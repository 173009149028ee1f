//! Measuring the temp directory and the target's volume.

use std::path::Path;

use crate::cmd::invocation::Invocation;
use crate::host::volume;
use crate::model::event::{Action, Event};
use crate::model::path::FilePath;
use crate::rules::facts::Space;
use crate::rules::space::{Details, Low, Place, Shortage};

pub struct Reading {
    pub free: Option<u64>,
    pub shortage: Option<Shortage>,
}

/// With `prove`, figures that look fine are not taken on trust.
pub fn read(folder: &Path, min_free: u64, prove: bool) -> Reading {
    let (existing, room) = volume::measure(folder);
    let needs_trial = prove || room.inodes == Some(0);
    let refusal = || if needs_trial { volume::refusal(existing).map(Shortage::Refused) } else { None };
    Reading { free: room.bytes, shortage: Shortage::of(room.bytes, room.inodes, min_free).or_else(refusal) }
}

pub fn before(invocation: &Invocation, event: &Event<'_>, action: &Action<'_>) -> Space {
    let mut space = Space::default();
    if let Some(temp) = &event.temp {
        space.temp_free = check(invocation, &mut space, Place::Temp, temp, matches!(action, Action::Shell(..)));
    }
    if let Action::Edit(requests) = action
        && let Some(folder) = requests.first().and_then(|request| request.path.parent())
    {
        check(invocation, &mut space, Place::Target, folder, false);
        // The same figure means the same volume, and one warning is enough.
        space.lows.dedup_by(|target, temp| target.free == temp.free);
    }
    space
}

/// Returns the bytes that are free there.
fn check(invocation: &Invocation, space: &mut Space, place: Place, folder: &Path, prove: bool) -> Option<u64> {
    let mark = place.mark(&invocation.caller.agent);
    let min_free = invocation.policy.min_free;
    let was_low = invocation.session.has_mark(&mark);
    let was_temp_low = was_low && place == Place::Temp;
    let Reading { free, shortage } = read(folder, min_free, prove || was_temp_low);
    if let Some(shortage) = shortage {
        let details = if was_low { None } else { Some(details(folder)) };
        space.lows.push(Low { place, folder: folder.to_owned(), free, min_free, shortage, details });
    } else if was_low {
        space.recovered.push(mark);
    }
    free
}

fn details(folder: &Path) -> Details {
    let (existing, _) = volume::measure(folder);
    Details { volume: volume::describe(existing), largest: volume::largest(existing) }
}

/// Some clients say that the temp directory is full when it is not, and agents then give up.
pub fn dispute(invocation: &Invocation, temp: &Path) -> Space {
    let Reading { free, shortage } = read(temp, invocation.policy.min_free, true);
    Space { temp_free: free, not_full: shortage.is_none().then(|| FilePath::of(temp)), ..Space::default() }
}
