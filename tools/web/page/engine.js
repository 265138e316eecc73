// A UGI client over a WebSocket. tools/web/session.py has the commands that it adds to UGI.

import { setShown } from "./dom.js";

const ERROR = "info string error: ";
const WARNING = "info string warning: ";
const DISCONNECTED =
  "anyply board has stopped. Start it again, and reload this page. Your games are kept.";

/**
 * The commands that set these options. The old ones go first, since they may not suit the game.
 * @param {Record<string, string | number>} options
 */
export function settings({ Game, ...others }) {
  const reset = { Search: "auto", Evaluator: "auto", Game };
  return [...Object.entries(reset), ...Object.entries(others)].map(
    ([name, value]) => `setoption name ${name} value ${value}`,
  );
}

const PATIENCE = 2000; // milliseconds that a person waits for an answer without being told why
const overdue = new Set();

/**
 * Shows a notice while the answer is overdue. Counting a game of Go may wait for the compiler.
 * @template T @param {Promise<T>} answer
 */
export async function awaited(answer) {
  const timer = setTimeout(() => {
    overdue.add(answer);
    setShown({ waiting: true });
  }, PATIENCE);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    if (overdue.delete(answer)) setShown({ waiting: overdue.size });
  }
}

/** @param {string} line */
const parse = (line) => JSON.parse(line.slice("data ".length));

/** It connects when it is first used, and again after the server was stopped. */
export class Engine {
  /** @type {Promise<WebSocket> | undefined} */
  #socket;
  /** @type {PendingRequest[]} */
  #waiting = [];
  /** @type {string[]} */
  #setup = [];

  /** @param {OnText} onNotice */
  constructor(onNotice) {
    this.onNotice = onNotice;
  }

  /** @returns {Promise<WebSocket>} */
  #connect() {
    const socket = new WebSocket(`ws://${location.host}/engine`);
    socket.addEventListener("close", () => {
      this.#socket = undefined;
      this.#setup = [];
      for (const request of this.#waiting.splice(0)) request.reject(new Error(DISCONNECTED));
    });
    socket.addEventListener("message", ({ data }) => {
      for (const line of data.split("\n")) if (line) this.#receive(line);
    });
    return new Promise((resolve) => socket.addEventListener("open", () => resolve(socket)));
  }

  /** @param {string} line */
  #receive(line) {
    const request = this.#waiting[0];
    if (line === "synced") {
      this.#waiting.shift();
      if (request.error) request.reject(new Error(request.error));
      else request.resolve(request.last);
    } else if (line.startsWith(ERROR)) request.error ??= line.slice(ERROR.length);
    else if (line.startsWith(WARNING)) this.onNotice(line.slice(WARNING.length));
    else if (!line.startsWith("info ")) {
      request.last = line;
      request.onLine?.(line);
    }
  }

  /** @param {string} text */
  async #write(text) {
    const socket = await this.#socket;
    if (socket?.readyState === WebSocket.OPEN) socket.send(text);
  }

  /**
   * Sends `lines`, after the commands in `setup` unless those are still in force. Returns the last
   * line of the answer, and throws an error line.
   * @param {string[]} setup @param {string[]} lines @param {OnText} [onLine]
   * @returns {Promise<string>}
   */
  async send(setup, lines, onLine) {
    this.#socket ??= this.#connect();
    const isNew =
      setup.length !== this.#setup.length || setup.some((line, at) => line !== this.#setup[at]);
    const all = [...(isNew ? setup : []), ...lines, "sync"];
    this.#setup = setup;
    this.#write(all.map((line) => line.replace(/[\r\n]/g, " ")).join("\n"));
    try {
      return await new Promise((resolve, reject) =>
        this.#waiting.push({ resolve, reject, onLine, last: "" }),
      );
    } catch (error) {
      if (isNew) this.#setup = [];
      throw error;
    }
  }

  /**
   * The last value that a command answers with. `onValue` also gets those before it.
   * @template {keyof Answers} Command
   * @param {string[]} setup @param {Command} command
   * @param {Question & {onValue?: (value: Answers[Command]) => void}} options
   * @returns {Promise<Answers[Command]>}
   */
  async ask(setup, command, { words = "", position = "", onValue } = {}) {
    const lines = [position, `${command} ${words}`];
    const last = await this.send(setup, lines, (line) => onValue?.(parse(line)));
    return last && parse(last);
  }

  stop() {
    if (this.#waiting.length) this.#write("stop");
  }

  async close() {
    (await this.#socket)?.close();
  }
}
