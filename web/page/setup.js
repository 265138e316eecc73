// The dialog that chooses a game and its players.

import { byId, capitalise, html, setOptions, setText } from "./dom.js";

const isMatchbox = (evaluator) => evaluator.startsWith("matchbox-");

export class SetupDialog {
  #starting; // aborts a start that is under way
  #lastFen;
  #levels = []; // each player's, from before a matchbox was chosen

  /** `onStart(setup, signal)` may throw, and then the dialog stays open with the reason. */
  constructor(catalogue, engine, onStart) {
    Object.assign(this, { catalogue, engine, onStart });
    this.dialog = byId("setup");
    this.form = this.dialog.querySelector("form");
    this.problem = this.dialog.querySelector(".problem");
    const choice = ({ name, title }) =>
      html(
        "label",
        {},
        html("input", {
          type: "radio",
          name: "game",
          value: name,
          onchange: () => this.#showGame(name),
        }),
        title,
      );
    byId("games").replaceChildren(...catalogue.games.map(choice));
    this.players = [0, 1].map(() => byId("player-form").content.firstElementChild.cloneNode(true));
    byId("players").replaceChildren(...this.players);
    this.form.addEventListener("input", () => this.#refresh());
    byId("parameters").addEventListener("change", () => {
      // The last game's position may not suit another variant, but one typed just now stays.
      const { fen } = this.form.elements;
      if (fen.value === this.#lastFen) fen.value = "";
      this.#showVariant();
    });
    this.dialog.querySelector(".cancel").addEventListener("click", () => this.#cancel());
    this.dialog.addEventListener("cancel", () => this.#cancel());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#start();
    });
  }

  async #start() {
    const { signal } = (this.#starting = new AbortController());
    this.#setStarting(true);
    try {
      await this.onStart(this.#read(), signal);
      this.dialog.close();
    } catch (error) {
      if (signal.aborted) return;
      setText(this.problem, capitalise(error.message));
    }
    this.#setStarting(false);
  }

  #cancel() {
    this.#starting?.abort();
    this.#setStarting(false);
    this.dialog.close();
  }

  #setStarting(isStarting) {
    const start = this.form.querySelector(".primary");
    [start.disabled, start.textContent] = [isStarting, isStarting ? "Starting…" : "Start"];
  }

  open(setup) {
    const isOffered = ({ name }) => name === setup.game.split(":")[0];
    if (!this.catalogue.games.some(isOffered)) setup = this.catalogue.setup;
    const [name, settings = ""] = setup.game.split(":");
    const fields = this.form.elements;
    fields.game.value = name;
    this.#showGame(name, Object.fromEntries(settings.split(",").map((pair) => pair.split("="))));
    for (const key of ["count", "opening", "movetime"]) fields[key].value = setup[key];
    fields.fen.value = this.#lastFen = setup.fen ?? "";
    if (setup.fen) this.form.querySelector("details").open = true;
    setup.players.forEach((player, side) => {
      const own = this.players[side].elements;
      own.kind.value = player.kind;
      own.level.value = player.level;
      this.players[side].hasMatchbox = isMatchbox(player.evaluator);
      setOptions(
        own.evaluator,
        [...new Set([...this.game.evaluators, player.evaluator])],
        player.evaluator,
      );
      setOptions(own.search, this.catalogue.searches, player.search);
    });
    this.#refresh();
    this.#showVariant();
    setText(this.problem, "");
    this.dialog.showModal();
    this.form.querySelector("[name=game]:checked")?.focus();
  }

  #showGame(name, values = {}) {
    this.game = this.catalogue.games.find((game) => game.name === name);
    const field = ([key, fallback]) => {
      const choices = typeof fallback === "boolean" ? [true, false] : this.game.choices[key];
      const kind = choices?.length ? "select" : "input";
      const input = html(kind, { "data-parameter": key, required: "" });
      if (choices?.length) setOptions(input, choices.map(String));
      if (typeof fallback === "number") input.dataset.isNumber = "";
      input.value = values[key] ?? fallback;
      return html("label", {}, capitalise(key.replaceAll("_", " ")), input);
    };
    byId("parameters").replaceChildren(...Object.entries(this.game.parameters).map(field));
    this.form.elements.fen.value = "";
    for (const { elements } of this.players) elements.evaluator.value = "auto";
    this.#showPlayers(this.game);
  }

  /** The sides and the evaluators may depend on the parameters. */
  async #showVariant() {
    const spec = this.#spec();
    // If the parameters are wrong, Start will say so.
    const offer = await this.engine.ask([], [`offer ${spec}`]).catch(() => undefined);
    if (offer && spec === this.#spec()) this.#showPlayers(offer);
  }

  #showPlayers({ sides, evaluators }) {
    this.players.forEach((player, side) => {
      player.querySelector("legend").textContent = capitalise(sides[side]);
      setOptions(player.elements.evaluator, evaluators, player.elements.evaluator.value);
    });
    this.#refresh();
  }

  /** A matchbox has its own strength, so it plays at the top level. Others get the old level back. */
  #fitLevel(player, side) {
    const { level, evaluator } = player.elements;
    if (isMatchbox(evaluator.value) === Boolean(player.hasMatchbox)) return;
    player.hasMatchbox = !player.hasMatchbox;
    if (player.hasMatchbox) [this.#levels[side], level.value] = [level.value, 10];
    else level.value = this.#levels[side] ?? this.catalogue.default_level;
  }

  #refresh() {
    this.players.forEach((player, side) => this.#fitLevel(player, side));
    for (const player of this.players) {
      const level = +player.elements.level.value;
      const words = { 1: " (beginner)", 10: " (full strength)" };
      player.querySelector("output").textContent = level + (words[level] ?? "");
    }
    byId("series").hidden = !this.players.every(({ elements }) => elements.kind.value === "engine");
  }

  #spec() {
    const setting = ({ dataset, value }) =>
      `${dataset.parameter}=${"isNumber" in dataset ? value.trim().replace(",", ".") : value.trim()}`;
    const settings = [...this.form.querySelectorAll("[data-parameter]")].map(setting);
    return [this.game.name, settings.join(",")].filter(Boolean).join(":");
  }

  #read() {
    const fields = this.form.elements;
    return {
      game: this.#spec(),
      fen: fields.fen.value.trim() || undefined,
      count: +fields.count.value,
      opening: +fields.opening.value,
      movetime: +fields.movetime.value,
      players: this.players.map(({ elements }) => ({
        kind: elements.kind.value,
        level: +elements.level.value,
        evaluator: elements.evaluator.value,
        search: elements.search.value,
      })),
    };
  }
}
