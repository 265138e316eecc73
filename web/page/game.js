// One game, played here or opened from a file: its tree, its players, and the series that it is of.

import { capitalise } from "./dom.js";
import { readTree, writeTree } from "./tree.js";

export const isEngine = (player) => player.kind === "engine";

function describe(player) {
  if (!isEngine(player)) return "You";
  const extras = [player.evaluator, player.search].filter((value) => value !== "auto");
  return [`anyply level ${player.level}`, ...extras].join(" · ");
}

/** Two engines with the same settings are told apart by a letter. */
export function nameOf(player, players) {
  const areAlike = players.every(isEngine) && describe(players[0]) === describe(players[1]);
  return describe(player) + (areAlike ? [" (A)", " (B)"][players.indexOf(player)] : "");
}

/** The result at a node, if the game ends there. By the rules, it is known once it has a view. */
export const resultAt = ({ fields, view }) =>
  fields.recount?.result ?? fields.result ?? view?.result;

/** A game's record as web/files.py takes it. It needs no more than `Game.toJSON` gave. */
export function recordOf({ spec, tags, tree }) {
  const nodes = readTree(tree);
  const declared = ({ fields }) => fields.recount?.result ?? fields.result;
  const end = nodes[0].line().findLast(declared);
  for (const node of nodes) {
    // A record has one result, so that of a former main line becomes a comment.
    if (node !== end && declared(node))
      node.text = `${node.text} ${capitalise(declared(node).text)}.`;
  }
  const { result, reason, margin } = (end && declared(end)) ?? {};
  return { game: spec, tags, tree: writeTree(nodes[0]), result, reason, margin };
}

export class Game {
  rules; // what web/views.py says of the game
  root;
  head; // where play goes on. A game from a file has none, so each move in it is a variation
  setup; // the game, the two players, and how many games they play
  series; // its id, the round, the first player's tally before this game, and the opening
  source; // of a game from a file: the file's id and name, the game's index, and their count
  isChanged; // whether it holds anything that would be lost without it
  revision = 0;

  constructor(rules, { id, tags = {}, tree, head, setup, series, source, isChanged }) {
    const nodes = readTree(tree);
    Object.assign(this, { rules, id, tags, setup, series, source, isChanged });
    [this.root, this.head] = [nodes[0], nodes[head]];
  }

  toJSON() {
    const { id, tags, setup, series, source, isChanged, root, rules } = this;
    const [tree, head] = [writeTree(root), this.head && root.walk().indexOf(this.head)];
    return { id, spec: rules.spec, tags, tree, head, setup, series, source, isChanged };
  }

  /** Call it after each change. */
  touch() {
    this.revision++;
    this.isChanged = true;
  }

  get result() {
    return resultAt(this.head ?? this.root.line().findLast(resultAt) ?? this.root);
  }

  get hasEngine() {
    return Boolean(this.setup?.players.some(isEngine));
  }

  get isEngineMatch() {
    return Boolean(this.setup?.players.every(isEngine));
  }

  get hasNextRound() {
    return this.isEngineMatch && this.series.round + 1 < this.setup.count;
  }

  /** Which of the setup's players has this side. They change sides in each round. */
  seat(side) {
    return (side + this.series.round) % 2;
  }

  isEngineSide(side) {
    return this.hasEngine && isEngine(this.setup.players[this.seat(side)]);
  }

  playerName(side) {
    return this.tags[side ? "second" : "first"] || capitalise(this.rules.sides[side]);
  }

  /** The first player's wins, draws and losses, with this game's. */
  get tally() {
    const [tally, result] = [[...this.series.tally], this.result];
    if (result) tally[result.winner === null ? 1 : 2 * this.seat(result.winner)]++;
    return tally;
  }

  /** What a list of games shows. */
  get summary() {
    const { id, tags, source, series, isChanged, rules } = this;
    const winner = this.result?.winner;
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
        winner === undefined ? "*" : (["1-0", "0-1"][winner] ?? "½-½"),
      ],
    };
  }
}
