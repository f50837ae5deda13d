import type { Failure, Report } from "./report.js";

/** Why a conversion or a repair failed. */
export class WrlconvError<Of extends Pick<Report, "input" | "error"> = Report> extends Error {
  override readonly name = "WrlconvError";
  /** The code of the report's error, such as `syntax`. */
  readonly code: string;
  readonly report: Of;

  constructor(failure: Failure, report: Of) {
    const place =
      failure.line === undefined ? "" : `${failure.file ?? report.input}:${failure.line}:${failure.column}: `;
    super(place + failure.message);
    this.code = failure.code;
    this.report = report;
  }
}

/** The report of a conversion that was stopped before it could give its own. */
export function failedReport(input: string, error: Failure): Report {
  return {
    input,
    output: null,
    status: "failed",
    profile: null,
    version: null,
    counts: null,
    animations: null,
    references: null,
    warnings: [],
    notes: [],
    error,
    problems: null,
  };
}
