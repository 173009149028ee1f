//! Whether Codex would run a hook, by what its `config.toml` records of the user's review. This only ever reads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};

use super::settings::{self, SESSION_END_TIMEOUT};
use crate::agent::settings::{Entry, Position};
use crate::host::file;
use crate::model::hash::Hash;
use crate::model::lines::line_at;
use crate::model::path::show;
use crate::model::text::Text;

const MAX_CONFIG: u64 = 16 << 20;
/// In seconds.
const DEFAULT_TIMEOUT: u64 = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Given,
    /// It was never reviewed, or has changed or moved since.
    Missing,
    Disabled,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    features: Features,
    hooks: Hooks,
}

#[derive(Default, Deserialize)]
struct Features {
    hooks: Option<bool>,
    codex_hooks: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hooks {
    state: BTreeMap<String, Review>,
}

#[derive(Deserialize)]
struct Review {
    trusted_hash: Option<String>,
    enabled: Option<bool>,
}

impl Config {
    pub fn path() -> anyhow::Result<PathBuf> {
        Ok(settings::home()?.join("config.toml"))
    }

    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let bytes = match file::read(path, MAX_CONFIG) {
            Err(error) if file::is_absent(&error) => return Ok(Self::default()),
            read => read.with_context(|| show(path))?,
        };
        let text = Text::decode(&bytes).body;
        // The parser's own display would quote the line, which may hold a key.
        toml::from_str(&text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start.min(text.len()));
            anyhow!("{}: line {} is not valid", show(path), line_at(&text, offset))
        })
    }

    pub fn turns_hooks_off(&self) -> bool {
        self.features.hooks.or(self.features.codex_hooks) == Some(false)
    }

    pub fn trust(&self, file: &Path, entry: &Entry) -> Trust {
        let Position { group, handler } = entry.position;
        let key = format!("{}:{}:{group}:{handler}", file.display(), snake_case(&entry.event));
        match self.hooks.state.get(&key) {
            Some(review) if review.enabled == Some(false) => Trust::Disabled,
            Some(review) if review.trusted_hash == Some(fingerprint(entry)) => Trust::Given,
            _ => Trust::Missing,
        }
    }
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// The hash of the entry as Codex understands it, written as JSON with sorted keys.
fn fingerprint(entry: &Entry) -> String {
    let field = |name: &str| entry.handler.fields.get(name).filter(|value| !value.is_null());
    let mut timeout = field("timeout").and_then(Value::as_u64).unwrap_or(DEFAULT_TIMEOUT);
    if entry.event == "SessionEnd" {
        timeout = timeout.min(SESSION_END_TIMEOUT.into());
    }
    let mut handler = json!({
        "type": "command",
        "command": entry.handler.command,
        "timeout": timeout,
        "async": field("async").and_then(Value::as_bool).unwrap_or(false),
    });
    for name in ["statusMessage", "additionalContextLimit"] {
        if let Some(value) = field(name) {
            handler[name] = value.clone();
        }
    }
    let mut identity = json!({ "event_name": snake_case(&entry.event), "hooks": [handler] });
    if let Some(matcher) = &entry.matcher.0
        && entry.event != "Stop"
    {
        identity["matcher"] = json!(matcher);
    }
    identity.sort_all_objects();
    format!("sha256:{}", Hash::of(identity.to_string().as_bytes()))
}
