// The board's state, and what changes it: the coordinator's events and the person's actions.

import { Coordinator, NO_ANSWER } from "./coordinator.js";
import { loadFile, loadForecast, loadReview } from "./details.js";
import { byId } from "./dom.js";
import { History } from "./history.js";
import { listenForKeys } from "./keys.js";
import { boardOf, updated } from "./model.js";
import { Pacer } from "./pacing.js";
import { askToDismiss, askToRecover, askToRelease, askToUndo } from "./questions.js";
import { applyTheme, switchTheme } from "./theme.js";
import { draw } from "./view.js";
import { baseName } from "./words.js";

// Indexing, ages and edits made by hand change what is shown without an event.
const [BUSY_POLL_MS, POLL_MS] = [500, 5000];
const AGES_SECS = 20;
const TYPING_MS = 200;
const COPIED_MS = 1500;

const state = {
  board: null,
  // What is open: a file, and above it an agent's change or the forecast.
  open: null,
  review: null,
  forecast: null,
  history: new History((page) => lain.call("get_timeline", { ...page, workspace: checkout })),
  failure: "",
  notice: "",
  connected: false,
};
const pacer = new Pacer(refresh);
const openers = {};
let checkout = new URLSearchParams(location.search).get("checkout") ?? "";
let report = { marks: {} };
let lain, stream, drawn, typing;

const ACTIONS = {
  open: ({ path, root }) => openFile(path, root),
  follow: ({ path, root }) =>
    openFile(path, state.board.checkouts.includes(root) ? root : state.open.root),
  close: closeFile,
  files: showFiles,
  review: ({ agent, root }) => openReview(agent, root),
  forecast: openForecast,
  theme: (_, button) => switchTheme(button),
  copy,
  ended: () => byId("agents").querySelector("[data-stop=ended]")?.focus(),
  expand() {
    state.open.showAll = true;
    draw(state);
  },
  async fold({ file }) {
    const { review } = state;
    if (review.answer.files.find((each) => each.path === file).deferred) {
      review.unfolded = [file, ...review.unfolded];
      await loadReview(lain, state.board, review);
    } else if (!review.folded.delete(file)) review.folded.add(file);
    draw(state);
  },
  pair({ pair }) {
    state.forecast.pair = pair && JSON.parse(pair);
    draw(state);
    byId("findings").scrollIntoView({ block: "nearest" });
  },
  recheck() {
    Object.assign(state.forecast, { basis: null, restUntil: 0 });
    renewForecast();
  },
  history({ file }) {
    byId("timeline-path").value = file;
    filterTimeline();
    byId("timeline").focus();
  },
  older: () => state.history.extend().then(() => draw(state)),
  release: ({ key }) =>
    askToRelease(
      state.board,
      state.board.rows.find((row) => row.key === key),
      act,
    ),
  undo({ file }) {
    const { root, agentId, agent } = state.review;
    askToUndo(
      state.board,
      agent,
      { workspace: root, author: agentId, paths: file ? [file] : [] },
      act,
    );
  },
  recover: ({ loss }) => askToRecover(state.board, JSON.parse(loss), act),
  dismiss: ({ loss }) => askToDismiss(state.board, JSON.parse(loss), act),
};

export function start(credentials) {
  lain = new Coordinator(credentials);
  byId("board").hidden = false;
  applyTheme(byId("theme"));
  listenForKeys({
    open: openFile,
    close: () => (state.open ? closeFile() : showFiles()),
    forecast: openForecast,
  });
  addEventListener("click", ({ target }) => {
    const control = target.closest("[data-action]");
    if (control) ACTIONS[control.dataset.action](control.dataset, control);
  });
  addEventListener("resize", () => draw(state));
  for (const id of ["find", "timeline-path", "timeline-agent"]) {
    byId(id).addEventListener("input", () => {
      draw(state);
      clearTimeout(typing);
      typing = setTimeout(filterTimeline, TYPING_MS);
    });
  }
  byId("checkout").addEventListener("change", ({ target }) => {
    state.notice = "";
    turnTo(target.value);
    pacer.now();
  });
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
  lain.takePulse(stream.signal, (answered) => {
    if (answered) return state.failure === NO_ANSWER && pacer.now();
    [state.failure, drawn] = [NO_ANSWER, null];
    draw(state);
  });
}

