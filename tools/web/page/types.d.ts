// The page's data, for the type check. No browser loads this file.

// What the server sends: tools/web/views.py, files.py and menu.py.

interface Answers {
  catalogue: Catalogue;
  offer: Offer;
  compiled: boolean;
  describe: Rules;
  view: View;
  toggle: Recount;
  arrange: string;
  heat: Record<string, number>;
  lines: Findings | undefined;
  review: Review | undefined;
  summary: { side: string; loss: string; mistakes: number; blunders: number }[];
  list: string[][];
  record: { record?: ReadGame; error?: string };
  paste: { record?: ReadGame; file?: { suffix: string; text: string } };
  /** Nodes by their number, each with its new notes, or with none if its line is to go. */
  unreview: { number: number; notes: NodeFields | null }[];
  export: string;
}

type ReadGame = Pick<StoredGame, "spec" | "tags" | "tree" | "declared">;

interface Offer {
  sides: string[];
  customary: Record<string, number>;
  evaluators: string[];
}

interface OfferedGame extends Offer {
  name: string;
  spec: string;
  title: string;
  parameters: Parameter[];
}

interface Parameter {
  key: string;
  value: string | number | boolean | null;
  choices: [value: string, name: string][];
  is_usual: boolean;
  is_in_title: boolean;
}

interface Catalogue {
  launch: string;
  default_level: number;
  asks_first: boolean;
  setup: Setup;
  games: OfferedGame[];
  searches: string[];
}

interface Rules {
  name: string;
  title: string;
  spec: string;
  sides: string[];
  goal: string;
  unit: string;
  starts: string[];
  has_handicap: boolean;
  numbers_each_move: boolean;
  palette: Placed[];
  board: Board | null;
  has_piles: boolean;
  formats: { suffix: string; leaves_out: string }[];
  heat_maps: string[];
}

interface Board {
  rows: number;
  columns: number;
  look: string;
  bottom_side: number | null;
  has_gravity: boolean;
  is_counted: boolean;
  king: PieceKind | null;
  cells: { name: string; row: number; column: number }[];
  row_labels: string[];
  column_labels: string[];
  layout: Layout | null;
  edge_owners: [edge: string, side: number][];
}

/** Where the cells of a board that is no grid are drawn. They are given by their indices. */
interface Layout {
  points: [x: number, y: number][];
  lines: [number, number][];
  stores: [cell: number, side: number][];
}

type PieceKind = { name: string; figure: string; text?: string };
type Piece = [side: number | null, kind: number];
type Placed = [side: number | null, kind: PieceKind];
type Count = { dead: string[]; territory: string[][] };
type Recount = { result: Result; count: Count };
type Lookup = { title: string; moves: { move: string; label: string; note: string }[] };

interface Result {
  winner: number | null;
  reason: string;
  margin?: number;
  text: string;
}

interface Move {
  text: string;
  label: string;
  paths: string[][];
  piles?: number[];
  piece?: Piece;
  value?: number;
}

interface View {
  fen: string;
  plies: number;
  side: number;
  pieces: Record<string, Piece>;
  kinds: PieceKind[];
  captured: { piece: Piece; count: number }[];
  /** By side: whether it has enough left to win with. */
  can_win: boolean[];
  piles: number[] | null;
  text: string;
  variables: string[];
  moves: Move[];
  may_skip: boolean;
  must_pass: boolean;
  barred: Record<string, string>;
  marks: { ko: string[]; check: string[] };
  remark: string;
  node: NodeFields | null;
  last: { path: string[]; piles: number[] | null; is_pass: boolean } | null;
  result: Result | null;
  count?: Count;
  lookups: { book?: Lookup; table?: Lookup } | null;
}

/** The scores are the first player's. */
interface Findings {
  lines: { unit: string; value: number; moves: NodeFields[] }[];
  is_exact?: boolean;
  lead?: number;
  depth?: number;
  nodes?: number;
}

/** A row of docs/analysis.md. The keys that only the server reads are left out. */
interface Review {
  best: string | null;
  mark: "mistake" | "blunder" | null;
  chance: number;
  chance_lost: number;
  loss_text: string;
  line: NodeFields[];
  /** Added by the page, so a review that was read from a record has none. */
  movetime?: number;
}

// What the browser keeps. A later release must still read all of it.

/** A node of games/records/jsonl.py, with more keys from `label` on. */
interface NodeFields {
  parent?: number;
  move?: string;
  fen?: string | null;
  comment?: string;
  comment_before?: string;
  nags?: number[];
  properties?: Record<string, string[]>;
  unplayed?: string;
  /** The move as people read it. */
  label?: string;
  side?: number;
  number?: number;
  /** A result that the rules do not give, such as a resignation, where it happened. */
  result?: Result;
  /** After a person corrected the dead stones. */
  recount?: Recount;
  review?: Review;
  /** The seconds that the move from here has taken so far, in a game with clocks. */
  spent?: number;
}

