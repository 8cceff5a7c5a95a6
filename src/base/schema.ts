import type { ValidateFunction } from "ajv";

/** What is wrong with `value`, naming the key; undefined if it is valid. */
export function violationOf(validate: ValidateFunction, value: unknown, prefix = ""): string | undefined {
  const [error] = validate(value) ? [] : (validate.errors ?? []);
  if (!error) return undefined;
  const unknown = error.params.additionalProperty ?? error.propertyName;
  const key = [prefix, ...error.instancePath.split("/"), unknown].filter(Boolean).join(".");
  if (unknown !== undefined) return `"${key}" is not a known key`;
  return `"${key}" ${error.keyword === "enum" ? `must be one of ${error.params.allowedValues.join(", ")}` : error.message}`;
}
