// Small pieces that several panels show.

import { h } from "./dom.js";
import { colourOf } from "./model.js";
import { baseName } from "./words.js";

export function heading(title, ...rest) {
  return h("div", { class: "heading" }, h("h2", {}, title), rest);
}

export function quiet(...content) {
  return h("span", { class: "quiet" }, content);
}

export function code(text) {
  return h("code", {}, text);
}

/** The coordinator's sentences put code between backticks. */
export function sentence(text) {
  return text.split(/`([^`]*)`/).map((part, position) => (position % 2 ? code(part) : part));
}

export function agentName({ agent_id, name }) {
  return h("bdi", { class: `agent ${colourOf(agent_id)}` }, name);
}

/** Opens the file's blast radius. Folders and globs have none. */
export function fileLink(board, { path, workspace }, label = path) {
  if (board.patterns.includes(path)) return h("bdi", { class: "path" }, label);
  const name = baseName(label);
  const attributes = {
    class: "path",
    title: label,
    "data-action": "open",
    "data-key": path,
    "data-path": path,
    "data-root": board.checkouts.includes(workspace) && workspace,
  };
  const text = h("bdi", { dir: "ltr" }, quiet(label.slice(0, -name.length)), name);
  return h("button", attributes, text);
}

/** Names another worktree or another machine's clone, and says nothing for the one in view. */
export function elsewhere(board, workspace) {
  if (!workspace || workspace === board.workspace) return null;
  const place = workspace.startsWith("/")
    ? `in ${baseName(workspace)}`
    : `on ${workspace.split(":")[0]}`;
  return h("span", { class: "tag", title: workspace }, place);
}
