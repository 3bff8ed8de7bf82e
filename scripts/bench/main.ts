// `npm run bench [-- PART…]` measures each row beside its peer, and prints a Markdown table. See docs/speed.md.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { checking, hashing, numpy, projects, scaling } from "./batch";
import { editing, longSession, simulating, waiting } from "./editing";
import type { Row } from "./measure";

const PARTS: Readonly<Record<string, (scratch: string) => Iterable<Row> | AsyncIterable<Row>>> = {
  check: checking,
  edit: editing,
  simulate: simulating,
  hash: hashing,
  scale: scaling,
  wait: waiting,
  memory: longSession,
  projects,
  numpy,
};

function ratioText(ratio: number): string {
  return ratio < 0.1 ? `1/${Math.round(1 / ratio)}` : ratio.toFixed(ratio < 10 ? 2 : 0);
}

function line({ work, peer, ours, theirs, unit, limit }: Row): string {
  const figure = (value: number): string => `${Math.round(value).toLocaleString("en")} ${unit}`;
  const verdict = limit === undefined ? "" : `${ratioText(limit)}: ${ours / theirs <= limit ? "met" : "missed"}`;
  return `| ${[work, figure(ours), peer, figure(theirs), ratioText(ours / theirs), verdict].join(" | ")} |`;
}

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}
console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, load ${loadavg()[0]}, Node ${process.version}\n`);
console.log("| work | Portwright | peer | its figure | ratio | aim |\n| --- | --- | --- | --- | --- | --- |");
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "portwright-bench-")));
try {
  for (const [name, part] of Object.entries(PARTS)) {
    // NumPy takes longer than all the rest, so it runs only by name.
    if (named.length > 0 ? !named.includes(name) : name === "numpy") continue;
    for await (const row of part(scratch)) console.log(line(row));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
