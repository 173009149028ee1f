//! Giving a writer that is in mid-write the time to finish.

use std::time::{Duration, Instant};

use crate::model::file::Found;

const SETTLING: Duration = Duration::from_millis(200);

/// Judges a file, and looks at it again for a moment while the result is bad.
pub fn settle<T>(
    mut found: Found,
    start: Instant,
    mut look: impl FnMut() -> Found,
    mut judge: impl FnMut(&Found) -> (bool, T),
) -> (Found, T) {
    let (mut is_good, mut result) = judge(&found);
    while !is_good && start.elapsed() < SETTLING {
        std::thread::sleep(Duration::from_millis(10));
        let again = look();
        if again.hash() != found.hash() {
            (is_good, result) = judge(&again);
        }
        found = again;
    }
    (found, result)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::file::look;

    #[test]
    fn a_bad_result_is_judged_again_until_the_time_is_up() {
        let whole = look(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml").as_ref());
        let judge = |found: &Found| (found.content().is_some(), found.content().is_some());
        let mut looks = [Found::Missing, whole.clone()].into_iter();
        let far_off = Instant::now() + Duration::from_secs(3600);
        assert!(settle(Found::Missing, far_off, || looks.next().unwrap(), judge).1);
        assert!(!settle(Found::Missing, Instant::now() - SETTLING, || whole.clone(), judge).1);
    }
}
