import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { STEP_MS, within } from "./deadline";

const MAX_PRESSES = 40;
const ATTEMPTS = 4;
const KEYS_KEPT = 6;
const ATTEMPT = { timeout: 15_000 };

/** VS Code's window, worked by keyboard. Each step waits for the state that its keys need, and for their effect. */
export class Workbench {
  #keys: string[] = [];

  constructor(readonly page: Page) {
    page.setDefaultTimeout(STEP_MS);
  }

  /** With the queries that were typed, to say where a tour failed. */
  get lastKeys() {
    return this.#keys.slice(-KEYS_KEPT);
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
    this.#keys.push(keys);
    return within(STEP_MS, `Pressing ${keys}`, this.page.keyboard.press(keys));
  }

  row(list, hasText) {
    return this.page.locator(`${list} .monaco-list-row`, { hasText }).first();
  }

  /** The editor draws spaces as U+00A0. */
  async text(selector) {
    return (await this.page.locator(selector).allTextContents()).join("\n").replaceAll("\u00a0", " ");
  }

  /** Opens it in the first group. VS Code can notice late that a view had the keyboard, and make its group the active one. */
  async open(file) {
    const editor = this.page.locator(".editor-group-container").first().locator(`.monaco-editor[data-uri$="/${file}"]`);
    // Opening the file that is showing ends unseen, a moment later, and takes back any move of the cursor since.
    if (await editor.isVisible()) await this.press("ControlOrMeta+1");
    else await this.#pick(file, file);
    await this.keyboardIn(file);
    const inFirstGroup = editor.and(this.page.locator(".focused"));
    if (await inFirstGroup.count()) return;
    await this.command("View: Move Editor into First Group");
    await inFirstGroup.waitFor();
  }

  keyboardIn(file) {
    return this.page.locator(`.editor-group-container.active .monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  async type(file, text) {
    await this.keyboardIn(file);
    await within(STEP_MS, `Typing in ${file}`, this.page.keyboard.insertText(text));
    await this.page.locator(".tab.dirty", { hasText: file }).waitFor();
  }

  /** Waits until the active file has been checked, and has a finding in sight. */
  squiggle(severity = "") {
    return this.page.locator(`[class*=squiggly-${severity}]`).first().waitFor({ state: "attached" });
  }

  /** Waits until the results view shows a run that has ended. */
  async finished(title) {
    await this.view
      .locator("header", { hasText: `Simulation of ${title}` })
      .getByText("Run again")
      .waitFor();
  }

  /** Menus, hovers and lenses close or are redrawn when a finding or the focus arrives late, and then a person tries again. */
  async repeat(action: () => Promise<unknown>, effect: Locator) {
    for (let attempt = 1; ; attempt++) {
      try {
        await action();
        return await effect.first().waitFor(ATTEMPT);
      } catch (cause) {
        // Only its own wait is worth another try: a repeat inside the action has had them all.
        if (attempt === ATTEMPTS || cause.name !== "TimeoutError") throw cause;
        console.warn(`Trying again for ${effect}, after ${this.lastKeys.join(", ")}`);
      }
    }
  }

  /** Shows the hover at the cursor, which must have this text. */
  hover(hasText) {
    return this.repeat(
      async () => {
        await this.press("Escape");
        await this.command("Show or Focus Hover");
      },
      this.page.locator(".monaco-hover:visible", { hasText }),
    );
  }

  /** The refactoring preview takes its key only when it has the keyboard. */
  async acceptPreview(picture: () => Promise<unknown>) {
    const change = this.row(".bulk-edit-panel:focus-within", "");
    await change.waitFor();
    await picture();
    await this.press("ControlOrMeta+Enter");
    await this.row(".bulk-edit-panel", "").waitFor({ state: "hidden" });
  }

  /** Closes a view that was just clicked or opened, and goes back to the first group. */
  async closeEditor(title) {
    await this.page.locator(".editor-group-container.active .tab.active", { hasText: title }).waitFor();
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
    const [line, column] = [before.length, before.at(-1).length + 1];
    await this.#pick(`:${line}:${column}`, `line ${line}`);
    await this.page.locator(".statusbar", { hasText: `Ln ${line}, Col ${column}` }).waitFor();
  }

  async scopesOf(source, word) {
    await this.goTo(source, word);
    await this.command("Developer: Inspect Editor Tokens and Scopes");
    await this.page.locator(".token-inspect-widget .tiw-token", { hasText: word }).waitFor();
    const scopes = await this.text(".token-inspect-widget .tiw-metadata-scopes");
    await this.press("Escape");
    return scopes;
  }

  /** Leaves the menu open, and waits until one of the rows that `selector` picks has this title. */
  async openQuickFixes(title, selector = ".focused") {
    // Before the light bulb shows, the menu says that there are no actions.
    await this.page.locator("[class*=lightbulb]:visible, [class*=light-bulb]:visible").first().waitFor();
    await this.repeat(
      async () => {
        if (await this.page.locator(".action-widget").isVisible()) await this.press("Escape");
        await this.press("ControlOrMeta+.");
      },
      this.page.locator(`.action-widget .monaco-list-row${selector}`, { hasText: title }),
    );
  }

  /** Moves into the results view, and tabs to a control. */
  async tabTo(selector, hasText = "") {
    await this.press("ControlOrMeta+2");
    await this.page.locator(".editor-group-container.active .tab.active", { hasText: "Simulation" }).waitFor();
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
    await this.openQuickFixes(title, "");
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
    await this.repeat(
      async () => {
        await this.press("F1");
        this.#keys.push(`"${query}"`);
        await this.page.locator(".quick-input-box input").fill(query, ATTEMPT);
      },
      this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: choice }),
    );
    await this.press("Enter");
  }

  #webview(extension) {
    return this.page
      .frameLocator(`iframe.webview.ready[src*="extensionId=${extension}"]`)
      .frameLocator("#active-frame");
  }
}
