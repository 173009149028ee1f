//! Loading the user's and the project's config files.

use std::path::Path;

use crate::host::{env, file};
use crate::model::path::show;
use crate::model::policy::{Owner, Policy};
use crate::model::text::Text;

const MAX_CONFIG: u64 = 1 << 20;

/// The policy in force, and a sentence for each file that has something wrong with it.
pub fn load(project: &Path) -> (Policy, Vec<String>) {
    let mut policy = Policy::default();
    let mut problems = Vec::new();
    let files = [(env::user_config(), Owner::User), (Some(project.join(".claude/hookguard.toml")), Owner::Project)];
    for (path, owner) in files {
        let Some(path) = path else { continue };
        let problem = match file::read(&path, MAX_CONFIG) {
            Ok(bytes) => {
                let complaints = policy.apply(&Text::decode(&bytes).body, owner);
                let named =
                    complaints.iter().take(5).map(|complaint| format!("line {}: {}.", complaint.line, complaint.text));
                named.collect::<Vec<_>>().join(" Also ")
            }
            Err(error) if file::is_absent(&error) => continue,
            Err(error) => format!("cannot be read: {error}."),
        };
        if !problem.is_empty() {
            problems.push(format!("{} {problem}", show(&path)));
        }
    }
    (policy, problems)
}
