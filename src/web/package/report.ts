export type Point = [x: number, y: number, z: number];

/** What an error and a warning have in common. */
export interface Message {
  /** Its kind, which does not change from one release to the next. */
  code: string;
  message: string;
  file?: string | null;
  line?: number;
  column?: number;
  /** The setting that may cure it, such as `encoding`. */
  hint?: string | null;
}

export interface Warning extends Message {
  count: number;
}

export interface Failure extends Message {
  /** The names that were looked for and not found. */
  missing?: string[];
}

export interface Counts {
  objects: number;
  triangles: number;
  lines: number;
  points: number;
  materials: number;
  textures: number;
}

/** One thing to fix in a Halo level. Lengths and positions are in the level's own units and axes. */
export interface Problem {
  name: string;
  kind: string;
  opening?: "loose" | "crack" | "gap" | "hole";
  covered?: boolean;
  severity: "error" | "warning";
  stops_compile: boolean;
  lines: number;
  faces: number;
  center: Point;
  size: number;
  cause: string;
  fix: string;
  advice?: string;
  tool_says?: string;
  follows?: string;
  fixed_in_source?: boolean;
  hole?: { perimeter: number; size: number };
  source?: { triangles: number[]; materials: string[]; objects?: string[] };
  id: string;
}

/** How a conversion went: a line of `wrlconv --json`. */
export interface Report {
  input: string;
  /** The name of the main file. */
  output: string | null;
  status: "converted" | "failed";
  profile: "plain" | "halo" | null;
  version: "1.0" | "2.0" | null;
  counts: Counts | null;
  animations: { name: string; duration: number; plays_by_itself: boolean }[] | null;
  /** The `path` of a missing file is null. */
  references: { name: string; path: string | null; outside?: string }[] | null;
  warnings: Warning[];
  notes: string[];
  error: Failure | null;
  problems: Problem[] | null;
}

/** One repair of a Halo level. */
export interface Change {
  large: boolean;
  action: string;
  label: string;
  /** A sentence that says what was done. */
  text: string;
  center: Point;
  size: number;
  materials: string[];
  faces: number;
}

/** How a repair went: a line of `wrlconv repair --json`. That of a failure has only `input` and `error`. */
export interface RepairReport {
  input: string;
  output: string | null;
  checked_as: "level" | "collision";
  error: Failure | null;
  warnings: Warning[];
  notes: string[];
  changes: Change[];
  large_changes_left: number;
  stoppers_before: number;
  /** What is left. */
  problems: Problem[];
}
