// What a person should see first: problems, break alerts and conflicts.

import { h } from "./dom.js";
import { agentName, elsewhere, fileLink, quiet, sentence } from "./parts.js";
import { ago } from "./words.js";

const CALLS_SHOWN = 4;
const CONFLICTS = {
  conflict: ["warn", "Conflict", " wanted "],
  waiting: ["plain", "Waiting", " queued for "],
  overrode: ["bad", "Overrode", " went ahead on "],
};

export function attention(board, failure) {
  const items = [
    failure &&
      item("bad", "Offline", "offline", sentence(failure), board && " This may be out of date."),
    board?.problems.map((problem) => item("bad", "Problem", problem, sentence(problem))),
    board?.alerts.map((alert) => breakAlert(board, alert)),
    board?.conflicts.map((event) => conflict(board, event)),
  ];
  return items.flat().some(Boolean) && h("ul", {}, items);
}

function breakAlert(board, alert) {
  const calls = alert.calls.slice(0, CALLS_SHOWN).map((call, position) => {
    const path = call.slice(0, call.lastIndexOf(":"));
    return [position > 0 && ", ", fileLink(board, { path }, call)];
  });
  const more = alert.calls.length - calls.length;
  const author = board.agents.find((agent) => agent.name === alert.author);
  return item(
    "bad",
    "Break",
    [alert.agent_id, alert.path, alert.symbol].join(),
    [agentName(author ?? { name: alert.author }), " ", sentence(alert.change)],
    [" in ", fileLink(board, alert), ". ", agentName(alert), " uses it at ", calls],
    [more > 0 && ` and ${more} more`, ". ", quiet(ago(alert.ts_unix, board.now))],
  );
}

function conflict(board, event) {
  const [tone, label, verb] = CONFLICTS[event.event];
  const detail = event.event === "overrode" ? `over ${event.detail}` : event.detail;
  return item(
    tone,
    label,
    event.id,
    [agentName(event), verb, fileLink(board, event), detail && `: ${detail}`, ". "],
    [elsewhere(board, event.workspace), " ", quiet(ago(event.ts_unix, board.now))],
  );
}

function item(tone, label, key, ...content) {
  const badge = h("span", { class: `badge ${tone}` }, label);
  return h("li", { "data-key": key }, badge, h("p", {}, content));
}
