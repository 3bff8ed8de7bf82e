import { expect } from "vitest";
import type { Workbench } from "./workbench";

/** The verdict, the previewed port, and one undo. */
export async function portingTour(workbench: Workbench, picture) {
  const { page } = workbench;
  await workbench.closeAll();
  await workbench.open("pair.c");
  await workbench.command("Portwright: Show Porting Verdicts");
  // The rows can be there already, and the view would then take the keyboard from the next command.
  await page.locator(".sidebar .monaco-list:focus").waitFor();
  await workbench.row(".sidebar", /HPy: pair.*can be universal/).waitFor();
  await workbench.row(".sidebar", "gil-not-declared").waitFor();

  await workbench.command("Portwright: Port to HPy");
  await workbench.acceptPreview(() => picture("15-porting"));
  await page.locator(".notification-toast", { hasText: "pair.py: the same" }).waitFor();
  await workbench.open("pair.c");
  await workbench.press("ControlOrMeta+Home");
  await expect.poll(() => workbench.text(".view-lines")).toContain("hpy.h");
  await workbench.press("ControlOrMeta+z");
  await expect.poll(() => workbench.text(".view-lines")).not.toContain("hpy.h");
  await page.locator(".tab.dirty", { hasText: "pair.c" }).waitFor({ state: "detached" });
}
