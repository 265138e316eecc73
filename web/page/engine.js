// A UGI client over a WebSocket. web/session.py has the commands that it adds to UGI.

const ERROR = "info string error: ";
const DISCONNECTED = "anyply board has stopped. Start it again, and reload this page to go on.";

export class Engine {
  #socket;
  #opened;
  #waiting = [];
  #options = "";

  constructor(onNotice) {
    this.#socket = new WebSocket(`ws://${location.host}/engine`);
    this.#opened = new Promise((settle) => {
      this.#socket.addEventListener("open", settle);
      this.#socket.addEventListener("close", settle);
    });
    this.#socket.addEventListener("close", () => {
      for (const request of this.#waiting.splice(0)) request.reject(new Error(DISCONNECTED));
    });
    this.#socket.addEventListener("message", ({ data }) => {
      for (const line of data.split("\n")) if (line) this.#receive(line, onNotice);
    });
  }

  #receive(line, onNotice) {
    const request = this.#waiting[0];
    if (line === "synced") {
      this.#waiting.shift();
      if (request.error) request.reject(new Error(request.error));
      else request.resolve(request.last);
    } else if (line.startsWith(ERROR)) request.error ??= line.slice(ERROR.length);
    else if (line.startsWith("info string warning: ")) onNotice(line.split("warning: ")[1]);
    else request.onLine((request.last = line));
  }

  /** Sends the lines, and returns the last line of the answer. An error line is thrown. */
  async send(lines, onLine = () => {}) {
    await this.#opened;
    if (this.#socket.readyState !== WebSocket.OPEN) throw new Error(DISCONNECTED);
    const text = lines.map((line) => line.replace(/[\r\n]/g, " ")).join("\n");
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject, onLine });
      this.#socket.send(`${text}\nsync\n`);
    });
  }

  async ask(...lines) {
    return JSON.parse((await this.send(lines)).slice("data ".length));
  }

  async configure({ Game, ...others }) {
    const wanted = JSON.stringify([Game, others]);
    if (wanted === this.#options) return;
    this.#options = wanted;
    const reset = { Search: "auto", Evaluator: "auto", Game }; // the old ones may not suit this game
    const settings = [...Object.entries(reset), ...Object.entries(others)];
    try {
      await this.send(settings.map(([name, value]) => `setoption name ${name} value ${value}`));
    } catch (error) {
      this.#options = "";
      throw error;
    }
  }

  /** Returns the best move. `onReport` gets the lines, best first, after each `info`. */
  async search(position, limit, onReport = () => {}) {
    const lines = [];
    const last = await this.send([position, `go ${limit}`], (text) => {
      const found = text.match(
        /^info depth (\d+).* multipv (\d+) score (cp|mate) (-?\d+)(?: wdl (\d+) \d+ (\d+))?.* nodes (\d+).* pv (.*)/,
      );
      if (!found) return;
      const [, depth, rank, unit, value, win, loss, nodes, moves] = found;
      const lead = (win - loss) / 1000; // NaN without UCI_ShowWDL
      lines[rank - 1] = {
        depth,
        nodes: +nodes,
        unit,
        value: +value,
        lead,
        moves: moves.split(" "),
      };
      onReport(lines);
    });
    return last.split(" ")[1];
  }

  async stop() {
    if (!this.#waiting.length) return;
    await this.#opened;
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send("stop\n");
  }
}
