// The command and the front end on real projects, as they unpack, beside gcc.
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { CORPUS } from "./corpus";
import { firstDifference, gccDefinitions, gccTokens, parseWithRealHeaders } from "./gcc-front-end";
import { defaultPython, execute, sourceDistribution } from "./real";

const CLI = resolve(import.meta.dirname, "../../dist/cli.js");
/** For each project, unless CORPUS_IN_FULL is set: real headers make every file several hundred thousand tokens. */
const FILES_PREPROCESSED = 5;

describe.each(CORPUS)("$name $version", ({ name, version, includes }) => {
  let root;
  let folders;
  let checked;
  /** The files that gcc compiles, with the functions that it finds in each. */
  let compiled;

  beforeAll(() => {
    root = sourceDistribution(name, version);
    folders = [defaultPython().include, ...includes.map((folder) => resolve(root, folder))];
    const { status, stdout, stderr } = execute(process.execPath, [CLI, "check", "--format", "json"], { cwd: root });
    expect(status, stderr).toBeLessThanOrEqual(1);
    checked = JSON.parse(stdout);
    const sources = readdirSync(root, { recursive: true }).filter((path) => path.endsWith(".c"));
    compiled = sources
      .filter((path) => checked.files.some(({ file }) => file === path))
      .map((path) => ({ path, definitions: gccDefinitions(join(root, path), folders) }))
      .filter(({ definitions }) => definitions);
    expect(compiled.length).toBeGreaterThan(0);
  });

  test("check skips under 2% of the functions", () => {
    const functions = checked.files.reduce((sum, file) => sum + file.functions, 0);
    const skipped = checked.files.flatMap((file) => file.skipped).length;
    console.log(`${name}: ${functions} functions, ${skipped} skipped; gcc compiles ${compiled.length} files`);
    expect(skipped / functions).toBeLessThan(0.02);
  });

  test("check sees as many definitions as gcc", () => {
    const seen = compiled.map(({ path }) => [path, checked.files.find(({ file }) => file === path).functions]);
    expect(Object.fromEntries(seen)).toEqual(
      Object.fromEntries(compiled.map(({ path, definitions }) => [path, definitions.length])),
    );
  });

  test("with the real headers, the preprocessor's tokens are gcc's", () => {
    const stride = process.env.CORPUS_IN_FULL ? 1 : Math.ceil(compiled.length / FILES_PREPROCESSED);
    for (const { path } of compiled.filter((_, position) => position % stride === 0)) {
      const file = join(root, path);
      const ours = parseWithRealHeaders(file, folders).tokens.map(({ text }) => text);
      expect(firstDifference(ours, gccTokens(file, folders)), path).toBeUndefined();
    }
  });
});
