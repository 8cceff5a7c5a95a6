// The command that a host runs for a hook. It works the same in sh, PowerShell and cmd, because Node does all the work:
// the command has no shell variables, and no `||` or `&&` outside its quotes.

/**
 * The base of a relative `script`: a host's environment variable, or the nearest parent folder that contains `marker`.
 */
export interface Base {
  variable?: string;
  marker?: string;
}

export function hookCommand(script: string, host: string, { variable, marker }: Base = {}): string {
  const code = [
    `d=path.resolve(${variable ? `process.env.${variable}??''` : ""})`,
    marker && `while(!fs.existsSync(d+'/${marker}')&&d!=(d=path.dirname(d))){}`,
    "f=path.resolve(d,process.argv[1])",
    "fs.existsSync(f)?import(url.pathToFileURL(f)):console.log(JSON.stringify({systemMessage:'handoff: '+f+' is missing. Install handoff-pack again.'}))",
  ];
  return `node -e "${code.filter(Boolean).join(";")}" "${script}" hook ${host}`;
}

/** Escapes a path for use as the `script` of `hookCommand`. */
export function escaped(path: string): string {
  return path.replaceAll("\\", "/").replace(/["$`]/g, "\\$&");
}
