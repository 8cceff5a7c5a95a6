// The command that a host runs for a hook. It reads the same in sh, PowerShell and cmd, because Node does all the work:
// it holds no variable of a shell, and no `||` or `&&` outside its quotes.

/** Where a relative `script` starts from: a variable of the host's, or the nearest folder above that holds `marker`. */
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

/** A path as it may stand between those double quotes. */
export function escaped(path: string): string {
  return path.replaceAll("\\", "/").replace(/["$`]/g, "\\$&");
}
