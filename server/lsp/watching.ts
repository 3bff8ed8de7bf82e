import { FileChangeType, type FileEvent } from "vscode-languageserver/node";
import type { Workspace } from "../workspace";
import { pathOf } from "./places";

/** A folder that is moved or deleted is reported without its files, and an included file can have any name. */
export const WATCHERS = [{ globPattern: "**/*" }];

/** Brings the workspace up to date with the disk. `changed` hears of each path that matters, and whether to every check. */
export function noteFileEvents(
  workspace: Workspace,
  events: readonly FileEvent[],
  changed: (path: string, reachesAll: boolean) => void,
): void {
  const relevant = events
    .map(({ uri, type }) => ({ path: pathOf(uri), cameOrWent: type !== FileChangeType.Changed }))
    .filter(({ path, cameOrWent }) => workspace.concerns(path) || (cameOrWent && workspace.concernsFolder(path)));
  const resets = relevant.some(({ cameOrWent }) => cameOrWent);
  if (resets) workspace.reset();
  for (const { path } of relevant) changed(path, resets || workspace.fileChanged(path));
}
