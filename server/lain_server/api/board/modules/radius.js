// The drawn blast radius of one file, with the agents on it marked.

import { h, svg } from "./dom.js";
import { colourOf } from "./model.js";
import { heading, sentence } from "./parts.js";
import { laidOut, NODE_HEIGHT, pruned } from "./tree.js";
import { counted, tail } from "./words.js";

const PADDING = 10;
// The width of a character in the two monospace sizes.
const [LARGE, SMALL] = [7.25, 6.65];

export function radiusPanel(board, open, width) {
  const close = h("button", { class: "small end", "data-action": "close" }, "Close");
  const title = h("bdi", { class: "path" }, open.radius?.path ?? open.path);
  return [
    heading("Blast radius", title, close),
    h("div", { class: "drawing" }, body(board, open, width)),
  ];
}

function body(board, { radius, failure, showAll }, width) {
  if (!radius) return h("p", { class: "quiet" }, failure ? sentence(failure) : "Looking…");
  const marks = marksByPath(board, radius);
  const { nodes, height } = laidOut(
    pruned(radius, (path) => marks.has(path), showAll),
    width,
  );
  const hidden = radius.branches.length + 1 - nodes.length;
  const edges = nodes
    .slice(1)
    .map((node) => svg("path", { d: node.edge, class: `edge ${node.confidence}` }));
  const boxes = nodes.map((node) => box(node, marks.get(node.path) ?? []));
  return [
    h("p", { class: "quiet" }, summary(radius)),
    svg("svg", { width, height, role: "group", "aria-label": "Files that use it" }, edges, boxes),
    hidden > 0 && h("button", { class: "small", "data-action": "expand" }, `Show ${hidden} more`),
    radius.caveats.map((caveat) => h("p", { class: "warn" }, sentence(caveat))),
  ];
}

function summary({ path, branches }) {
  if (branches.length === 0) {
    return sentence(
      "No other file has a static edge to it, which does not mean that nothing is affected. " +
        "`lain impact` also checks its history and the dynamic boundaries.",
    );
  }
  const direct = branches.filter((branch) => branch.via === path).length;
  const further = branches.length - direct;
  const tests = branches.filter((branch) => branch.is_test).length;
  return [
    `Used by ${counted(direct, "file")}`,
    further > 0 && `, and through those by ${further} more`,
    tests > 0 && `, ${counted(tests, "test file")} among them`,
    ".",
    branches.some((branch) => branch.confidence !== "resolved") && " Dashed links are less sure.",
  ];
}

function marksByPath(board, radius) {
  const names = new Map(board.agents.map((agent) => [agent.agent_id, agent.name]));
  const all = [
    ...board.rows.filter((row) => row.changed_at).map((row) => ({ ...row, verb: "changed" })),
    ...radius.holders.map((each) => ({
      ...each,
      name: names.get(each.agent_id) ?? "an agent",
      verb: each.intent === "read" ? "reads" : "holds",
    })),
  ];
  const distinct = new Map(all.map((mark) => [mark.agent_id + mark.path, mark]));
  return Map.groupBy(distinct.values(), (mark) => mark.path);
}

function box(node, marks) {
  const room = node.width - 2 * PADDING;
  const doubt = node.confidence === "resolved" ? "" : `${node.confidence} · `;
  const use = node.via ? `${doubt}${node.symbol}:${node.line}` : "no agent is on it";
  const who = marks.map((mark) => `${mark.name} ${mark.verb} it`);
  const label = [node.path, node.via && `uses ${node.via} at ${use}`, ...who]
    .filter(Boolean)
    .join("; ");
  const attributes = {
    class: `node ${node.via ? "" : "root"} ${marks[0] ? `occupied ${colourOf(marks[0].agent_id)}` : ""}`,
    transform: `translate(${node.x} ${node.y})`,
    role: "button",
    tabindex: 0,
    "data-action": "follow",
    "data-key": node.path,
    "data-path": node.path,
  };
  const length = Math.floor(room / SMALL);
  const second = marks.length > 0 ? agentsLine(marks, length) : tail(use, length);
  return svg(
    "g",
    attributes,
    svg("title", {}, label),
    svg("rect", { width: node.width, height: NODE_HEIGHT, rx: 6 }),
    svg("text", { x: PADDING, y: 17 }, tail(node.path, Math.floor(room / LARGE))),
    svg("text", { x: PADDING, y: 32, class: "second" }, second),
  );
}

function agentsLine(marks, length) {
  const shown = marks.slice(0, 2);
  const ending =
    marks.length === 1 ? marks[0].verb : marks.length > 2 ? `+${marks.length - 2}` : "";
  const share = Math.floor((length - ending.length) / shown.length) - 3;
  const names = shown.map((mark) =>
    svg("tspan", { class: colourOf(mark.agent_id) }, `● ${tail(mark.name, share)} `),
  );
  return [names, ending];
}
