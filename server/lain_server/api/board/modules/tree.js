// Choose which files of a blast radius to draw, and where.

export const NODE_HEIGHT = 40;
const ROW = NODE_HEIGHT + 8;
const [GAP, INDENT, WIDEST, COLUMNS_FROM] = [36, 22, 300, 600];
const [DIRECT_SHOWN, INDIRECT_SHOWN] = [10, 3];

/** A file with an agent on it is never left out, and neither is the way to it. */
export function pruned(radius, isOccupied, showAll) {
  const users = Map.groupBy(radius.branches, (branch) => branch.via);
  const grow = (file, limit) => {
    const all = (users.get(file.path) ?? []).map((each) => grow(each, INDIRECT_SHOWN));
    const busy = all.filter((node) => node.busy);
    const room = showAll ? Infinity : Math.max(limit - busy.length, 0);
    const children = [...busy, ...all.filter((node) => !node.busy).slice(0, room)];
    return { ...file, children, busy: isOccupied(file.path) || busy.length > 0 };
  };
  return grow({ path: radius.path }, DIRECT_SHOWN);
}

/** One column for each step away from the file, or an indented list where that would not fit. */
export function laidOut(root, width) {
  const stacked = width < COLUMNS_FROM;
  const nodeWidth = stacked ? width - 2 * INDENT : Math.min((width - 2 * GAP) / 3, WIDEST);
  const nodes = [];
  let y = 0;
  const place = (node, depth, parent) => {
    const x = depth * (stacked ? INDENT : nodeWidth + GAP);
    const placed = { ...node, x, y, width: nodeWidth };
    placed.edge = parent && (stacked ? elbow : bracket)(parent, placed);
    nodes.push(placed);
    if (stacked || node.children.length === 0) y += ROW;
    for (const child of node.children) place(child, depth + 1, placed);
  };
  place(root, 0, null);
  return { nodes, height: y };
}

function elbow(parent, child) {
  return turn(parent.x + INDENT / 2, parent.y + NODE_HEIGHT, child);
}

function bracket(parent, child) {
  const [x, y] = [parent.x + parent.width, parent.y + NODE_HEIGHT / 2];
  return parent.y === child.y ? `M${child.x} ${y}H${x}` : turn(x + GAP / 2, y, child);
}

function turn(x, y, child) {
  return `M${child.x} ${child.y + NODE_HEIGHT / 2}H${x + 8}q-8 0 -8 -8V${y}`;
}
