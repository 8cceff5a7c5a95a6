// Sessions of three tasks, and some of none, take random turns in one folder. TASKS_SEED and TASKS_RUNS vary the turns in
// memory. TASKS_PROCESS_RUNS also plays that many random games through the real hook, at several seconds each.

import fc from "fast-check";
import { expect, test } from "vitest";
import { findCutOff, planCheckpoint, planCompaction, planNewSession } from "../../src/briefing/plan.js";
import { choose } from "../../src/checkpoint/choose.js";
import { hintsOf, taskOfCheckpoint } from "../../src/task/ledger.js";
import { checkpoint } from "../support/checkpoint.js";
import {
  answer,
  claudeSession,
  compacted,
  edit,
  handoff,
  hookContext,
  limited,
  now,
  prompt,
} from "../support/claude-transcript.js";
import { History, letterOf, pathOf, wordsIn } from "../support/history.js";
import { createRepository } from "../support/repository.js";

const TASKS = ["A", "B", "C"];
/** Every rule names its task, so that a briefing shows whose words it holds. */
const rulesIn = (text) => text.match(/Never touch \w+-\d+/g) ?? [];
const fileOf = (task) => `${task.toLowerCase()}.ts`;

// Both kinds of folder have the same methods. A briefing is `{ task, rules, hasOtherWork }`, where `rules` are the rules that
// it gives as that task's own.

class FolderInMemory {
  history = new History();

  add({ id }, ...steps) {
    this.history.add(`${id}: ${steps.join(", ")}`);
  }

  savedRules(task) {
    return this.history.saveOf(task).items.flatMap(rulesIn);
  }

  save(session, rules) {
    const { task, id } = session;
    const { ledger } = this.history;
    expect(this.choose("save", ledger, hintsOf(ledger, this.history.session(id)))).toBe(task);
    this.add(session, `wrote ${task}`, `saved ${task}`);
    this.history.saveOf(task).items.push(...rules.map((rule) => `${rule}.`));
  }

  start(session, cleared) {
    const situation = this.history.situation();
    const hints = hintsOf(situation.ledger, this.history.session(cleared?.id));
    const mayTakeOver = !hints.own;
    const cutOff = mayTakeOver ? findCutOff(situation)?.checkpoint : undefined;
    const task = this.choose("start", situation.ledger, { ...hints, cutOff });
    const save = this.history.saveOf(task);
    return this.load(session, task, planNewSession({ ...situation, save }, { mayTakeOver, wantsRecentSessions: true }));
  }

  compact(session) {
    const [{ ledger }, record] = [this.history, this.history.session(session.id)];
    const task = this.choose("compacted", ledger, hintsOf(ledger, record));
    return this.load(session, task, planCompaction(this.history.situation(task), record));
  }

  resume(session, task) {
    const briefing = this.briefingOf(task, planCheckpoint(this.history.situation(task)));
    if (session) this.add(session, `resumed ${task}`);
    return briefing;
  }

  choose(purpose, ledger, hints) {
    const activeAt = (task) =>
      Math.max(this.history.saveOf(task).time, taskOfCheckpoint(ledger, pathOf(task))?.lastActive ?? 0);
    const candidates = TASKS.toSorted((a, b) => activeAt(b) - activeAt(a)).map((task) => ({
      path: pathOf(task),
      status: "active",
      relation: "here",
      quality: "ok",
    }));
    return letterOf(choose(purpose, candidates, hints).path);
  }

  load(session, task, plan) {
    const takenOver = plan.separate.find(({ reason }) => reason === "cutOff")?.work.sessions.at(-1);
    if (task) this.add(session, `loaded ${task}${takenOver ? `+${takenOver.id}` : ""}`);
    return this.briefingOf(task, plan);
  }

  briefingOf(task, { sinceSave, separate }) {
    const rules = task && [...this.savedRules(task), ...wordsIn(sinceSave).flatMap(rulesIn)];
    return { task, rules, hasOtherWork: separate.length > 0 };
  }
}

class FolderOnDisk {
  repo = createRepository();
  saves = 0;

  static async create() {
    const folder = new FolderOnDisk();
    for (const task of TASKS) {
      folder.write(task, []);
      await folder.repo.handoff("save", pathOf(task));
    }
    return folder;
  }

  add(session, ...steps) {
    const records = {
      say: prompt,
      reply: () => answer("Done."),
      edit: (file) => edit(this.repo.path(file)),
      limit: limited,
    };
    for (const [verb, argument] of steps.map((step) => step.split(/ (.*)/)))
      this.record(session, records[verb](argument));
  }

  savedRules(task) {
    return rulesIn(this.repo.read(pathOf(task)));
  }

  async save(session, rules) {
    const path = pathOf(session.task);
    this.write(session.task, rules);
    const { stdout } = await this.repo.inSession(session.id, "save");
    expect(stdout).toContain(`Saved ${path}`);
    this.record(session, edit(this.repo.path(path)), handoff("save", stdout));
  }

  async start(session, cleared) {
    const options = { env: { CLAUDE_PID: `${session.terminal}` } };
    const end = {
      hook_event_name: "SessionEnd",
      reason: "clear",
      transcript_path: cleared?.file,
      session_id: cleared?.id,
    };
    if (cleared) await this.repo.hook("claude", end, options);
    const text = await this.repo.briefing(options, { source: cleared ? "clear" : "startup", session_id: session.id });
    this.record(session, hookContext(text));
    return this.briefingOf(text);
  }

  async compact(session) {
    const text = await this.repo.briefingAfterCompaction(session.file);
    this.record(session, compacted(), hookContext(text));
    return this.briefingOf(text);
  }

