//! What the scripts in `shims` have in common. Each runs inside its client, and passes events on to the hook.

use std::time::Duration;

use jsonc_parser::{JsonValue, ParseOptions};

use crate::agent::payload::Payload;
use crate::agent::table::Occasion;
use crate::model::event::{Ending, Overlap};

pub const EVENTS: &[(&str, Occasion)] = &[
    ("before", Occasion::Before),
    ("after", Occasion::After),
    ("stop", Occasion::Stop),
    ("interruption", Occasion::Interruption),
    ("compaction", Occasion::Compaction),
    ("end", Occasion::SessionEnd),
];

const HEADING: &str = "// hookguard for ";
const PROGRAM: &str = "const PROGRAM = ";

pub fn is_from(payload: &Payload<'_>, client: &str) -> bool {
    payload.fields.text("shim").is_some_and(|name| name == client)
}

/// A script names the model's message only if its client may leave a call without a closing event.
pub fn overlap(payload: &Payload<'_>) -> Overlap {
    Overlap::WithinMessage(payload.id("message_id").unwrap_or_default().into_owned())
}

pub fn ending(Payload { fields, response, .. }: &Payload<'_>) -> Ending<'static> {
    Ending {
        duration: fields.get("duration_ms").map(Duration::from_millis),
        failed: response.flag("failed"),
        output: response.text("output").unwrap_or_default().into_owned(),
        ..Ending::default()
    }
}

/// The script, made to start that program.
pub fn starting(script: &str, program: &str) -> String {
    let line = |line: &str| {
        if line.starts_with(PROGRAM) {
            format!("{PROGRAM}{};\n", serde_json::Value::from(program))
        } else {
            format!("{line}\n")
        }
    };
    script.lines().map(line).collect()
}

/// The program that a text starts, if it is one of the scripts, of any version.
pub fn program_in(text: &str) -> Option<String> {
    let literal = text.strip_prefix(HEADING)?.lines().find_map(|line| line.strip_prefix(PROGRAM))?;
    // A project's formatter may have changed the quotes.
    let value = jsonc_parser::parse_to_value(literal.trim_end().trim_end_matches(';'), &ParseOptions::default());
    let Ok(Some(JsonValue::String(program))) = value else { return None };
    Some(program.into_owned())
}
