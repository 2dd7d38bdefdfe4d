// Draw the whole page from the state.

import { agentsPanel } from "./agents.js";
import { attention, attentionInputs, unsettled } from "./attention.js";
import { byId, h, render, renderIfNew } from "./dom.js";
import { filePanel } from "./file.js";
import { filesPanel } from "./files.js";
import { forecastPanel } from "./forecast.js";
import { checkoutBar } from "./header.js";
import { reviewPanel } from "./review.js";
import { agentChoices, agentNames, timelineEntries } from "./timeline.js";
import { baseName } from "./words.js";

const DRAWING_MARGINS = 28;

export function draw(state) {
  const { board, open, review, forecast } = state;
  const [tone, connection] = connectionOf(state);
  render(byId("connection"), h("span", { class: tone }, connection));
  renderIfNew(byId("attention"), attentionInputs(state), () => attention(state));
  if (!board) return;

  const wanted = byId("find").value.trim().toLowerCase();
  const filter = ({ path, name }) => !wanted || `${path}\n${name}`.toLowerCase().includes(wanted);
  const shown = { files: !review && !forecast, review, forecast, radius: open };
  for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
  const { workspace, checkouts, index, store } = board;
  renderIfNew(byId("checkout"), [workspace, checkouts, index, store], () => checkoutBar(board));
  // Once a person has chosen, a menu no longer follows its options' attributes.
  const menu = byId("checkout").querySelector("select");
  if (menu && menu.value !== board.workspace) menu.value = board.workspace;
  render(byId("agents"), agentsPanel(board, filter, review?.agentId));
  if (shown.files) render(byId("files"), filesPanel(board, filter, open));
  render(byId("review"), review && reviewPanel(board, review, filter));
  render(byId("forecast"), forecast && forecastPanel(board, forecast));
  const radius = byId("radius");
  render(radius, open && filePanel(board, open, radius.clientWidth - DRAWING_MARGINS));
  const names = agentNames(board, state.history, byId("timeline-agent"));
  renderIfNew(byId("timeline-agent"), names, () => agentChoices(names));
  render(byId("entries"), timelineEntries(board, state.history));

  const urgent = Object.values(unsettled(board)).flat().length;
  const place = board.workspace ? `${baseName(board.workspace)} · ` : "";
  document.title = `${urgent ? `(${urgent}) ` : ""}${place}lain`;
}

function connectionOf({ failure, connected }) {
  if (failure) return ["bad", "Offline"];
  return connected ? ["good", "Live"] : ["warn", "Reconnecting…"];
}
