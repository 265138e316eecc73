// Opens and saves records. The browser handles the file; the engine only ever sees its bytes.

import { byId, html } from "./dom.js";

const MAX_BYTES = 750_000; // in base64, that fits one line of the protocol

export class RecordFile {
  index = 0;

  constructor(referee) {
    this.referee = referee;
  }

  async load(file) {
    const bytes = new Uint8Array(await file.slice(0, MAX_BYTES).arrayBuffer());
    const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    const suffix = file.name.match(/\.\w+$/)?.[0] ?? ".";
    await this.referee.send([`load ${suffix} ${text}`]);
    this.name = file.name + (file.size > MAX_BYTES ? " (its first 750 kB)" : "");
  }

  /** The file's game at `index`. If that cannot be read, the next one can still be asked for. */
  async read(index) {
    const { record, error, has_more } = await this.referee.ask(`record ${index + 1}`);
    Object.assign(this, { index, hasMore: has_more });
    if (error) throw new Error(error);
    return record;
  }

  save(game, record, guarded) {
    const write = async (suffix) => {
      await this.referee.configure({ Game: game.spec });
      const text = await this.referee.ask(`export ${suffix} ${JSON.stringify(record)}`);
      const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
      const href = URL.createObjectURL(new Blob([bytes]));
      html("a", { href, download: game.name + suffix }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    };
    const button = (suffix) =>
      html("button", { class: "primary", onclick: guarded(() => write(suffix)) }, suffix);
    byId("formats").replaceChildren(...game.formats.map(button));
    byId("saving").showModal();
  }
}
