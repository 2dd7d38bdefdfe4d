// Hooks wait on the same process, so the board takes a bounded share of its time.

const LEAST_REST_MS = 500;
const MOST_REST_MS = 30_000;
const REST_PER_WORK = 10;

/** Runs `work` when asked, one run at a time. `work` returns how long it may go without a run. */
export class Pacer {
  #work;
  #timer;
  #running = false;
  #restUntil = 0;
  #due = Infinity;
  #lastTook = 0;

  constructor(work) {
    this.#work = work;
  }

  /** For events: any number of them cost one run, after the rest. */
  soon() {
    this.#by(performance.now());
  }

  /** For a person's own action. */
  now() {
    this.#restUntil = 0;
    this.#by(0);
  }

  #by(moment) {
    this.#due = Math.min(this.#due, moment);
    clearTimeout(this.#timer);
    if (this.#running || this.#due === Infinity) return;
    const start = this.#due && Math.max(this.#due, this.#restUntil);
    this.#timer = setTimeout(() => this.#run(), start - performance.now());
  }

  async #run() {
    const started = performance.now();
    [this.#running, this.#due] = [true, Infinity];
    const patience = await this.#work().finally(() => (this.#running = false));
    const ended = performance.now();
    // One slow run, as on a cold index, must not freeze the page.
    const took = Math.min(ended - started, this.#lastTook);
    const rest = Math.max(LEAST_REST_MS, took * REST_PER_WORK);
    this.#lastTook = ended - started;
    this.#restUntil = ended + Math.min(rest, MOST_REST_MS);
    this.#by(ended + patience);
  }
}
