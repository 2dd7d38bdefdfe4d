import { h, lazy, list } from "./dom.js";
import { colourOf } from "./model.js";
import { agentName, button, elsewhere, fileLink, hasFile, quiet, sentence } from "./parts.js";

const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "short", hourCycle: "h23" });
const DATE = new Intl.DateTimeFormat([], { day: "numeric", month: "short" });
const VERBS = {
  conflict: ["hit a conflict on", "warn"],
  waiting: ["queued for"],
  overrode: ["overrode", "bad"],
  paused: ["was paused:", "warn"],
  insisted: ["went ahead:", "bad"],
  woken: ["was woken"],
  denied: ["was denied", "warn"],
  alert: ["was warned about", "bad"],
  revoked: ["lost", "warn"],
  unfinished: ["was asked to finish", "warn"],
  gate: ["set the gate"],
  smoke: ["ran"],
  renamed: ["was renamed"],
  undid: ["undid", "warn"],
};
const ENDINGS = { gone: "its process is gone", lapsed: "not heard from for 10 min" };

export function timelineEntries(board, { entries, more, failure, isFiltered }) {
  const today = new Date(board.now * 1000).toDateString();
  const items = entries.map((event) => {
    const inputs = [event.id, event.times, colourOf(event.agent_id), today, board.workspace];
    return lazy(event.first_id, inputs, () => entry(board, event, today));
  });
  const nothing = isFiltered ? "Nothing in the log matches." : "Nothing has happened yet.";
  return [
    failure && h("p", { class: "empty bad" }, sentence(failure)),
    items.length > 0 ? list("ol", {}, items) : h("p", { class: "empty" }, nothing),
    more && button("Show older", "older"),
  ];
}

/** The chosen agent stays in the menu after it has left the board. */
export function agentNames(board, { entries }, menu) {
  const chosen = [...menu.selectedOptions].map((it) => ({ agent_id: it.value, name: it.text }));
  const known = [...chosen, ...entries, ...board.agents].filter((each) => each.agent_id);
  const names = [...new Map(known.map((each) => [each.agent_id, each.name]))];
  return names.sort((a, b) => a[1].localeCompare(b[1]));
}

export function agentChoices(names) {
  return [["", "All agents"], ...names].map(([id, name]) =>
    h("option", { value: id, "data-key": id }, name),
  );
}

function entry(board, event, today) {
  const [verb, tone] = VERBS[event.event] ?? [event.event];
  const detail = event.event === "left" ? ENDINGS[event.detail] : event.detail;
  const moment = new Date(event.ts_unix * 1000);
  const isToday = moment.toDateString() === today;
  return h(
    "li",
    { title: detail },
    h("time", { title: moment.toLocaleString() }, (isToday ? CLOCK : DATE).format(moment)),
    h(
      "p",
      {},
      [agentName(event), " ", h("span", { class: tone }, verb), " "],
      [hasFile(event) && fileLink(board, event), elsewhere(board, event.workspace)],
      event.times > 1 && quiet(` ×${event.times}`),
      detail && event.event !== "analyzed" && h("small", {}, sentence(detail)),
    ),
  );
}
