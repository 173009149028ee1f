// hookguard for Pi. `hookguard install` writes this file anew, and `hookguard uninstall` removes it.
// It passes events on to hookguard and carries out the replies. If hookguard is missing or broken, every call goes on.

import { spawnSync } from "node:child_process";

const PROGRAM = "hookguard";

/**
 * @typedef {import("@earendil-works/pi-coding-agent").ExtensionContext} Context
 *
 * @typedef {object} Reply
 * @property {string} [block] Why the call must not run, or the turn must go on.
 * @property {string} [ask] What the user has to agree to before the call runs.
 * @property {string} [model] What the model is to hear.
 * @property {string} [user] What the user is to see.
 */

/**
 * @param {object} payload
 * @returns {Reply}
 */
function send(payload) {
  try {
    const input = JSON.stringify({ shim: "pi", client_pid: process.pid, ...payload });
    const { stdout } = spawnSync(PROGRAM, ["hook"], { input, encoding: "utf8", timeout: 30_000, windowsHide: true });
    return { ...JSON.parse(stdout || "{}") };
  } catch {
    return {};
  }
}

/** @param {readonly { type: string, text?: string }[]} content */
function textOf(content) {
  return content.map((part) => part.text ?? "").join("\n");
}

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function hookguard(pi) {
  /** @type {string | undefined} */
  let turn;
  /** The number of the model's latest message in the turn. */
  let message = "";
  /** The last text of the model's. */
  let answer = "";
  /** @type {Map<string, string | undefined>} For each running call, what the model is to hear with its result. */
  const running = new Map();

  /**
   * @param {string} name
   * @param {Context} context
   * @param {object} [fields]
   */
  function tell(name, { cwd, hasUI, sessionManager, ui }, fields) {
    const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() };
    const reply = send({ hook_event_name: name, cwd, turn_id: turn, is_unattended: !hasUI, ...session, ...fields });
    if (reply.user && hasUI) ui.notify(reply.user, "warning");
    else if (reply.user) console.error(reply.user);
    return reply;
  }

  pi.on("before_agent_start", (_, { sessionManager }) => {
    // A second copy of this file, such as a project's, arrives at the same id.
    turn = `${sessionManager.getSessionId()}-${sessionManager.getEntries().length}`;
  });

  pi.on("turn_start", ({ turnIndex }) => {
    message = String(turnIndex);
  });

  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    const fields = { tool_name: toolName, tool_use_id: toolCallId, tool_input: input, message_id: message };
    const { block, ask, model } = tell("before", context, fields);
    if (block) return { block: true, reason: block };
    if (ask && !(await context.ui.confirm("Run this command?", ask))) {
      return { block: true, reason: `${ask} The user refused it.` };
    }
    running.set(toolCallId, model);
    return undefined;
  });

  pi.on("tool_result", ({ toolName, toolCallId, input, content, isError, structuredContent }, context) => {
    const earlier = running.get(toolCallId);
    running.delete(toolCallId);
    const response = { failed: isError, output: textOf(content) };
    const fields = { tool_name: toolName, tool_use_id: toolCallId, tool_input: input, tool_response: response };
    const text = [earlier, tell("after", context, fields).model].filter(Boolean).join("\n");
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  });

  pi.on("agent_end", ({ messages }) => {
    const last = messages.at(-1);
    answer = last?.role === "assistant" ? textOf(last.content) : "";
  });

  pi.on("agent_before_settle", ({ outcome, entries }, context) => {
    const { block } = tell(outcome === "completed" ? "stop" : "interruption", context, { last_assistant_message: answer });
    if (!block) return undefined;
    return {
      continue: true,
      entries: [...entries, { type: "custom_message", customType: "hookguard", content: block, display: false }],
    };
  });

  pi.on("agent_settled", ({ aborted }, context) => {
    if (aborted) tell("interruption", context);
  });

  pi.on("session_compact", (_, context) => {
    tell("compaction", context);
  });

  pi.on("session_shutdown", (_, context) => {
    if (turn) tell("end", context);
  });
}