async function refresh() {
  if (document.hidden) return Infinity;
  const [asked, started] = [checkout, performance.now()];
  try {
    const given = {
      prefer: asked,
      repository: report.repository,
      wait: false,
      known: report.marks,
    };
    const news = await lain.call("get_board", given);
    if (asked !== checkout) return 0;
    report = updated(report, news);
    state.failure = "";
    await takeReport(asked);
  } catch (error) {
    [state.failure, drawn] = [error.message, null];
    draw(state);
    return POLL_MS;
  }
  performance.clearMeasures("refresh");
  performance.measure("refresh", { start: started });
  return report.pending || report.index.state === "indexing" ? BUSY_POLL_MS : POLL_MS;
}

/** A report that is the same as the last is drawn only now and then, for the ages in it. */
async function takeReport(asked) {
  const { marks, now, ...rest } = report;
  const unmarked = Object.entries(rest).filter(([name]) => !marks[name]);
  const basis = JSON.stringify([marks, unmarked, Math.floor(now / AGES_SECS), state.connected]);
  let isNew = basis !== drawn;
  if (isNew) {
    const wasShown = state.board?.workspace === asked;
    [state.board, drawn] = [boardOf(report), basis];
    checkout = report.workspace ?? "";
    if (asked && asked !== checkout) {
      state.notice = `${baseName(asked)} ${wasShown ? "was removed" : "is not attached"}.`;
      state.notice += checkout && ` This is ${baseName(checkout)}.`;
      turnTo(checkout);
    }
    for (const part of ["open", "review"]) {
      if (!report.checkouts.includes(state[part]?.root)) state[part] = null;
    }
    await state.history.renew(state.board);
  }
  const { board, open, review } = state;
  if (review) isNew = (await loadReview(lain, board, review)) || isNew;
  if (open) isNew = (await loadFile(lain, board, open)) || isNew;
  if (isNew) draw(state);
  renewForecast();
}

function turnTo(root) {
  [checkout, drawn] = [root, null];
  Object.assign(state, { open: null, review: null, forecast: state.forecast && {} });
  byId("timeline-agent").value = "";
  state.history.restart(timelineFilter());
  history.replaceState(null, "", `?${new URLSearchParams({ checkout })}`);
}

function act(tool, given) {
  return lain.call(tool, given).finally(() => pacer.now());
}

function timelineFilter() {
  const [agent, path, text] = ["timeline-agent", "timeline-path", "find"].map((id) =>
    byId(id).value.trim(),
  );
  return { agent, path, text };
}

async function filterTimeline() {
  if (!state.board) return;
  state.history.restart(timelineFilter());
  await state.history.renew(state.board);
  draw(state);
}

/** Shows a panel, and remembers where to go back to. */
function enter(id, changes) {
  const slot = id === "radius" ? "file" : "top";
  if (!byId(id).contains(document.activeElement)) openers[slot] = document.activeElement;
  Object.assign(state, changes);
  draw(state);
  byId(id).focus();
  byId(id).scrollTop = 0;
}

function leave(slot, changes) {
  Object.assign(state, changes);
  draw(state);
  const opener = openers[slot];
  const isThere = opener !== document.body && opener?.checkVisibility();
  (isThere ? opener : document.querySelector("#middle > :not([hidden])")).focus();
}

async function openFile(path, root = checkout) {
  if (!state.board) return;
  enter("radius", { open: { path, root } });
  if (state.history.isFiltered) filterTimeline(); // Enter has emptied the filter box.
  await loadFile(lain, state.board, state.open);
  draw(state);
  // The list has just become shorter, which can hide the row that was clicked.
  byId("files").querySelector("tbody.open")?.scrollIntoView({ block: "nearest" });
  byId("radius").scrollIntoView({ block: "nearest" });
}

function closeFile() {
  if (state.open) leave("file", { open: null });
}

async function openReview(agentId, root) {
  const agent = state.board.agentOf(agentId);
  const review = { agentId, agent, root, folded: new Set(), unfolded: [] };
  enter("review", { review, forecast: null, open: null });
  await loadReview(lain, state.board, review);
  draw(state);
}

function openForecast() {
  if (!state.board?.workspace) return;
  enter("forecast", { review: null, open: null, forecast: state.forecast ?? {} });
  renewForecast();
}

function renewForecast() {
  const { board, forecast } = state;
  if (forecast && board.workspace === checkout)
    loadForecast(lain, board, forecast, () => draw(state));
}

function showFiles() {
  if (state.review || state.forecast) leave("top", { review: null, forecast: null });
}

/** Where the browser has no clipboard for this page, the command is selected instead. */
async function copy({ text }, button) {
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(button.previousSibling);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = label), COPIED_MS);
}
