// Draw the whole page from the state.

import { agentsPanel } from "./agents.js";
import { attention, unsettled } from "./attention.js";
import { byId, h, render } from "./dom.js";
import { filePanel } from "./file.js";
import { filesPanel } from "./files.js";
import { forecastPanel } from "./forecast.js";
import { checkoutBar } from "./header.js";
import { reviewPanel } from "./review.js";
import { agentChoices, timelineEntries } from "./timeline.js";
import { baseName } from "./words.js";

const DRAWING_MARGINS = 28;

export function draw(state) {
  const { board, open, review, forecast } = state;
  const [tone, connection] = connectionOf(state);
  render(byId("connection"), h("span", { class: tone }, connection));
  render(byId("attention"), attention(state));
  if (!board) return;

  const wanted = byId("find").value.trim().toLowerCase();
  const filter = ({ path, name }) => !wanted || `${path}\n${name}`.toLowerCase().includes(wanted);
  const shown = { files: !review && !forecast, review, forecast, radius: open };
  for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
  render(byId("checkout"), checkoutBar(board));
  // Once a person has chosen, a menu no longer follows its options' attributes.
  const menu = byId("checkout").querySelector("select");
  if (menu && menu.value !== board.workspace) menu.value = board.workspace;
  render(byId("agents"), agentsPanel(board, filter, review?.agentId));
  if (shown.files) render(byId("files"), filesPanel(board, filter, open));
  render(byId("review"), review && reviewPanel(board, review, filter));
  render(byId("forecast"), forecast && forecastPanel(board, forecast));
  const radius = byId("radius");
  render(radius, open && filePanel(board, open, radius.clientWidth - DRAWING_MARGINS));
  render(byId("timeline-agent"), agentChoices(board, state.history, byId("timeline-agent")));
  render(byId("entries"), timelineEntries(board, state.history));

  const urgent = Object.values(unsettled(board)).flat().length;
  const place = board.workspace ? `${baseName(board.workspace)} · ` : "";
  document.title = `${urgent ? `(${urgent}) ` : ""}${place}lain`;
}

function connectionOf({ failure, connected }) {
  if (failure) return ["bad", "Offline"];
  return connected ? ["good", "Live"] : ["warn", "Reconnecting…"];
}
