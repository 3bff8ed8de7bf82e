import type { Page } from "playwright-core";
import { expect } from "vitest";

const MAX_PRESSES = 40;

/** VS Code's window, worked by keyboard. */
export class Workbench {
  constructor(readonly page: Page) {
    page.setDefaultTimeout(60_000);
  }

  get view() {
    return this.#webview("portwright.portwright");
  }

  /** Opened after the results view, so it is the last of the extension's. */
  get layoutView() {
    return this.page
      .locator('iframe.webview.ready[src*="extensionId=portwright.portwright"]')
      .last()
      .contentFrame()
      .frameLocator("#active-frame");
  }

  get rulePage() {
    return this.#webview("vscode.markdown-language-features");
  }

  press(keys) {
    return this.page.keyboard.press(keys);
  }

  row(list, hasText) {
    return this.page.locator(`${list} .monaco-list-row`, { hasText }).first();
  }

  /** The editor draws spaces as U+00A0. */
  async text(selector) {
    return (await this.page.locator(selector).allTextContents()).join("\n").replaceAll("\u00a0", " ");
  }

  async open(file) {
    await this.#pick(file, file);
    await this.page.locator(`.editor-group-container.active .monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  /** Closes the active tab, and goes back to the first group. */
  async closeEditor() {
    const tabs = this.page.locator(".tabs-container .tab");
    const before = await tabs.count();
    await this.press("ControlOrMeta+w");
    await expect.poll(() => tabs.count()).toBe(before - 1);
    await this.page.locator(".editor-group-container .tab.active").first().click();
  }

  async closeAll() {
    const unsaved = this.page.locator(".tab.dirty");
    if (await unsaved.count()) await this.command("File: Save All");
    await unsaved.first().waitFor({ state: "detached" });
    await this.command("View: Close All Editor Groups");
    await this.page.locator(".tabs-container .tab").first().waitFor({ state: "detached" });
  }

  command(title) {
    return this.#pick(`>${title}`, title);
  }

  /** Puts the cursor in the first `word` of the active file, whose text is `source`. */
  async goTo(source, word) {
    const before = source.slice(0, source.indexOf(word) + 1).split("\n");
    await this.#pick(`:${before.length}:${before.at(-1).length + 1}`, "line");
  }

  async scopesOf(source, word) {
    await this.goTo(source, word);
    await this.command("Developer: Inspect Editor Tokens and Scopes");
    await this.page.locator(".token-inspect-widget .tiw-token", { hasText: word }).waitFor();
    const scopes = await this.text(".token-inspect-widget .tiw-metadata-scopes");
    await this.press("Escape");
    return scopes;
  }

  /** Leaves the menu open on its first action, which must be this one. */
  async openQuickFixes(first) {
    // Before the light bulb shows, the menu says that there are no actions.
    await this.page.locator("[class*=lightbulb]:visible, [class*=light-bulb]:visible").first().waitFor();
    await this.press("ControlOrMeta+.");
    await this.page.locator(".action-widget .monaco-list-row.focused", { hasText: first }).waitFor();
  }

  /** Moves into the results view, and tabs to a control. */
  async tabTo(selector, hasText = "") {
    await this.press("ControlOrMeta+2");
    await expect.poll(() => this.view.locator("body").evaluate(() => document.hasFocus())).toBe(true);
    await this.#pressUntil("Tab", this.view.locator(`${selector}:focus`, { hasText }));
  }

  /** In the list of events, goes down to the first that has this text. */
  async stepTo(hasText) {
    await this.press("Home");
    await this.#pressUntil("ArrowDown", this.view.locator("#events [aria-selected=true]", { hasText }));
  }

  /** The editor draws a lens's spaces as U+00A0. */
  lens(title) {
    return this.page.locator(".codelens-decoration a", { hasText: new RegExp(`^${title.replaceAll(" ", ".")}$`) });
  }

  async chooseQuickFix(title) {
    await this.openQuickFixes("");
    await this.#pressUntil(
      "ArrowDown",
      this.page.locator(".action-widget .monaco-list-row.focused", { hasText: title }),
    );
    await this.press("Enter");
  }

  async #pressUntil(key, wanted) {
    for (let presses = 0; presses < MAX_PRESSES; presses++) {
      if (await wanted.count()) return;
      await this.press(key);
    }
    throw new Error(`${key} does not reach ${wanted}`);
  }

  async #pick(query, choice) {
    // The palette closes if the last command moves the focus late.
    await expect
      .poll(async () => {
        await this.press("F1");
        await this.page.locator(".quick-input-box input").fill(query, { timeout: 10_000 });
        return true;
      })
      .toBe(true);
    await this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: choice }).waitFor();
    await this.press("Enter");
  }

  #webview(extension) {
    return this.page
      .frameLocator(`iframe.webview.ready[src*="extensionId=${extension}"]`)
      .frameLocator("#active-frame");
  }
}
