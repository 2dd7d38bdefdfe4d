// The coordinator's report, joined into one row for each agent and path.

const COLOURS = 10;
const colours = new Map();

/** A patch has new rows, and `[start, end]` for each run of rows that stays. */
export function updated(report, { patches, ...news }) {
  for (const [name, pieces] of Object.entries(patches)) {
    news[name] = pieces.flatMap((it) => (Array.isArray(it) ? report[name].slice(...it) : it));
  }
  return { ...report, ...news };
}

export function boardOf(report) {
  const everyone = [...report.agents, ...report.ended];
  const agents = new Map(everyone.map((agent) => [agent.agent_id, agent]));
  const rows = new Map();
  const keyOf = ({ agent_id, workspace, path }) => `${agent_id} ${workspace}//${path}`;
  const row = (source) => {
    const [key, { agent_id, workspace, path }] = [keyOf(source), source];
    const name = agents.get(agent_id)?.name ?? source.name ?? "an unknown writer";
    if (!rows.has(key)) rows.set(key, { key, agent_id, name, workspace, path });
    return rows.get(key);
  };
  for (const claim of report.claims) {
    row(claim).claim = claim;
    // A claim with its own time limit outlasts its holder's lease.
    if (!agents.has(claim.agent_id)) {
      agents.set(claim.agent_id, { agent_id: claim.agent_id, name: claim.name, state: "away" });
    }
  }
  for (const change of report.changes.filter((each) => each.is_author)) {
    Object.assign(row(change), { change, changed_at: change.changed_at });
  }
  for (const edit of report.remote_edits) row(edit).changed_at = edit.ts_unix;
  // Statuses can lag behind, so they bring back no file that has just been committed.
  for (const file of report.files) {
    const known = file.changed_at ? rows.get(keyOf(file)) : row(file);
    if (known) Object.assign(known, { status: file.status, gated: file.gated });
  }
  assignColours(agents);
  return {
    ...report,
    agents: [...agents.values()],
    rows: [...rows.values()],
    losses: report.losses.filter((loss) => !loss.dismissed),
    allLosses: report.losses,
    agentOf: (id) => agents.get(id),
    nameOf: (id) => agents.get(id)?.name ?? "an agent",
  };
}

export function changeOf(board, { agentId, root }) {
  return board.changes.filter((it) => it.agent_id === agentId && it.workspace === root);
}

export function colourOf(agentId) {
  return `colour-${colours.get(agentId) ?? "none"}`;
}

/** An agent keeps its colour while it stays, and a newcomer gets the least used one. */
function assignColours(agents) {
  for (const id of colours.keys()) if (!agents.has(id)) colours.delete(id);
  const uses = Array(COLOURS).fill(0);
  for (const colour of colours.values()) uses[colour] += 1;
  for (const id of agents.keys()) {
    if (colours.has(id)) continue;
    colours.set(id, uses.indexOf(Math.min(...uses)));
    uses[colours.get(id)] += 1;
  }
}
