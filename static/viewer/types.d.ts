// What the server sends. workbench/ builds these, apart from Drawing, which output/ does.

/** The query parameters of a link, as scene/state.py defines them. */
export interface State {
  dump?: string;
  base?: string;
  fn?: string;
  show?: string;
  color?: string;
  data?: string;
  group?: string;
  control?: string;
  side?: string;
  open?: string[];
  closed?: string[];
  sel?: string;
  call?: string;
  follow?: string;
  lineage?: string;
  plumbing?: string;
  focus?: string;
  of?: string;
  to?: string;
  only?: string;
  q?: string;
  source?: string;
  table?: string;
  order?: string;
  at?: string;
}

export interface Boot {
  title: string;
  kind: "graph" | "chunks" | "pair" | "pipeline" | "runs";
  has_passes: boolean;
  /** The link that a colleague can open, if there is one. */
  public_url: string | null;
  /** On a served page, whether the upload takes long to read. */
  is_large?: boolean;
  export_limit: number;
  exported_functions: number;
  /** What an exported file holds; null on a served page. */
  contents: string | null;
}

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Counts {
  added?: number;
  removed?: number;
  changed?: number;
  moved?: number;
}

interface Drawn {
  id: string;
  status: string | null;
  /** The one side of a diff that has it. */
  side: string | null;
}

interface DrawnBadge extends Drawn {
  key: string | null;
  /** For a shared value, the element that gives it. */
  sources: string[];
}

interface Placed extends Drawn, Box {
  key: string;
  colour: string;
  group: string | null;
  badges: DrawnBadge[];
  /** The pins whose value it takes with no line drawn. */
  receives?: string[];
}

export interface DrawnNode extends Placed {
  name: string;
  label: string | null;
  pin: "header" | "top" | "bottom" | null;
}

export interface DrawnGroup extends Placed {
  /** The key of the op that it stands for, if any. */
  op: string | null;
  kind: string;
  title: string;
  open: boolean;
  count: number;
  function: string | null;
  changes: Counts | null;
}

export interface DrawnEdge {
  id: string;
  from: string;
  to: string;
  kind: string;
  crossing: boolean;
  /** Where its line begins, if it has one. */
  start: [number, number] | null;
}

export interface Tallies {
  legend: { key: string; label: string; title: string; class: string; count: number; arguments: number }[];
}

export interface Drawing extends Tallies {
  state: [string, string][];
  function: string | null;
  width: number;
  height: number;
  color: string;
  group: string;
  sides: Record<string, Tallies | undefined>;
  nodes: DrawnNode[];
  groups: DrawnGroup[];
  edges: DrawnEdge[];
  control_edges: number;
  notes: string[];
}

export interface Notice {
  level: "error" | "warning" | "info";
  title: string;
  text: string;
  /** What a compiler printed, each with the op that it is about, or the several that it may be about. */
  messages: { severity: string; text: string; refs: Ref[]; more: number }[];
}

/** Patterns for the names of ops and for types, and what begins a comment. */
export interface Notation {
  op: string;
  type: string;
  comment: string;
}

export interface View {
  svg: string | SVGSVGElement;
  /** Sent with the next request, so that the answer can leave out what this drawing has. */
  token: string;
  /** What to call the two sides, if not before and after. */
  sides: [string, string] | null;
  /** Whether this is the last step of two runs. */
  last_step: boolean;
  /** The elements that the compiler's errors are about. */
  faulty: string[];
  /** Words for the op that stepping follows, where the selection is another kind of op or there is none. */
  followed: string | null;
  choices: Record<"color" | "group", [value: string, title: string][]>;
  drawing: Drawing;
  dump: number;
  title: string;
  compared: boolean;
  partitions: number;
  functions: { name: string; line: number | null; size: number; changes: number; signatures: string[] }[];
  notices: Notice[];
  notation: Notation;
  /** The elements that show the selected op, and the op that the eye was on in the previous pass. */
  selected: string | null;
  anchor: string | null;
  /** After a step, the id that each element had in the previous pass. */
  former: Record<string, string>;
  /** Set when something could not be carried over from the previous pass. */
  remark: string | null;
}

