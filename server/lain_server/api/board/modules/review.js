// One agent's uncommitted change, with the ways to commit it or take it out.

import { diff, notesOf } from "./diff.js";
import { h, lazy, list } from "./dom.js";
import { changeOf } from "./model.js";
import * as parts from "./parts.js";
import { counted } from "./words.js";

const { agentName, button, fileLink, lineCounts, quiet, sentence } = parts;

export function reviewPanel(board, review, filter) {
  const agent = board.agentOf(review.agentId) ?? review.agent;
  const changes = changeOf(board, review);
  const files = counted(changes.length, "file");
  const title = parts.heading(
    agentName(agent),
    board.agentOf(review.agentId) && parts.stateOf(agent),
    parts.elsewhere(board, review.root),
    changes.length > 0 && [quiet(files), lineCounts(changes)],
    button("Close", "files", { class: "small end" }),
  );
  if (changes.length === 0) {
    return [title, h("p", { class: "empty" }, "Nothing of this agent's is uncommitted any more.")];
  }
  if (!review.answer) {
    return [title, h("p", { class: "empty" }, sentence(review.failure ?? "Looking…"))];
  }
  const shown = review.answer.files.filter(({ path }) => filter({ path, name: agent.name }));
  return [
    title,
    summary(agent, review.answer),
    list(
      "div",
      {},
      shown.map((excerpt) => file(board, review, excerpt)),
    ),
    shown.length === 0 && h("p", { class: "empty" }, "None of its files matches the filter."),
  ];
}

function summary(agent, { commit, needs }) {
  return h(
    "div",
    { class: "summary" },
    agent.task && h("p", {}, agent.task),
    needs.length > 0 &&
      h(
        "p",
        { class: "warn" },
        `It builds on uncommitted lines by ${needs.join(", ")}, so the command takes theirs too.`,
      ),
    h(
      "div",
      { class: "row" },
      parts.command(commit, "Copy command"),
      button("Undo…", "undo", { "aria-label": `Undo the change of ${agent.name}` }),
    ),
  );
}

function file(board, review, excerpt) {
  const { path } = excerpt;
  const isOpen = !excerpt.deferred && !review.folded.has(path);
  const instead = `\`${review.answer.diff}\` prints it.`;
  return lazy(path, [excerpt, isOpen, review.root, instead], () =>
    h(
      "article",
      {},
      h(
        "div",
        { class: "file" },
        button(isOpen ? "▾" : "▸", "fold", {
          class: "fold",
          "data-file": path,
          "aria-expanded": String(isOpen),
          "aria-label": `The lines of ${path}`,
        }),
        fileLink(board, { path, workspace: review.root }),
        notesOf(excerpt),
        h("span", { class: "end" }, lineCounts([excerpt])),
        button("Undo…", "undo", { "data-file": path, "aria-label": `Undo in ${path} alone` }),
      ),
      isOpen && diff(excerpt, { instead }),
    ),
  );
}
