// Changed lines, as the coordinator's excerpts give them.

import { h } from "./dom.js";
import { colourOf } from "./model.js";
import { lineCounts, pathText, quiet, sentence, tag } from "./parts.js";

const KINDS = { "+": "added", "-": "removed", " ": "same" };
const SIGNS = { "+": "+", "-": "−", " ": "" };

/** With `names`, each run of changed lines is labelled with its author. */
export function diff(excerpt, { names, instead }) {
  if (!excerpt.hunks) {
    return h("p", { class: "empty" }, sentence(`This diff is too large to draw. ${instead}`));
  }
  const hunks = excerpt.hunks.map((lines) =>
    h(
      "div",
      { class: "hunk" },
      lines.map((each, at) => line(each, lines[at - 1], names)),
    ),
  );
  return h("div", { class: names ? "diff authored" : "diff" }, hunks);
}

export function notesOf(excerpt) {
  return excerpt.notes.map((note) => tag(note));
}

/** For a preview. The coordinator leaves out the lines of files past its budget. */
export function diffs(excerpts, instead) {
  return excerpts.map((excerpt) =>
    h(
      "article",
      {},
      h(
        "div",
        { class: "file" },
        h("span", { class: "path" }, pathText(excerpt.path)),
        notesOf(excerpt),
        h("span", { class: "end" }, lineCounts([excerpt])),
      ),
      excerpt.deferred
        ? h("p", { class: "empty" }, quiet("Not drawn: the preview is long."))
        : diff(excerpt, { instead }),
    ),
  );
}

function line([sign, old, current, text, author], previous, names) {
  const isChanged = sign !== " ";
  const startsRun = isChanged && (!previous || previous[0] === " " || previous[4] !== author);
  const name = names && isChanged && (names[author] ?? "no agent");
  return h(
    "div",
    { class: `line ${KINDS[sign]} ${name ? colourOf(author) : ""}`, title: name },
    names && h("bdi", { class: "author" }, startsRun && name),
    h("span", { class: "number" }, old),
    h("span", { class: "number" }, current),
    h("span", { class: "sign" }, SIGNS[sign]),
    h("span", { class: "text" }, text),
  );
}
