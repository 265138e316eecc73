// A game's clocks. Each move keeps the time that its player had left: in its comment, as
// [%clk 0:02:58], or in SGF's own property.

import { present } from "./dom.js";

const SGF_TIMES = ["BL", "WL"]; // by side
const TICK = 100; // milliseconds
const TENTHS_BELOW = 10; // seconds
const ENGINE_MARGIN = 0.2; // seconds that an engine is not told of, for its move's way to the page

/** @param {number} number */
const twoDigits = (number) => `${Math.floor(number)}`.padStart(2, "0");

/** @param {number} seconds */
function commandText(seconds) {
  const tenths = Math.floor(10 * seconds);
  const parts = [
    Math.floor(seconds / 3600),
    twoDigits((seconds / 60) % 60),
    twoDigits(seconds % 60),
  ];
  return `${parts.join(":")}.${tenths % 10}`;
}

/** As a clock's face has it. @param {number} seconds */
export function faceText(seconds) {
  const text = commandText(seconds).replace(/^0:0?/, "");
  return seconds < TENTHS_BELOW ? text : text.replace(/\..$/, "");
}

/**
 * The seconds that a side had after its last move up to this node, if that is recorded.
 * @param {TreeNode} node @param {number} side
 */
export function recordedTime(node, side) {
  const timed = node.path().findLast((it) => it.fields.side === side && timeAt(it) >= 0);
  return timed && timeAt(timed);
}

/** Of the player who made this node's move, or NaN. @param {TreeNode} node */
function timeAt(node) {
  const { properties, side = 0 } = node.fields;
  const found = node.command("clk")?.match(/^(\d+):(\d+):(\d+\.?\d*)$/);
  if (found) return 3600 * Number(found[1]) + 60 * Number(found[2]) + Number(found[3]);
  return Number.parseFloat(properties?.[SGF_TIMES[side]]?.[0] ?? "");
}

/** @param {Rules} rules */
const usesSgf = ({ formats }) => formats[0].suffix === ".sgf";

/** The tags that name a game's time control. @param {Rules} rules @param {Setup["clock"]} clock */
export function clockTags(rules, clock) {
  if (!clock) return {};
  const { seconds, increment } = clock;
  if (usesSgf(rules)) return { TM: `${seconds}`, OT: `${increment} fischer` };
  return { TimeControl: `${seconds}+${increment}` };
}

export class Clock {
  /** @type {{game: Game, head: TreeNode, since: number, timer: number} | undefined} */
  #running;

  /** @param {() => void} onTick @param {() => void} onFlag */
  constructor(onTick, onFlag) {
    this.onTick = onTick;
    this.onFlag = onFlag;
  }

  get isRunning() {
    return Boolean(this.#running);
  }

  /**
   * That of the side to move, if the game has clocks. The first move is free.
   * @param {Game} game
   */
  start(game) {
    const { head, setup } = game;
    if (!setup?.clock || !head?.parent || this.#running) return;
    const tick = () => {
      if (this.left(game, present(head.view).side) > 0) this.onTick();
      else this.onFlag();
    };
    this.#running = { game, head, since: performance.now(), timer: setInterval(tick, TICK) };
  }

  /** The time that has run goes into the game, and so is kept with it. */
  settle() {
    if (!this.#running) return;
    const { game, head } = this.#running;
    head.fields.spent = this.#spent(head);
    this.#running.since = performance.now();
    game.touch();
  }

  stop() {
    this.settle();
    clearInterval(this.#running?.timer);
    this.#running = undefined;
  }

  /** On the move from this node. @param {TreeNode} node */
  #spent(node) {
    const running = this.#running?.head === node ? performance.now() - this.#running.since : 0;
    return (node.fields.spent ?? 0) + running / 1000;
  }

  /** In seconds, where a game with clocks stands. @param {Game} game @param {number} side */
  left(game, side) {
    const head = present(game.head);
    const before = recordedTime(head, side) ?? present(game.setup?.clock).seconds;
    return Math.max(before - (head.view?.side === side ? this.#spent(head) : 0), 0);
  }

  /** For the move from the game's head to `child`. @param {Game} game @param {TreeNode} child */
  press(game, child) {
    if (!game.setup?.clock) return;
    this.stop();
    const { fields } = child;
    const side = present(fields.side);
    const left = this.left(game, side) + game.setup.clock.increment;
    if (usesSgf(game.rules))
      fields.properties = { ...fields.properties, [SGF_TIMES[side]]: [left.toFixed(1)] };
    else child.setCommand("clk", commandText(left));
    delete present(game.head).fields.spent;
  }

  /** The words of `go`. @param {Game} game */
  limits(game) {
    const increment = Math.round(1000 * present(game.setup?.clock).increment);
    const words = [0, 1].map((side) => {
      const time = Math.max(Math.round(1000 * (this.left(game, side) - ENGINE_MARGIN)), 1);
      return `p${side + 1}time ${time} p${side + 1}inc ${increment}`;
    });
    return words.join(" ");
  }
}
