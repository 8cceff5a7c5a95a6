import { defineConfig } from "vitest/config";

const project = (name, ...globalSetup) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], globalSetup, testTimeout: 180_000, hookTimeout: 600_000 },
});

export default defineConfig({
  test: {
    globalSetup: "test/support/setup.ts",
    maxWorkers: 2,
    reporters: ["dot"],
    projects: [
      ...["core", "slow"].map((name) => ({ test: { ...project(name).test, setupFiles: "test/support/home.ts" } })),
      project("pi", "test/support/node-for-pi.mjs"),
      project("hosts", "test/support/node-for-pi.mjs"),
      project("install", "test/support/node-for-pi.mjs"),
    ],
  },
});
