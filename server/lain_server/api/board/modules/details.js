// Load what a person has opened, and load it again when what it shows has changed.

import { changeOf } from "./model.js";

const NO_SECRET =
  "Diffs and tasks are shown only with the local token or a key. Open the page with `lain board`.";
const LEAST_REST_MS = 5000;
const REST_PER_WORK = 10;

/** Each of these says whether there is anything new to draw. */
export async function loadReview(lain, board, review) {
  const changes = changeOf(board, review);
  const basis = JSON.stringify([changes, review.unfolded, board.nameOf(review.agentId)]);
  if (basis === review.basis || changes.length === 0) return false;
  const request = { workspace: review.root, author: review.agentId, first: review.unfolded };
  review.basis = basis;
  const [answer, failure] = await outcome(board, () => lain.call("review_change", request));
  if (review.basis === basis) Object.assign(review, { answer, failure, basis: answer && basis });
  return true;
}

export async function loadFile(lain, board, open) {
  const where = { path: open.path, workspace: open.root };
  try {
    open.radius = await lain.call("draw_radius", where);
  } catch (error) {
    Object.assign(open, { radius: null, failure: error.message });
  }
  const path = open.radius?.path ?? open.path;
  const changes = board.changes.filter((it) => it.workspace === open.root && it.path === path);
  const basis = JSON.stringify(changes);
  if (basis === open.basis) return true;
  const load = () => lain.call("review_file", { ...where, path });
  [open.lines, open.linesFailure] = changes.length > 0 ? await outcome(board, load) : [];
  open.basis = !open.linesFailure && basis;
  return true;
}

/** Trial merges are slow, so they follow the agents' work at a pace of their own. */
export async function loadForecast(lain, board, forecast, redraw) {
  if (forecast.busy || performance.now() < forecast.restUntil) return;
  const basis = JSON.stringify([board.changes, board.forecast, board.timeline[0]?.id]);
  if (basis === forecast.basis) return;
  const started = performance.now();
  forecast.busy = true;
  redraw();
  try {
    const answer = await lain.call("get_forecast", { workspace: board.workspace });
    Object.assign(forecast, { answer, failure: "", basis, at: board.now });
  } catch (error) {
    forecast.failure = error.message;
  }
  const rest = Math.max(LEAST_REST_MS, (performance.now() - started) * REST_PER_WORK);
  Object.assign(forecast, { busy: false, restUntil: performance.now() + rest });
  redraw();
}

async function outcome(board, load) {
  if (!board.may_review) return [null, NO_SECRET];
  return load().then(
    (answer) => [answer],
    (error) => [null, error.message],
  );
}
