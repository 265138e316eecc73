// One game, played here or opened from a file: its tree, its players, and the series that it is of.

import { capitalise, present } from "./dom.js";
import { readTree, writeTree } from "./tree.js";

/** @param {Player} player */
export const isEngine = (player) => player.kind === "engine";

/** @param {Player} player */
function describe(player) {
  if (!isEngine(player)) return "You";
  if (player.evaluator.startsWith("agent ")) return player.evaluator;
  const extras = [player.evaluator, player.search].filter((value) => value !== "auto");
  return [`anyply level ${player.level}`, ...extras].join(" · ");
}

/**
 * Two engines with the same settings are told apart by a letter.
 * @param {Player} player @param {Player[]} players
 */
export function nameOf(player, players) {
  const areAlike = players.every(isEngine) && describe(players[0]) === describe(players[1]);
  return describe(player) + (areAlike ? [" (A)", " (B)"][players.indexOf(player)] : "");
}

/** @param {Result} [result] */
function scoreOf(result) {
  if (!result) return "*";
  if (result.winner === null) return "½-½";
  return result.winner === 0 ? "1-0" : "0-1";
}

/**
 * A result that the rules do not give.
 * @param {Rules} rules @param {number | null} winner @param {string} reason @returns {Result}
 */
export function resultOf({ sides }, winner, reason, margin = 0) {
  const outcome = winner === null ? "a draw" : `${sides[winner]} wins`;
  return { winner, reason, margin, text: `${outcome}${margin ? ` by ${margin}` : ""} (${reason})` };
}

/** A result that a person or a record gave at this node. @param {TreeNode} node */
const givenResult = ({ fields }) => fields.recount?.result ?? fields.result;

/**
 * The result at a node, if its line ends there. By the rules, it is known once it has a view.
 * @param {TreeNode} node
 */
export const ownResult = (node) => givenResult(node) ?? node.view?.result;

/**
 * A game that was stored without `declared` has its result only on the node where it ended.
 * @param {StoredGame} stored @param {TreeNode[]} nodes
 */
function declaredResult({ declared, head }, nodes) {
  if (declared !== undefined) return declared;
  const end = head === undefined ? nodes[0].line().findLast((it) => it.fields.result) : nodes[head];
  return end?.fields.result ?? null;
}

/**
 * Makes the main line end at this node. In a record, what came after it must follow a copy of its
 * move; and where no move was made, it can only be a comment.
 * @param {TreeNode} node
 */
function endLineAt(node) {
  const later = node.children.splice(0);
  if (!later.length) return;
  if (node.parent) {
    const twin = node.twin();
    twin.children = later;
    for (const child of later) child.parent = twin;
  } else {
    const lines = later.map((first) =>
      first
        .line()
        .map(({ fields }) => fields.label)
        .join(" "),
    );
    addComment(node, `Taken back: ${lines.join("; ")}.`);
  }
}

/** @param {TreeNode} node @param {string} text */
function addComment({ fields }, text) {
  fields.comment = `${fields.comment ?? ""} ${text}`.trim();
}

/** A game as tools/web/files.py takes it. @param {StoredGame} stored @param {boolean} withReview */
export function recordOf(stored, withReview) {
  const nodes = readTree(stored.tree);
  const [root] = nodes;
  const end = stored.head === undefined ? root.lineEnd : nodes[stored.head];
  const given = givenResult(end);
  const declared = declaredResult(stored, nodes);
  if (given || declared) endLineAt(end);
  for (const node of nodes) {
    // A record has one result, so that of a former main line becomes a comment.
    const result = givenResult(node);
    if (result && node !== end) addComment(node, `${capitalise(result.text)}.`);
  }
  const tree = writeTree(root.walk());
  return { game: stored.spec, tags: stored.tags, tree, given, declared, with_review: withReview };
}

export class Game {
  revision = 0;
  keptRevision = 0;
  hasSequel = false; // whether a later game of its series was played

