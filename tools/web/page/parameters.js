// The part of the New game dialog that chooses a game and its parameters.

import { all, byId, capitalise, html, present } from "./dom.js";

/** @param {Parameter} parameter @param {string} text */
function fieldOf({ key, choices }, text) {
  const options = choices.map(([value, name]) => html("option", { value }, name));
  if (options.length && !choices.some(([value]) => value === text))
    options.push(html("option", {}, text));
  const kind = options.length ? "select" : "input";
  const field = html(kind, { "data-parameter": key, required: "" }, ...options);
  field.value = text;
  return field;
}

export class GameChoice {
  /** By key. @type {Map<string, HTMLInputElement | HTMLSelectElement>} */
  #fields = new Map();
  /** What the parameters were by custom before their last change. @type {Offer["customary"]} */
  #customary = {};

  /** @param {OfferedGame[]} games @param {() => void} onChoose */
  constructor(games, onChoose) {
    this.games = games;
    this.game = games[0];
    const choices = games.map((game) => {
      const onchange = () => {
        this.#show(game, {});
        onChoose();
      };
      const value = this.#usualForm(game.name) === game ? game.name : game.spec;
      const radio = html("input", { type: "radio", name: "game", value, onchange });
      return html("label", {}, radio, game.title);
    });
    byId("games").replaceChildren(...choices);
  }

  /** The first with this name has the defaults. @param {string} name */
  #usualForm(name) {
    return this.games.find((game) => game.name === name);
  }

  /** @param {string} spec */
  offers(spec) {
    return Boolean(this.#usualForm(spec.split(":")[0]));
  }

  get spec() {
    const settings = this.game.parameters.map(({ key, value }) => {
      const text = present(this.#fields.get(key)).value.trim();
      return `${key}=${typeof value === "number" ? text.replace(",", ".") : text}`;
    });
    return settings.length ? `${this.game.name}:${settings.join(",")}` : this.game.name;
  }

  set spec(spec) {
    const [name, settings = ""] = spec.split(":");
    const values = Object.fromEntries(settings.split(",").map((pair) => pair.split("=")));
    this.#show(present(this.#usualForm(name)), values);
    this.#customary = {};
    this.checkTitle();
  }

  /** @param {OfferedGame} game @param {Record<string, string>} values */
  #show(game, values) {
    this.game = game;
    this.#customary = game.customary;
    this.#fields.clear();
    for (const id of ["parameters", "rare-parameters"]) byId(id).replaceChildren();
    for (const parameter of game.parameters) {
      const { key, value, is_usual } = parameter;
      const field = fieldOf(parameter, values[key] ?? `${value ?? ""}`);
      const label = html("label", {}, capitalise(key.replaceAll("_", " ")), field);
      this.#fields.set(key, field);
      byId(is_usual ? "parameters" : "rare-parameters").append(label);
    }
  }

  /** Marks the title that the parameters make, if there is one. */
  checkTitle() {
    /** @param {Parameter} parameter */
    const fits = ({ key, value, is_in_title }) =>
      !is_in_title || this.#fields.get(key)?.value.trim() === `${value}`;
    all(byId("games"), "input").forEach((radio, index) => {
      const { name, parameters } = this.games[index];
      const isChosen = name === this.game.name && parameters.every(fits);
      /** @type {HTMLInputElement} */ (radio).checked = isChosen;
    });
  }

  /** A value that a person has not changed follows custom. @param {Offer} offer */
  follow({ customary }) {
    for (const [key, value] of Object.entries(customary)) {
      const field = present(this.#fields.get(key));
      if (Number(field.value) === this.#customary[key]) field.value = `${value}`;
    }
    this.#customary = customary;
  }
}
