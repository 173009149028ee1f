//! A Write over lines that the agent has not seen.

use std::fs;

use serde_json::json;

use crate::world::{Ran, World, code};

fn overwrite(prepare: impl FnOnce(&mut World)) -> Ran {
    let mut world = World::new();
    world.put("a.py", code(40));
    prepare(&mut world);
    world.write_call("a.py", "print(1)\n").before()
}

fn page(world: &World, start: usize, lines: usize) {
    let call = world.call("Read", json!({ "file_path": world.path("a.py") }));
    call.after(json!({ "file": { "startLine": start, "numLines": lines, "totalLines": 121 } })).silent();
}

fn transcribe(world: &World, record: serde_json::Value) {
    fs::write(world.root.join("transcript.jsonl"), format!("\u{feff}{record}\r\n\r\n")).unwrap();
}

#[test]
fn overwriting_what_this_agent_has_not_seen() {
    let unseen: [fn(&mut World); 9] = [
        |_| {},
        |world| page(world, 1, 60),
        |world| drop(world.bash("cat a.py | grep -n def")),
        |world| drop(world.bash("head -5 a.py")),
        |world| drop(world.bash("cat a.py | wc -l")),
        |world| {
            world.read("a.py");
            world.agent = Some("other".into());
        },
        |world| {
            world.bash("cat a.py");
            world.put("a.py", code(80));
        },
        |world| {
            let call = world.call("Bash", json!({ "command": "cat a.py" }));
            call.before();
            call.after(json!({ "stdout": code(40), "persistedOutputPath": "/somewhere" }));
        },
        |world| transcribe(world, json!({ "type": "user", "toolUseResult": { "originalFile": code(40) } })),
    ];
    unseen.into_iter().for_each(|prepare| overwrite(prepare).alarm("unread-overwrite", 2));
    let seen: [fn(&mut World); 12] = [
        |world| world.read("a.py"),
        |world| [1, 61].into_iter().for_each(|start| page(world, start, 60)),
        |world| drop(world.bash("cat -n a.py")),
        |world| drop(world.bash("cat a.py | grep -n ''")),
        |world| drop(world.bash("cat a.py | grep -n -A2 def")),
        |world| {
            let output: String = code(40).lines().zip(1..).map(|(line, n)| format!("a.py:{n}:{line}\n")).collect();
            transcribe(
                world,
                json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "content": output }] } }),
            );
        },
        |world| drop(world.bash("cat a.py; sed -i s/value/v/g a.py").told() + &world.bash("cat a.py").told()),
        |world| {
            world.read("a.py");
            world.bash("sed -i s/value/v/g a.py");
        },
        |world| {
            fs::remove_file(world.path("a.py")).unwrap();
            world.write("a.py", &code(40));
        },
        |world| drop(world.bash(&format!("cat > a.py <<'EOF'\n{}EOF", code(50)))),
        |world| transcribe(world, json!({ "attachment": { "content": { "file": { "content": code(40) } } } })),
        |world| drop(world.put("a.py", "small = True\n")),
    ];
    seen.into_iter().for_each(|prepare| overwrite(prepare).silent());
}
