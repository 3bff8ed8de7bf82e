import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PAIRS } from "../lsp/sources";
import { example, lineOf } from "../workspace/folder";
import { newProfile } from "./editor";
import { ownershipTour } from "./ownership-tour";
import { tourPackaged, VSIX } from "./packaged";
import { portingTour } from "./porting-tour";
import { resultsTour } from "./results-tour";
import { walkthroughTour } from "./walkthrough-tour";
import type { Workbench } from "./workbench";

const PARTLY_CHECKED = `#include <Python.h>
#ifdef _WIN32
static int only_on_windows(void) { return 1; }
#endif
static int half_typed(void) { int n = ; }
static PyObject *whole(void) { Py_RETURN_NONE; }
`;

test("the packaged extension goes from squiggle to quick-fix to simulation by keyboard, in Restricted Mode", async () => {
  const profile = newProfile();
  writeFileSync(join(profile.workspace, "partly.c"), PARTLY_CHECKED);
  writeFileSync(join(profile.workspace, "pairs.c"), PAIRS);
  await tourPackaged(profile, "failure", async (workbench, picture) => {
    expect(statSync(VSIX).size).toBeLessThan(3_000_000);
    await tour(workbench, picture);
    await resultsTour(workbench, picture, profile.workspace);
    await ownershipTour(workbench, picture);
    await portingTour(workbench, picture);
    await walkthroughTour(workbench, picture);
  });
});

async function tour(workbench: Workbench, picture) {
  const { page, view } = workbench;
  await page.locator(".statusbar", { hasText: "Restricted Mode" }).waitFor();
  await workbench.command("View: Toggle Primary Side Bar Visibility");

  await workbench.open("canvas.c");
  await workbench.squiggle("error");
  await workbench.press("F8");
  await expect.poll(() => workbench.text(".marker-widget .message")).toContain("PyMem_Free");
  await picture("1-finding");
  await workbench.press("Escape");
  await workbench.openQuickFixes("PyMem_Raw");
  await picture("2-quick-fix");
  await workbench.press("Enter");
  await page.locator(".squiggly-error").first().waitFor({ state: "detached" });
  await expect.poll(() => workbench.text(".view-lines")).toContain("PyMem_RawFree(canvas->cells)");

  await workbench.command("Portwright: Simulate File");
  await view.getByText("The run finished, with no findings").waitFor();
  expect(await view.locator("pre").first().textContent()).toBe("cells: 1920\n");
  await picture("3-simulation");

  // Into the view, and along one of its links back to the code.
  const line = lineOf(example("canvas.c"), "HPy_New(");
  await workbench.tabTo("#events");
  await workbench.stepTo(`canvas.c:${line}`);
  await workbench.press("Enter");
  await page.locator(".statusbar", { hasText: `Ln ${line},` }).waitFor();
  await workbench.keyboardIn("canvas.c");

  await workbench.open("shout.c");
  await workbench.command("Portwright: Simulate File");
  await view.getByText("A fault stopped the run").waitFor();
  await workbench.squiggle("error");
  await picture("4-fault");
  await workbench.type("shout.c", " ");
  await view.getByText("The code has changed").waitFor();

  await workbench.open("vehicles.c");
  await workbench.squiggle("error");
  await workbench.command("Portwright: Simulate File");
  await workbench.finished("vehicles.c");
  await workbench.keyboardIn("vehicles.c");
  await workbench.press("F8");
  await page.locator(".marker-widget").waitFor();
  await picture("5-finding-and-run");
  await workbench.press("Escape");
  await workbench.openQuickFixes("Embed");
  await workbench.press("Enter");
  await workbench.acceptPreview(() => picture("6-preview"));
  await expect.poll(() => workbench.text(".view-lines")).toMatch(/Vehicle \w+;/);

  await layoutTour(workbench, picture);

  await workbench.open("counter.hpy");
  expect(await workbench.scopesOf(example("counter.hpy"), "HPyDef_SLOT")).toMatch(
    /preprocessor\.python-api.*source\.hpy/,
  );

  await workbench.open("partly.c");
  expect(await workbench.scopesOf(PARTLY_CHECKED, "Py_RETURN_NONE")).toMatch(/keyword\.control\.python-api.*source\.c/);
  await page.locator(".statusbar", { hasText: "Portwright: 1 function checked, 1 skipped" }).waitFor();
  await workbench.command("Portwright: Show What Was Not Checked");
  await workbench.row(".quick-input-list", "half_typed").waitFor();
  await picture("7-not-checked");
  await workbench.press("Escape");
  expect(await page.locator(".squiggly-error, .squiggly-warning, .squiggly-info").count()).toBe(0);

  await workbench.open("pair.c");
  await workbench.squiggle("warning");
  await workbench.command("Portwright: Simulate File");
  await workbench.finished("pair.c");
  await workbench.goTo(example("pair.c"), "Py_XDECREF");
  await workbench.hover("Quick Fix...");
  const ruleLink = page.locator(".monaco-hover .code-link", { hasText: "dealloc-decref" });
  await ruleLink.waitFor();
  await picture("8-hover-and-run");
  await ruleLink.click();
  await workbench.rulePage.getByRole("heading", { name: "dealloc-decref" }).waitFor();
  await picture("9-rule");
  await workbench.closeEditor("dealloc-decref");
}

/** The base has just been embedded, so undoing that brings the overlap back into the open view. */
async function layoutTour(workbench: Workbench, picture) {
  const { page } = workbench;
  const layout = workbench.layoutView;
  await workbench.open("vehicles.c");
  await page
    .locator(".codelens-decoration", { hasText: /Layout.of.*bytes/ })
    .first()
    .waitFor();
  await workbench.command("Portwright: Show Layout");
  await layout.locator("tr.inherited").first().waitFor();
  await workbench.keyboardIn("vehicles.c");
  await workbench.press("ControlOrMeta+z");
  await layout.locator("tr.conflict").first().waitFor();
  await page.locator(".codelens-decoration", { hasText: /Truck:.24.bytes/ }).waitFor();
  await picture("6-layout");
  await layout.getByRole("link", { name: "3.14t" }).click();
  await layout.locator("tr.header td", { hasText: "32" }).first().waitFor();
  await workbench.closeEditor("Layout");
}
