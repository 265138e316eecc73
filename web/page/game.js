// The current game: its moves, its players, and the series that it belongs to.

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
  const areAlike = players.every(isEngine) && describe(players[0]) === describe(players[1]);
  return describe(player) + (areAlike ? [" (A)", " (B)"][players.indexOf(player)] : "");
}

/** A record in the JSON-lines format, with the view and the analysis of each position. */
export class MainLine {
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
    const line = new MainLine(this.game, { fen, tags, moves: moves.slice(0, ply), comments: kept });
    line.views = this.views.slice(0, ply + 1);
    line.reports = this.reports.slice(0, ply + 1);
    return line;
  }
}

export class GameController {
  line;
  ply = 0; // of the position that is shown
  setup; // the game, the two players, and how many games they play
  round = 0; // the players change sides in each
  tally = [0, 0, 0]; // the first player's wins, draws and losses
  isPaused = false;
  delay = 0; // milliseconds between two engines' moves
  #generation = 0; // grows with each change, so that a late answer can be dropped
  #opening = [];

  constructor(onChange, onError) {
    Object.assign(this, { onChange, onError });
    this.referee = new Engine(onError); // answers questions about the rules, and never searches
    this.engines = [new Engine(onError), new Engine(onError)];
  }

  get view() {
    return this.line.views[this.ply];
  }

  get isEngineMatch() {
    return this.setup.players.every(isEngine);
  }

  get mayMove() {
    return !this.view.result && !isEngine(this.playerOf(this.view.side)) && !this.isBusy;
  }

  playerOf(side) {
    return this.setup.players[(side + this.round) % 2];
  }

  /** Throws, and changes nothing, if the engine refuses the setup or the record. */
  async begin(
    setup,
    record = { fen: setup.fen, moves: [] },
    { round = 0, tally = [0, 0, 0] } = {},
  ) {
    this.#interrupt();
    try {
      await this.referee.configure({ Game: setup.game });
      const line = new MainLine(await this.referee.ask("describe"), record);
      await this.#fetchView(line, 0);
      await this.#fetchView(line, line.length);
      await Promise.all([0, 1].map((index) => this.#prepare(setup, index)));
      Object.assign(this, { setup, line, round, tally, ply: line.length, isPaused: false });
      this.#opening = [];
    } finally {
      if (this.line) this.#restart();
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
    const series = this.isEngineMatch ? {} : { round: this.round + 1, tally: this.tally };
    return this.begin(this.setup, undefined, series);
  }

  async #fetchView(line, ply) {
    if (!line.views[ply]) {
      await this.referee.configure({ Game: line.game.spec });
      line.views[ply] ??= await this.referee.ask(line.position(ply), "view");
    }
    return line.views[ply];
  }

  async show(ply) {
    const line = this.line;
    ply = this.requestedPly = Math.min(Math.max(ply, 0), line.length);
    await this.#fetchView(line, ply);
    if (line.record.moves === this.line.record.moves && ply === this.requestedPly) {
      this.ply = ply;
      this.requestedPly = undefined;
      this.onChange();
    }
  }

  step(plies) {
    return this.show((this.requestedPly ?? this.ply) + plies);
  }

  /** A person's move, from the position that is shown. It replaces any later moves. */
  async play(text) {
    if (!this.mayMove) return;
    const generation = this.#interrupt();
    this.isBusy = true;
    try {
      await this.#extend(this.ply, text, generation);
    } finally {
      this.isBusy = false;
      this.#restart();
    }
  }

  async #extend(ply, text, generation) {
    const line = this.line.cut(ply);
    line.record.moves.push(text);
    const view = await this.#fetchView(line, ply + 1);
    if (generation !== this.#generation) return;
    line.record.moves[ply] = view.last.text;
    if (this.ply < ply) line.views[this.ply] = this.view; // the user may have stepped meanwhile
    this.#replace(line, this.ply === ply ? ply + 1 : this.ply);
  }

  #replace(line, ply) {
    this.#addToTally(-1);
    Object.assign(this, { line, ply, requestedPly: undefined });
    this.#addToTally(1);
  }

  #addToTally(change) {
    const result = this.line.views[this.line.length].result;
    if (!result || this.setup.isReview) return;
    this.tally[result.winner === null ? 1 : ((result.winner + this.round) % 2) * 2] += change;
  }

  /** Go back to the last position in which a person had a choice. */
  async undo() {
    const [line, generation] = [this.line, this.#interrupt()];
    for (let ply = this.ply - 1; ply >= 0; ply--) {
      const view = await this.#fetchView(line, ply);
      if (generation !== this.#generation) return;
      if (!isEngine(this.playerOf(view.side)) && !view.must_pass) {
        this.#replace(line.cut(ply), ply);
        break;
      }
    }
    this.#restart();
  }

  pause(isPaused) {
    this.isPaused = isPaused;
    this.#restart();
  }

  #interrupt() {
    if (this.searchingEngine) this.searchingEngine.stop();
    [this.searchingEngine, this.isCompiling] = [undefined, false];
    return ++this.#generation;
  }

  #restart() {
    const generation = this.#interrupt();
    this.#autoplay(generation).catch((error) => {
      if (generation !== this.#generation) return;
      this.#interrupt();
      this.onChange();
      this.onError(error.message);
    });
    this.onChange();
  }

  /** Make every move that needs no person. */
  async #autoplay(generation) {
    while (generation === this.#generation && !this.isPaused && !this.setup.isReview) {
      const ply = this.line.length;
      const view = this.line.views[ply];
      if (view.result) {
        if (!this.isEngineMatch || this.round + 1 >= this.setup.count) return;
        await this.#nextRound(generation);
      } else {
        const isEngineTurn = isEngine(this.playerOf(view.side));
        if (!isEngineTurn && !view.must_pass) return;
        const pause = sleep(this.isEngineMatch ? this.delay : isEngineTurn ? 450 : 1100);
        const move = isEngineTurn ? await this.#think(view, generation) : view.moves[0].text;
        await pause;
        if (generation === this.#generation) await this.#extend(ply, move, generation);
      }
      if (generation === this.#generation) this.onChange();
    }
  }

  async #think(view, generation) {
    const ply = this.line.length;
    if (this.isEngineMatch && ply < this.setup.opening) {
      // The second game of a pair repeats the first one's opening, with the sides changed.
      const atRandom = view.moves[Math.floor(Math.random() * view.moves.length)].text;
      return (this.#opening[ply] ??= atRandom);
    }
    const index = (view.side + this.round) % 2;
    const { level } = this.setup.players[index];
    const engine = (this.searchingEngine = this.engines[index]);
    const limit = level < 10 ? "" : `movetime ${this.setup.movetime}`;
    await this.#configure(this.setup, index); // a refused new game may have changed its options
    if (!(await engine.ask("compiled")) && generation === this.#generation) {
      this.isCompiling = true;
      this.onChange();
    }
    if (generation !== this.#generation) return undefined;
    const move = await engine.search(this.line.position(ply), limit);
    if (generation === this.#generation)
      [this.searchingEngine, this.isCompiling] = [undefined, false];
    return move;
  }

  async #nextRound(generation) {
    await sleep(3 * this.delay);
    await Promise.all([0, 1].map((index) => this.#prepare(this.setup, index)));
    if (generation !== this.#generation) return;
    const line = this.line.cut(0);
    Object.assign(this, { line, ply: 0, round: this.round + 1, requestedPly: undefined });
    if (this.round % 2 === 0) this.#opening = [];
  }
}
