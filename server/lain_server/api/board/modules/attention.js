// What a person should see first, until it is settled: problems, losses, breaks and conflicts.

import { h } from "./dom.js";
import { colourOf } from "./model.js";
import { agentName, button, elsewhere, fileLink, hasFile, quiet, sentence } from "./parts.js";
import { ago, counted } from "./words.js";

const LINKS_SHOWN = 4;
const ITEMS_IN_SIGHT = 4;
const CONFLICTS = {
  conflict: ["warn", "Conflict", " wanted "],
  waiting: ["plain", "Waiting", " queued for "],
  overrode: ["bad", "Overrode", " went ahead on "],
};

/** One item for each cause, however many files it touched. */
export function unsettled(board) {
  const grouped = (rows, keyOf) => [...Map.groupBy(rows, keyOf).values()];
  const merging = board.forecast.filter((each) => each.kind === "break");
  return {
    problem: board.problems,
    loss: grouped(board.losses, (it) => [it.workspace, it.victim_id, it.writer_id].join()),
    break: merging.length > 0 ? [...board.breaks, merging] : board.breaks,
    conflict: grouped(board.conflicts, (it) =>
      [it.workspace, it.agent_id, it.event, it.detail].join(),
    ),
  };
}

/** Everything that `attention` draws from. */
export function attentionInputs({ board, failure, notice }) {
  if (!board) return [failure, notice];
  const ages = [board.losses, board.breaks, board.conflicts].flat().map((it) => it.ts_unix);
  return [
    [failure, notice, unsettled(board), board.caveats],
    [board.workspace, board.checkouts, board.patterns],
    board.agents.map((agent) => agent.agent_id + colourOf(agent.agent_id)),
    ages.map((moment) => ago(moment, board.now)),
  ];
}

export function attention({ board, failure, notice }) {
  const all = board && unsettled(board);
  const stale = board && " This may be out of date.";
  const items = [
    failure && item("bad", "Offline", "offline", [sentence(failure), stale]),
    notice && item("plain", "Note", "notice", notice),
    all?.problem.map((problem) => item("bad", "Problem", problem, sentence(problem))),
    all?.loss.map((losses) => loss(board, losses)),
    all?.break.map((cause) => (Array.isArray(cause) ? onMerging : broken)(board, cause)),
    all?.conflict.map((events) => conflict(board, events)),
    board?.caveats.map((caveat) => item("plain", "Unchecked", caveat, sentence(caveat))),
  ]
    .flat()
    .filter(Boolean);
  return items.length > 0 && [items.length > ITEMS_IN_SIGHT && tally(all), h("ul", {}, items)];
}

function tally(all) {
  const counts = Object.entries(all)
    .filter(([, items]) => items.length > 0)
    .map(([kind, items]) => counted(items.length, kind, kind === "loss" ? "losses" : undefined));
  return h("div", { class: "heading" }, h("h2", {}, "Not settled"), quiet(counts.join(", ")));
}

/** Names a loss's files for the buttons that act on them. */
export function lossActions(losses, { canDismiss }) {
  const [{ workspace, victim_id, victim }] = losses;
  const paths = [...new Set(losses.map((each) => each.path))];
  const data = { "data-loss": JSON.stringify({ root: workspace, victim: victim_id, paths }) };
  const whose = `the lost lines of ${victim || "a person"}`;
  return [
    button("Bring back…", "recover", { ...data, "aria-label": `Bring back ${whose}` }),
    canDismiss && button("Dismiss", "dismiss", { ...data, "aria-label": `Dismiss ${whose}` }),
  ];
}

export function lossWords(losses) {
  const [{ victim_id, victim, writer_id, writer }] = losses;
  const lines = losses.reduce((sum, each) => sum + each.lines, 0);
  return [
    writer ? agentName({ agent_id: writer_id, name: writer }) : "A person or a tool",
    ` overwrote ${counted(lines, "line")} by `,
    victim ? agentName({ agent_id: victim_id, name: victim }) : "a person or a tool",
  ];
}

function loss(board, losses) {
  const [first] = losses;
  const files = [...new Map(losses.map((each) => [each.path, each])).values()];
  const where = [links(files, (file) => fileLink(board, file)), elsewhere(board, first.workspace)];
  return item(
    "bad",
    "Loss",
    [first.workspace, first.victim_id, first.writer_id].join(),
    [lossWords(losses), " in ", where, ". ", quiet(ago(first.ts_unix, board.now))],
    lossActions(losses, { canDismiss: true }),
  );
}

function broken(board, cause) {
  const isSure = cause.sites.some((site) => site.certainty === "broken");
  const groups = Map.groupBy(cause.sites, (it) =>
    [it.agent_id || it.certainty, it.workspace].join(),
  );
  const uses = [...groups.values()].map((sites) => {
    const [first] = sites;
    const unowned = first.certainty === "broken" ? "No longer fits: " : "Check ";
    return [
      first.agent_id ? [agentName(first), " uses it at "] : unowned,
      links(sites, (site) => fileLink(board, site, `${site.path}:${site.line}`)),
      elsewhere(board, first.workspace),
      ". ",
    ];
  });
  const author = { agent_id: cause.author_id, name: cause.author };
  return item(
    isSure ? "bad" : "warn",
    isSure ? "Break" : "Check",
    [cause.workspace, cause.path, cause.symbol].join(),
    [
      [cause.author ? agentName(author) : "A person or a tool", " ", sentence(cause.change)],
      [" in ", fileLink(board, cause), elsewhere(board, cause.workspace), ". ", uses],
      cause.ts_unix > 0 && quiet(ago(cause.ts_unix, board.now)),
    ],
  );
}

/** Breaks between branches, which the forecast has in full. */
function onMerging(board, findings) {
  const sites = links(findings, ({ workspace, path, line }) => [
    fileLink(board, { path, workspace }, `${path}:${line}`),
    elsewhere(board, workspace),
  ]);
  const content =
    findings.length === 1
      ? [sites, ": ", sentence(findings[0].detail), "."]
      : ["These will not fit once the branches meet: ", sites];
  return item("warn", "On merging", "merging", content, button("Forecast", "forecast"));
}

function conflict(board, events) {
  const [event] = events;
  const [tone, label, verb] = CONFLICTS[event.event];
  const detail = event.event === "overrode" ? `over ${event.detail}` : event.detail;
  return item(tone, label, event.id, [
    [
      agentName(event),
      verb,
      links(events, (each) => (hasFile(each) ? fileLink(board, each) : "the checkout")),
    ],
    [elsewhere(board, event.workspace), detail && `: ${detail}`, ". "],
    quiet(ago(event.ts_unix, board.now)),
  ]);
}

function links(all, link) {
  const shown = all
    .slice(0, LINKS_SHOWN)
    .map((each, position) => [position > 0 && ", ", link(each)]);
  return [shown, all.length > LINKS_SHOWN && ` and ${all.length - LINKS_SHOWN} more`];
}

function item(tone, label, key, content, actions) {
  const badge = h("span", { class: `badge ${tone}` }, label);
  return h("li", { "data-key": key }, badge, h("p", {}, content), actions);
}