/** A link to an op or an argument. */
export interface Ref {
  key: string;
  name: string;
  label: string | null;
  /** The name of its result, for an op that has no name of its own. */
  value: string | null;
  line: number | null;
  /** Between an input or result and this op: `CPU:0 → GPU:0`, if the value changes devices. */
  crossing?: string | null;
}

export interface Port {
  name: string;
  type: string | null;
  control: boolean;
  notes: [string, string][];
  ends: Ref[];
  more: number;
}

export interface Fact {
  term: string;
  text: string;
  note: string;
  refs: Ref[];
  more: number;
  /** A query that a click on the text runs. */
  search?: string | null;
  section?: string | null;
}

export interface Details extends Ref {
  status: string | null;
  /** How the link of another pass names this op. */
  bookmark: string | null;
  facts: Fact[];
  changes: { name: string; old: string | null; new: string | null }[];
  inputs: Port[];
  results: Port[];
  attributes: { name: string; value: string; omitted: number; preview: string | null }[];
  callees: { role: string; name: string }[];
  location: string | null;
  /** The elements to light up with it. */
  related: string[];
}

export interface Match extends Ref {
  function: string;
  /** The text before the match, the match, and the text after it. */
  excerpt: [string, string, string];
}

export interface Found {
  total: number;
  /** Why there may be more than was found. */
  doubts?: string[];
  /** How many matches come before those listed. */
  start: number;
  matches: Match[];
  /** How many matches each function has. */
  functions: Record<string, number>;
  elements: string[];
}

export interface SearchField {
  name: string;
  example: string;
  meaning: string;
  /** A pattern for the words that look in this field without naming it. */
  unprefixed: string | null;
}

export interface TableOffer {
  name: string;
  title: string;
  description: string;
  button: string;
}

export type TableCell = string | number | null;

export interface TableRow {
  ref: Ref;
  cells: TableCell[];
  /** In a comparison, the cells on the before side if they differ. */
  was: TableCell[] | null;
  status: string | null;
  note: string;
  related: Ref[];
  more: number;
  elements: string[];
  related_elements: string[];
}

export interface Sums {
  rows: number;
  /** For each column that has a total: the sum of the known cells, and how many are unknown. */
  sums: ({ value: number; unknown: number } | null)[];
}

export interface Table {
  columns: { title: string; unit: "text" | "number" | "bytes" }[];
  total: { now: Sums; was: Sums | null };
  groups: { title: string; total: Table["total"]; rows: TableRow[] }[];
  /** How many rows are not listed. */
  more: number;
}

export interface Cell {
  line: number;
  key: string | null;
  /** Stretches of the line, each with the op that it leads to. */
  parts: [string, string | null][];
  omitted: number;
  /** In a changed row, the stretches that differ from the other side. */
  differs?: [number, number][];
}

export interface Row {
  status: string;
  cells: (Cell | null)[];
}

export interface Lines {
  caption: string;
  /** The row to begin at: the first change, or the function in view. */
  start: number;
  total: number;
  rows: Row[];
}

export interface Changes {
  /** What the comparison could not tell. */
  doubts: string[];
  counts: Counts;
  lines: { text: string; kind: string; counts: Counts; total: number; refs: Ref[]; elements: string[] }[];
  /** Every op that differs, in the order of the text. */
  steps: string[];
}

export interface Run {
  dump: number;
  /** For a step of two runs, the dump of run A that `dump` is compared with. */
  base: number | null;
  step?: { lanes: ({ dump: number; status: string } | null)[]; alike: boolean | null; turn: "parts" | "joins" | null };
  /** An exported file does not hold it. */
  absent?: boolean;
  /** Every dump that this run of the pass printed. */
  dumps: number[];
  title: string;
  argument: string | null;
  function: string | null;
  /** Runs are states of the same IR only within a stream. */
  stream: string | null;
  /** How many passes it runs inside. */
  depth: number;
  /** Whether it stands for all the passes that ran inside it. */
  encloses?: boolean;
  status: "changed" | "unchanged" | "unknown" | "failed" | "cut off" | "pending";
  diagnostics: boolean;
  counts: Counts | null;
  ops: number | null;
}

