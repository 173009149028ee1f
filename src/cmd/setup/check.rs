//! One line of `doctor`'s answer.

use serde::Serialize;

use super::agent::Agent;
use crate::report::terminal::Tone;

#[derive(Clone, PartialEq, Serialize)]
pub struct Check {
    pub name: &'static str,
    /// None for what concerns every client.
    pub agent: Option<Agent>,
    pub ok: bool,
    pub detail: String,
    /// Every failure has one.
    pub fix: Option<String>,
    /// It passes, but the user should know.
    #[serde(skip)]
    pub is_note: bool,
}

impl Check {
    pub fn ok(name: &'static str, detail: impl Into<String>) -> Self {
        Self { name, agent: None, ok: true, detail: detail.into(), fix: None, is_note: false }
    }

    pub fn note(name: &'static str, detail: impl Into<String>) -> Self {
        Self { is_note: true, ..Self::ok(name, detail) }
    }

    pub fn fail(name: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { ok: false, fix: Some(fix.into()), ..Self::ok(name, detail) }
    }

    pub fn of(self, agent: Agent) -> Self {
        Self { agent: Some(agent), ..self }
    }

    pub fn render(&self) -> String {
        let mark = if !self.ok {
            Tone::Bad.paint("FAIL")
        } else if self.is_note {
            Tone::Warn.paint("note")
        } else {
            Tone::Good.paint("ok  ")
        };
        let mut text = format!("{mark}  {:<10}  {}", self.name, self.detail);
        if let Some(fix) = &self.fix {
            text += &format!("\n{} {fix}", Tone::Strong.paint("Fix:"));
        }
        text.replace('\n', &format!("\n{:18}", "")) + "\n"
    }
}
