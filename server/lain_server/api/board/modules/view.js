// Draw the whole page from the state.

import { agentsPanel } from "./agents.js";
import { attention } from "./attention.js";
import { byId, h, render } from "./dom.js";
import { filesPanel } from "./files.js";
import { checkoutBar } from "./header.js";
import { radiusPanel } from "./radius.js";
import { timelinePanel } from "./timeline.js";
import { baseName } from "./words.js";

const DRAWING_MARGINS = 28;

export function draw({ board, open, failure, connected }) {
  const [tone, connection] = connected ? ["good", "Live"] : ["warn", "Reconnecting…"];
  render(byId("connection"), h("span", { class: tone }, connection));
  render(byId("attention"), attention(board, failure));
  if (!board) return;

  const wanted = byId("find").value.trim().toLowerCase();
  const filter = ({ path, name }) => `${path}\n${name}`.toLowerCase().includes(wanted);
  const radius = byId("radius");
  radius.hidden = !open;
  render(byId("checkout"), checkoutBar(board));
  render(byId("agents"), agentsPanel(board, filter));
  render(byId("files"), filesPanel(board, filter, open?.radius?.path ?? open?.path));
  render(radius, open && radiusPanel(board, open, radius.clientWidth - DRAWING_MARGINS));
  render(byId("timeline"), timelinePanel(board, filter));

  const urgent = board.problems.length + board.alerts.length + board.conflicts.length;
  const place = board.workspace ? `${baseName(board.workspace)} · ` : "";
  document.title = `${urgent ? `(${urgent}) ` : ""}${place}lain`;
}
