// The page's data, for the type check. No browser loads this file.

// What the server sends: tools/web/views.py, files.py and menu.py.

interface Answers {
  catalogue: Catalogue;
  offer: Offer;
  compiled: boolean;
  describe: Rules;
  view: View;
  toggle: Recount;
  heat: Record<string, number>;
  lines: Findings | undefined;
  review: Review | undefined;
  summary: { side: string; loss: string; mistakes: number; blunders: number }[];
  list: string[][];
  record: { record?: Pick<StoredGame, "spec" | "tags" | "tree" | "declared">; error?: string };
  export: string;
}

interface Offer {
  sides: string[];
  evaluators: string[];
}

interface OfferedGame extends Offer {
  name: string;
  title: string;
  parameters: Record<string, string | number | boolean>;
  choices: Record<string, (string | number)[] | null>;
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
  plies: number;
  side: number;
  pieces: Record<string, Piece>;
  kinds: PieceKind[];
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
  last: { path: string[]; piles: number[] | null } | null;
  result: Result | null;
  count?: Count;
  lookups: { book?: Lookup; table?: Lookup } | null;
}

interface Findings {
  lines: { unit: string; value: number; move: string; labels: string[] }[];
  lead?: number;
  depth?: number;
  nodes?: number;
}

/** A row of docs/analysis.md. The keys that only the server reads are left out. */
interface Review {
  best: string;
  mark: "mistake" | "blunder" | null;
  chance: number;
  chance_lost: number;
  loss_text: string;
  line: NodeFields[];
  /** Added by the page. */
  movetime: number;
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
}

type Player = { kind: string; level: number; evaluator: string; search: string };

interface Setup {
  game: string;
  fen?: string | null;
  players: Player[];
  movetime: number;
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
type OnText = (text: string) => void;
type Analysis = Findings & { isLong?: boolean; isStopped?: boolean };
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
  best: { move: string; label: string }[];
  count?: Count;
  properties?: Record<string, string[]>;
  mistake?: string;
  mayMove: boolean;
  flipped: boolean;
  animated: boolean;
  heat?: Record<string, number>;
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
  extends Record<"setup" | "saving" | "game-list", HTMLDialogElement>,
    Record<"analyse" | "file" | "pace" | "search" | "typed" | "with-review", HTMLInputElement>,
    Record<"heat" | "list-source" | "review-time" | "whose", HTMLSelectElement> {
  comment: HTMLTextAreaElement;
  progress: HTMLProgressElement;
  "player-form": HTMLTemplateElement;
  "setup-form": HTMLFormElement;
}
