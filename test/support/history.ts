// The sessions of one project, in memory. A test tells what each session did in a line of steps, and gets the ledger.

import { privacyOf } from "../../src/checkpoint/privacy.js";
import { savedLine, wrap } from "../../src/session/mark.js";
import { toldToContinue } from "../../src/session/prompts.js";
import { summarise } from "../../src/session/summary.js";
import { buildTasks } from "../../src/task/ledger.js";
import { called, changed, ran, sessionOf } from "./command-events.js";

export const START = Date.UTC(2026, 2, 2);
const UNITS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** A checkpoint is named by a capital letter. Any other name is the id of a session. */
export const pathOf = (letter) => `docs/handoff/${letter}/handoff.md`;
export const letterOf = (path) => path?.split("/")[2];
const markOf = (names) =>
  Object.fromEntries(
    names.split("+").map((name) => (/^[A-Z]$/.test(name) ? ["checkpoint", pathOf(name)] : ["session", name])),
  );

const ended = (how) => [{ type: "ended", how }];
const write = (file) => [...called("Edit", file), changed(file)];

/** The events of each step. A step is a verb, and then perhaps its argument. */
const STEPS = {
  say: (text) => [{ type: "user", text }],
  pick: (text) => [{ type: "user", text, question: "Which one?" }],
  reply: (text = "Done.") => [{ type: "note", text }, ...ended("finished")],
  plan: (text) => [{ type: "plan", text }],
  todo: (text) => [{ type: "todos", open: [text] }],
  job: (about) => [{ type: "job", id: about, about, isRunning: true }],
  edit: write,
  run: (command) => ran(command),
  fail: (command) => ran(command, "1 failed", 1),
  limit: () => ended("limit"),
  error: () => ended("error"),
  /** "loaded A+x" is a briefing that holds the checkpoint A and the recap of the session x. */
  loaded: (names) => [{ type: "injected", text: wrap("", markOf(names)) }],
  continued: () => [{ type: "injected", text: toldToContinue() }],
  resumed: (name) => ran(`handoff resume ${name}`, wrap("", markOf(name))),
  read: (letter) => [{ type: "read", path: `/shop/${pathOf(letter)}` }],
  wrote: (letter) => write(pathOf(letter)),
  refused: (letter) => ran("handoff save", `${pathOf(letter)}:1:1 error [evidence-missing]`, 1),
  saved: (args) => ran(`handoff save ${args}`, savedLine(pathOf(args[0]), "active")),
  closed: (letter) => ran("handoff close", savedLine(pathOf(letter), "done")),
};

/** The checkpoints A, B and C were saved at the start. A names the files a.ts and both.ts, B names b.ts and both.ts, and so on. */
export class History {
  now = START;
  #events = new Map();
  #saves = new Map(["A", "B", "C"].map((letter) => [letter, { time: START, items: [] }]));

  /**
   * Each line is "id: step, step, …", or a pause such as "wait 25h". A step takes a second. A later line with the same id
   * continues that session. A session whose id begins with "headless" is marked as headless.
   */
  add(...lines) {
    for (const line of lines.flat()) {
      const [, amount, unit] = /^wait (\d+)(\w)$/.exec(line) ?? [];
      const [id, steps] = line.split(/: (.*)/);
      if (unit) this.now += amount * UNITS[unit];
      else for (const step of steps.split(", ")) this.#addStep(id, ...step.split(/ (.*)/));
    }
    return this;
  }

  #addStep(id, verb, argument) {
    const time = this.now + 1000;
    this.now = time;
    const events = STEPS[verb](argument).map((event) => ({ ...event, time }));
    this.#events.set(id, [...(this.#events.get(id) ?? []), ...events]);
    if (verb !== "saved" && verb !== "closed") return;
    const [letter, , parent] = argument.split(" ");
    const sideTaskOf = parent ? pathOf(parent) : this.#saves.get(letter)?.sideTaskOf;
    this.#saves.set(letter, { time, items: [], isClosed: verb === "closed", sideTaskOf });
  }

  /** The last save of a checkpoint. A test may push the checkpoint's texts to its `items`. */
  saveOf(letter) {
    const { time, items } = this.#saves.get(letter);
    return { path: pathOf(letter), time, recordedAt: [time], items };
  }

  /** Newest first. */
  get sessions() {
    const records = [...this.#events].map(([id, events]) => ({
      host: "claude",
      id,
      file: `${id}.jsonl`,
      time: events.at(-1).time + 1,
      summary: summarise(sessionOf(events), "docs/handoff"),
      isHeadless: id.startsWith("headless"),
    }));
    return records.sort((a, b) => b.time - a.time);
  }

  session(id) {
    return this.sessions.find((session) => session.id === id);
  }

  get ledger() {
    const facts = [..."ABCN"].map((letter) => {
      const { isClosed = false, sideTaskOf } = this.#saves.get(letter) ?? {};
      const files = [`${letter.toLowerCase()}.ts`, "both.ts"];
      return [pathOf(letter), { exists: this.#saves.has(letter), isClosed, sideTaskOf, files }];
    });
    return { tasks: buildTasks(this.sessions, new Map(facts)), incomplete: [] };
  }

  /** What a plan is made from, if the briefing holds the checkpoint `letter`. */
  situation(letter, settings) {
    const active = [...this.#saves].filter(([, { isClosed }]) => !isClosed);
    return {
      ledger: this.ledger,
      privacy: privacyOf({ feed: "full", recap: true, ...settings }),
      now: this.now + 1000,
      save: letter && this.saveOf(letter),
      checkpoints: active.map(([each, { time }]) => ({ path: pathOf(each), time, relation: "here" })),
    };
  }
}

export const historyOf = (...lines) => new History().add(...lines);

/** `count` lines, each made from its number. */
export const times = (count, lineOf) => Array.from({ length: count }, (_, index) => lineOf(index + 1));

/** The user's words in a segment, or in a piece of work. */
export const wordsIn = (work) => work?.summary.messages.map(({ text }) => text) ?? [];

/** A task as "A: x y?": its checkpoint or "-", and its sessions. A question mark follows a session that is only inferred. */
export const describeTask = ({ checkpoint, segments }) =>
  `${letterOf(checkpoint) ?? "-"}: ${segments.map(({ session, isInferred }) => session.id + (isInferred ? "?" : "")).join(" ")}`;