type Player = { kind: string; level: number; evaluator: string; search: string };

interface Setup {
  game: string;
  fen?: string | null;
  players: Player[];
  movetime: number;
  clock?: { seconds: number; increment: number };
  /** How many games two engines play, and how many random moves open each. */
  count: number;
  opening: number;
}

interface Series {
  id: string;
  round: number;
  /** The first player's wins, draws and losses before this game. */
  tally: number[];
  opening: string[];
  keepsSides?: boolean;
  fen?: string;
}

/** The id and name of a game's file, the game's index in it, and the number of its games. */
type Source = { file: string; name: string; index: number; count: number };

/** A deleted line: its first node, its place among so many siblings, and the head that it took. */
type Deletion<N> = { node: N; index: number; siblings: number; head?: N };

interface StoredGame {
  id: string;
  spec: string;
  tags: Record<string, string>;
  tree: NodeFields[];
  head?: number;
  declared?: Result | null;
  /** The nodes of deleted lines are numbered on from those of `tree`. */
  deleted?: { tree: NodeFields[]; lines: Deletion<number>[] };
  setup?: Setup;
  series?: Series;
  source?: Source;
  isChanged?: boolean;
}

interface Summary {
  id: string;
  key: string;
  time: number;
  row: string[];
  isChanged?: boolean;
  file?: string;
  series?: string;
  round?: number;
}

interface StoredFile {
  id: string;
  name: string;
  spec: string;
  data: Blob;
  count: number;
  time: number;
  isCompanion: boolean;
}

/** Where a tab is. `place` and `mistake` are numbers of nodes. */
interface Place {
  launch: string;
  id: string;
  key: string;
  place: number;
  mistake: number;
  isFlipped: boolean;
  isAnalysing: boolean;
  isPaused: boolean;
  pace: string;
  lastSetup: Setup;
  unreadable?: { source: Source; error: string };
  isBorrowed?: boolean;
}

// What the page's parts give each other.

type TreeNode = import("./tree.js").TreeNode;
type Game = import("./game.js").Game;
type Engine = import("./engine.js").Engine;
type GameController = import("./controller.js").GameController;
type GameStore = import("./storage.js").GameStore;
type RecordFiles = import("./records.js").RecordFiles;
type Reviewer = import("./review.js").Reviewer;
type Analyser = import("./analysis.js").Analyser;
type Practice = import("./practice.js").Practice;
type MoveList = import("./move_list.js").MoveList;
type Lines = import("./lines.js").Lines;
type Editor = import("./editor.js").Editor;
type OnText = (text: string) => void;
type Actions = { onMove: OnText; onToggleDead: OnText; onRefusal: OnText };
type Attributes = Record<string, string | number | boolean | null | undefined | Listener>;
type Listener = (event: MouseEvent) => unknown;
type Child = Node | string | number | false | null | undefined;

/** What follows a command, and the UGI command for the position that it is about. */
type Question = { words?: string; position?: string };

interface PendingRequest {
  resolve: OnText;
  reject: (error: Error) => void;
  onLine?: OnText;
  last: string;
  error?: string;
}

/** All that a board shows. */
interface Scene {
  view: View;
  best: { move?: string; label: string }[];
  count?: Count;
  properties?: Record<string, string[]>;
  mistake?: string;
  mayMove: boolean;
  flipped: boolean;
  animated: boolean;
  heat?: Record<string, number>;
  /** Takes each click on a cell, which then makes no move. */
  onCell?: OnText;
}

/** A cell as it is drawn. `x` is its left edge. */
type Cell = { node: HTMLElement; row: number; column: number; x: number; piece?: SVGElement };

/** A row of the list of games: either a game of `file`, or the stored game under `key`. */
interface ListedGame {
  id: string;
  number: number;
  row: string[];
  isEdited: boolean;
  file?: StoredFile;
  key?: string;
}

/** Those elements of index.html of which the page needs more than every element has. */
interface Elements
  extends Record<"setup" | "saving" | "game-list" | "opening" | "copying", HTMLDialogElement>,
    Record<"details" | "resigning", HTMLDialogElement>,
    Record<"analyse" | "file" | "pace" | "search" | "typed" | "with-review", HTMLInputElement>,
    Record<"heat" | "list-source" | "review-time" | "whose", HTMLSelectElement>,
    Record<"copy-format" | "editor-side", HTMLSelectElement>,
    Record<"comment" | "pasted" | "position-text" | "game-text", HTMLTextAreaElement>,
    Record<"series" | "other-clock", HTMLFieldSetElement>,
    Record<"player-form" | "engine-form", HTMLTemplateElement>,
    Record<"setup-form" | "details-form", HTMLFormElement> {
  "editor-text": HTMLTextAreaElement;
  progress: HTMLProgressElement;
}
