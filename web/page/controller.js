// Which game and position are shown, and every change to the game, by a person or an engine.

import { sleep } from "./dom.js";
import { Engine, awaited, settings } from "./engine.js";
import { Game, isEngine, nameOf, resultAt } from "./game.js";

const pick = (items) => items[Math.floor(Math.random() * items.length)];

const newSeries = () => ({ id: crypto.randomUUID(), round: 0, tally: [0, 0, 0], opening: [] });

function today() {
  const now = new Date();
  const parts = [now.getFullYear(), now.getMonth() + 1, now.getDate()];
  return parts.map((part) => `${part}`.padStart(2, "0")).join(".");
}

function playerSettings({ game, players }, seat) {
  const { level: Level, evaluator: Evaluator, search: Search } = players[seat];
  return settings({ Game: game, Evaluator, Search, Level });
}

export class GameController {
  game;
  node; // the one that is shown, which always has its view
  isPaused = false;
  isCompiling = false;
  searchingEngine;
  deleted; // the last deleted line, while it can be put back
  delay = 0; // milliseconds between two engines' moves
  #engines = []; // by seat
  #generation = 0; // grows when play is interrupted, so that a late move can be dropped
  #wanted; // the node that is about to be shown
  #isBusy = false;

  constructor(onChange, onError) {
    Object.assign(this, { onChange, onError });
    this.referee = new Engine(onError); // answers questions about the rules, and never searches
  }

  get view() {
    return this.node.view;
  }

  /** Whether a move here is a move of the game that is being played, and not a variation. */
  get isLive() {
    return this.node === this.game.head && !this.game.result;
  }

  get mayMove() {
    const { game, node, view } = this;
    if (this.#isBusy || node.fields.unplayed || !view.moves.length) return false;
    return !this.isLive || !game.isEngineSide(view.side);
  }

  ask(spec, ...lines) {
    return awaited(this.referee.ask(settings({ Game: spec }), lines));
  }

  async #fetchView(game, node) {
    const view = node.view ?? (await this.ask(game.rules.spec, node.position, "view"));
    return (node.view ??= view);
  }

  /** Starts a game. If the setup is refused, or `signal` is aborted, the old game goes on. */
  async begin(setup, { series = newSeries(), signal } = {}) {
    await this.open(await this.#create(setup, series), { signal });
  }

  async #create(setup, series) {
    const rules = await this.ask(setup.game, "describe");
    const fen = setup.fen ?? series.fen ?? pick(rules.starts);
    const tags = { date: today() };
    const game = new Game(rules, {
      id: crypto.randomUUID(),
      tags,
      tree: [{ fen }],
      head: 0,
      setup,
      series: { ...series, fen },
    });
    if (game.hasEngine) {
      const name = (side) => nameOf(setup.players[game.seat(side)], setup.players);
      Object.assign(tags, { first: name(0), second: name(1) });
    }
    if (game.isEngineMatch) tags.round = `${series.round + 1}`;
    return game;
  }

  /** Shows a game as `Game.toJSON` gave it. `place` is a node's number; by default, the end. */
  async restore(stored, { place, isPaused = true } = {}) {
    const game = new Game(await this.ask(stored.spec, "describe"), stored);
    await this.open(game, { node: game.root.walk()[place], isPaused });
  }

  async open(game, { node = game.head ?? game.root.line().at(-1), isPaused, signal } = {}) {
    const engines = [0, 1].map(() => new Engine(this.onError));
    try {
      for (const needed of [game.root, game.head ?? game.root.line().at(-1), node])
        await this.#fetchView(game, needed);
      await this.#prepare(game, engines);
      signal?.throwIfAborted();
    } catch (error) {
      for (const engine of engines) engine.close();
      throw error;
    }
    this.#interrupt();
    for (const engine of this.#engines) engine.close();
    this.#engines = engines;
    this.#replace(game, node);
    this.isPaused = Boolean(isPaused) && game.isEngineMatch;
    this.#restart();
  }

  #replace(game, node) {
    Object.assign(this, { game, node, deleted: undefined });
    this.#wanted = undefined;
  }

