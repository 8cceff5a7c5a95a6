export async function runHook(_: string) {}
