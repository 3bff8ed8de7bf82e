import { readdirSync, readFileSync } from "node:fs";
import { simulate } from "../../runtime/simulation";

const folder = new URL("scripts/", import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), "utf8");

/** Beside each script is what CPython 3.11 printed for it. */
export const SCRIPTS = readdirSync(folder)
  .filter((name) => name.endsWith(".py"))
  .map((name) => ({ name, text: read(name), recorded: read(name.replace(/py$/, "out")) }));

export function simulateScript(text: string, python = "3.11") {
  return simulate({ sources: [], scenario: { path: "script.py", text }, configuration: { python } });
}
