// The game on the table: its moves, who plays them, and the series that it belongs to.

import { sleep } from "./dom.js";
import { Engine } from "./engine.js";

export const isEngine = (player) => player.kind === "engine";

function describe(player) {
  if (!isEngine(player)) return player.name ?? "You";
  const extras = [player.evaluator, player.search].filter((value) => value !== "auto");
  return [`anyply level ${player.level}`, ...extras].join(" · ");
}

/** Two engines with the same settings are told apart by a letter. */
export function nameOf(player, players) {
  const areTwins = players.every(isEngine) && describe(players[0]) === describe(players[1]);
  return describe(player) + (areTwins ? [" (A)", " (B)"][players.indexOf(player)] : "");
}

/** A record in the JSON-lines format, with what has been found out about each of its positions. */
export class Line {
  views = [];
  reports = [];

  constructor(game, record) {
    Object.assign(this, { game, record });
  }

  get length() {
    return this.record.moves.length;
  }

  position(ply) {
    const start = this.record.fen ? `fen ${this.record.fen}` : "startpos";
    return `position ${start} moves ${this.record.moves.slice(0, ply).join(" ")}`;
  }

  /** A copy that ends at `ply`, with no recorded result. */
  cut(ply) {
    const { fen, tags, moves, comments = {} } = this.record;
    const kept = Object.fromEntries(Object.entries(comments).filter(([at]) => at <= ply));
    const line = new Line(this.game, { fen, tags, moves: moves.slice(0, ply), comments: kept });
    line.views = this.views.slice(0, ply + 1);
    line.reports = this.reports.slice(0, ply + 1);
    return line;
  }
}

export class Table {
  line;
  ply = 0; // of the position that is shown
  setup; // the game, the two players, and how many games they play
  round = 0; // the players change sides in each
  tally = [0, 0, 0]; // the first player's wins, draws and losses
  isPaused = false;
  delay = 0; // milliseconds between two engines' moves
  #turn = 0; // grows with each change, so that late answers are known
  #opening = [];

  constructor(onChange, onProblem) {
    Object.assign(this, { onChange, onProblem });
    this.referee = new Engine(onProblem);
    this.engines = [new Engine(onProblem), new Engine(onProblem)];
  }

  get view() {
    return this.line.views[this.ply];
  }

  get isWatched() {
    return this.setup.players.every(isEngine);
  }

  get mayMove() {
    return !this.view.result && !isEngine(this.playerOf(this.view.side)) && !this.isBusy;
  }

  playerOf(side) {
    return this.setup.players[(side + this.round) % 2];
  }

  /** Throws, and leaves the table as it was, if the engine refuses any of it. */
  async begin(
    setup,
    record = { fen: setup.fen, moves: [] },
    { round = 0, tally = [0, 0, 0] } = {},
  ) {
    this.#interrupt();
    try {
      await this.referee.configure({ Game: setup.game });
      const line = new Line(await this.referee.ask("describe"), record);
      await this.#look(line, 0);
      await this.#look(line, line.length);
      await Promise.all([0, 1].map((index) => this.#prepare(setup, index)));
      Object.assign(this, { setup, line, round, tally, ply: line.length, isPaused: false });
      this.#opening = [];
    } finally {
      if (this.line) this.#go();
    }
  }

  #configure({ game, players }, index) {
    const { level: Level, evaluator: Evaluator, search: Search } = players[index];
    return this.engines[index].configure({ Game: game, Evaluator, Search, Level });
  }

  async #prepare(setup, index) {
    if (!isEngine(setup.players[index])) return;
    const engine = this.engines[index];
    await this.#configure(setup, index);
    await engine.send(["uginewgame"]);
    engine.ask("compiled").catch(() => {}); // the compiler works while the person thinks
  }

  rematch() {
    const keeps = !this.isWatched;
    return this.begin(
      this.setup,
      undefined,
      keeps ? { round: this.round + 1, tally: this.tally } : {},
    );
  }

