//! A model that follows a script, behind the Responses API on loopback.

use std::sync::Arc;
use std::thread::JoinHandle;

use serde_json::{Value, json};
use tiny_http::{Header, Method, Response, Server};

pub struct Model {
    server: Arc<Server>,
    thread: JoinHandle<Vec<String>>,
}

/// A step that runs JavaScript, which is how Codex's default model reaches its tools.
pub fn script(code: &str) -> Value {
    json!({ "type": "custom_tool_call", "name": "exec", "input": code })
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

impl Model {
    /// Takes one step for each request. When there are no more, it ends each turn.
    pub fn start(steps: Vec<Value>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let listener = Arc::clone(&server);
        let thread = std::thread::spawn(move || {
            let mut heard = Vec::new();
            let mut known = 0;
            for mut request in listener.incoming_requests() {
                if *request.method() != Method::Post || request.url() != "/v1/responses" {
                    let _ = request.respond(Response::empty(404));
                    continue;
                }
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
                let items = body["input"].as_array().unwrap();
                let step = steps.get(heard.len()).cloned().unwrap_or_else(|| answer("Finished."));
                let stream = Response::from_string(events(heard.len(), step));
                heard.push(items[known..].iter().filter(|item| item["role"] != "assistant").map(text).collect());
                known = items.len();
                let header: Header = "content-type: text/event-stream".parse().unwrap();
                let _ = request.respond(stream.with_header(header));
            }
            heard
        });
        Self { server, thread }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// What the model was told after each step.
    pub fn stop(self) -> Vec<String> {
        self.server.unblock();
        self.thread.join().unwrap().into_iter().skip(1).collect()
    }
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
