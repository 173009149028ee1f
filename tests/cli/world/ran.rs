//! What a program printed, and assertions on a hook's reply.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

#[derive(Debug, Default)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }

    fn field(&self, pointer: &str) -> String {
        if self.out.is_empty() {
            String::new()
        } else {
            self.json().pointer(pointer).and_then(Value::as_str).unwrap_or("").into()
        }
    }

    /// What the model hears of a hook's reply.
    pub fn told(&self) -> String {
        self.field("/hookSpecificOutput/additionalContext") + if self.status == 2 { &self.err } else { "" }
    }

    /// What the user sees of it.
    pub fn shown(&self) -> String {
        self.field("/systemMessage")
    }

    #[track_caller]
    pub fn silent(&self) {
        assert_eq!((self.status, &*self.out, &*self.err), (0, "", ""));
    }

    /// No alarm; receipts may be there.
    #[track_caller]
    pub fn calm(&self) {
        assert!(self.status == 0 && self.shown().is_empty(), "{self:?}");
        assert!(self.told().lines().all(|line| line.starts_with("hookguard receipt: ")), "{self:?}");
    }

    /// The user alone heard that work was removed; receipts may be there.
    #[track_caller]
    pub fn removed(&self) {
        assert!(!self.shown().is_empty(), "wanted a notice: {self:?}");
        self.blameless();
    }

    /// The same, or nothing at all.
    #[track_caller]
    pub fn blameless(&self) {
        let has_only_notices = self.shown().lines().all(|line| line.starts_with("hookguard removed: "));
        assert!(self.status == 0 && has_only_notices, "{self:?}");
        assert!(self.told().lines().all(|line| line.starts_with("hookguard receipt: ")), "{self:?}");
    }

    /// All that was said before a call, which went ahead, and after it.
    #[track_caller]
    pub fn and(self, after: Self) -> Self {
        assert_eq!((self.status, &*self.err), (0, ""));
        if self.out.is_empty() {
            return after;
        }
        let both = |one: String, other: String| format!("{one}\n{other}").trim().to_owned();
        let told = json!({ "additionalContext": both(self.told(), after.told()) });
        let reply = json!({ "hookSpecificOutput": told, "systemMessage": both(self.shown(), after.shown()) });
        Self { out: reply.to_string(), ..after }
    }

    /// The user alone heard that something is not covered, and why.
    #[track_caller]
    pub fn uncovered(&self, why: &str) {
        let is_said = self.shown().starts_with("hookguard uncovered: ") && self.shown().contains(why);
        assert!(self.status == 0 && is_said && self.told().is_empty(), "{self:?}");
    }

    /// Both the model and the user heard this rule, with this exit status.
    #[track_caller]
    pub fn alarm(&self, rule: &str, status: i32) {
        let label = format!("hookguard {rule}: ");
        assert!(
            self.status == status && self.told().contains(&label) && self.shown().contains(&label),
            "wanted {rule}: {self:?}"
        );
    }
}
