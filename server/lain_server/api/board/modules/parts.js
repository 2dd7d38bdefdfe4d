// Small pieces that several panels show.

import { h } from "./dom.js";
import { colourOf } from "./model.js";
import { baseName, NUMBER } from "./words.js";

const STATES = { working: "good", waiting: "warn", idle: "note" };

export function heading(title, ...rest) {
  return h("div", { class: "heading" }, h("h2", {}, title), rest);
}

/** The heading that the files and the forecast share. */
export function tabs(current, { files, findings }, ...rest) {
  const found = findings > 0 && [" ", h("span", { class: "badge warn" }, findings)];
  const tab = (action, ...label) =>
    h(
      "button",
      { class: "tab", "data-action": action, "aria-current": action === current && "true" },
      label,
    );
  const labels = [
    tab("files", "Files", files && [" ", quiet(files)]),
    tab("forecast", "Forecast", found),
  ];
  return h("div", { class: "heading" }, labels, rest);
}

export function button(label, action, attributes = {}) {
  return h("button", { class: "small", "data-action": action, ...attributes }, label);
}

export function quiet(...content) {
  return h("span", { class: "quiet" }, content);
}

export function code(text) {
  return h("code", {}, text);
}

export function tag(text, title) {
  return h("bdi", { class: "tag", title }, text);
}

/** The coordinator's sentences put code between backticks. */
export function sentence(text) {
  return text.split(/`([^`]*)`/).map((part, position) => (position % 2 ? code(part) : part));
}

export function agentName({ agent_id, name }) {
  return h("bdi", { class: `agent ${colourOf(agent_id)}`, title: name }, name);
}

export function stateOf({ state }) {
  const label = state === "away" ? "lease lapsed" : state;
  return state && h("span", { class: `badge ${STATES[state] ?? "plain"}` }, label);
}

/** Of some changes, taken together. */
export function lineCounts(changes) {
  const [added, removed] = ["added", "removed"].map((side) =>
    NUMBER.format(changes.reduce((sum, change) => sum + change[side], 0)),
  );
  const [plus, minus] = [
    h("span", { class: "good" }, `+${added}`),
    h("span", { class: "bad" }, `−${removed}`),
  ];
  return h("span", { class: "counts" }, plus, " ", minus);
}

export function command(text, label = "Copy") {
  return h("div", { class: "command" }, code(text), button(label, "copy", { "data-text": text }));
}

export function pathText(label) {
  const name = baseName(label);
  return h("bdi", { dir: "ltr" }, quiet(label.slice(0, -name.length)), name);
}

/** An event about a whole checkout, such as a commit or a switch of branch, has none. */
export function hasFile({ path }) {
  return path !== "" && path !== ".";
}

/** Opens the file in its own checkout. Folders and globs cannot be opened. */
export function fileLink(board, { path, workspace }, label = path) {
  if (board.patterns.includes(path)) return h("bdi", { class: "path" }, label);
  const attributes = {
    class: "path",
    title: label,
    "data-action": "open",
    "data-key": path,
    "data-path": path,
    "data-root": board.checkouts.includes(workspace) && workspace,
  };
  return h("button", attributes, pathText(label));
}

export function placeOf(workspace) {
  if (!workspace) return "";
  return workspace.startsWith("/") ? `in ${baseName(workspace)}` : `on ${workspace.split(":")[0]}`;
}

/** Names another worktree or another machine's clone, and says nothing for the one in view. */
export function elsewhere(board, workspace) {
  if (!workspace || workspace === board.workspace) return null;
  return [" ", tag(placeOf(workspace), workspace)];
}
