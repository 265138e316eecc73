// Turns clicks on cells into a move. A move is chosen along any of its paths, or by its two ends.

const movesOf = (routes) => [...new Set(routes.map(({ move }) => move))];

export class MoveChooser {
  chosen = []; // the cells clicked so far
  ambiguous = []; // the moves that those clicks cannot tell apart
  ambiguousAt; // the cell where they end

  /** Without `maySkip`, each cell of a path must be clicked. */
  constructor(moves, maySkip) {
    this.maySkip = maySkip;
    this.routes = moves.flatMap((move) => move.paths.map((path) => ({ move, path })));
  }

  /** The routes that begin with the chosen cells. */
  get matching() {
    return this.routes.filter(({ path }) => this.chosen.every((name, at) => path[at] === name));
  }

  isSource(name) {
    return this.routes.some(({ path }) => path.length > 1 && path[0] === name);
  }

  reset(...chosen) {
    [this.chosen, this.ambiguous] = [chosen, []];
  }

  /** Returns the move, once the clicks leave no doubt. */
  click(name) {
    const { chosen, matching } = this;
    const step = chosen.length;
    const onward = matching.filter(({ path }) => path[step] === name);
    const longer = onward.filter(({ path }) => path.length > step + 1);
    const skipsToEnd = this.maySkip && step > 0 && !onward.length && name !== chosen.at(-1);
    const ending = movesOf(
      skipsToEnd
        ? matching.filter(({ path }) => path.at(-1) === name)
        : onward.filter((route) => !longer.includes(route)),
    );
    if (ending.length === 1 && longer.every(({ move }) => move === ending[0])) return ending[0];
    if (longer.length) chosen.push(name);
    else if (!ending.length) {
      const switches = name !== chosen[0] && this.isSource(name);
      this.reset(...(switches ? [name] : []));
    }
    [this.ambiguous, this.ambiguousAt] = [ending, name];
    return undefined;
  }

  /** For each mark, the cells that get it. */
  get marks() {
    const { chosen, matching } = this;
    const step = chosen.length;
    const cells = (routes, at) => [...new Set(routes.map(({ path }) => path.at(at)))];
    const onward = matching.filter(({ path }) => path.length > step);
    const longer = onward.filter(({ path }) => path.length > step + 1);
    const source = step ? [] : cells(longer, 0);
    const target = cells(step ? onward : onward.filter(({ path }) => path.length === 1), step);
    const goals = step && this.maySkip ? cells(longer, -1) : [];
    return {
      chosen,
      source,
      target,
      goal: goals.filter((name) => !target.includes(name)),
      // The movable pieces are marked when there are few, so that a forced capture is obvious.
      must: cells(matching, 0).length <= 2 ? source : [],
    };
  }
}