  async #look(line, ply) {
    if (!line.views[ply]) {
      await this.referee.configure({ Game: line.game.spec });
      line.views[ply] ??= await this.referee.ask(line.position(ply), "view");
    }
    return line.views[ply];
  }

  async show(ply) {
    const line = this.line;
    ply = this.wanted = Math.min(Math.max(ply, 0), line.length);
    await this.#look(line, ply);
    if (line.record.moves === this.line.record.moves && ply === this.wanted) {
      this.ply = ply;
      this.wanted = undefined;
      this.onChange();
    }
  }

  step(plies) {
    return this.show((this.wanted ?? this.ply) + plies);
  }

  /** A person's move, from the position that is shown. Later moves give way to it. */
  async play(text) {
    if (!this.mayMove) return;
    const turn = this.#interrupt();
    this.isBusy = true;
    try {
      await this.#extend(this.ply, text, turn);
    } finally {
      this.isBusy = false;
      this.#go();
    }
  }

  async #extend(ply, text, turn) {
    const line = this.line.cut(ply);
    line.record.moves.push(text);
    const view = await this.#look(line, ply + 1);
    if (turn !== this.#turn) return;
    line.record.moves[ply] = view.last.text;
    if (this.ply < ply) line.views[this.ply] = this.view; // the user may have stepped meanwhile
    this.#replace(line, this.ply === ply ? ply + 1 : this.ply);
  }

  #replace(line, ply) {
    this.#count(-1);
    Object.assign(this, { line, ply, wanted: undefined });
    this.#count(1);
  }

  #count(change) {
    const result = this.line.views[this.line.length].result;
    if (!result || this.setup.isReview) return;
    this.tally[result.winner === null ? 1 : ((result.winner + this.round) % 2) * 2] += change;
  }

  /** Go back to the last position in which a person had a choice. */
  async undo() {
    const [line, turn] = [this.line, this.#interrupt()];
    for (let ply = this.ply - 1; ply >= 0; ply--) {
      const view = await this.#look(line, ply);
      if (turn !== this.#turn) return;
      if (!isEngine(this.playerOf(view.side)) && !view.must_pass) {
        this.#replace(line.cut(ply), ply);
        break;
      }
    }
    this.#go();
  }

  pause(isPaused) {
    this.isPaused = isPaused;
    this.#go();
  }

  #interrupt() {
    if (this.thinker) this.thinker.stop();
    [this.thinker, this.isCompiling] = [undefined, false];
    return ++this.#turn;
  }

  #go() {
    const turn = this.#interrupt();
    this.#run(turn).catch((error) => {
      if (turn !== this.#turn) return;
      this.#interrupt();
      this.onChange();
      this.onProblem(error.message);
    });
    this.onChange();
  }

  /** Make every move that needs no person. */
  async #run(turn) {
    while (turn === this.#turn && !this.isPaused && !this.setup.isReview) {
      const ply = this.line.length;
      const view = this.line.views[ply];
      if (view.result) {
        if (!this.isWatched || this.round + 1 >= this.setup.count) return;
        await this.#nextRound(turn);
      } else {
        const isOwn = isEngine(this.playerOf(view.side));
        if (!isOwn && !view.must_pass) return;
        const pause = sleep(this.isWatched ? this.delay : isOwn ? 450 : 1100);
        const move = isOwn ? await this.#think(view, turn) : view.moves[0].text;
        await pause;
        if (turn === this.#turn) await this.#extend(ply, move, turn);
      }
      if (turn === this.#turn) this.onChange();
    }
  }

  async #think(view, turn) {
    const ply = this.line.length;
    if (this.isWatched && ply < this.setup.opening) {
      // The second game of a pair repeats the first one's opening, with the sides changed.
      const atRandom = view.moves[Math.floor(Math.random() * view.moves.length)].text;
      return (this.#opening[ply] ??= atRandom);
    }
    const index = (view.side + this.round) % 2;
    const { level } = this.setup.players[index];
    const engine = (this.thinker = this.engines[index]);
    const limit = level < 10 ? "" : `movetime ${this.setup.movetime}`;
    await this.#configure(this.setup, index); // a refused new game may have changed its options
    if (!(await engine.ask("compiled")) && turn === this.#turn) {
      this.isCompiling = true;
      this.onChange();
    }
    if (turn !== this.#turn) return undefined;
    const move = await engine.search(this.line.position(ply), limit);
    if (turn === this.#turn) [this.thinker, this.isCompiling] = [undefined, false];
    return move;
  }

  async #nextRound(turn) {
    await sleep(3 * this.delay);
    await Promise.all([0, 1].map((index) => this.#prepare(this.setup, index)));
    if (turn !== this.#turn) return;
    const line = this.line.cut(0);
    Object.assign(this, { line, ply: 0, round: this.round + 1, wanted: undefined });
    if (this.round % 2 === 0) this.#opening = [];
  }
}
