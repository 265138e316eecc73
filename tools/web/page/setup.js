// The dialog that chooses a game and its players.

import { all, byId, capitalise, messageOf, present, setOptions, setText, targetOf } from "./dom.js";
import { GameChoice } from "./parameters.js";

/** @type {Record<string, string>} */
const LEVEL_WORDS = { 1: " (beginner)", 10: " (full strength)" };

/** @param {string} evaluator */
const isMatchbox = (evaluator) => evaluator.startsWith("matchbox-");

/** @param {HTMLFormElement | HTMLFieldSetElement} group @param {string} name */
const input = (group, name) => /** @type {HTMLInputElement} */ (group.elements.namedItem(name));

/** @param {HTMLFormElement | HTMLFieldSetElement} group @param {string} name */
const select = (group, name) => /** @type {HTMLSelectElement} */ (group.elements.namedItem(name));

/** @param {"player-form" | "engine-form"} id */
const fieldsetOf = (id) =>
  present(document.importNode(byId(id).content, true).querySelector("fieldset"));

/**
 * A hidden field must not hold up the form.
 * @param {HTMLFieldSetElement} group @param {boolean} isShown
 */
function showFields(group, isShown) {
  group.hidden = !isShown;
  group.disabled = !isShown;
}

/** The fields of one player. Those of `more` are under More. */
class PlayerForm {
  node = fieldsetOf("player-form");
  more = fieldsetOf("engine-form");
  kind = select(this.node, "kind");
  level = input(this.node, "level");
  evaluator = select(this.more, "evaluator");
  search = select(this.more, "search");
  #hasMatchbox = false;
  #levelBefore; // from before a matchbox was chosen

  /** @param {Catalogue} catalogue */
  constructor({ default_level, searches }) {
    this.#levelBefore = `${default_level}`;
    setOptions(this.search, searches);
  }

  /** @param {Player} player @param {string[]} evaluators */
  show({ kind, level, evaluator, search }, evaluators) {
    this.kind.value = kind;
    this.level.value = `${level}`;
    this.search.value = search;
    this.#hasMatchbox = isMatchbox(evaluator);
    setOptions(this.evaluator, [...new Set([...evaluators, evaluator])], evaluator);
  }

  /**
   * A matchbox has its own strength, so it plays at the top level. Others get the old level back.
   */
  refresh() {
    const { level } = this;
    const hasMatchbox = isMatchbox(this.evaluator.value);
    if (hasMatchbox && !this.#hasMatchbox) {
      this.#levelBefore = level.value;
      level.value = "10";
    } else if (!hasMatchbox && this.#hasMatchbox) level.value = this.#levelBefore;
    this.#hasMatchbox = hasMatchbox;
    showFields(this.more, this.kind.value === "engine");
    all(this.node, "output")[0].textContent = level.value + (LEVEL_WORDS[level.value] ?? "");
  }

  /** @returns {Player} */
  read() {
    const { kind, level, evaluator, search } = this;
    return {
      kind: kind.value,
      level: Number(level.value),
      evaluator: evaluator.value,
      search: search.value,
    };
  }
}

export class SetupDialog {
  dialog = byId("setup");
  form = byId("setup-form");
  problem = all(this.dialog, ".problem")[0];
  fen = input(this.form, "fen");
  #starting = new AbortController(); // aborts a start that is under way
  #lastFen = "";
  #offered = Promise.resolve(); // until the form has followed the last change of a parameter

