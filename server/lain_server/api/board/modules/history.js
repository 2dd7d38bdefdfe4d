// The timeline's entries: the board's own first page, or a search of the log, and older pages.

export class History {
  entries = [];
  more = false;
  failure = "";
  #filter = {};
  #paged = false;
  #turn = 0;

  /** `search` asks the coordinator for a page. */
  constructor(search) {
    this.search = search;
  }

  get isFiltered() {
    return Object.values(this.#filter).some(Boolean);
  }

  /** For another filter or checkout. */
  restart(filter) {
    [this.#filter, this.#paged] = [filter, false];
    this.#turn += 1;
  }

  /** Older pages stay below the first for as long as it still reaches down to them. */
  async renew(board) {
    const first = { entries: board.timeline, more: board.has_older };
    const page = this.isFiltered ? await this.#page(0) : first;
    if (!page) return;
    const floor = page.entries.at(-1)?.first_id ?? 0;
    if (this.#paged && floor <= this.entries[0]?.id) {
      this.entries = [...page.entries, ...this.entries.filter((entry) => entry.id < floor)];
    } else {
      [this.entries, this.more, this.#paged] = [page.entries, page.more, false];
    }
  }

  async extend() {
    const page = await this.#page(this.entries.at(-1)?.first_id ?? 0);
    if (!page) return;
    const floor = this.entries.at(-1)?.first_id ?? Infinity;
    this.entries = [...this.entries, ...page.entries.filter((entry) => entry.id < floor)];
    [this.more, this.#paged] = [page.more, true];
  }

  async #page(before) {
    const turn = this.#turn;
    try {
      const page = await this.search({ ...this.#filter, before });
      this.failure = "";
      return turn === this.#turn ? page : null;
    } catch (error) {
      this.failure = error.message;
      return null;
    }
  }
}
