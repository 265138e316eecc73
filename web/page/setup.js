// The dialog that chooses a game and its players.

import { byId, capitalise, html, setOptions, setText } from "./dom.js";

export class SetupDialog {
  /** `onStart` may throw, and then the dialog stays open with the reason. */
  constructor(catalogue, onStart) {
    this.catalogue = catalogue;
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
    this.form.addEventListener("input", ({ target }) => {
      // A matchbox has its own strength, so do not weaken it with a level.
      if (target.name === "evaluator" && target.value.startsWith("matchbox-")) {
        target.closest("fieldset").elements.level.value = 10;
      }
      this.#refresh();
    });
    this.dialog.querySelector(".cancel").addEventListener("click", () => this.dialog.close());
    this.form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const start = this.form.querySelector(".primary");
      [start.disabled, start.textContent] = [true, "Starting…"];
      try {
        await onStart(this.#read());
        this.dialog.close();
      } catch (error) {
        setText(this.problem, capitalise(error.message));
      }
      [start.disabled, start.textContent] = [false, "Start"];
    });
  }

  open(setup) {
    const [name, settings = ""] = setup.game.split(":");
    const fields = this.form.elements;
    fields.game.value = name;
    this.#showGame(name, Object.fromEntries(settings.split(",").map((pair) => pair.split("="))));
    for (const key of ["count", "opening", "movetime"]) fields[key].value = setup[key];
    fields.fen.value = setup.fen ?? "";
    setup.players.forEach((player, side) => {
      const own = this.players[side].elements;
      own.kind.value = player.kind;
      own.level.value = player.level;
      setOptions(own.evaluator, this.game.evaluators, player.evaluator);
      setOptions(own.search, this.catalogue.searches, player.search);
    });
    this.#refresh();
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
      input.value = values[key] ?? fallback;
      return html("label", {}, capitalise(key.replaceAll("_", " ")), input);
    };
    byId("parameters").replaceChildren(...Object.entries(this.game.parameters).map(field));
    this.form.elements.fen.value = "";
    this.players.forEach((player, side) => {
      player.querySelector("legend").textContent = capitalise(this.game.sides[side]);
      setOptions(player.elements.evaluator, this.game.evaluators, "auto");
    });
  }

  #refresh() {
    for (const player of this.players) {
      const level = +player.elements.level.value;
      const words = { 1: " (beginner)", 10: " (full strength)" };
      player.querySelector("output").textContent = level + (words[level] ?? "");
    }
    byId("series").hidden = !this.players.every(({ elements }) => elements.kind.value === "engine");
  }

  #read() {
    const fields = this.form.elements;
    const settings = [...this.form.querySelectorAll("[data-parameter]")].map(
      (input) => `${input.dataset.parameter}=${input.value.trim()}`,
    );
    return {
      game: [this.game.name, settings.join(",")].filter(Boolean).join(":"),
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
