// Which game and position are shown, and every change to the game, by a person or an engine.

import { Clock, clockTags } from "./clock.js";
import { present, sleep } from "./dom.js";
import { awaited, Engine, settings } from "./engine.js";
import { Game, isEngine, nameOf, ownResult, resultOf } from "./game.js";
import { TreeNode } from "./tree.js";

// Milliseconds, so that a person can follow the game.
const REPLY_DELAY = 450;
const PASS_DELAY = 1100;
// A record's own words for how it ended, which would contradict another result.
const RESULT_TAGS = ["Result", "Termination", "TerminationDetails"];

/** @template T @param {T[]} items */
const pick = (items) => items[Math.floor(Math.random() * items.length)];

/** @returns {Series} */
const newSeries = () => ({ id: crypto.randomUUID(), round: 0, tally: [0, 0, 0], opening: [] });

function today() {
  const now = new Date();
  const parts = [now.getFullYear(), now.getMonth() + 1, now.getDate()];
  return parts.map((part) => `${part}`.padStart(2, "0")).join(".");
}

/** @param {Setup} setup @param {number} seat */
function playerSettings({ game, players }, seat) {
  const { level: Level, evaluator: Evaluator, search: Search } = players[seat];
  return settings({ Game: game, Evaluator, Search, Level });
}

/** Play goes on from this node, though it once ended there. @param {TreeNode} node */
function reopen({ fields }) {
  delete fields.result;
  delete fields.spent;
}

export class GameController {
  isPaused = false;
  isCompiling = false;
  delay = 0; // milliseconds between two engines' moves
  /** @type {Engine | undefined} */
  searchingEngine;
  /** @type {Game | undefined} */
  #game;
  /** @type {TreeNode | undefined} */
  #node;
  /** The node that is about to be shown. @type {TreeNode | undefined} */
  #wanted;
  /** By seat. @type {Engine[]} */
  #engines = [];
  #generation = 0; // grows when play is interrupted, so that a late move can be dropped
  #isBusy = false;

  /**
   * @param {GameStore} storage @param {() => void} onChange @param {() => void} onTick
   * @param {OnText} onError
   */
  constructor(storage, onChange, onTick, onError) {
    this.storage = storage;
    this.onChange = onChange;
    this.onError = onError;
    this.clock = new Clock(onTick, () => this.#flag());
    this.referee = new Engine(onError); // answers questions about the rules, and never searches
  }

  get game() {
    return present(this.#game);
  }

  /** The one that is shown, which always has its view. */
  get node() {
    return present(this.#node);
  }

  get view() {
    return present(this.node.view);
  }

  /** Whether a move here is a move of the game that is being played, and not a variation. */
  get isLive() {
    return this.node === this.game.head && !this.game.result;
  }

  get mayMove() {
    const { game, node, view } = this;
    if (this.#isBusy || node.fields.unplayed || !node.isInTree || !view.moves.length) return false;
    return !this.isLive || !game.isEngineSide(view.side);
  }

  /**
   * @template {keyof Answers} Command
   * @param {string} spec @param {Command} command @param {Question} [options]
   */
  ask(spec, command, options) {
    return awaited(this.referee.ask(settings({ Game: spec }), command, options));
  }

  /** @param {Game} game @param {TreeNode} node */
  async #fetchView(game, node) {
    const view =
      node.view ?? (await this.ask(game.rules.spec, "view", { position: node.position }));
    node.view ??= view; // another request may have been answered first
    return node.view;
  }

  /**
   * Starts a game. If the setup is refused, or `signal` is aborted, the old game goes on.
   * @param {Setup} setup @param {{series?: Series, signal?: AbortSignal}} options
   */
  async begin(setup, { series = newSeries(), signal } = {}) {
    const game = await this.#create(setup, series);
    const engines = this.#newEngines();
    try {
      await this.#prepare(game, engines);
      signal?.throwIfAborted();
    } catch (error) {
      for (const engine of engines) engine.close();
      throw error;
    }
    this.#open(game, game.root, engines, false);
  }

  /** @param {Setup} setup @param {Series} series */
  async #create(setup, series) {
    const rules = await this.ask(setup.game, "describe");
    const fen = setup.fen ?? series.fen ?? pick(rules.starts);
    const game = new Game(rules, {
      id: crypto.randomUUID(),
      spec: rules.spec,
      tags: { date: today() },
      tree: [{ fen }],
      head: 0,
      setup,
      series: { ...series, fen, keepsSides: rules.has_handicap },
    });
    if (game.hasEngine) {
      game.tags.first = nameOf(setup.players[game.seat(0)], setup.players);
      game.tags.second = nameOf(setup.players[game.seat(1)], setup.players);
    }
    Object.assign(game.tags, clockTags(rules, setup.clock));
    if (game.isEngineMatch) game.tags.round = `${series.round + 1}`;
    await this.#fetchView(game, game.root);
    return game;
  }

  /**
   * Shows a stored game. `place` is a node's number; by default, the end. Its engines are set up
   * only when they must move, so it can be seen and saved even if their evaluator is gone.
   * @param {StoredGame} stored @param {{key?: string, place?: number, isPaused?: boolean}} options
   */
  async restore(stored, { key, place = -1, isPaused = true } = {}) {
    const game = new Game(await this.ask(stored.spec, "describe"), stored, key);
    const node = game.root.walk()[place] ?? game.end;
    for (const needed of [game.root, game.end, node]) await this.#fetchView(game, needed);
    game.hasSequel = await this.storage.hasSequel(game);
    this.#open(game, node, this.#newEngines(), isPaused);
  }

  #newEngines() {
    return [new Engine(this.onError), new Engine(this.onError)];
  }

  /**
   * @param {Game} game @param {TreeNode} node @param {Engine[]} engines @param {boolean} isPaused
   */
  #open(game, node, engines, isPaused) {
    this.#interrupt();
    for (const engine of this.#engines) engine.close();
    this.#engines = engines;
    this.#replace(game, node);
    this.isPaused = isPaused && game.canPause && (game.isEngineMatch || !game.result);
    this.#restart();
  }

  /** @param {Game} game @param {TreeNode} node */
  #replace(game, node) {
    this.#game = game;
    this.#node = node;
    this.#wanted = undefined;
  }

