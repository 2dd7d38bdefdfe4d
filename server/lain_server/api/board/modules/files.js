// Each file that an agent holds, changed or analysed, with that agent's impact status for it.

import { h } from "./dom.js";
import { agentName, code, elsewhere, fileLink, heading, quiet } from "./parts.js";
import { ago } from "./words.js";

const FILES_SHOWN = 200;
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

export function filesPanel(board, filter, openPath) {
  if (board.rows.length === 0) return [heading("Files"), guidance(board)];
  const files = [...Map.groupBy(board.rows.filter(filter), (row) => row.path)];
  const isWorkedOn = ([, rows]) => rows.some((row) => row.claim || row.changed_at);
  const shown = files
    .sort((a, b) => isWorkedOn(b) - isWorkedOn(a) || a[0].localeCompare(b[0]))
    .slice(0, FILES_SHOWN);
  const count = shown.length < files.length ? `${shown.length} of ${files.length}` : files.length;
  const titles = ["File", "Agent", "Activity", "Impact"].map((title) => h("th", {}, title));
  const groups = shown.map(([path, rows]) => {
    const lines = rows.map((row, position) => line(board, row, position === 0 && rows.length));
    return h("tbody", { "data-key": path, class: path === openPath && "open" }, lines);
  });
  return [
    heading("Files", quiet(count)),
    groups.length > 0
      ? h("table", {}, h("thead", {}, h("tr", {}, titles)), groups)
      : h("p", { class: "empty" }, "No agent is on such a file. Enter draws its blast radius."),
  ];
}

function line(board, row, span) {
  const activity = [
    row.claim && (row.claim.intent === "read" ? "reads" : "holds"),
    row.changed_at && `changed ${ago(row.changed_at, board.now)}`,
  ];
  return h(
    "tr",
    {},
    span && h("th", { scope: "rowgroup", rowspan: span }, fileLink(board, row)),
    h("td", {}, agentName(row), " ", elsewhere(board, row.workspace)),
    h("td", { class: "quiet" }, activity.filter(Boolean).join(", ") || "looked"),
    h("td", {}, status(row)),
  );
}

function status({ status, gated }) {
  if (!gated) return quiet(status ? "not gated" : "–");
  const [tone, title] = STATUSES[status];
  return h("span", { class: `badge ${tone}`, title }, status);
}

function guidance(board) {
  const step = (command, effect) => [h("dt", {}, code(command)), h("dd", {}, effect)];
  if (board.agents.length > 0) {
    return h("p", { class: "empty" }, "Files appear as agents claim, change or analyse them.");
  }
  return h(
    "div",
    { class: "welcome" },
    h("h3", {}, board.workspace ? "No agents yet" : "No checkout is attached"),
    h("p", {}, "Agents appear here as they work. In your checkout, run:"),
    h(
      "dl",
      {},
      step("lain setup", ["Wires Claude Code, or with ", code("--agent"), " Codex or Gemini."]),
      step("lain doctor", "Finds out why an agent is missing."),
      step("lain demo", "Plays two agents colliding, in the terminal."),
    ),
    board.workspace &&
      h("p", {}, "To see any file's blast radius, type its path in the box above."),
  );
}
