// The drawn blast radius of one file, with the agents on it marked.

import { h, svg } from "./dom.js";
import { colourOf } from "./model.js";
import { placeOf, sentence } from "./parts.js";
import { laidOut, NODE_HEIGHT, pruned } from "./tree.js";
import { counted, tail } from "./words.js";

const PADDING = 10;
// The width of a character in the two monospace sizes.
const [LARGE, SMALL] = [7.25, 6.65];

export function blastRadius(board, { root, radius, failure, showAll }, width) {
  if (!radius) return h("p", { class: "quiet" }, failure ? sentence(failure) : "Looking…");
  const marks = marksByPath(board, radius, root);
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
      "No file was found that uses it, which does not mean that a change is safe. " +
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

/** Marks of the drawn checkout come first. Any other says where it is from. */
function marksByPath(board, radius, root) {
  const all = [
    ...board.rows.filter((row) => row.changed_at).map((row) => ({ ...row, verb: "changed" })),
    ...radius.holders.map((each) => ({
      ...each,
      name: board.nameOf(each.agent_id),
      verb: each.intent === "read" ? "reads" : "holds",
    })),
  ].map((mark) => ({ ...mark, place: mark.workspace === root ? "" : placeOf(mark.workspace) }));
  const distinct = new Map(all.map((mark) => [mark.agent_id + mark.workspace + mark.path, mark]));
  const ordered = [...distinct.values()].sort((a, b) => Boolean(a.place) - Boolean(b.place));
  return Map.groupBy(ordered, (mark) => mark.path);
}

function box(node, marks) {
  const room = node.width - 2 * PADDING;
  const doubt = node.confidence === "resolved" ? "" : `${node.confidence} · `;
  const use = node.via ? `${doubt}${node.symbol}:${node.line}` : "no agent is on it";
  const who = marks.map((mark) => `${mark.name} ${mark.verb} it ${mark.place}`.trim());
  const label = [node.path, node.via && `uses ${node.via} at ${use}`, ...who]
    .filter(Boolean)
    .join("; ");
  const attributes = {
    class: `node ${node.via ? "" : "root"} ${marks[0] ? `occupied ${colourOf(marks[0].agent_id)}` : ""}`,
    transform: `translate(${node.x} ${node.y})`,
    role: "button",
    tabindex: 0,
    "data-action": "follow",
    "data-root": marks[0]?.workspace,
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
  // One whole name says more than the ends of two.
  const pair = marks.slice(0, 2);
  const shown = pair.every((mark) => mark.name.length + 4 <= length / 2) ? pair : [marks[0]];
  const elsewhere = shown.find((mark) => mark.place)?.place ?? "";
  const extra = marks.length > shown.length ? `+${marks.length - shown.length}` : "";
  const words = marks.length === 1 ? elsewhere || marks[0].verb : extra || elsewhere;
  const ending = tail(words, Math.ceil(length * 0.6));
  const share = Math.max(Math.floor((length - ending.length) / shown.length) - 3, 3);
  const names = shown.map((mark) =>
    svg("tspan", { class: colourOf(mark.agent_id) }, `● ${tail(mark.name, share)} `),
  );
  return [names, ending];
}
