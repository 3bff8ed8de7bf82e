import { execSync } from "node:child_process";
import { join } from "node:path";
import { name, version } from "../../package.json";
import { ROOT } from "../workspace/folder";
import { START_MS } from "./deadline";
import { findEditor, type Profile } from "./editor";
import { Workbench } from "./workbench";

export const VSIX = join(ROOT, `${name}-${version}.vsix`);
/** Pictures of each stage are left here, to be looked at. */
const PICTURES = join(ROOT, "out/screenshots");

export type Picture = (stage: string) => Promise<unknown>;

/** Packages and installs the extension, and runs a tour of it. A failure says how far it got, and is pictured. */
export async function tourPackaged(
  profile: Profile,
  failure: string,
  tour: (workbench: Workbench, picture: Picture) => Promise<void>,
) {
  execSync("npm run package", { cwd: ROOT, timeout: START_MS });
  const workbench = new Workbench(await (await findEditor()).open(profile, VSIX));
  let reached = "the start";
  const picture = (stage) => {
    reached = stage;
    return workbench.page.screenshot({ path: join(PICTURES, `${stage}.png`) });
  };
  try {
    await tour(workbench, picture);
  } catch (cause) {
    const message = `The tour failed after ${reached}. Its last keys: ${workbench.lastKeys.join(", ")}`;
    await picture(failure).catch(() => undefined);
    throw new Error(message, { cause });
  }
}
