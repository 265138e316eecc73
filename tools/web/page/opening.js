// The ways in which games reach the page: the Open dialog, the clipboard, and dropping.

import { all, byId, capitalise, messageOf, setText, targetOf } from "./dom.js";

const LONGEST_MOVE = 24; // characters
const LONGEST_SHOWN = 100_000; // a box with more would hold up the page

/**
 * Text for a field stays there, unless it is too much for the field of one move.
 * @param {HTMLElement} target @param {string} text
 */
function isForField(target, text) {
  if (target.id === "typed") return text.length <= LONGEST_MOVE && !/[\s/]/.test(text);
  return target.matches("textarea, input:not([type=radio], [type=checkbox], [type=range])");
}

export class OpenDialog {
  dialog = byId("opening");
  problem = all(this.dialog, ".problem")[0];

  /**
   * `openText` throws if the text holds no game.
   * @param {(files: File[]) => void} openFiles @param {(text: string) => Promise<void>} openText
   * @param {OnText} onError
   */
  constructor(openFiles, openText, onError) {
    this.openFiles = openFiles;
    this.openText = openText;
    this.onError = onError;
    byId("choose-files").addEventListener("click", () => byId("file").click());
    byId("open-text").addEventListener("click", () => this.#takeText(byId("pasted").value));
    byId("file").addEventListener("change", () => {
      const chosen = [...(byId("file").files ?? [])];
      byId("file").value = ""; // or the same file could not be opened twice
      if (chosen.length) this.#takeFiles(chosen);
    });
    // Left to the browser, a dropped file would take the place of the page.
    document.addEventListener("dragover", (event) => event.preventDefault());
    document.addEventListener("drop", (event) => this.#take(event, event.dataTransfer));
    document.addEventListener("paste", (event) => this.#take(event, event.clipboardData));
  }

  open() {
    setText(this.problem, "");
    this.dialog.showModal();
    byId("pasted").select();
  }

  /** @param {Event} event @param {DataTransfer | null} data */
  #take(event, data) {
    const text = data?.getData("text/plain").trim() ?? "";
    const files = [...(data?.files ?? [])];
    // Word processors put a picture of the text beside it, and file managers a file's name.
    const isText = text && files.every(({ type }) => type.startsWith("image/"));
    if (isText ? isForField(targetOf(event), text) : !files.length) return;
    event.preventDefault();
    if (isText) this.#takeText(text);
    else this.#takeFiles(files);
  }

  /** @param {File[]} files */
  #takeFiles(files) {
    closeDialogs();
    this.openFiles(files);
  }

  /** Text that is refused stays in the box, where it can be mended. @param {string} text */
  async #takeText(text) {
    closeDialogs();
    this.onError("");
    try {
      await this.openText(text);
      byId("pasted").value = "";
    } catch (error) {
      byId("pasted").value = text.length <= LONGEST_SHOWN ? text : "";
      this.open();
      setText(this.problem, capitalise(messageOf(error)));
    }
  }
}

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
