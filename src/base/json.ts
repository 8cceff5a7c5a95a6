import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { Refusal } from "./errors.js";

/** Parses a hand-written JSON object. It may have a BOM, comments and trailing commas. An empty file counts as `{}`. */
export function parseJsonObject(text: string, name: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw new Refusal(`${name} is nested too deeply.`);
  }
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split("\n").length;
    const cause = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new Refusal(`${name} is not valid JSON: ${cause} on line ${line}.`);
  }
  if (value === undefined) return {};
  if (typeof value !== "object" || value === null || Array.isArray(value))
    throw new Refusal(`${name} must hold a JSON object.`);
  return value as Record<string, unknown>;
}
