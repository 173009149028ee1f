//! A model that follows a script, behind the Messages API on loopback.

use std::sync::Arc;
use std::thread::JoinHandle;

use serde_json::{Value, json};
use tiny_http::{Header, Method, Response, Server};

pub struct Model {
    server: Arc<Server>,
    thread: JoinHandle<Vec<String>>,
}

/// One turn of the script.
pub fn tool(name: &str, input: Value) -> Value {
    json!({ "name": name, "input": input })
}

/// A command for the system's main shell.
pub fn shell(bash: &str, powershell: &str) -> Value {
    if cfg!(windows) {
        tool("PowerShell", json!({ "command": powershell }))
    } else {
        tool("Bash", json!({ "command": bash }))
    }
}

impl Model {
    /// Makes one tool call a turn, and ends the conversation when there are no more.
    pub fn start(script: Vec<Value>) -> Self {
        Self::serve("/v1/messages", move |body, heard| {
            // The client's side requests, such as for a title, offer no tools.
            let is_turn = body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
            let stream = events(heard.len(), script.get(heard.len()).filter(|_| is_turn));
            heard.extend(is_turn.then(|| news(body)));
            stream
        })
    }

    /// `answer` gives the events, or one JSON object, for each request to the path, and notes what the model has heard.
    pub fn serve(
        path: &'static str,
        mut answer: impl FnMut(&Value, &mut Vec<String>) -> String + Send + 'static,
    ) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let listener = Arc::clone(&server);
        let thread = std::thread::spawn(move || {
            let mut heard = Vec::new();
            for mut request in listener.incoming_requests() {
                if *request.method() != Method::Post || request.url().split('?').next() != Some(path) {
                    let _ = request.respond(Response::empty(404));
                    continue;
                }
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
                let text = answer(&body, &mut heard);
                let kind = if text.starts_with('{') { "application/json" } else { "text/event-stream" };
                let header = Header::from_bytes("content-type", kind).unwrap();
                let _ = request.respond(Response::from_string(text).with_header(header));
            }
            heard
        });
        Self { server, thread }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// What the model was told after each turn.
    pub fn stop(self) -> Vec<String> {
        self.server.unblock();
        self.thread.join().unwrap().into_iter().skip(1).collect()
    }
}

/// All text since the model last spoke.
pub fn news(request: &Value) -> String {
    fn text(value: &Value) -> String {
        match value {
            Value::String(text) => format!("{text}\n"),
            Value::Array(blocks) => blocks.iter().map(text).collect(),
            Value::Object(_) => text(&value["content"]) + &text(&value["text"]),
            _ => String::new(),
        }
    }
    let messages = request["messages"].as_array().unwrap();
    messages.rsplit(|message| message["role"] == "assistant").take(1).flatten().map(text).collect()
}

fn events(turn: usize, call: Option<&Value>) -> String {
    let (block, delta, reason) = match call {
        Some(call) => (
            json!({ "type": "tool_use", "id": format!("toolu_{turn}"), "name": call["name"], "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": call["input"].to_string() }),
            "tool_use",
        ),
        None => {
            (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": "Finished." }), "end_turn")
        }
    };
    let usage = json!({ "input_tokens": 10, "output_tokens": 10 });
    let message =
        json!({ "id": format!("msg_{turn}"), "role": "assistant", "model": "script", "content": [], "usage": usage });
    let events = [
        ("message_start", json!({ "message": message })),
        ("content_block_start", json!({ "index": 0, "content_block": block })),
        ("content_block_delta", json!({ "index": 0, "delta": delta })),
        ("content_block_stop", json!({ "index": 0 })),
        ("message_delta", json!({ "delta": { "stop_reason": reason }, "usage": usage })),
        ("message_stop", json!({})),
    ];
    let event = |(name, mut data): (&str, Value)| {
        data["type"] = json!(name);
        format!("event: {name}\ndata: {data}\n\n")
    };
    events.map(event).concat()
}
