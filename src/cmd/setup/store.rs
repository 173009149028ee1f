//! What `doctor` says of the copies: whether they come back, what they take up, and how far back they reach.

use std::path::Path;
use std::time::Duration;

use jiff::tz::TimeZone;

use super::check::Check;
use crate::model::file::size;
use crate::model::path::{printable, show};
use crate::model::policy::Policy;
use crate::report::scope::local;
use crate::report::terminal::count;
use crate::store::copies::{Copies, Health};

const NAME: &str = "store";
const TIME_TO_READ: Duration = Duration::from_millis(500);

pub fn check(state: &Path, policy: &Policy) -> Check {
    let health = match Copies::new(state, policy).health(TIME_TO_READ) {
        Ok(health) => health,
        Err(error) => {
            return Check::fail(
                NAME,
                format!("the copies cannot be read: {error}"),
                "make them readable, or remove them",
            );
        }
    };
    let damage = match (health.damaged_packs.first(), health.unsound) {
        (Some(pack), _) => format!("the index of {} is damaged", show(pack)),
        (None, 0) => return Check::ok(NAME, describe(&health, policy)),
        (None, unsound) => {
            format!("{unsound} of {} read back did not have their hash", count(health.sampled as u64, "version"))
        }
    };
    Check::fail(NAME, damage, "run `hookguard forget --damaged`; files that are still there are then kept again")
}

fn describe(health: &Health, policy: &Policy) -> String {
    if health.versions == 0 {
        return "holds no copies".to_owned();
    }
    let mut lines = vec![format!(
        "{} in {} of {}; {} read back whole",
        count(health.versions as u64, "version"),
        size(health.size),
        size(policy.keep_at_most),
        health.sampled
    )];
    lines.extend(health.reaches_back_to.map(|at| format!("undo reaches back to {}", local(at, &TimeZone::system()))));
    for (what, users) in [("projects", &health.projects), ("files", &health.files)] {
        let users: Vec<String> =
            users.iter().map(|(path, bytes)| format!("{} ({})", printable(path), size(*bytes))).collect();
        if !users.is_empty() {
            lines.push(format!("largest {what}: {}", users.join(", ")));
        }
    }
    lines.join("\n")
}
