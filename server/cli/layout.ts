import type { Location } from "../../runtime/report";
import type { LayoutForm, TypePicture } from "../protocol";
import { InputError, isFolder, layoutsIn, type Notice } from "../workspace";
import { layoutJson, layoutText } from "./formats/layout";
import { openInputs, type SettingFlags } from "./inputs";
import { Exit, type ExitCode, type Terminal } from "./terminal";

export interface LayoutFlags extends SettingFlags {
  readonly format: "text" | "json";
  readonly as: LayoutForm;
}

export async function layout(terminal: Terminal, name: string, flags: LayoutFlags): Promise<ExitCode> {
  const { workspace, paths } = await openInputs(terminal, [name], flags);
  if (paths.some(isFolder)) throw new InputError(`${name} is a folder, and \`layout\` takes one file`);
  const { requests, notices } = workspace.select(paths);
  const problems: Notice[] = [...notices, ...requests.flatMap(({ path }) => workspace.contextOf(path).notices)];
  const pictures: TypePicture<Location>[] = [];
  for (const check of workspace.checks(requests, (notice) => problems.push(notice))) {
    pictures.push(...layoutsIn(check, paths[0] ?? name, check.context.configuration.python, flags.as));
  }
  for (const notice of problems) terminal.notice(notice);
  if (problems.some(({ level }) => level === "failure")) return Exit.badInput;
  if (pictures.length === 0) terminal.say("note", `${name} defines no Python type`);
  terminal.out.write(flags.format === "json" ? layoutJson(pictures) : layoutText(pictures, terminal.out.colours));
  return Exit.clean;
}
