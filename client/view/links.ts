import { html, type Markup } from "./markup";

export function commandUri(command: string, argument: unknown): string {
  // VS Code decodes a command's arguments twice, which would spoil the escapes in a URI; JSON can hide them.
  return `command:${command}?${encodeURIComponent(JSON.stringify([argument]).replaceAll("%", "\\u0025"))}`;
}

export interface Choice {
  readonly text: string;
  readonly href: string;
  readonly current: boolean;
}

/** A row of links, of which one is in force. */
export function switcher(label: string, choices: readonly Choice[]): Markup {
  const links = choices.map(
    ({ text, href, current }) => html`<a href="${href}" aria-current="${String(current)}">${text}</a>`,
  );
  return html`<nav aria-label="${label}"><span>${label}</span><div>${links}</div></nav>`;
}
