import { existsSync } from "node:fs";
import { expect } from "vitest";
import { example, lineOf } from "../workspace/folder";
import type { Workbench } from "./workbench";

const TICKETS = example("tickets.c");
const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

/** From a squiggle to the run that shows it, then through that run, in both themes. */
export async function resultsTour(workbench: Workbench, picture, folder: string) {
  const { page, view } = workbench;
  const chosen = view.locator("#events [aria-selected=true]");
  await workbench.closeAll();
  await workbench.open("tickets.c");
  await workbench.goTo(TICKETS, "spare = stub");
  await workbench.squiggle();
  await workbench.chooseQuickFix("Simulate this");
  await view.getByText("It happened on").waitFor();
  await picture("10-simulate-this");

  await workbench.command("Portwright: Simulate on All Runtimes");
  await view.locator(".card", { hasText: "destroy-not-thread-safe" }).waitFor();
  await expect.poll(() => view.locator(".lane").count()).toBeGreaterThan(2);
  await expect.poll(() => chosen.textContent()).toContain("destroy-not-thread-safe");
  await workbench.tabTo("#events");
  await workbench.press("ArrowDown");
  await workbench.press("ArrowUp");
  await page.locator(".view-overlays [class*=TextEditorDecorationType]").first().waitFor({ state: "attached" });
  await picture("11-runtimes-dark");

  await workbench.stepTo("the field owner is set");
  const holder = view.locator("#alive .touched", { hasText: "count 1" }).locator(".holder");
  await expect.poll(() => holder.textContent()).toContain("the handle self");
  await workbench.press("Enter");
  await page.locator(".statusbar", { hasText: `Ln ${lineOf(TICKETS, "HPyField_Store")},` }).waitFor();
  await workbench.keyboardIn("tickets.c");
  await workbench.tabTo("#alive button", "Ticket #1");
  await workbench.press("Enter");
  await view.getByText("Life of Ticket #1").waitFor();
  expect(new Set(await view.locator("#events b").allTextContents())).toEqual(new Set(["Ticket #1:"]));

  await workbench.command("Preferences: Toggle between Light/Dark Themes");
  await view.locator("body.vscode-light").waitFor();
  await picture("12-life-light");

  await workbench.press("ControlOrMeta+1");
  await workbench.keyboardIn("tickets.c");
  await workbench.open("pairs.c");
  await workbench.repeat(
    () => workbench.lens("Simulate").first().click(),
    view.getByText("Simulation of labelled in pairs.c"),
  );
  await view.getByText("Lines that no run reached").waitFor();
  await picture("13-function-light");

  // The generated script is edited, run unsaved, and kept beside the C.
  await view.getByRole("link", { name: "edit a copy" }).click();
  const copy = page.locator(".view-lines", { hasText: /import.pairs.as.module/ });
  await copy.waitFor();
  await page.locator('.monaco-editor.focused[data-uri$="/pairs.scenario.py"]').waitFor();
  // VS Code can notice the click so late that it leaves the view's group active.
  await workbench.press("ControlOrMeta+1");
  await workbench.type("pairs.scenario.py", `print("${MARKUP}"); raise SystemExit\n`);
  await workbench.command("Portwright: Simulate File");
  await view.locator("pre", { hasText: MARKUP }).waitFor();
  expect(await view.locator("img, pre b").count()).toBe(0);
  await workbench.press("ControlOrMeta+s");
  await expect.poll(() => existsSync(`${folder}/pairs.scenario.py`)).toBe(true);
  await page.locator(".tab.dirty").waitFor({ state: "detached" });
}
