// The settings of VS Code's C/C++ extension.
import { join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import type { CompilerFlags } from "./compile-commands";
import { readText } from "./disk";
import { readLayer } from "./settings";

export const CPP_PROPERTIES = "c_cpp_properties.json";

/**
 * Reads `C_Cpp.default`, or one configuration of the properties file. An entry that is wrong, or that needs a variable
 * other than the folder, is passed over: it is another tool's to report.
 */
export function cppToolsLayer(section: unknown, folder: string): CompilerFlags {
  const entries = (key: string): string[] =>
    [Object(section)[key]]
      .flat()
      .filter((entry) => typeof entry === "string")
      .map((entry) => entry.replace(/\$\{workspace(Folder|Root)\}/g, () => folder))
      .filter((entry) => entry !== "" && !entry.includes("${"));
  return {
    // The project is searched anyway, which is what a final `**` asks for.
    include: entries("includePath").map((path) => resolve(folder, path.replaceAll("\\", "/").replace(/\/?\*+$/, ""))),
    define: entries("defines").flatMap((define) => readLayer({ define }, folder).layer.define ?? []),
    forced: entries("forcedInclude").map((name) => ({ name, folder, macrosOnly: false })),
  };
}

/** Of the configuration for Linux, else the first. */
export function readCppProperties(folder: string): CompilerFlags | undefined {
  try {
    const configurations: { name?: string }[] = parse(
      readText(join(folder, ".vscode", CPP_PROPERTIES)).text,
    ).configurations;
    return cppToolsLayer(configurations.find(({ name }) => /linux/i.test(name ?? "")) ?? configurations[0], folder);
  } catch {
    // Most projects have no such file.
    return undefined;
  }
}
