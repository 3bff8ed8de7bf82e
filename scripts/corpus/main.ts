import { join } from "node:path";
import { Command } from "commander";
import { reportFindings } from "./findings";
import { reportMutants } from "./mutants";
import { projectsNamed } from "./projects";

const command = new Command("npm run corpus --")
  .description("Checks real extensions from PyPI, and shows what changed since the last run.")
  .argument("[project...]", "some of the corpus (default: all of it)")
  .option("--mutants <count>", "measure recall on this many mutants instead", Number)
  .option("--seed <n>", "picks the sample", Number, 1)
  .parse();

const { mutants, seed } = command.opts<{ mutants?: number; seed: number }>();
const root = join(import.meta.dirname, "../..");
if (mutants) reportMutants(root, projectsNamed(command.args), seed, mutants);
else reportFindings(root, projectsNamed(command.args), seed);
