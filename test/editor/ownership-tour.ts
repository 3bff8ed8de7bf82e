import { expect } from "vitest";
import { PAIRS } from "../lsp/sources";
import { lineOf } from "../workspace/folder";
import type { Workbench } from "./workbench";

/** Hints, hovers, and the path of a leak. */
export async function ownershipTour(workbench: Workbench, picture) {
  const { page } = workbench;
  const firstStep = workbench.row(".sidebar", /^\s*1\. /);
  await workbench.closeAll();
  await workbench.open("pairs.c");
  await workbench.squiggle();
  await expect.poll(() => workbench.text(".view-lines")).toMatch(/stolen\W*label/);
  await workbench.goTo(PAIRS, "head);");
  await workbench.hover("Borrowed from items");
  await workbench.press("Escape");

  await workbench.goTo(PAIRS, "PyTuple_New");
  await workbench.command("Portwright: Step Through This Finding's Path");
  await firstStep.waitFor();
  await page.locator(".statusbar", { hasText: "selected)" }).waitFor();
  await workbench.press("Shift+F4");
  await page.locator(".statusbar", { hasText: `Ln ${lineOf(PAIRS, "/* loses")},` }).waitFor();
  await workbench.goTo(PAIRS, "PyList_GetItem");
  await workbench.hover("HPy_GetItem_i");
  await picture("14-ownership");
  await workbench.press("Escape");
  await firstStep.click();
  await page.locator(".statusbar", { hasText: `Ln ${lineOf(PAIRS, "PyTuple_New")},` }).waitFor();
  await workbench.command("Portwright: Close the Path");
  await firstStep.waitFor({ state: "detached" });
}
