//! A patch as the change that it asks of each file.

use super::sections::{Operation, parse};
use crate::agent::payload::Payload;
use crate::model::change::{Apply, Change, Request};

/// One for each file. `None` if the patch does not tell what each is to become, so that it is watched like a command.
pub fn requests(payload: &Payload<'_>, text: &str, apply: Apply) -> Option<Vec<Request<'static>>> {
    let mut requests = Vec::new();
    let mut written = foldhash::HashSet::default();
    for section in parse(text)? {
        let path = payload.path(section.path)?;
        let request = |path, source, change| Request { path, source, change, apply };
        let own = match section.operation {
            Operation::Add(content) => request(path, None, Change::Write(content.into())),
            Operation::Delete => request(path, None, Change::Remove),
            // It would be applied to what an earlier section has written.
            Operation::Update { .. } if written.contains(&path) => return None,
            Operation::Update { hunks, destination } => {
                let change = Change::Patch(hunks.to_owned().into());
                let destination = match destination {
                    Some(text) => payload.path(text)?,
                    None => path.clone(),
                };
                if destination == path {
                    request(path, None, change)
                } else {
                    written.insert(path.clone());
                    requests.push(request(path.clone(), None, Change::Remove));
                    request(destination, Some(path), change)
                }
            }
        };
        if !written.insert(own.path.clone()) {
            requests.retain(|earlier| earlier.path != own.path);
        }
        requests.push(own);
    }
    Some(requests)
}
