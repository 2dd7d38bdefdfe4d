// The coordinator's report, joined into one row for each agent and path.

const COLOURS = 7;
const colours = new Map();

export function boardOf(report) {
  const agents = new Map(report.agents.map((agent) => [agent.agent_id, agent]));
  const rows = new Map();
  const row = ({ agent_id, name, workspace, path }) => {
    const key = JSON.stringify([agent_id, workspace, path]);
    if (!rows.has(key)) rows.set(key, { key, agent_id, name, workspace, path });
    return rows.get(key);
  };
  for (const claim of report.claims) {
    row(claim).claim = claim;
    // A claim with its own time limit outlasts its holder's lease.
    if (!agents.has(claim.agent_id)) {
      agents.set(claim.agent_id, { agent_id: claim.agent_id, name: claim.name, away: true });
    }
  }
  for (const file of report.files) Object.assign(row(file), file);
  for (const edit of report.remote_edits) row(edit).changed_at = edit.ts_unix;
  assignColours(agents);
  return { ...report, agents: [...agents.values()], rows: [...rows.values()] };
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
