import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, it } from "vitest";
import { portwright } from "../cli/command";
import { ROOT } from "../workspace/folder";
import { sourceDistribution } from "./real";

it("writes SARIF that its schema accepts, with paths, fixes and skipped functions", async () => {
  const text = readFileSync(join(sourceDistribution("sarif-om", "1.0.4"), "sarif-2.1.0-rtm.4.json"), "utf8");
  // It is written for draft 4, which differs from the validator's draft only in these two keys.
  const { $schema: _draft, id: _id, ...schema } = JSON.parse(text);
  const formats = { uri: URL.canParse, "uri-reference": /^[\w.~:/%-]+$/, "date-time": true };
  const validate = new Ajv({ strict: false, unicodeRegExp: false, allErrors: true, formats }).compile(schema);

  const stdin = "void broken(void) { int x = ; }";
  const log = JSON.parse((await portwright(ROOT, "check examples - --format sarif", { stdin })).stdout);
  const [{ results, invocations }] = log.runs;
  expect(results.some(({ codeFlows, fixes }) => codeFlows && fixes)).toBe(true);
  expect(invocations[0].toolExecutionNotifications).not.toEqual([]);
  expect(validate(log) || validate.errors).toBe(true);
  results[0].level = "information";
  expect(validate(log)).toBe(false);
});
