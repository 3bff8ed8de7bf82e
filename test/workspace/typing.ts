// Random edits to real modules, and what must hold after each. The quick test and `npm run fuzz` share them.
import { deepStrictEqual, ok } from "node:assert";
import fc from "fast-check";
import { commandLineOptions, settle, verifiedFixes, Workspace } from "../../server/workspace";
import { mutation } from "../c/sample";

const OWN_FAILURE = /[^"]*(failed:|defines could not be read|could not be checked|internal error)[^"]*/;

const lineEdit = fc
  .tuple(fc.nat(9999), fc.nat(9999), fc.constantFrom("delete", "delete", "copy", "move"))
  .map(([from, to, how]) => (text) => {
    const lines = text.split("\n");
    // An indented line is nearly always a statement, so these edits mostly stay inside a body.
    const indented = [...lines.keys()].filter((index) => /^\s+\S.*;\s*$/.test(lines[index]));
    const [source, target] = [from, to].map((place) => indented[(place * 7919) % indented.length] ?? 0);
    const line = lines[source];
    if (how !== "copy") lines.splice(source, 1);
    if (how !== "delete") lines.splice(target, 0, line);
    return lines.join("\n");
  });
const truncation = fc.nat(9999).map((place) => (text) => text.slice(0, (place * 7919) % (text.length + 1)));

export const edits = fc.array(
  fc.oneof(
    { weight: 12, arbitrary: lineEdit },
    { weight: 6, arbitrary: mutation },
    { weight: 1, arbitrary: truncation },
  ),
  { minLength: 1, maxLength: 4 },
);

function open(root) {
  const workspace = new Workspace(commandLineOptions([root], root, {}));
  return (path, text) => {
    workspace.setBuffer(path, text);
    const [check] = workspace.checks([{ path, named: true }], ({ message, trace }) => ok(!trace, trace ?? message));
    return check;
  };
}

function results(check, { withFixes }) {
  const fixes = withFixes ? [...verifiedFixes(check, check.findings).values()] : [];
  return JSON.parse(JSON.stringify({ findings: check.findings, coverage: check.coverage, fixes }));
}

/**
 * Makes the edits one by one in a live workspace, whose results must equal a fresh one's and show no failure of
 * Portwright's own. With `withFixes`, the same goes for the fixes, and they must settle. Gives how many edits were parsed alone.
 */
export function typeInto({ root, path, text: original }, changes, options) {
  const live = open(root);
  let text = original;
  let [unit] = live(path, text).units;
  let incremental = 0;
  for (const change of changes) {
    text = change(text);
    const check = live(path, text);
    if (check.units[0] === unit) incremental++;
    [unit] = check.units;
    const found = results(check, options);
    const failure = OWN_FAILURE.exec(JSON.stringify(found));
    ok(!failure, failure?.[0]);
    deepStrictEqual(found, results(open(root)(path, text), options));
  }
  if (options.withFixes) ok(settle(live(path, text), { unsafe: true }).settled, "the fixes do not settle");
  return incremental;
}
