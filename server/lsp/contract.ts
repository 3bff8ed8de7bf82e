// An API function's contract in words, from the facts that the checker and the simulator go by.
import {
  type ApiFacts,
  apiFacts,
  availability,
  type ErrorValue,
  isFreeThreaded,
  minorVersion,
  type Ownership,
  PYTHON_VERSIONS,
  type PythonVersion,
} from "../../runtime/api";
import { findRow } from "../../runtime/api/catalogue";

/** What to call an argument, in Markdown. */
type Naming = (index: number) => string;

const FAILURES: Record<ErrorValue, (nothing: string) => string | undefined> = {
  never: () => "Does not fail.",
  null: (nothing) => `On failure, returns ${nothing} with an exception set.`,
  "ambiguous-null": (nothing) =>
    `Returns ${nothing} both on failure and when there is no result; only failure sets an exception.`,
  "silent-null": (nothing) => `May return ${nothing}, and sets no exception.`,
  always: () => "Always sets an exception.",
  "minus-one": () => "On failure, returns `-1` with an exception set.",
  "ambiguous-minus-one": () => "On failure, returns `-1`, which is also a valid result: test for an exception.",
  zero: () => "On failure, returns `0` with an exception set.",
  nonzero: () => "On failure, returns something other than `0`.",
  unknown: () => undefined,
};

/** Markdown for a function of the C API or HPy. `written` are the arguments of the call that it stands in. */
export function contractOf(name: string, python: PythonVersion, written: readonly string[]): string | undefined {
  const facts = apiFacts(name);
  if (!facts || facts.family === "libc") return undefined;
  const signature = signatureOf(name, python);
  const argument = naming(written);
  const terms = facts.listed
    ? [...ownership(facts, argument), ...hazards(facts, argument)]
    : ["Portwright has no contract for this function, and does not judge its result."];
  return [
    `\`\`\`c\n${signature ?? `${name}(…)`}\n\`\`\``,
    terms.map((term) => `- ${term}`).join("\n"),
    ...(facts.family === "capi" ? [counterpart(facts), versions(name, python)] : []),
  ].join("\n\n");
}

/** None for a macro. */
function signatureOf(name: string, python: PythonVersion): string | undefined {
  return findRow(python, name, "f")?.text.replace(`(${name})`, name).replace(/;$/, "");
}

/** The user's own words, if they are short and cannot be taken for Markdown. */
function naming(written: readonly string[]): Naming {
  return (index) => {
    const text = written[index] ?? "";
    return /^[\w &*.>[\]()+-]{1,32}$/.test(text) && text !== "NULL" ? `\`${text}\`` : `argument ${index + 1}`;
  };
}

function reference(owned: Ownership, argument: Naming): string | undefined {
  if (owned.kind === "new") return "a **new reference**";
  if (owned.kind !== "borrowed") return undefined;
  return `a **borrowed reference**, ${owned.from === undefined ? "which the interpreter keeps alive" : `valid while ${argument(owned.from)} holds it`}`;
}

function sentence(indexes: readonly number[], argument: Naming, say: (names: string) => string): string[] {
  return indexes.length > 0 ? [say(new Intl.ListFormat("en-GB").format(indexes.map(argument)))] : [];
}

function ownership(facts: ApiFacts, argument: Naming): string[] {
  const inOwnWords = (text: string): string =>
    facts.family === "hpy" ? text.replace("new reference", "new handle") : text;
  const result = reference(facts.result, argument);
  const duty =
    facts.result.kind === "new" ? `, which the caller must ${facts.family === "hpy" ? "close" : "release"}` : "";
  return [
    ...(result ? [`Returns ${result}${duty}.`] : []),
    ...facts.outputs.flatMap((output) => {
      const given = reference(output.ownership, argument);
      return given ? [`Fills ${argument(output.argument)} with ${given}.`] : [];
    }),
    ...sentence(
      facts.steals,
      argument,
      (names) => `**Steals** ${names}${facts.error === "never" ? "" : ", even if it fails"}.`,
    ),
    ...sentence(facts.stealsOnSuccess, argument, (names) => `**Steals** ${names}, but only if it succeeds.`),
    ...sentence(facts.releases, argument, (names) => `**${facts.family === "hpy" ? "Closes" : "Releases"}** ${names}.`),
    ...sentence(facts.acquires, argument, (names) => `Gives the caller **one more reference** to ${names}.`),
    ...sentence(facts.retains, argument, (names) => `Keeps its own reference to ${names}, and steals nothing.`),
    ...(facts.pointsInto === undefined
      ? []
      : [`The result points into ${argument(facts.pointsInto)}, and lasts only as long.`]),
    ...(facts.allocator ? [`Belongs to the \`${facts.allocator.family}\` family of allocators.`] : []),
  ].map(inOwnWords);
}

function hazards(facts: ApiFacts, argument: Naming): string[] {
  const nothing = facts.family === "hpy" && facts.result.kind === "new" ? "`HPy_NULL`" : "`NULL`";
  const failure = facts.noReturn ? "Never returns." : FAILURES[facts.error](nothing);
  const attachment = {
    attach: "Attaches the thread.",
    detach: "Detaches the thread, so that others may change any object.",
  };
  return [
    ...(failure ? [failure] : []),
    ...sentence(facts.crashesOnNull, argument, (names) => `Null for ${names} crashes.`),
    ...sentence(facts.deletesOnNull, argument, (names) => `Null for ${names} means “delete”.`),
    ...facts.expects.flatMap(({ argument: index, type, checked }) =>
      checked ? [] : [`Takes ${argument(index)} for ${/^[aeiou]/.test(type) ? "an" : "a"} ${type}, with no check.`],
    ),
    ...(facts.runsCode && !facts.attachment ? ["Can run any Python code."] : []),
    ...(facts.attachment
      ? [attachment[facts.attachment]]
      : facts.needsThread
        ? []
        : ["Does not reach the interpreter."]),
  ];
}

function counterpart({ hpy, result, steals, stealsOnSuccess }: ApiFacts): string {
  if (!hpy) return "**HPy 0.9:** no direct counterpart.";
  const differences = [
    ...(result.kind === "borrowed" && apiFacts(hpy)?.result.kind === "new"
      ? ["returns a handle that must be closed"]
      : []),
    ...(steals.length + stealsOnSuccess.length > 0 ? ["steals nothing"] : []),
  ];
  return `**HPy 0.9:** \`${hpy}\`${differences.length > 0 ? `, which ${differences.join(" and ")}` : ""}.`;
}

function versions(name: string, python: PythonVersion): string {
  const { versions: offered = [], limitedSince } = availability(name) ?? {};
  const limited =
    limitedSince === undefined ? "Not in the limited API." : `In the limited API since 3.${limitedSince}.`;
  const minors = offered.map(minorVersion);
  const all = PYTHON_VERSIONS.filter((version) => !isFreeThreaded(version)).map(minorVersion);
  const [first, last] = [Math.min(...minors), Math.max(...minors)];
  return [
    ...(offered.includes(python) ? [] : [`**Not in Python ${python}.**`]),
    ...(first > Math.min(...all) ? [`New in 3.${first}.`] : []),
    ...(last < Math.max(...all) ? [`Removed in 3.${last + 1}.`] : []),
    limited,
  ].join(" ");
}
