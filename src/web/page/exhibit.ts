import type { Point, Report } from "../package/report.js";

/** Where to look at something from, in the GLB's coordinates. */
export interface Sight {
  from: Point;
  at: Point;
  size: number;
}

/** What the crate says of a Halo level, besides the report's problems. */
export interface Level {
  verdict: string;
  /** The JMS or ASS file that the problems were diagnosed from. */
  source: string | null;
  can_repair: boolean;
  /** The problems are given by their places in the report. */
  causes: { label: string; problems: number[] }[];
  /** One for each of the report's problems. */
  details: { note: string; sight: Sight }[];
}

export interface Link {
  /** The `url` property of the objects that have the link. */
  key: string;
  url: string;
  description: string;
  /** The opened file that it leads to, if any. */
  path: string | null;
  viewpoint: string | null;
}

/** What the crate says of a file that is to be looked at. */
export interface Description {
  report: Report;
  /** The line of the file, over a caret, for the error and for each of the report's warnings. */
  excerpts: { error: string; warnings: string[] };
  size: Point | null;
  is_in_metres: boolean;
  links: Link[];
  level: Level | null;
}

/** A file as it is shown. One that failed has no GLB. */
export interface Exhibit extends Description {
  glb: Uint8Array<ArrayBuffer> | undefined;
}

export function drawsNothing({ counts, profile }: Report): boolean {
  return counts !== null && profile !== "halo" && counts.triangles + counts.lines + counts.points === 0;
}

export function missingNames({ references, error }: Report): string[] {
  const names = references?.filter(({ path }) => path === null).map(({ name }) => name);
  return [...new Set(names ?? error?.missing)];
}

export function fileName(path: string): string {
  return path.split(/[/\\]/).at(-1) ?? path;
}
