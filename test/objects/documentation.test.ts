// The examples of docs/library.md, compiled against the built declarations and run against the built bundle.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "vitest";

const root = resolve(import.meta.dirname, "../..");
const examples = [...readFileSync(join(root, "docs/library.md"), "utf8").matchAll(/^```ts\n(.*?)^```/gms)].map(
  ([, code]) => code,
);

const project = mkdtempSync(join(tmpdir(), "portwright-library-"));
mkdirSync(join(project, "node_modules"));
symlinkSync(root, join(project, "node_modules/portwright"), "junction");
symlinkSync(join(root, "node_modules/@types"), join(project, "node_modules/@types"), "junction");
afterAll(() => rmSync(project, { recursive: true }));

const node = (...args) =>
  spawnSync(process.execPath, args, { cwd: project, encoding: "utf8", env: { ...process.env, TMPDIR: project } });

test.each(examples.map((code, i) => [i + 1, code]))("example %i runs", (number, code) => {
  writeFileSync(join(project, `${number}.mjs`), code);
  const { status, stderr } = node(`${number}.mjs`);
  expect(status, stderr).toBe(0);
});

test("the examples are well typed, and a wrong use of a kind is not", () => {
  const wrong = `import { type Bound, Interpreter, type PyList } from "portwright";
    new Interpreter().attach((py) => {
      const upcast: Bound = py.list();
      // @ts-expect-error
      const narrowed: Bound<PyList> = upcast;
      // @ts-expect-error
      py.str("text").append(narrowed);
    });`;
  const files = [...examples, wrong].map((code, i) => {
    writeFileSync(join(project, `${i}.mts`), code);
    return `${i}.mts`;
  });
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  const { status, stdout } = node(join(root, "node_modules/typescript/bin/tsc"), ...flags, ...files);
  expect(examples.length).toBeGreaterThan(0);
  expect(status, stdout).toBe(0);
});
