// lain's plugin for OpenCode. It hands each tool call to the hook script, under the event names that
// the other clients use, and acts on the answer. Any failure lets the call go on.

import { execFile } from "node:child_process";

const HOOK_TIMEOUT_MS = 5000;
const WATCHED = /^(edit|write|apply_patch|bash|lain_.*)$/;
const READING = /^(read|grep)$/;

/** `wiring` has the commands that `lain setup` recorded: `hook` and `mcp`. */
export function connect({ client, directory }, wiring) {
  const sessions = new Map();
  const openCalls = new Map();

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, { id, queue: Promise.resolve() });
    return sessions.get(id);
  }

  /** A session that was resumed is not announced, so its parent has to be asked for. */
  async function windowOf(session) {
    session.info ??= await client.session.get({ path: { id: session.id } }).then(
      (answer) => answer.data ?? {},
      () => ({}),
    );
    return session.info.parentID ? windowOf(sessionOf(session.info.parentID)) : session;
  }

  /** OpenCode does not wait for event handlers, so each session's events are kept in order here. */
  function tell(session, event, fields = {}) {
    session.queue = session.queue.then(async () => {
      const window = await windowOf(session);
      const subagent = window === session ? {} : { agent_id: session.id, agent_type: session.agent };
      const name = event === "Stop" && window !== session ? "SubagentStop" : event;
      const common = { hook_event_name: name, session_id: window.id, cwd: directory };
      const answer = await run(wiring.hook, { ...common, ...subagent, ...fields });
      if (answer.systemMessage) show(answer.systemMessage);
      return { denial: answer.reason, context: answer.hookSpecificOutput?.additionalContext };
    });
    return session.queue;
  }

  function show(message) {
    const body = { message, variant: "warning", duration: 15000 };
    client.tui.showToast({ body }).catch(() => {});
  }

  /** The turn has ended. What is still broken starts another, with the same agent and model. */
  async function finish(session) {
    if (!session.endedByModel) return void (await tell(session, "Interrupt"));
    session.endedByModel = false;
    const { context } = await tell(session, "Stop", { stop_hook_active: session.keptGoing });
    if (!context) return;
    const { agent, model, variant } = session;
    const body = { agent, model, variant, parts: [{ type: "text", text: context }] };
    session.keptGoingBy = context;
    const answer = await client.session.prompt({ path: { id: session.id }, body }).catch(() => ({}));
    session.lastWords = textOf(answer.data?.parts ?? []);
  }

  async function finished(session) {
    for (let last; last !== session.finishing; ) await (last = session.finishing);
  }

  return {
    async config(config) {
      config.mcp = { lain: { type: "local", command: wiring.mcp }, ...config.mcp };
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = (await windowOf(sessionOf(sessionID))).id;
    },

    async "chat.message"({ sessionID, variant }, { message, parts }) {
      const session = sessionOf(sessionID);
      const prompt = textOf(parts);
      Object.assign(session, { agent: message.agent, model: message.model, variant });
      session.keptGoing = prompt === session.keptGoingBy;
      if (session.keptGoing) return;
      const told = [];
      if (!session.hasStarted && (await windowOf(session)) === session) {
        session.hasStarted = true;
        told.push(await tell(session, "SessionStart"));
      }
      told.push(await tell(session, "UserPromptSubmit", { prompt }));
      const text = told.flatMap(({ context }) => context ?? []).join("\n");
      if (text && parts.length) {
        const place = { id: `${parts.at(-1).id}lain`, sessionID, messageID: message.id };
        parts.push({ ...place, type: "text", text, synthetic: true });
      }
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      if (!WATCHED.test(tool)) return;
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const { denial } = await tell(sessionOf(sessionID), "PreToolUse", call);
      if (denial) throw new Error(denial);
      openCalls.set(callID, call);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      openCalls.delete(callID);
      if (typeof result?.output !== "string") return; // An MCP tool's result has another shape.
      if (tool === "task" && sessions.has(result.metadata?.sessionId)) {
        const subagent = sessionOf(result.metadata.sessionId);
        await finished(subagent);
        if (subagent.lastWords) result.output += `\n\nAfter lain's check: ${subagent.lastWords}`;
        subagent.lastWords = "";
      }
      if (!WATCHED.test(tool) && !READING.test(tool)) return;
      const { context } = await tell(sessionOf(sessionID), "PostToolUse", {
        tool_name: tool,
        tool_input: args,
        tool_use_id: callID,
        tool_response: { output: result.output, exit: result.metadata?.exit },
      });
      if (context) result.output += `\n\n${context}`;
    },

    async event({ event: { type, properties } }) {
      const { info, part } = properties ?? {};
      const session = sessions.get(properties?.sessionID ?? info?.sessionID ?? info?.id);
      if (!session) return;
      if (type === "message.updated" && info.role === "assistant") {
        session.endedByModel = Boolean(info.finish) && info.finish !== "tool-calls" && !info.error;
      } else if (part?.state?.status === "error" && openCalls.has(part.callID)) {
        tell(session, "PostToolUseFailure", openCalls.get(part.callID));
        openCalls.delete(part.callID);
      } else if (type === "session.idle") {
        session.finishing = finish(session);
      } else if (type === "session.compacted") {
        tell(session, "SessionStart", { source: "compact" });
      } else if (type === "session.deleted" && session.hasStarted) {
        session.hasStarted = false;
        tell(session, "SessionEnd");
      }
    },

    async dispose() {
      for (const session of sessions.values()) {
        await finished(session);
        if (session.hasStarted) await tell(session, "SessionEnd");
      }
    },
  };
}

function textOf(parts) {
  const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
  return typed.map((part) => part.text).join("\n");
}

function run([program, ...words], payload) {
  return new Promise((resolve) => {
    const child = execFile(program, words, { timeout: HOOK_TIMEOUT_MS }, (_, out) => resolve(out));
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((printed) => JSON.parse(printed || "{}"))
    .catch(() => ({}));
}