  /**
   * `onStart` may throw, and then the dialog stays open with the reason.
   * @param {Catalogue} catalogue @param {Engine} engine
   * @param {(setup: Setup, signal: AbortSignal) => Promise<void>} onStart
   */
  constructor(catalogue, engine, onStart) {
    this.catalogue = catalogue;
    this.engine = engine;
    this.onStart = onStart;
    this.choice = new GameChoice(catalogue.games, () => {
      this.fen.value = "";
      for (const { evaluator } of this.players) evaluator.value = "auto";
      this.#showPlayers(this.choice.game);
    });
    this.players = [new PlayerForm(catalogue), new PlayerForm(catalogue)];
    byId("players").replaceChildren(...this.players.map(({ node }) => node));
    byId("engines").replaceChildren(...this.players.map(({ more }) => more));
    this.form.addEventListener("input", () => this.#refresh());
    this.form.addEventListener("change", (event) => {
      if (!targetOf(event).dataset.parameter) return;
      // The last game's position may not suit another variant, but one typed just now stays.
      const isRare = byId("rare-parameters").contains(targetOf(event));
      if (isRare && this.fen.value === this.#lastFen) this.fen.value = "";
      this.choice.checkTitle();
      this.#offered = this.#showVariant();
    });
    // The browser can point at a wrong field only if that is in sight.
    /** @param {Event} event */
    const reveal = (event) => targetOf(event).closest("details")?.setAttribute("open", "");
    this.form.addEventListener("invalid", reveal, { capture: true });
    all(this.dialog, ".cancel")[0].addEventListener("click", () => this.#cancel());
    this.dialog.addEventListener("cancel", () => this.#cancel());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#start();
    });
  }

  async #start() {
    this.#starting = new AbortController();
    const { signal } = this.#starting;
    this.#setStarting(true);
    try {
      await this.#offered;
      await this.onStart(this.#read(), signal);
      this.dialog.close();
    } catch (error) {
      if (signal.aborted) return;
      setText(this.problem, capitalise(messageOf(error)));
    }
    this.#setStarting(false);
  }

  #cancel() {
    this.#starting.abort();
    this.#setStarting(false);
    this.dialog.close();
  }

  /** @param {boolean} isStarting */
  #setStarting(isStarting) {
    const [start] = all(this.form, ".primary");
    start.toggleAttribute("disabled", isStarting);
    start.textContent = isStarting ? "Starting…" : "Start";
  }

  /** @param {Setup} last */
  open(last) {
    const setup = this.choice.offers(last.game) ? last : this.catalogue.setup;
    this.choice.spec = setup.game;
    input(this.form, "count").value = `${setup.count}`;
    input(this.form, "opening").value = `${setup.opening}`;
    input(this.form, "movetime").value = `${setup.movetime}`;
    this.#showClock(setup.clock);
    this.#lastFen = setup.fen ?? "";
    this.fen.value = this.#lastFen;
    present(this.form.querySelector("details")).open = Boolean(setup.fen);
    for (const [side, player] of setup.players.entries())
      this.players[side].show(player, this.choice.game.evaluators);
    this.#showNames(this.choice.game);
    this.#offered = this.#showVariant();
    setText(this.problem, "");
    this.dialog.showModal();
    all(this.form, "[name=game]:checked")[0]?.focus();
  }

  /** @param {Setup["clock"]} clock */
  #showClock(clock) {
    const choice = select(this.form, "clock");
    choice.value = clock ? `${clock.seconds / 60}+${clock.increment}` : "none";
    if (!choice.value) choice.value = "other";
    input(this.form, "minutes").value = `${clock ? clock.seconds / 60 : 10}`;
    input(this.form, "increment").value = `${clock?.increment ?? 0}`;
  }

  /** The sides, the evaluators and the customary values may depend on the parameters. */
  async #showVariant() {
    const { spec } = this.choice;
    // If the parameters are wrong, Start will say so.
    const offer = await this.engine.ask([], "offer", { words: spec }).catch(() => undefined);
    if (!offer || spec !== this.choice.spec) return;
    this.choice.follow(offer);
    this.#showPlayers(offer);
  }

  /** @param {Offer} offer */
  #showPlayers(offer) {
    for (const { evaluator } of this.players)
      setOptions(evaluator, offer.evaluators, evaluator.value);
    this.#showNames(offer);
  }

  /** @param {Offer} offer */
  #showNames({ sides }) {
    this.players.forEach(({ node, more }, side) => {
      for (const group of [node, more])
        all(group, "legend")[0].textContent = capitalise(sides[side]);
    });
    this.#refresh();
  }

  #refresh() {
    for (const player of this.players) player.refresh();
    showFields(
      byId("series"),
      this.players.every(({ kind }) => kind.value === "engine"),
    );
    showFields(byId("other-clock"), select(this.form, "clock").value === "other");
  }

  /** @param {string} name */
  #number(name) {
    return Number(input(this.form, name).value);
  }

  #readClock() {
    const { value } = select(this.form, "clock");
    if (value === "none") return undefined;
    const typed = [this.#number("minutes"), this.#number("increment")];
    const [minutes, increment] = value === "other" ? typed : value.split("+").map(Number);
    return { seconds: Math.round(60 * minutes), increment };
  }

  /** @returns {Setup} */
  #read() {
    const isSeries = !byId("series").hidden;
    return {
      game: this.choice.spec,
      fen: this.fen.value.trim() || undefined,
      count: isSeries ? this.#number("count") : 1,
      opening: isSeries ? this.#number("opening") : 0,
      movetime: this.#number("movetime"),
      clock: this.#readClock(),
      players: this.players.map((player) => player.read()),
    };
  }
}
