// Branches against each other: what will conflict or break when they meet.

import { h } from "./dom.js";
import { agentName, button, code, fileLink, quiet, sentence, tabs } from "./parts.js";
import { ago, counted } from "./words.js";

const NAMED_COLUMNS = 4;
const KINDS = {
  break: ["bad", "Break"],
  text: ["warn", "Conflict"],
  sequence: ["note", "Sequence"],
  check: ["plain", "Check"],
};
const STATES = { landed: " has landed.", empty: " has no changes.", unknown: " cannot be merged." };

export function forecastPanel(board, forecast) {
  const { answer, failure, busy } = forecast;
  const when = busy ? "Merging…" : answer && `Checked ${ago(forecast.at, board.now)}`;
  const title = tabs(
    "forecast",
    { findings: answer?.conflicts.length },
    h("span", { class: "quiet end" }, when),
    button("Check again", "recheck"),
  );
  const trouble = failure && h("p", { class: "empty bad" }, sentence(failure));
  if (!answer) return [title, trouble];
  const caveats = answer.caveats.map((caveat) => h("p", { class: "warn" }, sentence(caveat)));
  const unmerged = answer.branches
    .filter(({ state }) => STATES[state])
    .map(({ name, state }) =>
      h("p", { class: "quiet" }, h("bdi", { class: "branch" }, name), STATES[state]),
    );
  caveats.push(...unmerged);
  if (answer.order.length === 0) {
    const none = [
      "There is nothing to merge into ",
      code(answer.base),
      answer.complete ? "." : " that could be checked.",
    ];
    return [
      title,
      trouble,
      h("div", { class: "summary" }, h("p", { class: "quiet" }, none), caveats),
    ];
  }
  const pair = forecast.pair;
  const findings = pair ? between(answer, ...pair) : findingsOf(answer);
  return [
    title,
    trouble,
    h("div", { class: "summary" }, h("p", { class: "quiet" }, verdict(answer))),
    h("div", { class: "matrix" }, matrix(board, answer, pair)),
    pair &&
      h(
        "div",
        { class: "file" },
        h("h3", {}, pair.join(" and ")),
        button("Show all", "pair", { class: "small end" }),
      ),
    h(
      "ul",
      { id: "findings" },
      findings.map((each) => finding(board, answer, each)),
    ),
    caveats.length > 0 && h("div", { class: "summary" }, caveats),
  ];
}

function verdict({ base, order, conflicts, caveats, complete }) {
  const none =
    caveats.length > 0 || !complete
      ? "Nothing was found, but not all was checked"
      : "Nothing conflicts or breaks";
  const found = conflicts.length > 0 ? counted(conflicts.length, "finding") : none;
  return [
    `${found} in ${counted(order.length, "branch", "branches")}. Merge them into `,
    code(base),
    " in this order.",
  ];
}

function findingsOf({ conflicts, checks }) {
  return [...conflicts, ...checks.map((each) => ({ ...each, kind: "check" }))];
}

function between(answer, one, other) {
  return findingsOf(answer).filter(
    ({ branches }) => branches.includes(one) && branches.includes(other),
  );
}

/** One row for each branch, in merge order, against the base and each branch above it. */
function matrix(board, answer, pair) {
  const branches = answer.order.map((name) => answer.branches.find((each) => each.name === name));
  const columns = [answer.base, ...branches.slice(0, -1).map((each) => each.name)];
  const isRoomy = columns.length <= NAMED_COLUMNS;
  const titles = columns.map((name, at) =>
    h(
      "th",
      { scope: "col", title: name },
      isRoomy ? h("bdi", { class: "branch" }, name) : at || "base",
    ),
  );
  const rows = branches.map((branch, at) => {
    const agents = branch.agents.map((name) => [
      " ",
      agentName(board.agents.find((it) => it.name === name) ?? { name }),
    ]);
    const label = h(
      "th",
      { scope: "row", title: answer.reasons[branch.name] },
      quiet(at + 1),
      " ",
      h("bdi", { class: "branch" }, branch.name),
      agents,
    );
    const cells = columns.map((other, column) =>
      column > at ? h("td") : cell(answer, branch.name, other, pair, isRoomy),
    );
    return h("tr", { "data-key": branch.name }, label, cells);
  });
  return h(
    "table",
    { class: isRoomy && "roomy" },
    h("thead", {}, h("tr", {}, h("td"), titles)),
    h("tbody", {}, rows),
  );
}

function cell(answer, one, other, pair, isRoomy) {
  const findings = between(answer, one, other);
  if (findings.length === 0) {
    const title = `${one} and ${other}: nothing found`;
    return h(
      "td",
      {},
      h(
        "span",
        { class: "cell quiet", title },
        !answer.complete ? "?" : answer.caveats.length > 0 ? "·" : "✓",
      ),
    );
  }
  const worst = Object.keys(KINDS).find((kind) => findings.some((each) => each.kind === kind));
  const isOneKind = findings.every((each) => each.kind === worst);
  const words = counted(findings.length, isOneKind ? KINDS[worst][1].toLowerCase() : "finding");
  const label = `${one} and ${other}: ${counted(findings.length, "finding")}`;
  const attributes = {
    class: `cell ${KINDS[worst]?.[0] ?? "warn"}`,
    title: label,
    "aria-label": label,
    "aria-pressed": String(pair?.[0] === one && pair[1] === other),
    "data-pair": JSON.stringify([one, other]),
    "data-stop": "",
  };
  return h("td", {}, button(isRoomy ? words : findings.length, "pair", attributes));
}

function finding(board, answer, { kind, branches, path, line, detail, sites }) {
  const [tone, label] = KINDS[kind] ?? ["warn", kind];
  const site = sites.find(
    (each) => each.path === path && each.line === line && each.branch !== answer.base,
  );
  const workspace = answer.branches.find((each) => each.name === site?.branch)?.root;
  const names = branches.map((name, at) => [
    at > 0 && quiet(" and "),
    h("bdi", { class: "branch" }, name),
  ]);
  return h(
    "li",
    {},
    h("span", { class: `badge ${tone}` }, label),
    h(
      "p",
      {},
      fileLink(board, { path, workspace }, line ? `${path}:${line}` : path),
      quiet(" between "),
      names,
      h("small", {}, sentence(detail)),
    ),
  );
}