  /**
   * @param {Rules} rules @param {StoredGame} stored
   * @param {string} key in the store, if it is there
   */
  constructor(rules, stored, key = "") {
    const nodes = readTree([...stored.tree, ...(stored.deleted?.tree ?? [])]);
    /** @param {number} [number] */
    const nodeAt = (number) => (number === undefined ? undefined : nodes[number]);
    this.rules = rules;
    this.key = key;
    this.id = stored.id;
    this.tags = stored.tags ?? {};
    this.setup = stored.setup;
    this.series = stored.series;
    this.source = stored.source;
    /** Whether it holds anything that would be lost without it. */
    this.isChanged = Boolean(stored.isChanged);
    this.root = nodes[0];
    /** Where play goes on. A game from a file has none, so each move in it is a variation. */
    this.head = nodeAt(stored.head);
    /** The lines that can be put back, the latest first. @type {Deletion<TreeNode>[]} */
    this.deleted = (stored.deleted?.lines ?? []).map((line) => ({
      ...line,
      node: nodes[line.node],
      head: nodeAt(line.head),
    }));
    for (const { node } of this.deleted) node.detach();
    /**
     * The file's result, or a resignation. It outlasts edits, unless the rules end the new line.
     */
    this.declared = declaredResult(stored, nodes);
  }

  /** @returns {StoredGame} */
  toJSON() {
    const { id, tags, setup, series, source, isChanged, declared } = this;
    const kept = this.root.walk();
    const nodes = [...kept, ...this.deleted.flatMap(({ node }) => node.walk())];
    const items = writeTree(nodes);
    const lines = this.deleted.map((line) => ({
      ...line,
      node: nodes.indexOf(line.node),
      head: line.head && nodes.indexOf(line.head),
    }));
    const tree = items.slice(0, kept.length);
    const deleted = { tree: items.slice(kept.length), lines };
    const head = this.head && nodes.indexOf(this.head);
    const { spec } = this.rules;
    return { id, spec, tags, tree, head, declared, deleted, setup, series, source, isChanged };
  }

  /** Call it after each change. */
  touch() {
    this.revision++;
    this.isChanged = true;
  }

  /** Where the game stands. */
  get end() {
    return this.head ?? this.root.lineEnd;
  }

  /** @param {TreeNode} node */
  resultAt(node) {
    return ownResult(node) ?? (this.declared && node === this.end ? this.declared : undefined);
  }

  get result() {
    return this.resultAt(this.end);
  }

  /** A game that was played here ends at its head. Any moves beyond that are variations. */
  get mainLine() {
    return this.head && this.result ? this.head.path() : this.root.line();
  }

  /** Whether there is a result or a person's move to take back. */
  get canUndo() {
    const { declared, end } = this;
    /** @param {TreeNode} node */
    const isChosen = ({ fields, parent }) =>
      fields.move && !this.isEngineSide(fields.side ?? 0) && !parent?.view?.must_pass;
    return Boolean(declared || end.fields.result) || end.path().some(isChosen);
  }

  get canPause() {
    return this.isEngineMatch || Boolean(this.setup?.clock);
  }

  get hasEngine() {
    return Boolean(this.setup?.players.some(isEngine));
  }

  get isEngineMatch() {
    return Boolean(this.setup?.players.every(isEngine));
  }

  get round() {
    return this.series?.round ?? 0;
  }

  get hasNextRound() {
    if (!this.isEngineMatch || this.hasSequel) return false;
    return this.round + 1 < present(this.setup).count;
  }

  /**
   * Which of the setup's players has this side. Without a handicap, they change each round.
   * @param {number} side
   */
  seat(side) {
    return this.series?.keepsSides ? side : (side + this.round) % 2;
  }

  /** @param {number} side */
  isEngineSide(side) {
    return this.hasEngine && isEngine(present(this.setup).players[this.seat(side)]);
  }

  /** @param {number} side */
  playerName(side) {
    return this.tags[side ? "second" : "first"] || capitalise(this.rules.sides[side]);
  }

  /** The first player's wins, draws and losses, with this game's. */
  get tally() {
    const [wins, draws, losses] = present(this.series).tally;
    const { result } = this;
    if (!result) return [wins, draws, losses];
    if (result.winner === null) return [wins, draws + 1, losses];
    return this.seat(result.winner) === 0 ? [wins + 1, draws, losses] : [wins, draws, losses + 1];
  }

  /** What a list of games shows. */
  get summary() {
    const { id, tags, source, series, isChanged, rules } = this;
    return {
      id,
      isChanged,
      file: source?.file,
      series: series?.id,
      round: series?.round,
      row: [
        this.playerName(0),
        this.playerName(1),
        [rules.title, source?.name ?? tags.event].filter(Boolean).join(" · "),
        tags.date ?? "",
        scoreOf(this.result),
      ],
    };
  }
}
