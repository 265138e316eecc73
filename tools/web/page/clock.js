// A game's clocks. Each move's comment has the time that its player had left, as [%clk 0:02:58].

import { present } from "./dom.js";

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
  for (const it of node.path().reverse()) {
    const found = it.fields.side === side && it.command("clk")?.match(/^(\d+):(\d+):(\d+\.?\d*)$/);
    if (found) return 3600 * Number(found[1]) + 60 * Number(found[2]) + Number(found[3]);
  }
  return undefined;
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

  /** That of the side to move, if the game has clocks. The first move is free. @param {Game} game */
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
  stop() {
    if (!this.#running) return;
    const { game, head, timer } = this.#running;
    head.fields.spent = this.#spent(head);
    clearInterval(timer);
    this.#running = undefined;
    game.touch();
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
    const left = this.left(game, present(child.fields.side)) + game.setup.clock.increment;
    child.setCommand("clk", commandText(left));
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
