import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { scratchFolder } from "./process.js";

export const eventually = (read) => expect.poll(read, { timeout: 40_000, interval: 100 });
export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** Runs a program in a tmux server of its own, to be typed at and looked at. */
export function terminal(command, { cwd, env }) {
  const socket = join(scratchFolder(), "tmux");
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args], { env, encoding: "utf8" });
  tmux("new-session", "-d", "-x", "200", "-y", "150", "-c", cwd, ...command, ";", "set", "remain-on-exit", "on");
  onTestFinished(() => tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p", "-J");
  return {
    screen,
    pid: () => Number(tmux("display", "-p", "#{pane_pid}")),
    isDead: () => tmux("display", "-p", "#{pane_dead}").trim() === "1",
    shows: (text) => eventually(screen).toContain(text),
    press: (key) => tmux("send-keys", key),
    type: (text) => tmux("send-keys", "-l", text),
    async enter(text) {
      tmux("send-keys", "-l", text);
      // An Enter that arrives with the text is taken for part of a paste.
      await setTimeout(300);
      tmux("send-keys", "Enter");
    },
  };
}
