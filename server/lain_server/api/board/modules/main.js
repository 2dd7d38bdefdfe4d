// The board's state, and what changes it: the coordinator's events and the person's actions.

import { Coordinator } from "./coordinator.js";
import { byId } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { boardOf } from "./model.js";
import { Pacer } from "./pacing.js";
import { askToRelease } from "./release.js";
import { applyTheme, switchTheme } from "./theme.js";
import { draw } from "./view.js";

// Indexing, ages and edits made by hand change what is shown without an event.
const [INDEXING_POLL_MS, POLL_MS] = [500, 5000];

const state = { board: null, open: null, failure: "", connected: false };
const pacer = new Pacer(refresh);
let checkout = new URLSearchParams(location.search).get("checkout") ?? "";
let lain, stream, opener;

const ACTIONS = {
  open: (button) => openFile(button.dataset.path, button.dataset.root),
  follow: (node) => openFile(node.dataset.path, state.open.root),
  close: closeFile,
  theme: switchTheme,
  expand() {
    state.open.showAll = true;
    draw(state);
  },
  release(button) {
    const row = state.board.rows.find((each) => each.key === button.dataset.key);
    const claim = { holder: row.agent_id, root: row.workspace, path: row.path };
    askToRelease(state.board, row, () => lain.call("release_claim", claim).then(() => pacer.now()));
  },
};

export function start(credentials) {
  lain = new Coordinator(credentials);
  byId("board").hidden = false;
  applyTheme(byId("theme"));
  listenForKeys({ open: openFile, close: closeFile });
  addEventListener("click", ({ target }) => {
    const control = target.closest("[data-action]");
    if (control) ACTIONS[control.dataset.action](control);
  });
  addEventListener("resize", () => draw(state));
  byId("find").addEventListener("input", () => draw(state));
  byId("checkout").addEventListener("change", ({ target }) => chooseCheckout(target.value));
  document.addEventListener("visibilitychange", followWhileVisible);
  followWhileVisible();
}

/** A hidden tab costs the coordinator nothing, and gives up one of the browser's few sockets. */
function followWhileVisible() {
  stream?.abort();
  if (document.hidden) return;
  stream = new AbortController();
  const onEvent = ({ repository }) => {
    if (!repository || !state.board?.repository || repository === state.board.repository)
      pacer.soon();
  };
  lain.follow(stream.signal, onEvent, (connected) => {
    state.connected = connected;
    pacer.now();
  });
}

async function refresh() {
  if (document.hidden) return Infinity;
  const asked = checkout;
  try {
    const report = await lain.call("get_board", { prefer: asked });
    if (asked !== checkout) return 0;
    Object.assign(state, { board: boardOf(report), failure: "" });
    checkout = report.workspace ?? "";
    if (state.open) await loadRadius(state.open);
  } catch (error) {
    state.failure = error.message;
  }
  draw(state);
  return state.board?.index.state === "indexing" && !state.failure ? INDEXING_POLL_MS : POLL_MS;
}

function chooseCheckout(root) {
  [checkout, state.open] = [root, null];
  history.replaceState(null, "", `?${new URLSearchParams({ checkout })}`);
  pacer.now();
}

async function openFile(path, root = checkout) {
  if (!byId("radius").contains(document.activeElement)) opener = document.activeElement;
  state.open = { path, root };
  draw(state);
  byId("radius").focus();
  await loadRadius(state.open);
  draw(state);
  byId("radius").scrollIntoView({ block: "nearest" });
}

async function loadRadius(open) {
  try {
    open.radius = await lain.call("draw_radius", { path: open.path, workspace: open.root });
  } catch (error) {
    Object.assign(open, { radius: null, failure: error.message });
  }
}

function closeFile() {
  if (!state.open) return;
  state.open = null;
  draw(state);
  (opener.isConnected ? opener : byId("files")).focus();
}
