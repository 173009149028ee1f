// hookguard for OpenCode. `hookguard install` writes this file anew, and `hookguard uninstall` removes it.
// It passes events on to hookguard and carries out the replies. If hookguard is missing or broken, every call goes on.

import { spawnSync } from "node:child_process";

const PROGRAM = "hookguard";

/**
 * @typedef {object} Reply
 * @property {string} [block] Why the call must not run, or the turn must go on.
 * @property {string} [model] What the model is to hear.
 * @property {string} [user] What the user is to see.
 */

/**
 * It waits for the reply, since `opencode run` may exit without awaiting a handler.
 * @param {object} payload
 * @returns {Reply}
 */
function send(payload) {
  try {
    const input = JSON.stringify({ shim: "opencode", client_pid: process.pid, ...payload });
    const { stdout } = spawnSync(PROGRAM, ["hook"], { input, encoding: "utf8", timeout: 30_000, windowsHide: true });
    return { ...JSON.parse(stdout || "{}") };
  } catch {
    return {};
  }
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Hookguard = async ({ client, directory }) => {
  /** @type {Map<string, string>} For each subagent's session, the main one. */
  const mainSessions = new Map();
  /** @type {Map<string, string>} For each session, the id of the message that began its turn. */
  const turns = new Map();
  /** @type {Set<string>} The sessions whose next message is hookguard's own, and begins no turn. */
  const sentBack = new Set();
  /** @type {Map<string, string>} For each session, the last text of the model's. */
  const answers = new Map();
  /** @type {Map<string, string | undefined>} For each running call, what the model is to hear with its result. */
  const running = new Map();
  /** @type {Map<string, string | undefined>} For each open question of permission, the call that waits for it. */
  const waiting = new Map();
  /** @type {Map<string | undefined, number>} For each call that had to wait, when it was let go. */
  const permitted = new Map();

  /** @param {string} message */
  function show(message) {
    if (process.argv.includes("run")) {
      console.error(message);
    } else {
      client.tui.showToast({ body: { message, variant: "warning", duration: 30_000 } }).catch(() => {});
    }
  }

  /**
   * @param {string} name
   * @param {string} session
   * @param {object} [fields]
   */
  function tell(name, session, fields) {
    const main = mainSessions.get(session);
    const ids = { session_id: main ?? session, agent_id: main && session, turn_id: turns.get(main ?? session) };
    const reply = send({ hook_event_name: name, cwd: directory, ...ids, ...fields });
    if (reply.user) show(reply.user);
    return reply;
  }

  /**
   * Returns what the model is to hear.
   * @param {{ tool: string, sessionID: string, callID: string }} call
   * @param {unknown} input
   * @param {{ failed: boolean, output?: string }} response
   */
  function close({ tool, sessionID, callID }, input, response) {
    const earlier = running.get(callID);
    const start = permitted.get(callID);
    running.delete(callID);
    permitted.delete(callID);
    const fields = { tool_name: tool, tool_use_id: callID, tool_input: input, tool_response: response };
    const { model } = tell("after", sessionID, { ...fields, duration_ms: start && Date.now() - start });
    return [earlier, model].filter(Boolean).join("\n");
  }

  /** @param {string} session */
  function stop(session) {
    const { block } = tell("stop", session, { last_assistant_message: answers.get(session) });
    answers.delete(session);
    if (block) {
      sentBack.add(session);
      const prompt = client.session.promptAsync({ path: { id: session }, body: { parts: [{ type: "text", text: block }] } });
      prompt.catch(() => sentBack.delete(session));
    }
  }

  return {
    "chat.message": async ({ sessionID }, { message }) => {
      if (!sentBack.delete(sessionID)) turns.set(sessionID, message.id);
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const { block, model } = tell("before", sessionID, { tool_name: tool, tool_use_id: callID, tool_input: args });
      if (block) throw new Error(block);
      running.set(callID, model);
    },
    "tool.execute.after": async (call, result) => {
      // The result of an MCP tool has `content` in place of `output`.
      const { output, content, metadata } = /** @type {Partial<typeof result> & { content?: object[] }} */ (result ?? {});
      const text = close(call, call.args, { failed: (metadata?.exit ?? 0) !== 0, output });
      if (text && Array.isArray(content)) content.push({ type: "text", text });
      else if (text && result) result.output = `${output}\n\n${text}`;
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      answers.set(sessionID, text);
    },
    event: async ({ event }) => {
      // The plugin's own type lacks the events that the client sends today.
      const { type, properties } = /** @type {import("@opencode-ai/sdk/v2").Event} */ (event);
      if (type === "session.created" && properties.info.parentID) {
        const { id, parentID } = properties.info;
        mainSessions.set(id, mainSessions.get(parentID) ?? parentID);
      } else if (type === "message.part.updated") {
        // A call that fails has no other closing event.
        const { part } = properties;
        if (part.type === "tool" && part.state.status === "error" && running.has(part.callID)) {
          close(part, part.state.input, { failed: true });
        }
      } else if (type === "permission.asked") {
        waiting.set(properties.id, properties.tool?.callID);
      } else if (type === "permission.replied") {
        permitted.set(waiting.get(properties.requestID), Date.now());
        waiting.delete(properties.requestID);
      } else if (type === "session.idle") {
        stop(properties.sessionID);
      } else if (type === "session.compacted") {
        tell("compaction", properties.sessionID);
      }
    },
    dispose: async () => {
      for (const session of turns.keys()) {
        if (!mainSessions.has(session)) tell("end", session);
      }
    },
  };
};
