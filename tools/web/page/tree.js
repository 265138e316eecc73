// A game's tree of moves. `NodeFields` in types.d.ts lists what a node holds.

const COMMAND = /\[%(\w+)\s*([^[\]]*)\] */g; // within a comment, as in [%clk 0:03:00]

export const withoutCommands = (comment = "") => comment.replace(COMMAND, "").trim();

export class TreeNode {
  /** The first continues the line, and the others begin variations. @type {TreeNode[]} */
  children = [];
  plies = 0; // from the root
  /** Of its position, once that was shown. @type {View | undefined} */
  view;
  /** The deepest analysis of its position. @type {Findings | undefined} */
  report;
  /** A quick one, for the graph. @type {Findings | undefined} */
  sketch;

  /**
   * It becomes the parent's last child.
   * @param {NodeFields} fields @param {TreeNode} [parent]
   */
  constructor(fields, parent) {
    this.fields = fields;
    this.parent = parent;
    this.plies = (parent?.plies ?? 0) + (fields.move ? 1 : 0);
    parent?.children.push(this);
  }

  /** The comment without its commands. */
  get text() {
    return withoutCommands(this.fields.comment);
  }

  /** The comment's commands, as they are written. */
  get commands() {
    return (this.fields.comment?.match(COMMAND) ?? []).map((command) => command.trim());
  }

  /** @param {string} name */
  command(name) {
    const found = [...(this.fields.comment ?? "").matchAll(COMMAND)];
    return found.find((match) => match[1] === name)?.[2].trim();
  }

  /** @param {string} name @param {string} value */
  setCommand(name, value) {
    const others = this.commands.filter((command) => !command.startsWith(`[%${name} `));
    this.fields.comment = [`[%${name} ${value}]`, ...others, this.text].join(" ").trim();
  }

  /** @returns {TreeNode[]} */
  get siblings() {
    return this.parent?.children ?? [this];
  }

  /** A move that is only being tried knows its parent, but is none of its children. */
  get isInTree() {
    return this.siblings.includes(this);
  }

  get isMainLine() {
    return this.path().every((node) => node.siblings[0] === node);
  }

  /** This node, its first child, and so on to the line's end. */
  line() {
    /** @type {TreeNode[]} */
    const nodes = [this];
    for (let node = this.children[0]; node; node = node.children[0]) nodes.push(node);
    return nodes;
  }

  get lineEnd() {
    const line = this.line();
    return line[line.length - 1];
  }

  /** The nodes from the root to this one. */
  path() {
    /** @type {TreeNode[]} */
    const nodes = [this];
    for (let node = this.parent; node; node = node.parent) nodes.push(node);
    return nodes.reverse();
  }

  /** The whole line that runs through this node. */
  wholeLine() {
    return [...this.path(), ...this.line().slice(1)];
  }

  /** This node and all below it, depth first. */
  walk() {
    const nodes = [];
    /** @type {TreeNode[]} */
    const stack = [this];
    for (let node = stack.pop(); node; node = stack.pop()) {
      nodes.push(node);
      stack.push(...node.children.toReversed());
    }
    return nodes;
  }

  /**
   * The child with this move: the one that is there, or else a new last variation.
   * @param {NodeFields} fields @returns {TreeNode}
   */
  child(fields) {
    const found = this.children.find((child) => child.fields.move === fields.move);
    return found ?? new TreeNode({ ...fields }, this);
  }

  /** A new variation that repeats this node's move. */
  twin() {
    const { move, label, side, number, fen } = this.fields;
    const twin = new TreeNode({ move, label, side, number, fen }, this.parent);
    twin.view = this.view;
    return twin;
  }

  /** Takes this node from among its siblings, and returns the place that it had. */
  detach() {
    const index = this.siblings.indexOf(this);
    this.siblings.splice(index, 1);
    return index;
  }

  /** @param {number} index */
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

/** The nodes in the order of `items`, so the root comes first. @param {NodeFields[]} items */
export function readTree(items) {
  /** @type {TreeNode[]} */
  const nodes = [];
  for (const { parent, ...fields } of items)
    nodes.push(new TreeNode(fields, nodes.at(parent ?? -1)));
  return nodes;
}

/** Each of `nodes` must come after its parent. @param {TreeNode[]} nodes */
export function writeTree(nodes) {
  const numbers = new Map(nodes.map((node, number) => [node, number]));
  return nodes.map((node, number) => {
    const parent = node.parent && numbers.get(node.parent);
    return { ...node.fields, parent: parent === number - 1 ? undefined : parent };
  });
}
