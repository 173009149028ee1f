//! A model that follows a script, behind the Responses API on loopback.

use serde_json::{Value, json};

use crate::model::Model;

/// Without this line, Codex leaves a script behind after some seconds, which on a busy machine is too soon.
const WAIT_FOR_THE_END: &str = r#"// @exec: {"yield_time_ms": 120000}"#;

/// A step that runs JavaScript, which is how Codex's default model reaches its tools.
pub fn script(code: &str) -> Value {
    json!({ "type": "custom_tool_call", "name": "exec", "input": format!("{WAIT_FOR_THE_END}\n{code}") })
}

/// The JavaScript that applies a patch.
pub fn patch_call(body: &str) -> String {
    format!("await tools.apply_patch({})", json!(format!("*** Begin Patch\n{body}*** End Patch\n")))
}

pub fn patch(body: &str) -> Value {
    script(&format!("text({})", patch_call(body)))
}

pub fn shell(command: &str) -> Value {
    script(&format!("text(await tools.exec_command({}))", json!({ "cmd": command })))
}

/// A step that ends the turn.
pub fn answer(text: &str) -> Value {
    json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
}

/// Takes one step for each request. When there are no more, it ends each turn.
pub fn start(steps: Vec<Value>) -> Model {
    let mut known = 0;
    Model::serve("/v1/responses", move |body, heard| {
        let number = heard.len();
        let items = body["input"].as_array().unwrap();
        heard.push(items[known..].iter().filter(|item| item["role"] != "assistant").map(text).collect());
        known = items.len();
        events(number, steps.get(number).cloned().unwrap_or_else(|| answer("Finished.")))
    })
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(parts) => parts.iter().map(text).collect(),
        Value::Object(_) => ["output", "content", "text"].iter().map(|key| text(&value[key])).collect(),
        _ => String::new(),
    }
}

fn events(number: usize, mut item: Value) -> String {
    if item["name"].is_string() {
        item["call_id"] = json!(format!("call_{number}"));
    }
    let response = json!({ "id": format!("response_{number}") });
    let events = [
        json!({ "type": "response.created", "response": response }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": response }),
    ];
    events.map(|event| format!("data: {event}\n\n")).concat()
}
