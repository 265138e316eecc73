// Sets up a position by clicks or as text. The server says whether it can be played.

import { all, byId, capitalise, html, messageOf, scrollToBoard, setShown, setText } from "./dom.js";
import { drawPiece, pieceName } from "./pieces.js";

export class Editor {
  /** What the board shows, while the editor is open. @type {View | undefined} */
  view;
  /** What a click puts on a cell; nothing for the eraser. @type {Placed | undefined} */
  #brush;
  /** By cell. @type {Map<string, Placed>} */
  #pieces = new Map();
  #origin = ""; // the last position that was given whole, for all that its cells do not show
  /** The latest position's text; nothing if it was refused. @type {Promise<string | undefined>} */
  #checked = Promise.resolve(undefined);

  /** @param {GameController} controller @param {() => void} onChange */
  constructor(controller, onChange) {
    this.controller = controller;
    this.onChange = onChange;
    byId("editor-text").addEventListener("input", () => this.#read(byId("editor-text").value));
    byId("editor-side").addEventListener("change", () => this.#arrange());
    byId("editor-start").addEventListener("click", () => this.#read());
    byId("editor-clear").addEventListener("click", () => {
      this.#pieces.clear();
      this.#arrange();
    });
  }

  /** The position's text, unless it cannot be played. */
  get position() {
    return this.#checked;
  }

  open() {
    const { game, view } = this.controller;
    const { palette, sides } = game.rules;
    this.#brush = palette[0];
    const brushes = palette.map((piece) => this.#brushButton(piece));
    const eraser = this.#brushButton(); // between the two sides' pieces
    byId("palette").replaceChildren(...brushes.toSpliced(Math.ceil(palette.length / 2), 0, eraser));
    const options = sides.map((name, value) =>
      html("option", { value }, `${capitalise(name)} to move`),
    );
    byId("editor-side").replaceChildren(...options);
    const hasPieces = palette.length;
    setShown({ palette: hasPieces, "editor-side": hasPieces, "editor-clear": hasPieces });
    this.#take(view);
    this.#check(Promise.resolve(view.fen));
    scrollToBoard();
  }

  close() {
    this.view = undefined;
  }

  /** @param {Placed} [piece] */
  #brushButton(piece) {
    const { rules } = this.controller.game;
    const name = piece ? pieceName(rules, ...piece) : "remove a piece";
    const onchange = () => {
      this.#brush = piece;
    };
    const radio = { type: "radio", name: "brush", checked: piece === this.#brush, onchange };
    const picture = piece ? drawPiece(rules, ...piece) : "×";
    return html("label", { title: name }, html("input", { ...radio, "aria-label": name }), picture);
  }

  /** A second click takes the piece off again. @param {string} cell */
  click(cell) {
    if (!this.controller.game.rules.palette.length) return;
    const [side, kind] = this.#pieces.get(cell) ?? [];
    const brush = this.#brush;
    if (!brush || (brush[0] === side && brush[1].name === kind?.name)) this.#pieces.delete(cell);
    else this.#pieces.set(cell, brush);
    this.#arrange();
  }

  /** @param {View} view */
  #take(view) {
    const pieces = Object.entries(view.pieces);
    this.#pieces = new Map(pieces.map(([cell, [side, kind]]) => [cell, [side, view.kinds[kind]]]));
    this.#origin = view.fen;
    byId("editor-side").value = `${view.side}`;
    this.#show(view);
  }

  /** With the editor's pieces, and no moves or marks. @param {View} view */
  #show(view) {
    const placed = [...this.#pieces];
    this.view = {
      ...view,
      side: Number(byId("editor-side").value),
      pieces: Object.fromEntries(placed.map(([cell, [side]], index) => [cell, [side, index]])),
      kinds: placed.map(([, [, kind]]) => kind),
      captured: [],
      marks: { ko: [], check: [] },
      last: null,
    };
    this.onChange();
  }

  #arrange() {
    const { controller } = this;
    this.#show(this.view ?? controller.view);
    const pieces = [...this.#pieces].map(([cell, [side, { name }]]) => [cell, [side, name]]);
    const words = JSON.stringify({ side: this.view?.side, pieces: Object.fromEntries(pieces) });
    const position = `position fen ${this.#origin}`;
    this.#check(controller.ask(controller.game.rules.spec, "arrange", { position, words }));
  }

  /** @param {string} [text] by default, of the game's usual start */
  #read(text) {
    const { controller } = this;
    const position = text === undefined ? "position startpos" : `position fen ${text}`;
    const reading = controller
      .ask(controller.game.rules.spec, "view", { position })
      .then((view) => {
        if (this.view) this.#take(view);
        return view.fen;
      });
    this.#check(reading, text !== undefined);
  }

  /**
   * Answers come in the order of their questions, so the last one stays.
   * @param {Promise<string>} answer
   */
  #check(answer, isTyped = false) {
    const [problem] = all(byId("editor"), ".problem");
    this.#checked = answer.then(
      (text) => {
        if (!isTyped) byId("editor-text").value = text;
        setText(problem, "");
        return text;
      },
      (error) => {
        if (!isTyped) byId("editor-text").value = "";
        setText(problem, capitalise(messageOf(error)));
        return undefined;
      },
    );
  }
}
