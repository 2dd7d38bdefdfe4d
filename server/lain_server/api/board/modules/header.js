import { h } from "./dom.js";
import { quiet } from "./parts.js";
import { baseName, counted } from "./words.js";

export function checkoutBar(board) {
  if (!board.workspace) return [];
  return [checkoutChoice(board), indexState(board.index), board.store !== "sqlite" && teamTag()];
}

function checkoutChoice({ checkouts, workspace }) {
  if (checkouts.length < 2) return h("strong", { title: workspace }, baseName(workspace));
  const namesakes = Map.groupBy(checkouts, baseName);
  const options = checkouts.map((root) => {
    const label = namesakes.get(baseName(root)).length > 1 ? root : baseName(root);
    return h("option", { value: root, "data-key": root }, label);
  });
  return h("select", { "aria-label": "Checkout", title: workspace }, options);
}

function indexState({ state, files, done, linked }) {
  if (state === "ready") return quiet(`${counted(files, "file")} indexed`);
  if (linked !== undefined) return quiet(`${counted(files, "file")} indexed, ${linked} linked`);
  const bar = h("progress", {
    "aria-label": "Indexing",
    max: files || 1,
    value: files ? done : null,
  });
  const count = files ? ` ${done.toLocaleString("en")} of ${counted(files, "file")}` : "";
  return [bar, quiet(`Indexing${count}`)];
}

function teamTag() {
  return h("span", { class: "tag", title: "Claims are shared through PostgreSQL." }, "team");
}
