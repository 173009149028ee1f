//! Many sessions at once.

use std::sync::Barrier;
use std::thread;

use serde_json::json;

use super::{exits, garden, turn};
use crate::nights::chain::Link;
use crate::world::World;

const SESSIONS: usize = 24;
const CALLS: usize = 3;

fn work(world: &World, session: &str) {
    let send = |mut payload: serde_json::Value| {
        payload["session_id"] = json!(session);
        payload["prompt_id"] = json!(format!("turn-of-{session}"));
        world.hook(&payload);
    };
    for number in 0..CALLS {
        let name = format!("{session}.{number}.txt");
        let call = world.call("Bash", json!({ "command": format!("echo {name} > {name}") }));
        send(call.payload("PreToolUse", json!({})));
        world.put(&name, format!("{name}\n"));
        send(call.payload("PostToolUse", json!({ "tool_response": {} })));
    }
    send(world.payload("Stop", json!({ "last_assistant_message": "Done." })));
}

#[test]
fn each_of_many_sessions_keeps_its_own_changes() {
    let mut world = garden();
    turn(&mut world, "true");
    let sessions: Vec<String> = (0..SESSIONS).map(|number| format!("gardener-{number:02}")).collect();
    let start = Barrier::new(SESSIONS);
    thread::scope(|scope| {
        for session in &sessions {
            scope.spawn(|| {
                start.wait();
                work(&world, session);
            });
        }
    });

    let mut links = 0;
    for record in world.records() {
        let Some(link) = Link::of(&world, &record) else { continue };
        assert!(record["session"] == link.path.split('.').next().unwrap() && !link.is_unsure, "{record}");
        links += 1;
    }
    assert_eq!(links, SESSIONS * CALLS);

    let mut others = world.snapshot();
    others.retain(|path, _| !path.to_string_lossy().starts_with(&sessions[7]));
    exits(&world, 0, &["undo", "--session", &sessions[7]]);
    assert_eq!(world.snapshot(), others);
}