  async #prepare({ setup }, engines) {
    for (const [seat, player] of setup?.players.entries() ?? []) {
      if (!isEngine(player)) continue;
      const options = playerSettings(setup, seat);
      await engines[seat].send(options, ["uginewgame"]);
      engines[seat].ask(options, ["compiled"]).catch(() => {}); // it compiles while a person thinks
    }
  }

  /** The second game of a pair repeats the first one's opening, with the sides changed. */
  #nextSeries() {
    const { series, tally } = this.game;
    const round = series.round + 1;
    return { ...series, round, tally, ...(round % 2 ? {} : { opening: [], fen: undefined }) };
  }

  rematch() {
    const { setup, isEngineMatch } = this.game;
    return this.begin(setup, { series: isEngineMatch ? undefined : this.#nextSeries() });
  }

  async show(node) {
    this.#wanted = node;
    try {
      await this.#fetchView(this.game, node);
    } catch (error) {
      this.#wanted = undefined;
      throw error;
    }
    if (node !== this.#wanted) return;
    [this.node, this.#wanted] = [node, undefined];
    this.onChange();
  }

  /** Shows the node that `choose` finds. Quick key presses add up, even before a view has come. */
  step(choose) {
    const from = this.#wanted ?? this.node;
    return this.show(choose(from) ?? from);
  }

  /** A person's move, from the position that is shown. Returns its node. No move is replaced. */
  async play(text) {
    if (!this.mayMove) return undefined;
    const { game, node } = this;
    this.#isBusy = true;
    try {
      const view = await this.#viewAfter(node, text);
      if (game !== this.game) return undefined;
      const isLive = node === game.head && !game.result;
      const child = isLive ? this.#advance(view) : this.#addVariation(node, view);
      if (this.node === node) this.node = child;
      if (isLive) this.#restart();
      return child;
    } finally {
      this.#isBusy = false;
      this.onChange();
    }
  }

  async #viewAfter(node, text) {
    const view = await this.ask(this.game.rules.spec, `${node.position} ${text}`, "view");
    if (view.plies !== node.view.plies + 1)
      throw new Error(node.view.must_pass ? "the only move is to pass" : "give one move at a time");
    return view;
  }

  /** Moves that were taken back become a variation. */
  #advance(view) {
    const { game } = this;
    const child = game.head.child(view.node);
    child.view = view;
    child.makeMainLine();
    if (this.node === game.head) this.node = child;
    game.head = child;
    game.touch();
    return child;
  }

  #addVariation(node, view) {
    const isEnd = node.parent && !node.children.length && resultAt(node);
    // A move after a resignation would lengthen the game, so it follows a copy of the last move.
    const isCopy = (other) => other !== node && other.fields.move === node.fields.move;
    const parent = isEnd ? (node.siblings.find(isCopy) ?? node.twin()) : node;
    const count = parent.children.length;
    const child = Object.assign(parent.child(view.node), { view });
    if (parent.children.length > count) this.game.touch();
    return child;
  }

  /** Adds the moves as a variation, and shows the first. Each is a node's fields. */
  addLine(node, moves) {
    moves.reduce((parent, fields) => parent.child(fields), node);
    this.game.touch();
    return this.show(node.child(moves[0]));
  }

  /** Goes back to the last position in which a person had a choice. The moves stay in the tree. */
  async undo() {
    const { game } = this;
    if (this.node !== game.head) return this.step(({ parent }) => parent);
    const generation = this.#interrupt();
    try {
      if (game.head.fields.result) {
        delete game.head.fields.result;
        return game.touch();
      }
      for (let node = game.head.parent; node; node = node.parent) {
        const view = await this.#fetchView(game, node);
        if (generation !== this.#generation) return;
        if (!game.isEngineSide(view.side) && !view.must_pass) {
          game.head = this.node = node;
          return game.touch();
        }
      }
    } finally {
      this.#restart();
    }
  }

  /** The game goes on from the position that is shown. */
  playFromHere() {
    this.node.makeMainLine();
    this.game.head = this.node;
    this.game.touch();
    this.#restart();
  }

  resign() {
    const { game } = this;
    const side = game.hasEngine ? +game.isEngineSide(0) : game.head.view.side;
    if (game.head.children.length && game.head.parent) game.head = game.head.twin();
    game.head.fields.result = {
      winner: 1 - side,
      result: `p${2 - side}win`,
      reason: "resignation",
      text: `${game.rules.sides[1 - side]} wins (resignation)`,
    };
    this.node = game.head;
    this.playFromHere();
  }

  /** Marks the chain on a cell as dead, or as alive again, and counts anew. */
  async toggleDead(cell) {
    const { game, node } = this;
    const { dead } = node.fields.recount?.count ?? node.view.count;
    const command = ["toggle", cell, ...dead].join(" ");
    node.fields.recount = await this.ask(game.rules.spec, node.position, command);
    game.touch();
    this.onChange();
  }

  async promote() {
    const { game, node } = this;
    const end = node.line().at(-1);
    await this.#fetchView(game, end);
    if (game !== this.game) return;
    node.promote();
    if (game.head && !game.head.isMainLine) game.head = end;
    game.touch();
    this.#restart();
  }

  /** Deletes the shown move, and all that follows it. */
  async deleteLine() {
    const { game, node } = this;
    const { parent } = node;
    const others = parent.children.filter((child) => child !== node);
    const end = others[0]?.line().at(-1) ?? parent;
    await Promise.all([parent, end].map((it) => this.#fetchView(game, it)));
    if (node !== this.node) return;
    this.deleted = { node, head: game.head, index: node.detach(), revision: game.revision + 1 };
    if (game.head?.path().includes(node)) [game.head, this.isPaused] = [parent, game.isEngineMatch];
    this.node = parent;
    game.touch();
    this.#restart();
  }

  putBack() {
    const { game } = this;
    const { node, head, index, revision } = this.deleted;
    node.attach(game.revision === revision ? index : Math.max(index, 1));
    if (game.revision === revision) game.head = head;
    [this.node, this.deleted] = [node, undefined];
    game.touch();
    this.#restart();
  }

  pause(isPaused) {
    this.isPaused = isPaused;
    this.#restart();
  }

  #interrupt() {
    this.searchingEngine?.stop();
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

  /** Makes every move that needs no person. */
  async #autoplay(generation) {
    const goesOn = () => generation === this.#generation;
    while (goesOn() && !this.isPaused && this.game.head) {
      const { game } = this;
      const { head } = game;
      if (game.result) {
        if (!game.hasNextRound) return;
        await sleep(3 * this.delay);
        const next = await this.#create(game.setup, this.#nextSeries());
        await this.#fetchView(next, next.root);
        if (goesOn()) await this.#prepare(next, this.#engines);
        if (goesOn()) this.#replace(next, next.root);
      } else {
        const isEngineTurn = game.isEngineSide(head.view.side);
        if (!isEngineTurn && !head.view.must_pass) return;
        const pause = sleep(game.isEngineMatch ? this.delay : isEngineTurn ? 450 : 1100);
        const move = isEngineTurn ? await this.#think(goesOn) : head.view.moves[0].text;
        await pause;
        const view = goesOn() && (await this.#viewAfter(head, move));
        if (goesOn()) this.#advance(view);
      }
      if (goesOn()) this.onChange();
    }
  }

  async #think(goesOn) {
    const { head, setup, series, isEngineMatch } = this.game;
    const { plies, moves, side } = head.view;
    if (isEngineMatch && plies < setup.opening) {
      const isLegal = moves.some(({ text }) => text === series.opening[plies]);
      return isLegal ? series.opening[plies] : (series.opening[plies] = pick(moves).text);
    }
    const seat = this.game.seat(side);
    const options = playerSettings(setup, seat);
    const engine = (this.searchingEngine = this.#engines[seat]);
    if (!(await engine.ask(options, ["compiled"])) && goesOn()) {
      this.isCompiling = true;
      this.onChange();
    }
    if (!goesOn()) return undefined;
    const limit = setup.players[seat].level < 10 ? "" : `movetime ${setup.movetime}`;
    const answer = await engine.send(options, [head.position, `go ${limit}`]);
    if (goesOn()) [this.searchingEngine, this.isCompiling] = [undefined, false];
    return answer.split(" ")[1];
  }
}
