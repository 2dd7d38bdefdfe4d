// One file: whose each changed line is, what was lost in it, and its blast radius.

import { lossActions, lossWords } from "./attention.js";
import { diff, notesOf } from "./diff.js";
import { h, lazy, list } from "./dom.js";
import { colourOf } from "./model.js";
import { button, elsewhere, heading, sentence } from "./parts.js";
import { blastRadius } from "./radius.js";

export function filePanel(board, open, width) {
  const path = open.radius?.path ?? open.path;
  const losses = board.allLosses.filter((it) => it.workspace === open.root && it.path === path);
  const byVictim = [...Map.groupBy(losses, (it) => it.victim_id + it.writer_id).values()];
  return [
    heading(
      h("bdi", { class: "path" }, path),
      elsewhere(board, open.root),
      open.lines && notesOf(open.lines.excerpt),
      button("History", "history", { class: "small end", "data-file": path }),
      button("Close", "close"),
    ),
    byVictim.map((each) =>
      h("div", { class: "row lost" }, h("p", {}, lossWords(each), "."), lossActions(each, {})),
    ),
    changedLines(open),
    h("div", { class: "drawing" }, h("h3", {}, "Blast radius"), blastRadius(board, open, width)),
  ];
}

function changedLines({ lines, linesFailure }) {
  if (linesFailure) return h("p", { class: "empty" }, sentence(linesFailure));
  if (!lines) return null;
  const { excerpt, names } = lines;
  const drawn = lazy("lines", [lines, Object.keys(names).map(colourOf)], () =>
    h("div", {}, diff(excerpt, { names, instead: "`lain diff` prints each agent's part." })),
  );
  return list("div", {}, [drawn]);
}
