//! Finding the folder that makes a sweep slow, so that leaving it out keeps the rest of the tree covered.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use memchr::memchr_iter;

use crate::worktree::watcher::Limits;

/// Why a survey does not go on.
pub enum Halt {
    /// It has to start again without this folder.
    Slow(Vec<u8>),
    OutOfTime,
}

/// The time that a survey spends on folders that are new to the index.
pub struct Pace {
    deadline: Instant,
    /// Half of the time that was left at the start. What follows needs the rest.
    allowance: Duration,
    spent: Duration,
    times: Vec<(Vec<u8>, Duration)>,
    /// The folder that is being read, and since when.
    current: Option<(Vec<u8>, Instant)>,
}

impl Pace {
    pub fn new(limits: &Limits) -> Self {
        let allowance = limits.deadline.saturating_duration_since(Instant::now()) / 2;
        Self { deadline: limits.deadline, allowance, spent: Duration::ZERO, times: Vec::new(), current: None }
    }

    /// Charges the time from `since` on to the folder, if one is given.
    pub fn enter(&mut self, folder: Option<&Vec<u8>>, since: Instant) {
        self.current = folder.map(|folder| (folder.clone(), since));
    }

    pub fn leave(&mut self) {
        if let Some((folder, since)) = self.current.take() {
            self.spent += since.elapsed();
            self.times.push((folder, since.elapsed()));
        }
    }

    pub fn check(&mut self) -> Result<(), Halt> {
        let now = Instant::now();
        if now > self.deadline {
            return Err(Halt::OutOfTime);
        }
        let current = self.current.as_ref().map(|(folder, since)| (folder.as_slice(), now - *since));
        if self.spent + current.map_or(Duration::ZERO, |(_, time)| time) < self.allowance {
            return Ok(());
        }
        let times = self.times.iter().map(|(folder, time)| (folder.as_slice(), *time)).chain(current);
        if let Some(folder) = culprit(times) {
            return Err(Halt::Slow(folder.to_vec()));
        }
        // The whole tree is large, and may yet be done in time.
        self.allowance = Duration::MAX;
        Ok(())
    }
}

/// The innermost folder below the root that, with those in it, took more than half of the time.
pub fn culprit<'a>(times: impl IntoIterator<Item = (&'a [u8], Duration)>) -> Option<&'a [u8]> {
    let mut total = Duration::ZERO;
    let mut with_subfolders: HashMap<&[u8], Duration> = HashMap::default();
    for (path, time) in times {
        total += time;
        for end in memchr_iter(b'/', path).chain([path.len()]) {
            *with_subfolders.entry(&path[..end]).or_default() += time;
        }
    }
    let heavy = with_subfolders.into_iter().filter(|(path, time)| !path.is_empty() && *time > total / 2);
    heavy.map(|(path, _)| path).max_by_key(|path| path.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_culprit_is_the_innermost_folder_with_most_of_the_time() {
        let rows: [(&[(&str, u64)], _); 5] = [
            (&[("", 1), ("src", 2), ("data", 90)], Some("data")),
            (&[("app/src", 5), ("app/data/a", 40), ("app/data/b", 40)], Some("app/data")),
            (&[("data", 30), ("database", 30), ("src", 30)], None),
            (&[("", 90), ("src", 5)], None),
            (&[], None),
        ];
        for (times, wanted) in rows {
            let found = culprit(times.iter().map(|(path, ms)| (path.as_bytes(), Duration::from_millis(*ms))));
            assert_eq!(found, wanted.map(str::as_bytes), "{times:?}");
        }
    }
}
