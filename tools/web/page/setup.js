// The dialog that chooses a game and its players.

import { all, byId, capitalise, html, messageOf, present, setOptions, setText } from "./dom.js";

/** @type {Record<string, string>} */
const LEVEL_WORDS = { 1: " (beginner)", 10: " (full strength)" };

/** @param {string} evaluator */
const isMatchbox = (evaluator) => evaluator.startsWith("matchbox-");

/** @param {HTMLFormElement | HTMLFieldSetElement} group @param {string} name */
const input = (group, name) => /** @type {HTMLInputElement} */ (group.elements.namedItem(name));

/** @param {HTMLFieldSetElement} group @param {string} name */
const select = (group, name) => /** @type {HTMLSelectElement} */ (group.elements.namedItem(name));

/** The fields of one player. */
class PlayerForm {
  node = present(document.importNode(byId("player-form").content, true).querySelector("fieldset"));
  kind = select(this.node, "kind");
  level = input(this.node, "level");
  evaluator = select(this.node, "evaluator");
  search = select(this.node, "search");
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
  #game;
  /** @type {{key: string, isNumber: boolean, field: HTMLInputElement | HTMLSelectElement}[]} */
  #parameters = [];

  /**
   * `onStart` may throw, and then the dialog stays open with the reason.
   * @param {Catalogue} catalogue @param {Engine} engine
   * @param {(setup: Setup, signal: AbortSignal) => Promise<void>} onStart
   */
  constructor(catalogue, engine, onStart) {
    this.catalogue = catalogue;
    this.engine = engine;
    this.onStart = onStart;
    this.#game = catalogue.games[0];
    const choices = catalogue.games.map((game) => {
      const onchange = () => this.#showGame(game);
      const radio = html("input", { type: "radio", name: "game", value: game.name, onchange });
      return html("label", {}, radio, game.title);
    });
    byId("games").replaceChildren(...choices);
    this.players = [new PlayerForm(catalogue), new PlayerForm(catalogue)];
    byId("players").replaceChildren(...this.players.map(({ node }) => node));
    this.form.addEventListener("input", () => this.#refresh());
    byId("parameters").addEventListener("change", () => {
      // The last game's position may not suit another variant, but one typed just now stays.
      if (this.fen.value === this.#lastFen) this.fen.value = "";
      this.#showVariant();
    });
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
    const { games } = this.catalogue;
    const isOffered = games.some(({ name }) => name === last.game.split(":")[0]);
    const setup = isOffered ? last : this.catalogue.setup;
    const [name, settings = ""] = setup.game.split(":");
    const values = Object.fromEntries(settings.split(",").map((pair) => pair.split("=")));
    input(this.form, "game").value = name;
    this.#showGame(present(games.find((game) => game.name === name)), values);
    input(this.form, "count").value = `${setup.count}`;
    input(this.form, "opening").value = `${setup.opening}`;
    input(this.form, "movetime").value = `${setup.movetime}`;
    this.#lastFen = setup.fen ?? "";
    this.fen.value = this.#lastFen;
    if (setup.fen) present(this.form.querySelector("details")).open = true;
    for (const [side, player] of setup.players.entries())
      this.players[side].show(player, this.#game.evaluators);
    this.#refresh();
    this.#showVariant();
    setText(this.problem, "");
    this.dialog.showModal();
    all(this.form, "[name=game]:checked")[0]?.focus();
  }

  /** @param {OfferedGame} game @param {Record<string, string>} values */
  #showGame(game, values = {}) {
    this.#game = game;
    this.#parameters = Object.entries(game.parameters).map(([key, fallback]) => {
      const choices = typeof fallback === "boolean" ? [true, false] : (game.choices[key] ?? []);
      const options = choices.map((choice) => html("option", {}, `${choice}`));
      const kind = options.length ? "select" : "input";
      const field = html(kind, { "data-parameter": key, required: "" }, ...options);
      field.value = values[key] ?? `${fallback ?? ""}`;
      return { key, field, isNumber: typeof fallback === "number" };
    });
    const labels = this.#parameters.map(({ key, field }) =>
      html("label", {}, capitalise(key.replaceAll("_", " ")), field),
    );
    byId("parameters").replaceChildren(...labels);
    this.fen.value = "";
    for (const { evaluator } of this.players) evaluator.value = "auto";
    this.#showPlayers(game);
  }

  /** The sides and the evaluators may depend on the parameters. */
  async #showVariant() {
    const spec = this.#spec();
    // If the parameters are wrong, Start will say so.
    const offer = await this.engine.ask([], "offer", { words: spec }).catch(() => undefined);
    if (offer && spec === this.#spec()) this.#showPlayers(offer);
  }

  /** @param {Offer} offer */
  #showPlayers({ sides, evaluators }) {
    this.players.forEach(({ node, evaluator }, side) => {
      all(node, "legend")[0].textContent = capitalise(sides[side]);
      setOptions(evaluator, evaluators, evaluator.value);
    });
    this.#refresh();
  }

  #refresh() {
    for (const player of this.players) player.refresh();
    byId("series").hidden = !this.players.every(({ kind }) => kind.value === "engine");
  }

  #spec() {
    const settings = this.#parameters.map(({ key, field, isNumber }) => {
      const value = field.value.trim();
      return `${key}=${isNumber ? value.replace(",", ".") : value}`;
    });
    return settings.length ? `${this.#game.name}:${settings.join(",")}` : this.#game.name;
  }

  /** @returns {Setup} */
  #read() {
    return {
      game: this.#spec(),
      fen: this.fen.value.trim() || undefined,
      count: Number(input(this.form, "count").value),
      opening: Number(input(this.form, "opening").value),
      movetime: Number(input(this.form, "movetime").value),
      players: this.players.map((player) => player.read()),
    };
  }
}
