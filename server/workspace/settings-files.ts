import { dirname, join } from "node:path";
import { satisfies, validRange } from "@renovatebot/pep440";
import { parse, TomlError } from "smol-toml";
import { isFreeThreaded, PYTHON_VERSIONS, type PythonVersion } from "../../runtime/api";
import { remember } from "./collections";
import { isFile, readText, statOf } from "./disk";
import { ancestors } from "./paths";
import { InputError, type Notice, unknownName } from "./problems";
import { readLayer, SETTING_KEYS, type SettingsLayer } from "./settings";

type Table = Readonly<Record<string, unknown>>;

interface FolderSettings {
  /** From `portwright.toml` or `[tool.portwright]`. */
  readonly layer?: SettingsLayer;
  /** From `requires-python`. */
  readonly python?: PythonVersion;
  readonly notices: readonly Notice[];
}

const LAST_PATCH_RELEASE = 30;

/** What pasting from a web page leaves behind, and the eye does not see. */
const LOOKALIKES: readonly (readonly [RegExp, string])[] = [
  [/[\u00a0\u202f]/, "a non-breaking space"],
  [/[‘’“”]/, "curly quotes"],
];

/** Finds and remembers the settings files above each folder. */
export class SettingsFiles {
  readonly #folders = new Map<string, FolderSettings>();

  /** The nearest `requires-python`, then the nearest settings; the search ends at the top of a repository. */
  layersFor(folder: string): { layers: SettingsLayer[]; notices: Notice[] } {
    let layer: SettingsLayer | undefined;
    let python: PythonVersion | undefined;
    const notices: Notice[] = [];
    for (const candidate of ancestors(folder)) {
      const found = remember(this.#folders, candidate, () => readFolder(candidate));
      if (!layer) notices.push(...found.notices);
      layer ??= found.layer;
      python ??= found.python;
      if ((layer && python) || statOf(join(candidate, ".git"))) break;
    }
    return { layers: [python ? { python } : {}, layer ?? {}], notices };
  }
}

function readFolder(folder: string): FolderSettings {
  const notices: Notice[] = [];
  const own = readToml(join(folder, "portwright.toml"), notices);
  const pyproject = readToml(join(folder, "pyproject.toml"), notices);
  const tools = tableAt(pyproject?.table, "tool");
  const section = tableAt(tools, "portwright");
  let layer: SettingsLayer | undefined;
  if (own) {
    // People move the table between the two files with its heading.
    const table = tableAt(tableAt(own.table, "tool"), "portwright") ?? own.table;
    layer = layerOf(own, table, notices);
    if (pyproject && section) {
      const message = "`[tool.portwright]` is not used, because portwright.toml is in the same folder";
      notices.push({ level: "warning", file: pyproject.path, message });
    }
  } else if (pyproject && section) {
    layer = layerOf(pyproject, section, notices);
  } else if (pyproject) {
    for (const name of Object.keys(tools ?? {})) {
      const message = unknownName("table", `tool.${name}`, ["tool.portwright"]);
      if (/^port.{2,6}t$/i.test(name) && message.includes("did you mean")) {
        notices.push({ level: "warning", file: pyproject.path, message });
      }
    }
  }
  const requirement = tableAt(pyproject?.table, "project")?.["requires-python"];
  return { layer, python: typeof requirement === "string" ? oldestAllowed(requirement) : undefined, notices };
}

interface TomlFile {
  readonly path: string;
  readonly text: string;
  readonly table: Table;
}

function readToml(path: string, notices: Notice[]): TomlFile | undefined {
  if (!isFile(path)) return undefined;
  let text = "";
  try {
    text = readText(path).text.replace(/\r\n?/g, "\n");
    return { path, text, table: parse(text) };
  } catch (error) {
    if (!(error instanceof TomlError || error instanceof InputError)) throw error;
    // Another tool's mistake in pyproject.toml is no reason to refuse a check.
    const ours = path.endsWith("portwright.toml") || text.includes("tool.portwright");
    const line = error instanceof TomlError ? error.line : undefined;
    const pasted = line && LOOKALIKES.find(([pattern]) => pattern.test(text.split("\n")[line - 1] ?? ""))?.[1];
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document", "it is not valid TOML");
    notices.push({
      level: ours ? "failure" : "warning",
      file: path,
      line,
      message: `cannot be read: ${cause}${pasted ? `; the line has ${pasted}` : ""}`,
    });
    return undefined;
  }
}

function layerOf(file: TomlFile, table: Table, notices: Notice[]): SettingsLayer {
  const { layer, problems } = readLayer(table, dirname(file.path));
  const lines = file.text.split("\n");
  const heading = lines.findIndex((line) => /^\s*\[tool\.portwright\]/.test(line));
  for (const { key, message } of problems) {
    const index = lines.findIndex((line, at) => at > heading && line.split("=")[0]?.replace(/["'\s]/g, "") === key);
    notices.push({
      level: "failure",
      file: file.path,
      line: index < 0 ? undefined : index + 1,
      message: SETTING_KEYS.some((known) => known === key) ? `\`${key}\`: ${message}` : message,
    });
  }
  return layer;
}

export function tableAt(table: Table | undefined, key: string): Table | undefined {
  const value = table?.[key];
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Table) : undefined;
}

/** The oldest supported version of which a `requires-python` specifier allows some release. */
export function oldestAllowed(requirement: string): PythonVersion | undefined {
  // `>=3.6.*` is not valid, but old projects have it and installers read it as `>=3.6`.
  const range = requirement.replace(/([<>]=?\s*[\d.]+)\.\*/g, "$1").replace(/,\s*$/, "");
  if (!validRange(range)) return undefined;
  const patches = Array.from({ length: LAST_PATCH_RELEASE + 1 }, (_, patch) => patch);
  return PYTHON_VERSIONS.find(
    (version) => !isFreeThreaded(version) && patches.some((patch) => satisfies(`${version}.${patch}`, range)),
  );
}
