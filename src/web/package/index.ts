import { run } from "./engine.js";
import { failedReport, WrlconvError } from "./failure.js";
import type { Content, ConvertOptions, Files, RepairOptions } from "./options.js";
import type { RepairReport, Report } from "./report.js";

export type * from "./options.js";
export type * from "./report.js";
export { WrlconvError };

/**
 * Converts a VRML or Open Inventor file, gzipped or not. A Halo error file or JMS gives a model of its problems.
 *
 * It works on the calling thread, and reads nothing but `options.files`. A failure rejects with a {@link WrlconvError}.
 */
export async function convert(model: Content, options: ConvertOptions = {}): Promise<{ files: Files; report: Report }> {
  const name = options.name ?? "model.wrl";
  const result = await run<Report>("convert", model, { ...options, name });
  if ("failure" in result) throw new WrlconvError(result.failure, failedReport(name, result.failure));
  if (result.answer.error) throw new WrlconvError(result.answer.error, result.answer);
  return { files: result.files, report: result.answer };
}

/** Repairs a Halo 1 level, as `wrlconv repair` does. The one file is the repaired JMS. */
export async function repair(
  jms: Content,
  options: RepairOptions = {},
): Promise<{ files: Files; report: RepairReport }> {
  const name = options.name ?? "level.JMS";
  const result = await run<RepairReport>("repair", jms, { ...options, name });
  if ("failure" in result) throw new WrlconvError(result.failure, { input: name, error: result.failure });
  if (result.answer.error) throw new WrlconvError(result.answer.error, result.answer);
  return { files: result.files, report: result.answer };
}
