// A game's tree of moves. Its JSON is that of records/json_tree.py, with more keys in each node:
//
//   label, side, number   the move as people read it, who made it, and its number
//   result                a result that the rules do not give, such as a resignation
//   recount               the result and the count, after a person corrected the dead stones
//   review                what a review found

const COMMAND = /\[%(\w+)\s*([^[\]]*)\] */g; // within a comment, as in [%clk 0:03:00]

export const withoutCommands = (comment = "") => comment.replace(COMMAND, "").trim();

export class Node {
  children = []; // the first continues the line, and the others begin variations
  view; // of its position, once that was shown
  report; // of the analysis

  /** It becomes the parent's last child. */
  constructor(fields, parent) {
    Object.assign(this, { fields, parent });
    parent?.children.push(this);
  }

  /** The comment without its commands. Setting it keeps them. */
  get text() {
    return withoutCommands(this.fields.comment);
  }

  set text(text) {
    const commands = this.fields.comment?.match(COMMAND) ?? [];
    this.fields.comment = [...commands, text]
      .map((part) => part.trim())
      .join(" ")
      .trim();
  }

  command(name) {
    const found = [...(this.fields.comment ?? "").matchAll(COMMAND)];
    return found.find((match) => match[1] === name)?.[2].trim();
  }

  get siblings() {
    return this.parent?.children ?? [this];
  }

  get isMainLine() {
    return this.path().every((node) => node.siblings[0] === node);
  }

  /** This node, its first child, and so on to the line's end. */
  line() {
    const nodes = [];
    for (let node = this; node; node = node.children[0]) nodes.push(node);
    return nodes;
  }

  /** The nodes from the root to this one. */
  path() {
    const nodes = [];
    for (let node = this; node; node = node.parent) nodes.push(node);
    return nodes.reverse();
  }

  /** The whole line that runs through this node. */
  wholeLine() {
    return [...this.path(), ...this.line().slice(1)];
  }

  /** This node and all below it, depth first. */
  walk() {
    const [nodes, stack] = [[], [this]];
    while (stack.length) {
      nodes.push(stack.pop());
      stack.push(...nodes.at(-1).children.toReversed());
    }
    return nodes;
  }

  /** The child with this move: the one that is there, or else a new last variation. */
  child(fields) {
    const found = this.children.find((child) => child.fields.move === fields.move);
    return found ?? new Node({ ...fields }, this);
  }

  /** A new variation that repeats this node's move. */
  twin() {
    const { move, label, side, number, fen } = this.fields;
    return Object.assign(new Node({ move, label, side, number, fen }, this.parent), {
      view: this.view,
    });
  }

  /** Takes this node from among its siblings, and returns the place that it had. */
  detach() {
    const index = this.siblings.indexOf(this);
    this.siblings.splice(index, 1);
    return index;
  }

  attach(index) {
    this.siblings.splice(index, 0, this);
  }

  /** Makes the variation that holds this node the first one at its branching point. */
  promote() {
    const first = this.path().findLast((node) => node.siblings[0] !== node);
    first?.detach();
    first?.attach(0);
  }

  makeMainLine() {
    while (!this.isMainLine) this.promote();
  }

  /** The UGI command for this node's position. */
  get position() {
    const path = this.path();
    const start = path.findLastIndex(({ fields }) => fields.fen);
    const moves = path.slice(start + 1).flatMap(({ fields }) => fields.move ?? []);
    const first = start < 0 ? "startpos" : `fen ${path[start].fields.fen}`;
    return `position ${first} moves ${moves.join(" ")}`;
  }
}

/** The nodes in the order of `items`, so the root comes first. */
export function readTree(items) {
  const nodes = [];
  for (const { parent, ...fields } of items) nodes.push(new Node(fields, nodes.at(parent ?? -1)));
  return nodes;
}

export function writeTree(root) {
  const numbers = new Map(root.walk().map((node, number) => [node, number]));
  return [...numbers].map(([node, number]) => {
    const parent = numbers.get(node.parent);
    return { ...node.fields, parent: parent === number - 1 ? undefined : parent };
  });
}
