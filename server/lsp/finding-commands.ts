import type { Command } from "vscode-languageserver/node";
import type { Finding } from "../../runtime/report";
import { OBSTACLES } from "../explore/consequences";
import { FINDING_COMMANDS, type FindingKey, type FindingPath } from "../protocol";
import { rangeOf, type Uris } from "./places";

/** What a client could do with a finding, besides fixing it. */
export function findingCommands(finding: Finding, uris: Uris): Command[] {
  const { rule, related } = finding;
  const key: FindingKey = { rule, range: rangeOf(finding), function: finding.function };
  const isNoted = related.some(({ file, line }) => file === finding.file && line === finding.line);
  const steps = (isNoted ? related : [...related, finding]).map((step) => ({
    message: step.message,
    place: uris.place(step),
  }));
  const path: FindingPath = { rule, message: finding.message, steps };
  const simulate = {
    title: `Simulate this (${rule})`,
    command: FINDING_COMMANDS.simulate,
    arguments: [uris.of(finding.file), key],
  };
  const showPath = { title: `Step through its path (${rule})`, command: FINDING_COMMANDS.showPath, arguments: [path] };
  return [...(OBSTACLES.has(rule) ? [] : [simulate]), ...(steps.length > 1 ? [showPath] : [])];
}
