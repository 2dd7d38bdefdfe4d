// Each file that an agent holds, changed or analysed, with that agent's impact status for it.

import { h, lazy, list } from "./dom.js";
import { colourOf } from "./model.js";
import { agentName, code, elsewhere, fileLink, lineCounts, quiet, tabs } from "./parts.js";
import { ago } from "./words.js";

const FILES_SHOWN = 300;
const TITLES = ["File", "Agent", "Activity", "Impact"];
const STATUSES = {
  analyzed: ["good", "The agent has seen what depends on this file."],
  unanalyzed: ["plain", "The agent has no current evidence of what depends on this file."],
  insufficient_evidence: [
    "warn",
    "No static dependent was found, and the other checks are not made.",
  ],
  needs_smoke: ["note", "No check found a dependent. The smoke command should run."],
  needs_broad_smoke: ["warn", "A check found a hidden link. `lain smoke --broad` should run."],
  stale: ["warn", "Someone else changed the file, or added a dependent, since the evidence."],
};

export function filesPanel(board, filter, open) {
  const findings = board.forecast_count;
  if (board.rows.length === 0) return [tabs("files", { findings }), guidance(board)];
  const files = [...Map.groupBy(board.rows.filter(filter), fileKey)];
  // Files with a loss or a break come first, then those that several agents work on.
  const troubled = new Set(
    [...board.losses, ...board.breaks.flatMap((it) => [it, ...it.sites])].map(fileKey),
  );
  const rank = (rows) => Math.min(rows.filter((row) => row.claim || row.changed_at).length, 2);
  const shown = files
    .map(([key, rows]) => [key, rows, troubled.has(key) ? 3 : rank(rows)])
    .sort((a, b) => b[2] - a[2] || (a[0] < b[0] ? -1 : 1))
    .slice(0, FILES_SHOWN);
  const count = shown.length < files.length ? `${shown.length} of ${files.length}` : files.length;
  const head = lazy("", [], () =>
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        TITLES.map((title) => h("th", {}, title)),
      ),
    ),
  );
  const openKey = open && `${open.radius?.path ?? open.path}\n${open.root}`;
  const groups = shown.map(([key, rows]) => {
    const looks = rows.map((row) => [
      [row.name, colourOf(row.agent_id), activity(board, row), row.status],
      [row.change?.added, row.change?.removed],
    ]);
    return lazy(key, [looks, key === openKey, board.workspace], () => {
      const lines = rows.map((row, position) => line(board, row, position === 0 && rows.length));
      return h("tbody", { class: key === openKey && "open" }, lines);
    });
  });
  return [
    tabs("files", { files: count, findings }),
    groups.length > 0
      ? list("table", {}, [head, ...groups])
      : h("p", { class: "empty" }, "No agent is on such a file. Enter draws its blast radius."),
  ];
}

function fileKey({ path, workspace }) {
  return `${path}\n${workspace}`;
}

function activity(board, { claim, change, changed_at }) {
  const held = claim && (claim.intent === "read" ? "reads" : "holds");
  const changed = changed_at && `${change ? "" : "changed "}${ago(changed_at, board.now)}`;
  return (held && change ? held : [held, changed].filter(Boolean).join(", ")) || "looked";
}

function line(board, row, span) {
  const file = span && [fileLink(board, row), elsewhere(board, row.workspace)];
  return h(
    "tr",
    {},
    span && h("th", { scope: "rowgroup", rowspan: span }, file),
    h("td", {}, agentName(row)),
    h("td", {}, row.change && [lineCounts([row.change]), " "], quiet(activity(board, row))),
    h("td", {}, status(row)),
  );
}

function status({ status, gated }) {
  if (!gated) return quiet(status ? "not gated" : "–");
  const [tone, title] = STATUSES[status];
  return h("span", { class: tone === "plain" ? "quiet" : `badge ${tone}`, title }, status);
}

function guidance(board) {
  const step = (command, effect) => [h("dt", {}, code(command)), h("dd", {}, effect)];
  if (board.agents.length > 0) {
    return h("p", { class: "empty" }, "Files appear as agents claim, change or analyse them.");
  }
  return h(
    "div",
    { class: "welcome" },
    h("h3", {}, board.workspace ? "No agents are at work" : "No checkout is attached"),
    h("p", {}, "Agents appear here as they work. In your checkout, run:"),
    h(
      "dl",
      {},
      step("lain setup", ["Wires Claude Code, or with ", code("--agent"), " another client."]),
      step("lain doctor", "Finds out why an agent is missing."),
      step("lain demo", "Plays two agents colliding, in the terminal."),
    ),
    board.workspace &&
      h("p", {}, "To see any file's blast radius, type its path in the box above."),
  );
}
