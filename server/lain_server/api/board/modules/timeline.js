import { h } from "./dom.js";
import { agentName, fileLink, heading, quiet, sentence } from "./parts.js";

const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "short", hourCycle: "h23" });
const DATE = new Intl.DateTimeFormat([], { day: "numeric", month: "short" });
const VERBS = {
  conflict: ["hit a conflict on", "warn"],
  waiting: ["queued for"],
  overrode: ["overrode", "bad"],
  denied: ["was denied", "warn"],
  alert: ["was warned about", "bad"],
  revoked: ["lost", "warn"],
  unfinished: ["was asked to finish", "warn"],
  gate: ["set the gate"],
  smoke: ["ran"],
};

export function timelinePanel(board, filter) {
  const entries = board.timeline.filter(filter).map((event) => entry(board, event));
  const nothing = h("p", { class: "empty" }, "Nothing has happened yet.");
  return [heading("Timeline"), entries.length > 0 ? h("ol", {}, entries) : nothing];
}

function entry(board, event) {
  const [verb, tone] = VERBS[event.event] ?? [event.event];
  const moment = new Date(event.ts_unix * 1000);
  const isToday = moment.toDateString() === new Date(board.now * 1000).toDateString();
  return h(
    "li",
    { "data-key": event.id, title: event.detail },
    h("time", { title: moment.toLocaleString() }, (isToday ? CLOCK : DATE).format(moment)),
    h(
      "p",
      {},
      [agentName(event), " ", h("span", { class: tone }, verb), " "],
      event.path && fileLink(board, event),
      event.times > 1 && quiet(` ×${event.times}`),
      event.detail && event.event !== "analyzed" && h("small", {}, sentence(event.detail)),
    ),
  );
}
