/**
 * Pi records an extension's prompt as the user's, so our extension first adds an entry of this type with the prompt's
 * digest.
 */
export const GENERATED_PROMPT = "handoff-generated";
