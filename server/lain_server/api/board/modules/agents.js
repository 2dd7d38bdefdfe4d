// Each agent, live or ended, with its task, its subagents, its change and its claims.

import { h, lazy, list } from "./dom.js";
import { colourOf } from "./model.js";
import * as parts from "./parts.js";
import { ago, counted } from "./words.js";

const { agentName, button, code, elsewhere, fileLink, heading, quiet, tag } = parts;
const FILES_SHOWN = 4;
const CLAIMS_SHOWN = 8;

export function agentsPanel(board, filter, openId) {
  const ids = new Set(board.agents.map((agent) => agent.agent_id));
  const children = Map.groupBy(board.agents, (each) => ids.has(each.parent_id) && each.parent_id);
  const rows = Map.groupBy(board.rows.filter(filter), (row) => row.agent_id);
  const changes = Map.groupBy(board.changes, (change) => change.agent_id);
  const family = (parentId) => {
    const items = children.get(parentId)?.map((agent) => {
      const id = agent.agent_id;
      const work = (rows.get(id) ?? []).filter((row) => row.claim || !row.change);
      const own = changes.get(id) ?? [];
      const sizes = own.map((it) => `${it.workspace} ${it.added} ${it.removed}`);
      const inputs = [
        { ...agent, last_heartbeat: null },
        work,
        sizes,
        colourOf(id),
        board.workspace,
        seenAgo(board, agent),
        board.agentOf(agent.parent_id)?.branch,
      ];
      const drawn = lazy(id, inputs, () => h("div", {}, card(board, agent, work, own)));
      const attributes = { "data-key": id, class: id === openId && "open" };
      return h("li", attributes, list("div", {}, [drawn]), family(id));
    });
    return items && h("ul", { class: "family" }, items);
  };
  const nobody = h("p", { class: "empty" }, "Nobody is working here.");
  const ended = board.ended.length;
  const count = ended
    ? [
        quiet(`${ids.size - ended} live`),
        button(`${ended} ended`, "ended", { title: "Go to their changes" }),
      ]
    : quiet(ids.size);
  return [heading("Agents", count), family(false) ?? nobody];
}

function card(board, agent, rows, own) {
  const machine = board.machines[agent.agent_id];
  const kind = agent.mode === "subagent" ? "subagent" : agent.kind;
  const seen = seenAgo(board, agent);
  const held = rows.filter((row) => row.claim);
  const remote = rows.filter((row) => row.changed_at && !row.change).reverse();
  const changes = [...Map.groupBy(own, (it) => it.workspace)];
  const isHome = ([root]) => root === agent.workspace;
  const sharesBranch = board.agentOf(agent.parent_id)?.branch === agent.branch;
  return [
    h(
      "div",
      { class: "who" },
      h("h3", {}, agentName(agent)),
      parts.stateOf(agent),
      !agent.parent_id &&
        h("span", { class: "quiet end", title: `${kind}, last heard from ${seen}` }, seen),
    ),
    agent.task && h("p", { class: "task", title: agent.task }, agent.task),
    h(
      "div",
      { class: "facts" },
      changes.filter(isHome).map((each) => change(agent, ...each)),
      agent.branch && !sharesBranch && h("bdi", { class: "branch", title: "Branch" }, agent.branch),
      machine ? tag(`on ${machine}`) : elsewhere(board, agent.workspace),
      agent.kind !== "claude-code" && quiet(agent.kind),
    ),
    changes
      .filter((each) => !isHome(each))
      .map(([root, files]) =>
        h("div", { class: "facts" }, change(agent, root, files), tag(parts.placeOf(root), root)),
      ),
    h(
      "ul",
      { class: "work" },
      held.slice(0, CLAIMS_SHOWN).map((row) => claim(board, row, machine)),
      more(held.length - CLAIMS_SHOWN, "more held: filter to find one"),
      remote.slice(0, FILES_SHOWN).map((row) => line(row, "changed", fileLink(board, row))),
      more(remote.length - FILES_SHOWN, "more changed"),
    ),
  ];
}

function seenAgo(board, agent) {
  return agent.last_heartbeat && ago(agent.last_heartbeat, board.now);
}

function change(agent, root, changes) {
  const files = counted(changes.length, "file");
  return button([files, " ", parts.lineCounts(changes)], "review", {
    class: "small change",
    "data-key": root,
    "data-agent": agent.agent_id,
    "data-root": root,
    "data-stop": agent.state,
    "aria-label": `Review the change of ${agent.name}: ${files}`,
  });
}

function claim(board, row, machine) {
  const { intent, symbols, scope, claimed_at, reason } = row.claim;
  const what = [
    fileLink(board, row),
    symbols.length > 0 && [" ", code(symbols.join(", "))],
    scope === "repository" && [" ", tag("every checkout")],
    reason && [" ", quiet(reason)],
  ];
  const attributes = {
    "data-key": row.key,
    "aria-label": `Release ${row.path} from ${row.name}`,
    title: `Claimed ${new Date(claimed_at * 1000).toLocaleString()}`,
  };
  const release = !machine && button("Release", "release", attributes);
  return line(row, intent === "read" ? "reads" : "holds", what, release);
}

function line(row, verb, what, action) {
  return h("li", { "data-key": verb + row.key }, quiet(verb), h("span", {}, what), action);
}

function more(count, text) {
  return count > 0 && h("li", {}, quiet(), quiet(`${count} ${text}`));
}