  /** @param {Game} game @param {Engine[]} engines */
  async #prepare(game, engines) {
    const setup = present(game.setup);
    for (const [seat, player] of setup.players.entries()) {
      if (!isEngine(player)) continue;
      const options = playerSettings(setup, seat);
      await engines[seat].send(options, ["uginewgame"]);
      engines[seat].ask(options, "compiled").catch(() => {}); // it compiles while a person thinks
    }
  }

  /** The second game of a pair repeats the first one's opening, with the sides changed. */
  #nextSeries() {
    const { series, tally, round } = this.game;
    const next = { ...present(series), round: round + 1, tally };
    const isSecondOfPair = next.round % 2 === 1 && !next.keepsSides;
    return isSecondOfPair ? next : { ...next, opening: [], fen: undefined };
  }

  /** Only a series' last game can add to its tally. Any other begins a new one. */
  async rematch() {
    const { game } = this;
    const next = this.#nextSeries();
    const isNew = game.isEngineMatch || (await this.storage.hasSequel(game));
    await this.begin(present(game.setup), { series: isNew ? newSeries() : next });
  }

  /** @param {TreeNode} node */
  async show(node) {
    this.#wanted = node;
    try {
      await this.#fetchView(this.game, node);
    } catch (error) {
      this.#wanted = undefined;
      throw error;
    }
    if (node !== this.#wanted) return;
    this.#node = node;
    this.#wanted = undefined;
    this.onChange();
  }

  /**
   * Shows the node that `choose` finds. Quick key presses add up, even before a view has come.
   * @param {(from: TreeNode) => TreeNode | undefined} choose
   */
  step(choose) {
    const from = this.#wanted ?? this.node;
    return this.show(choose(from) ?? from);
  }

  /**
   * A person's moves, from the position that is shown. Returns the last one's node. No move is
   * replaced.
   * @param {string[]} texts
   */
  async play(...texts) {
    if (!this.mayMove) return undefined;
    const { game } = this;
    let { node } = this;
    let hasAdvanced = false;
    this.#isBusy = true;
    try {
      for (const text of texts) {
        const view = await this.#viewAfter(node, text);
        if (game !== this.game) return undefined;
        const isLive = node === game.head && !game.result;
        const child = isLive ? this.#advance(view) : this.#addVariation(node, view);
        if (this.node === node) this.#node = child;
        hasAdvanced ||= isLive;
        node = child;
      }
      return node;
    } finally {
      this.#isBusy = false;
      if (hasAdvanced) {
        this.isPaused = false;
        this.#restart();
      } else this.onChange();
    }
  }

  /** Shows the position after a move, and leaves the game as it is. @param {string} text */
  async tryMove(text) {
    if (!this.mayMove) return undefined;
    const { node } = this;
    const view = await this.#viewAfter(node, text);
    if (node !== this.node) return undefined;
    const tried = new TreeNode(present(view.node), node);
    tried.detach();
    tried.view = view;
    this.#node = tried;
    return tried;
  }

  /** @param {TreeNode} node @param {string} text */
  async #viewAfter(node, text) {
    const { plies, must_pass } = present(node.view);
    const position = `${node.position} ${text}`;
    const view = await this.ask(this.game.rules.spec, "view", { position });
    if (view.plies !== plies + 1)
      throw new Error(must_pass ? "the only move is to pass" : "give one move at a time");
    return view;
  }

  /** Moves that were taken back become a variation. @param {View} view */
  #advance(view) {
    const { game } = this;
    const child = game.end.child(present(view.node));
    child.view = view;
    reopen(child);
    this.clock.press(game, child);
    child.makeMainLine();
    if (this.node === game.head) this.#node = child;
    game.head = child;
    game.touch();
    return child;
  }

  /** @param {TreeNode} node @param {View} view */
  #addVariation(node, view) {
    const { game } = this;
    let parent = node;
    // A move after a resignation would lengthen the game, so it follows a copy of the last move.
    const isHeldByHead = node === game.head && game.declared;
    if (node.parent && !node.children.length && ownResult(node) && !isHeldByHead) {
      const copy = node.siblings.find((it) => it !== node && it.fields.move === node.fields.move);
      parent = copy ?? node.twin();
    }
    const count = parent.children.length;
    const child = parent.child(present(view.node));
    child.view = view;
    // It replaces a move that was deleted from a finished game.
    if (parent === game.head && !ownResult(parent) && count === 0) game.head = child;
    if (parent.children.length > count) game.touch();
    return child;
  }

  /**
   * Adds the moves as a variation, and shows the first.
   * @param {TreeNode} node @param {NodeFields[]} moves
   */
  addLine(node, moves) {
    const size = node.walk().length;
    let last = node;
    for (const fields of moves) last = last.child(fields);
    if (node.walk().length > size) this.game.touch();
    return this.show(node.child(moves[0]));
  }

  /** Goes back to the last position in which a person had a choice. The moves stay in the tree. */
  async undo() {
    const { game, node: head } = this;
    if (head !== game.head) return this.step(({ parent }) => parent);
    const generation = this.#interrupt();
    try {
      if (head.fields.result || game.declared) {
        reopen(head);
        game.declared = null;
        return game.touch();
      }
      for (let node = head.parent; node; node = node.parent) {
        const view = await this.#fetchView(game, node);
        if (generation !== this.#generation) return;
        if (!game.isEngineSide(view.side) && !view.must_pass) {
          delete head.fields.spent;
          game.head = node;
          this.#node = node;
          return game.touch();
        }
      }
    } finally {
      this.#restart();
    }
  }

  /** The game goes on from the position that is shown. */
  playFromHere() {
    const { game, node } = this;
    this.#interrupt();
    node.makeMainLine();
    node.path().forEach(reopen);
    game.head = node;
    game.declared = null;
    game.touch();
    this.isPaused = false;
    this.#restart();
  }

  /** The side that gives up if a person resigns now. */
  get resigner() {
    const { game } = this;
    if (game.hasEngine) return game.isEngineSide(0) ? 1 : 0;
    return present(game.end.view).side;
  }

  resign() {
    const { game } = this;
    if (game.result) return; // a flag fell while the person was being asked
    this.#node = game.end;
    this.setResult(resultOf(game.rules, 1 - this.resigner, "resignation"));
  }

  #flag() {
    const { rules, end } = this.game;
    const { side, can_win } = present(end.view);
    const other = 1 - side;
    const drawn = `time forfeit, but ${rules.sides[other]} has too little to win with`;
    this.#node = end;
    this.setResult(
      can_win[other] ? resultOf(rules, other, "time forfeit") : resultOf(rules, null, drawn),
    );
  }

  /** Ends the game where it stands, or with no result reopens it. @param {Result} [result] */
  setResult(result, game = this.game) {
    const { fields } = game.end;
    delete fields.recount;
    if (result) fields.result = result;
    else reopen(game.end);
    game.declared = result ?? null;
    for (const name of RESULT_TAGS) delete game.tags[name];
    game.touch();
    this.#restart();
  }

  /** Marks the chain on a cell as dead, or as alive again, and counts anew. @param {string} cell */
  async toggleDead(cell) {
    const { game, node } = this;
    const { dead } = present(node.fields.recount?.count ?? this.view.count);
    const question = { position: node.position, words: [cell, ...dead].join(" ") };
    node.fields.recount = await this.ask(game.rules.spec, "toggle", question);
    game.touch();
    this.storage.keep(game); // another game may be shown by now
    this.onChange();
  }

  async promote() {
    const { game, node } = this;
    const end = node.lineEnd;
    await this.#fetchView(game, end);
    if (game !== this.game) return;
    node.promote();
    if (game.head && !game.head.isMainLine) {
      game.head = end;
      game.declared = end.fields.result ?? game.declared;
    }
    game.touch();
    this.#restart();
  }

  /** Deletes the shown move, and all that follows it. */
  async deleteLine() {
    const { game, node } = this;
    const parent = present(node.parent);
    const others = parent.children.filter((child) => child !== node);
    const end = others[0]?.lineEnd ?? parent;
    await Promise.all([parent, end].map((it) => this.#fetchView(game, it)));
    if (node !== this.node) return;
    const head = game.head?.path().includes(node) ? game.head : undefined;
    game.deleted.unshift({ node, head, index: node.detach(), siblings: others.length });
    if (head) {
      game.head = game.declared ? end : parent;
      this.isPaused = game.isEngineMatch;
    }
    this.#node = parent;
    game.touch();
    this.#restart();
  }

  /** The last deleted line. If another has taken its place, it comes back as a variation. */
  async putBack() {
    const { game } = this;
    const [last] = game.deleted;
    const { node, head, index, siblings } = last;
    await Promise.all([node, node.lineEnd, head ?? node].map((it) => this.#fetchView(game, it)));
    if (game !== this.game || game.deleted[0] !== last) return;
    game.deleted.shift();
    const isReplaced = node.siblings.length > siblings;
    node.attach(isReplaced ? Math.max(index, 1) : index);
    if (head && !isReplaced) game.head = head;
    game.head?.makeMainLine();
    this.#node = node;
    game.touch();
    this.#restart();
  }

  /** @param {boolean} isPaused */
  async pause(isPaused) {
    const { game } = this;
    // Another tab may have gone on with the series.
    if (!isPaused) game.hasSequel = await this.storage.hasSequel(game);
    if (game !== this.game) return;
    this.isPaused = isPaused;
    this.#restart();
  }

  #interrupt() {
    this.searchingEngine?.stop();
    this.#endSearch();
    return ++this.#generation;
  }

  #endSearch() {
    this.clock.stop();
    this.searchingEngine = undefined;
    this.isCompiling = false;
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

  /** Makes every move that needs no person. @param {number} generation */
  async #autoplay(generation) {
    const goesOn = () => generation === this.#generation;
    while (goesOn() && !this.isPaused && this.game.head) {
      const { game } = this;
      const head = present(game.head);
      const { side, must_pass, moves } = present(head.view);
      if (game.result) {
        if (!game.hasNextRound) return;
        await sleep(3 * this.delay);
        if (!goesOn()) return;
        const next = await this.#create(present(game.setup), this.#nextSeries());
        if (goesOn()) await this.#prepare(next, this.#engines);
        if (goesOn()) this.#replace(next, next.root);
      } else {
        const isEngineTurn = game.isEngineSide(side);
        if (!isEngineTurn && !must_pass) return this.clock.start(game);
        const delay = isEngineTurn ? REPLY_DELAY : PASS_DELAY;
        const pause = sleep(game.isEngineMatch ? this.delay : delay);
        const move = isEngineTurn ? await this.#think(head, goesOn) : moves[0].text;
        await pause;
        if (!goesOn()) return;
        const view = await this.#viewAfter(head, move);
        if (goesOn()) this.#advance(view);
      }
      if (goesOn()) this.onChange();
    }
  }

  /** @param {TreeNode} head @param {() => boolean} goesOn */
  async #think(head, goesOn) {
    const { game } = this;
    const setup = present(game.setup);
    const { plies, moves, side } = present(head.view);
    if (game.isEngineMatch && plies < setup.opening) {
      const { opening } = present(game.series);
      if (!moves.some(({ text }) => text === opening[plies])) opening[plies] = pick(moves).text;
      return opening[plies];
    }
    const seat = game.seat(side);
    const options = playerSettings(setup, seat);
    const engine = this.#engines[seat];
    this.searchingEngine = engine;
    // No clock runs while the engine waits for the compiler.
    while (!(await engine.ask(options, "compiled")) && goesOn()) {
      this.isCompiling = true;
      this.onChange();
    }
    if (!goesOn()) return "";
    this.isCompiling = false;
    this.clock.start(game);
    this.onChange();
    const untimed = setup.players[seat].level < 10 ? "" : `movetime ${setup.movetime}`;
    const limit = setup.clock ? this.clock.limits(game) : untimed;
    const answer = await engine.send(options, [head.position, `go ${limit}`]).catch((error) => {
      if (!error.message.startsWith("the agent ")) throw error;
      if (goesOn()) this.setResult(resultOf(game.rules, 1 - side, error.message));
      return "";
    });
    if (goesOn()) this.#endSearch();
    return answer.split(" ")[1];
  }
}