  async resume(session, task) {
    const { stdout } = await this.repo.handoff("resume", pathOf(task));
    if (session) this.record(session, handoff(`resume ${task}`, stdout));
    return this.briefingOf(stdout);
  }

  write(task, rules) {
    const constraints = rules.map((rule) => `- ${rule}.`).join("\n") || "None";
    const sections = { title: task, constraints, done: "None", inProgress: "None", context: `- Save ${++this.saves}.` };
    this.repo.write(pathOf(task), checkpoint({ ...sections, next: `1. Edit \`${fileOf(task)}\`.` }));
  }

  record(session, ...records) {
    session.records = [...(session.records ?? []), ...now(...records)];
    session.file = claudeSession(this.repo, session.id, ...session.records);
  }

  /** The sections about other work may hold anybody's words. */
  briefingOf(text) {
    const own = text.split(/^(?=## )/m).filter((section) => !/^## (?:Recent sessions|.*other work)\n/.test(section));
    const task = letterOf(/^Checkpoint: (\S+),/m.exec(text)?.[1]);
    return { task, rules: rulesIn(own.join("")), hasOtherWork: /^## .*other work$/m.test(text) };
  }
}

class Game {
  /** What each task's user has stated, and the session that is open in each of three terminals. */
  stated = { A: [], B: [], C: [], none: [] };
  terminals = [];
  count = 0;

  constructor(folder) {
    this.folder = folder;
  }

  async play(moves) {
    for (const [terminal, task, name] of moves)
      await MOVES[name](this, this.terminals[terminal] ?? (await this.open(terminal, task)), task);
    for (const task of TASKS) this.check(await this.folder.resume(undefined, task), task);
  }

  /** A briefing must hold each rule of its task, and no other. `expected` is the task that it must be about. */
  check({ task, rules }, expected = "none") {
    if (expected !== "none") expect(task, "the briefing's task").toBe(expected);
    if (task) expect(new Set(rules), `the rules of ${task}`).toEqual(new Set(this.stated[task]));
  }

  /** The user says to go on if the right task was loaded, and else names it. */
  async open(terminal, task, cleared) {
    const { folder } = this;
    const session = { id: `s${++this.count}`, task, terminal, knows: [...this.stated[task]] };
    const briefing = await folder.start(session, cleared);
    this.check(briefing, cleared?.task);
    if (task === "none") folder.add(session, "say Recolour the logo");
    else if (briefing.task === task && !briefing.hasOtherWork) folder.add(session, "say go on");
    else {
      folder.add(session, `say Take up ${task}`);
      this.check(await folder.resume(session, task), task);
    }
    folder.add(session, `edit ${task === "none" ? `${session.id}.svg` : fileOf(task)}`, "reply");
    this.terminals[terminal] = session;
    return session;
  }
}

const MOVES = {
  rule(game, session) {
    const rule = `Never touch ${session.task}-${++game.count}`;
    for (const list of [game.stated[session.task], session.knows]) list.push(rule);
    game.folder.add(session, `say ${rule}.`, "reply");
  },
  /** A model writes down the rules that it knows of, and those that the file already has. */
  async save({ folder }, session) {
    if (session.task === "none") return;
    await folder.save(session, [...new Set([...folder.savedRules(session.task), ...session.knows])]);
    folder.add(session, "reply");
  },
  async look(game, session, task) {
    if (session.task === "none" || task === "none") return;
    game.check(await game.folder.resume(session, task), task);
    game.folder.add(session, "reply");
  },
  unrelatedEdit(game, session) {
    game.folder.add(session, `edit notes-${++game.count}.txt`, "reply");
  },
  async compaction(game, session) {
    game.check(await game.folder.compact(session), session.task);
    game.folder.add(session, "reply");
  },
  clear: (game, session) => game.open(session.terminal, session.task, session),
  limit(game, session) {
    game.folder.add(session, "limit");
    game.terminals[session.terminal] = undefined;
  },
};

const move = fc.tuple(
  fc.nat(2),
  fc.constantFrom(...TASKS, "none"),
  fc.constantFrom(...Object.keys(MOVES), "rule", "rule", "save"),
);
const games = fc.noBias(fc.array(move, { minLength: 14, maxLength: 14 }));
const seed = Number(process.env.TASKS_SEED ?? 20261226);

test("no briefing gives another task's words as its own, and none loses a rule", async () => {
  const seen = new Set();
  const property = fc.asyncProperty(games, async (moves) => {
    await new Game(new FolderInMemory()).play(moves);
    for (const [, , name] of moves) seen.add(name);
  });
  await fc.assert(property, { seed, numRuns: Number(process.env.TASKS_RUNS ?? 200), includeErrorInReport: true });
  expect([...seen].sort()).toEqual(Object.keys(MOVES).sort());
});

test("the same holds through the real hook and commands", { timeout: 900_000 }, async () => {
  const everyMove = [
    [0, "A", "rule"],
    [1, "B", "rule"],
    [0, "A", "save"],
    [0, "A", "rule"],
    [0, "B", "look"],
    [0, "A", "limit"],
    [2, "none", "rule"],
    [1, "B", "unrelatedEdit"],
    [1, "B", "compaction"],
    [1, "B", "clear"],
  ];
  const property = fc.asyncProperty(games, async (moves) => new Game(await FolderOnDisk.create()).play(moves));
  const numRuns = 1 + Number(process.env.TASKS_PROCESS_RUNS ?? 0);
  await fc.assert(property, { seed, numRuns, examples: [[everyMove]], endOnFailure: true, includeErrorInReport: true });
});
