import type { Location } from "../../../runtime/report";
import { plural } from "../../../runtime/report";
import {
  type Comparison,
  type ModuleVerdict,
  type Obstacle,
  type Reach,
  TARGET_NAMES,
  type TargetVerdict,
  targetSummary,
  type Verdict,
} from "../../protocol";
import { comparisonLines } from "../../workspace/port-words";
import { type Colours, printable } from "../terminal";

export interface PortedModule extends ModuleVerdict<Location> {
  readonly comparisons: readonly Comparison[];
  readonly written: boolean;
}

type ShownTarget = TargetVerdict<{ readonly message: string; readonly at: Location }>;

export interface PortReport {
  readonly modules: readonly PortedModule[];
  /** The targets other than HPy. Empty unless the mode is `verdict`. */
  readonly targets: readonly ShownTarget[];
  readonly mode: "verdict" | "diff" | "write";
  /** Those that the port changes. */
  readonly files: readonly string[];
  /** What must be done to the build by hand. */
  readonly build: readonly string[];
}

const REACHES: Readonly<Record<Reach, string>> = { universal: "universal", hybrid: "hybrid only", blocked: "blocked" };
/** The JSON has them all. */
const MOST_NAMES = 6;

/** A heading, and its items, each with any further lines. */
type Section = readonly [title: string, items: readonly (readonly string[])[]];

function shortened(all: readonly string[]): readonly string[] {
  return all.length > MOST_NAMES ? [...all.slice(0, MOST_NAMES), `and ${all.length - MOST_NAMES} more`] : all;
}

function obstacleLines({ message, wayRound, at, functions }: Obstacle<Location>): readonly string[] {
  const others = functions.filter((name) => !message.startsWith(`\`${name}\``)).map((name) => `\`${name}\``);
  const names = shortened(others);
  return [
    `${message}${at ? ` (${at.file}:${at.line})` : ""}`,
    ...(names.length > 0 ? [`It holds back ${names.join(", ")}.`] : []),
    ...(wayRound ? [wayRound] : []),
  ];
}

function typeLine({ name, reach }: Verdict<Location>): readonly string[] {
  return [`\`${name}\`: ${REACHES[reach]}`];
}

function sectionsOf(module: PortedModule): readonly Section[] {
  const sections: readonly Section[] = [
    ["Why", module.obstacles.map(obstacleLines)],
    ["Types", module.types.map(typeLine)],
    [module.written ? "Done" : "Steps", module.steps.map((step) => [step])],
    ["What changes", module.losses.map((loss) => [loss])],
    ["Compared in the simulator", module.comparisons.map(comparisonLines)],
  ];
  return sections.filter(([, items]) => items.length > 0);
}

function headline({ now, reach, functions }: PortedModule): string {
  const portable = functions.filter(({ reason }) => !reason).length;
  const count =
    reach === "hybrid" && functions.length > 0
      ? `; ${portable} of ${plural(functions.length, "legacy function")} can be ported`
      : "";
  return now === "universal" ? "universal already" : `${REACHES[reach]}${count}`;
}

function nextOf(module: PortedModule, { mode }: PortReport): string | undefined {
  const differs = module.comparisons.some(({ result }) => result === "different");
  if (differs && !module.written)
    return `${mode === "write" ? "Nothing was written, as" : "`--write` will refuse, as"} the port behaves differently. \`--diff\` shows it, and \`--write --force\` writes it anyway.`;
  if (module.steps.length > 0 && !module.written)
    return `\`portwright port ${module.file} --write\` makes these steps${mode === "diff" ? "" : ", and `--diff` shows them"}.`;
  return module.reach === "universal"
    ? undefined
    : module.written
      ? "Clear what stands under “Why”, and port again."
      : module.next;
}

function targetSection(verdict: ShownTarget): Section {
  const { target, findings } = verdict;
  const items = [...new Set(findings.map(({ rule }) => rule))].map((rule) => {
    const lines = findings
      .filter((finding) => finding.rule === rule)
      .map(({ message, at }) => `${message} (${at.file}:${at.line})`);
    return [`\`${rule}\`: ${plural(lines.length, "finding")}`, ...shortened(lines)];
  });
  const next = `\`portwright check --target ${target}\` lists them all, and \`--fix --unsafe-fixes\` makes their fixes.`;
  return [`${TARGET_NAMES[target]}: ${targetSummary(verdict)}`, items.length > 0 ? [...items, [next]] : []];
}

function closingOf({ mode, files, build, targets }: PortReport): readonly Section[] {
  const sections: readonly Section[] = [
    [mode === "write" ? "Wrote" : "Would change", files.map((file) => [file])],
    ["Build", build.map((advice) => [advice])],
  ];
  return [...sections.filter(([, items]) => items.length > 0), ...targets.map(targetSection)];
}

function portText(report: PortReport, { bold, green, yellow, red }: Colours): string {
  const section = ([title, items]: Section, margin: string): string =>
    `${margin}${bold(title)}\n${items.flatMap((lines) => lines.map((line, at) => `${margin}  ${at === 0 ? "-" : " "} ${printable(line)}\n`)).join("")}`;
  const modules = report.modules.map((module) => {
    const paint = { universal: green, hybrid: yellow, blocked: red }[module.reach];
    const next = nextOf(module, report);
    const head = `${bold(printable(module.name))} (${printable(module.file)}): ${paint(headline(module))}\n`;
    return (
      head +
      sectionsOf(module)
        .map((each) => section(each, "  "))
        .join("") +
      (next ? `  ${bold("Next")}: ${printable(next)}\n` : "")
    );
  });
  return [
    ...modules,
    closingOf(report)
      .map((each) => section(each, ""))
      .join(""),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Outside backquotes, the user's text must not become markup. */
function markdown(text: string): string {
  return printable(text).replace(/`[^`\n]*`|[\\`*_[\]<>|&\n]/g, (piece) =>
    piece.length > 1 ? piece : piece === "\n" ? " " : `\\${piece}`,
  );
}

function portMarkdown(report: PortReport): string {
  const section = ([title, items]: Section, level: string): string =>
    `${level} ${title}\n\n${items.map((lines) => `- ${lines.map(markdown).join("  \n  ")}\n`).join("")}`;
  const modules = report.modules.flatMap((module) => {
    const next = nextOf(module, report);
    return [
      `## ${markdown(module.name)} (${markdown(module.file)}): ${headline(module)}\n`,
      ...sectionsOf(module).map((each) => section(each, "###")),
      ...(next ? [`**Next:** ${markdown(next)}\n`] : []),
    ];
  });
  return ["# Port to HPy\n", ...modules, ...closingOf(report).map((each) => section(each, "##"))].join("\n");
}

export const PORT_FORMATS = {
  text: portText,
  json: ({ modules, files, build, targets }: PortReport): string =>
    `${JSON.stringify({ modules, files, build, targets }, undefined, 2)}\n`,
  markdown: portMarkdown,
} as const satisfies Record<string, (report: PortReport, colours: Colours) => string>;
