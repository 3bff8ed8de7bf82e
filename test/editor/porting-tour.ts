import { expect } from "vitest";
import type { Workbench } from "./workbench";

/** The verdict, the previewed port, and one undo. */
export async function portingTour(workbench: Workbench, picture) {
  const { page } = workbench;
  await workbench.closeAll();
  await workbench.open("pair.c");
  await workbench.command("Portwright: Show Porting Verdicts");
  await workbench.row(".sidebar", /HPy: pair.*can be universal/).waitFor();
  await workbench.row(".sidebar", "gil-not-declared").waitFor();

  await workbench.command("Portwright: Port to HPy");
  await workbench.acceptPreview(() => picture("15-porting"));
  await page.locator(".notification-toast", { hasText: "pair.py: the same" }).waitFor();
  await workbench.open("pair.c");
  // The cursor can still be moved just after the edit, which scrolls the top out of sight again.
  await workbench.repeat(() => workbench.press("ControlOrMeta+Home"), page.locator(".view-line", { hasText: "hpy.h" }));
  await expect.poll(() => workbench.text(".view-lines")).toContain("hpy.h");
  await workbench.press("ControlOrMeta+z");
  await expect.poll(() => workbench.text(".view-lines")).not.toContain("hpy.h");
  await page.locator(".tab.dirty", { hasText: "pair.c" }).waitFor({ state: "detached" });
}
