import type { Workbench } from "./workbench";

/** The walkthrough opens an example from the package, which is checked and runs with its scenario. */
export async function walkthroughTour(workbench: Workbench, picture) {
  const { page, view } = workbench;
  await workbench.closeAll();
  await workbench.command("Welcome: Open Walkthrough");
  await workbench.row(".quick-input-list", "Get Started with Portwright").click();
  const open = page.getByRole("button", { name: "Open tickets.c" });
  await workbench.repeat(() => page.locator(".getting-started-step", { hasText: "Watch a race happen" }).click(), open);
  await open.click();
  await page.locator('.monaco-editor.focused[data-uri*="globalStorage"]').waitFor();
  await picture("16-walkthrough");
  await workbench.command("Portwright: Simulate File");
  await view.getByText("torn up").waitFor();
}