export interface Progress {
  done: number;
  total: number;
  finished: boolean;
  error: string | null;
}

export interface Timeline {
  runs: Run[];
  /** How many files were passed over. */
  skipped: number;
  progress: Progress;
}

export interface HistoryEvent {
  dump: number;
  base: number | null;
  title: string;
  kind: string;
  detail: string;
  key: string | null;
  /** The kind of op that the line follows from here on. */
  op: string;
  branches: HistoryBranch[];
}

export interface HistoryBranch {
  op: string;
  dump: number;
  base: number | null;
  key: string | null;
  certain: boolean;
}

export interface Lineage {
  op: Ref;
  /** The pass in which the op was picked. */
  title: string;
  /** Whether the view is of an earlier pass, and so shows the op's ancestors. */
  earlier: boolean;
  complete: boolean;
  certain: number;
  possible: number;
  /** How many of them lie in functions that are not drawn. */
  elsewhere: number;
  keys: string[];
  elements: string[];
}

export interface Ends {
  /** Places among the timeline's rows. */
  first: number | null;
  last: number;
  alike: boolean | null;
  totals: { group: string; label: string; unit: string; query: string; a: number; b: number }[];
}

export interface Measured {
  title: string;
  /** For each run, as far as they have been measured. */
  points: ({ value: number; text: string } | null)[];
  progress: Trend["progress"];
}

export interface Trend {
  /** The count is null until a pass has been searched, and where the dumps do not tell. */
  passes: { dump: number; dumps: number[]; title: string; stream: string | null; side: number; count: number | null }[];
  progress: Progress;
}

export interface Answers {
  view: View;
  details: Details;
  search: Found;
  fields: { fields: SearchField[] };
  tables: { tables: TableOffer[] };
  table: Table;
  lines: Lines;
  /** `text` is the one asked about, unless the op lies in another partition. */
  locate: { text: string; row: number | null };
  changes: Changes;
  timeline: Timeline;
  history: {
    events: HistoryEvent[];
    complete: boolean;
    source: { file: string; line: number; function: string | null }[];
  };
  lineage: Lineage;
  ends: Ends;
  arose: { dump: number; base: number; title: string; key: string | null };
  modules: { dumps: { title: string; size: string; line: number | null; functions: [string, number | null][] }[] };
  excerpt: { text: string };
  file_name: { stem: string };
  trend: Trend;
  measure: Measured | null;
}

export type Extra = Record<string, string | number | undefined>;

/** Where answers come from: the server, or the data in an exported file. */
export interface Backend {
  /** False if only the views that are already laid out can be shown. */
  live: boolean;
  ask<Q extends keyof Answers>(question: Q, state: State, extra?: Extra, signal?: AbortSignal): Promise<Answers[Q]>;
}

/** All that an exported file knows about one module or comparison. */
export interface Bundle {
  /** One for each function that is laid out, with the element that shows each op. */
  pages: {
    view: View;
    elements: Record<string, string[]>;
    changes: Changes | null;
    lineage: Lineage | null;
    tables: (TableOffer & { sides: Record<string, Table> })[];
  }[];
  details: Record<string, Details>;
  /** Of the ops that changed, as they were. */
  details_before: Record<string, Details>;
  /** `fields` has the op's texts for each search field. */
  searchable: (Ref & { function: string; side: string; text: string; fields: string[][] })[];
  texts: Record<string, Lines>;
  /** For each op, the numbers that it hands on from pass to pass. */
  identities: Record<string, number[]>;
}

/** How the camera should treat a new view. */
export interface Arrival {
  /** A group whose box should stay under this point of the drawing. */
  toggled?: { key: string; point: Point; selected: boolean };
  /** The box that `View.anchor` should take the place of. */
  carried?: Box;
  /** Bring the selection into sight. */
  seek?: boolean;
}
