//! PreToolUse of any tool: begin the turn, check space, and open the call.

use super::Hook;
use super::recheck::Cause;
use crate::agent::claude::payload::Tool;
use crate::host::env;
use crate::store::session::calls::{Call, Opening, Pending};

impl Hook<'_> {
    pub fn before(&mut self) {
        let (payload, tool) = (self.payload, self.payload.tool());
        if self.session.begin_turn(&payload.prompt) {
            if payload.agent.is_empty() {
                self.close_leftovers("");
            }
            self.recheck(Cause::BetweenTurns);
        }
        if payload.agent.is_empty() {
            self.session.notes(None, true).into_iter().for_each(|note| self.reply.warn(note));
        }
        if payload.may_write_unseen() {
            self.session.unwatched_tool().set();
        }
        let (temp, target) = (env::client_temp(), (tool == Tool::File).then(|| payload.target()).flatten());
        let (temp_free, lows) = self.check_space(&temp, target.as_deref());
        if lows.is_empty() && !matches!(tool, Tool::File | Tool::Shell) {
            return;
        }
        let call = self.session.call(&payload.id);
        let opening = call.open().ok();
        lows.iter().filter(|_| opening.is_some()).for_each(|low| self.warn_of_space(low));
        let pending = Pending {
            id: payload.id.to_string(),
            session: payload.session.to_string(),
            agent: payload.agent.to_string(),
            project: self.project.to_string_lossy().into_owned(),
            tool: payload.tool_name.to_string(),
            at: self.now,
            temp_free,
            ..Pending::default()
        };
        match (tool, target, opening) {
            (_, Some(target), opening) if !self.ignores(&target) => self.before_file(&target, &call, opening, pending),
            (Tool::Shell, _, Some(opening)) => self.before_shell(&call, opening, pending),
            _ => {}
        }
    }

    pub fn leave_pending(&self, call: &Call, opening: Opening, pending: &Pending) -> bool {
        let described = opening.describe(pending);
        if !described {
            call.unstage(&pending.files);
        }
        described
    }
}
