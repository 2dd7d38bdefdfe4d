// Each agent with its subagents, what it holds and what it has changed.

import { h } from "./dom.js";
import { agentName, code, elsewhere, fileLink, heading, quiet } from "./parts.js";
import { ago } from "./words.js";

const CHANGES_SHOWN = 4;
const CLAIMS_SHOWN = 8;

export function agentsPanel(board, filter) {
  const ids = new Set(board.agents.map((agent) => agent.agent_id));
  const children = Map.groupBy(board.agents, (each) => ids.has(each.parent_id) && each.parent_id);
  const rows = Map.groupBy(board.rows.filter(filter), (row) => row.agent_id);
  const family = (parentId) => {
    const items = children.get(parentId)?.map((agent) => {
      const id = agent.agent_id;
      return h("li", { "data-key": id }, card(board, agent, rows.get(id) ?? []), family(id));
    });
    return items && h("ul", { class: "family" }, items);
  };
  const nobody = h("p", { class: "empty" }, "Nobody is working here.");
  return [heading("Agents", quiet(ids.size)), family(false) ?? nobody];
}

function card(board, agent, rows) {
  const machine = board.machines[agent.agent_id];
  const kind = agent.mode === "subagent" ? "subagent" : agent.kind;
  const seen = agent.away ? "lease lapsed" : ago(agent.last_heartbeat, board.now);
  const held = rows.filter((row) => row.claim);
  const changed = rows.filter((row) => row.changed_at).sort((a, b) => b.changed_at - a.changed_at);
  return [
    h(
      "div",
      { class: "who" },
      h("h3", {}, agentName(agent)),
      quiet(kind),
      machine ? h("span", { class: "tag" }, `on ${machine}`) : elsewhere(board, agent.workspace),
      h("span", { class: "quiet end", title: "Last heard from" }, seen),
    ),
    h(
      "ul",
      { class: "work" },
      held.slice(0, CLAIMS_SHOWN).map((row) => claim(board, row, machine)),
      more(held.length - CLAIMS_SHOWN, "more held: filter to find one"),
      changed.slice(0, CHANGES_SHOWN).map((row) => line(row, "changed", fileLink(board, row))),
      more(changed.length - CHANGES_SHOWN, "more changed"),
    ),
  ];
}

function claim(board, row, machine) {
  const { intent, symbols, scope, claimed_at } = row.claim;
  const what = [
    fileLink(board, row),
    symbols.length > 0 && [" ", code(symbols.join(", "))],
    scope === "repository" && [" ", h("span", { class: "tag" }, "every checkout")],
  ];
  const attributes = {
    class: "small",
    "data-action": "release",
    "data-key": row.key,
    "aria-label": `Release ${row.path} from ${row.name}`,
    title: `Claimed ${ago(claimed_at, board.now)}`,
  };
  const release = !machine && h("button", attributes, "Release");
  return line(row, intent === "read" ? "reads" : "holds", what, release);
}

function line(row, verb, what, action) {
  return h("li", { "data-key": verb + row.key }, quiet(verb), h("span", {}, what), action);
}

function more(count, text) {
  return count > 0 && h("li", {}, quiet(), quiet(`${count} ${text}`));
}
