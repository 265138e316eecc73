// A UGI client over a WebSocket. web/session.py has the commands that it adds to UGI.

import { byId } from "./dom.js";

const ERROR = "info string error: ";
const WARNING = "info string warning: ";
const DISCONNECTED =
  "anyply board has stopped. Start it again, and reload this page. Your games are kept.";

/** The commands that set these options. The old ones go first, since they may not suit the game. */
export function settings({ Game, ...others }) {
  const reset = { Search: "auto", Evaluator: "auto", Game };
  return [...Object.entries(reset), ...Object.entries(others)].map(
    ([name, value]) => `setoption name ${name} value ${value}`,
  );
}

const PATIENCE = 2000; // milliseconds that a person waits for an answer without being told why
let overdue = 0;

/** Shows a notice while the answer is overdue. Counting a game of Go may wait for the compiler. */
export async function awaited(answer) {
  const tell = (change) => (byId("waiting").hidden = !(overdue += change));
  let isOverdue = false;
  const timer = setTimeout(() => ((isOverdue = true), tell(1)), PATIENCE);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    if (isOverdue) tell(-1);
  }
}

const parse = (line) => JSON.parse(line.slice("data ".length));

/** It connects when it is first used, and again after the server was stopped. */
export class Engine {
  #socket;
  #opened;
  #waiting = [];
  #setup = [];

  constructor(onNotice) {
    this.onNotice = onNotice;
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(`ws://${location.host}/engine`));
    this.#opened = new Promise((settle) => socket.addEventListener("open", settle));
    socket.addEventListener("close", () => {
      [this.#socket, this.#setup] = [undefined, []];
      for (const request of this.#waiting.splice(0)) request.reject(new Error(DISCONNECTED));
    });
    socket.addEventListener("message", ({ data }) => {
      for (const line of data.split("\n")) if (line) this.#receive(line);
    });
  }

  #receive(line) {
    const request = this.#waiting[0];
    if (line === "synced") {
      this.#waiting.shift();
      if (request.error) request.reject(new Error(request.error));
      else request.resolve(request.last);
    } else if (line.startsWith(ERROR)) request.error ??= line.slice(ERROR.length);
    else if (line.startsWith(WARNING)) this.onNotice(line.slice(WARNING.length));
    else if (!line.startsWith("info ")) request.onLine((request.last = line));
  }

  #write(text) {
    const socket = this.#socket;
    this.#opened.then(() => socket.readyState === WebSocket.OPEN && socket.send(text));
  }

  /**
   * Sends `lines`, after the commands in `setup` unless those are still in force. Returns the last
   * line of the answer, and throws an error line.
   */
  async send(setup, lines, onLine = () => {}) {
    if (!this.#socket) this.#connect();
    const isNew =
      setup.length !== this.#setup.length || setup.some((line, at) => line !== this.#setup[at]);
    const all = [...(isNew ? setup : []), ...lines, "sync"];
    this.#setup = setup;
    this.#write(all.map((line) => line.replace(/[\r\n]/g, " ")).join("\n"));
    try {
      return await new Promise((resolve, reject) =>
        this.#waiting.push({ resolve, reject, onLine }),
      );
    } catch (error) {
      if (isNew) this.#setup = [];
      throw error;
    }
  }

  /** The value that the last of `lines` answers with. `onValue` also gets those before it. */
  async ask(setup, lines, onValue) {
    const last = await this.send(setup, lines, onValue && ((line) => onValue(parse(line))));
    return last && parse(last);
  }

  stop() {
    if (this.#waiting.length) this.#write("stop");
  }

  close() {
    const socket = this.#socket;
    this.#opened?.then(() => socket?.close());
  }
}
