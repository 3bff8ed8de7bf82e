import { html } from "./markup";

/**
 * The frame that a view's content is posted into. VS Code can lose a page that is set while the last one is still loading,
 * so this is set once, and asks for its content each time that it loads.
 */
export function shell(resources: {
  readonly stylesheets: readonly string[];
  /** A page that draws itself has its own script; any other is sent markup. */
  readonly script?: string;
  readonly cspSource: string;
  readonly nonce: string;
}): string {
  const { stylesheets, script, cspSource, nonce } = resources;
  const plain = html`<script nonce="${nonce}">
addEventListener("message", ({ data }) => { if (typeof data === "string") document.querySelector("main").innerHTML = data; });
acquireVsCodeApi().postMessage("ready");
</script>`;
  return html`<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${cspSource}; script-src 'nonce-${nonce}'">
${stylesheets.map((href) => html`<link rel="stylesheet" href="${href}">`)}
<title>Portwright</title>
</head>
<body><main></main>
${script ? html`<script nonce="${nonce}" src="${script}"></script>` : plain}
</body>
</html>`.source;
}
