// Tool calls and the event stream. EventSource cannot send a key, so the stream is read by hand.

export const NO_ANSWER = "The coordinator does not answer.";
const CALL_MS = 60_000;
// Together, the longest that a hung coordinator can pass for a live one.
const [PULSE_MS, PULSE_WAIT_MS] = [3000, 5000];
// The coordinator writes at least every 15 s, so a longer silence is a dead connection.
const SILENCE_MS = 40_000;
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [500, 5000];

export class Coordinator {
  constructor(credentials) {
    this.credentials = credentials;
  }

  async call(name, given) {
    const params = { name, arguments: given };
    const response = await this.#fetch("mcp", {
      method: "POST",
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
      signal: AbortSignal.timeout(CALL_MS),
    });
    const { result } = await response.json();
    if (result.isError) throw new Error(result.content[0].text);
    return result.structuredContent;
  }

  /** Reports each event and each change of the connection, and reconnects until `signal`. */
  async follow(signal, onEvent, onConnection) {
    for (let delay = FIRST_RETRY_MS; !signal.aborted; delay = Math.min(delay * 2, LAST_RETRY_MS)) {
      const opened = () => {
        delay = FIRST_RETRY_MS;
        onConnection(true);
      };
      await this.#read(signal, onEvent, opened).catch(() => {});
      if (!signal.aborted) onConnection(false);
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }

  /** A coordinator that hangs keeps its connections open, so only a question shows it. */
  async takePulse(signal, onAnswer) {
    while (!signal.aborted) {
      await new Promise((resolve) => setTimeout(resolve, PULSE_MS));
      const limit = AbortSignal.any([signal, AbortSignal.timeout(PULSE_WAIT_MS)]);
      const response = await this.#fetch("health", { signal: limit }).catch(() => null);
      if (!signal.aborted) onAnswer(Boolean(response));
    }
  }

  async #read(stopped, onEvent, opened) {
    const silence = new AbortController();
    const signal = AbortSignal.any([stopped, silence.signal]);
    const response = await this.#fetch("events", { signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    opened();
    for (let unfinished = ""; ;) {
      const timer = setTimeout(() => silence.abort(), SILENCE_MS);
      const { done, value } = await reader.read().finally(() => clearTimeout(timer));
      if (done) return;
      const lines = (unfinished + value).split("\n");
      unfinished = lines.pop();
      for (const line of lines) if (line.startsWith("data:")) onEvent(JSON.parse(line.slice(5)));
    }
  }

  async #fetch(route, options) {
    const response = await fetch(route, { ...options, headers: this.credentials() }).catch(() => {
      throw new Error(NO_ANSWER);
    });
    if (response.status === 401) throw new Error("A key is needed. Reload the page to enter one.");
    if (!response.ok) throw new Error(`The coordinator answered HTTP ${response.status}.`);
    return response;
  }
}
