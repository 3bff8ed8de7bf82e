import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { example } from "../workspace/folder";
import { newProfile } from "./editor";
import { tourPackaged } from "./packaged";
import type { Workbench } from "./workbench";

const SETTINGS = {
  // VS Code starts no debugger in Restricted Mode.
  "security.workspace.trust.enabled": false,
  "editor.quickSuggestions": { other: "off" },
};

test("a worksheet follows its typing, and F5 steps from a scenario into C and stops on a finding", async () => {
  const profile = newProfile(SETTINGS);
  writeFileSync(join(profile.workspace, "unscripted.c"), example("ring.c"));
  await tourPackaged(profile, "debugging-failure", async (workbench, picture) => {
    const { page } = workbench;
    await page.setViewportSize({ width: 1360, height: 760 });
    const inBothThemes = async (stage) => {
      const theme = async () => ((await page.locator(".monaco-workbench.vs-dark").count()) ? "dark" : "light");
      const first = await theme();
      await picture(`${stage}-${first}`);
      await workbench.command("Preferences: Toggle between Light/Dark Themes");
      await expect.poll(theme).not.toBe(first);
      await picture(`${stage}-${await theme()}`);
    };
    await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
    await worksheetTour(workbench, inBothThemes, picture);
    await steppingTour(workbench, inBothThemes);
    await findingTour(workbench, inBothThemes);
    await generatedTour(workbench, picture);
  });
});

async function worksheetTour(workbench: Workbench, inBothThemes, picture) {
  const { page } = workbench;
  const beside = () =>
    page
      .locator('.view-lines span[class*="ced-"]')
      .evaluateAll((spans) => spans.map((span) => getComputedStyle(span, "::after").content).join("\n"));
  await workbench.open("references.hpy");
  await workbench.command("View: Toggle Primary Side Bar Visibility");
  await expect.poll(beside).toContain("alias = 'ada' : HPy, count 3");

  await workbench.goTo(example("references.hpy"), "HPy alias");
  await workbench.command("Insert Line Above");
  await page.locator(".statusbar", { hasText: ", Col 1" }).waitFor();
  await workbench.type("references.hpy", "HPyList_Append(ctx, na");
  await expect.poll(beside).toMatch(/not understood|stops here/);
  await picture("worksheet-half-typed");
  await workbench.type("references.hpy", "mes, name);");
  await expect.poll(beside).toContain("alias = 'ada' : HPy, count 4");

  await workbench.press("ControlOrMeta+End");
  await workbench.type("references.hpy", "HPy_Length(ctx, name);");
  await expect.poll(beside).toContain("use-after-release: the handle name is used after it was closed");
  await workbench.squiggle("error");
  await inBothThemes("worksheet");

  const value = page
    .locator(".view-line", { hasText: /HPy.alias/ })
    .locator('span[class*="ced-"]')
    .last();
  await workbench.repeat(
    async () => {
      await page.mouse.move(0, 0);
      await value.hover();
    },
    page.locator(".monaco-hover", { hasText: "held by the handle alias" }),
  );
  await picture("worksheet-hover");
  await workbench.command("File: Revert File");
  await page.locator(".tab.dirty").waitFor({ state: "detached" });
}

async function steppingTour(workbench: Workbench, inBothThemes) {
  const { page } = workbench;
  const variable = (text) => workbench.row(".debug-variables", text);
  const expand = (parent, child) =>
    workbench.repeat(async () => {
      if ((await variable(parent).getAttribute("aria-expanded")) !== "true") await variable(parent).click();
    }, variable(child));
  const innermost = () => page.locator(".debug-call-stack .stack-frame").first().textContent();
  await workbench.open("ring.py");
  await workbench.goTo(example("ring.py"), "b.join");
  await workbench.command("Debug: Toggle Breakpoint");
  await page.locator(".codicon-debug-breakpoint").first().waitFor();
  await workbench.press("F5");
  await expect.poll(innermost).toMatch(/<module>.*ring\.py/);
  await variable(/a.*count 1.*<ring\.Link/).waitFor();

  const sideBar = await page.locator(".part.sidebar").boundingBox();
  await page.mouse.move(sideBar.x + sideBar.width, 400);
  await page.mouse.down();
  await page.mouse.move(500, 400);
  await page.mouse.up();

  await workbench.press("F11");
  await expect.poll(innermost).toMatch(/Link_join_impl.*ring\.c/);
  const entry = await innermost();
  await variable(/^self/).waitFor();
  await workbench.press("F10");
  await expect.poll(innermost).not.toBe(entry);
  await variable(/^other.*count 2/).waitFor();
  await expand(/^self/, "[owners]");
  await expand("[owners]", /\d.*the field .*next/);
  await inBothThemes("debugger");

  await workbench.press("F5");
  await expect.poll(() => workbench.text(".repl")).toContain("The run finished: no findings.");
  await expect.poll(() => workbench.text(".repl")).toContain("the cargo is gone");
  await page.locator(".debug-toolbar").waitFor({ state: "hidden" });
}

async function findingTour(workbench: Workbench, inBothThemes) {
  await workbench.open("shout.c");
  await workbench.press("F5");
  await expect.poll(() => workbench.text(".exception-widget")).toMatch(/use-after-release[\s\S]*shout\.c:13/);
  await workbench.row(".debug-variables", /text.*closed at shout\.c:13/).waitFor();
  await inBothThemes("debugger-finding");
  await workbench.press("Shift+F5");
  await workbench.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
}

async function generatedTour(workbench: Workbench, picture) {
  const { page } = workbench;
  await workbench.command("Remove All Breakpoints");
  await workbench.open("unscripted.c");
  await workbench.command("Portwright: Debug File");
  await page.locator(".tab.active", { hasText: "generated scenario.py" }).waitFor();
  await expect.poll(() => workbench.text(".editor-instance .view-lines")).toContain("import");
  await picture("debugger-generated");
  await workbench.press("Shift+F5");
  await page.locator(".debug-toolbar").waitFor({ state: "hidden" });
}
