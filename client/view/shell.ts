import { html } from "./markup";

/**
 * The frame that a view's content is posted into. VS Code can lose a page that is set while the last one is still loading,
 * so this is set once, and asks for its content each time that it loads.
 */
export function shell(resources: {
  readonly stylesheets: readonly string[];
  readonly cspSource: string;
  readonly nonce: string;
}): string {
  const { stylesheets, cspSource, nonce } = resources;
  return html`<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${cspSource}; script-src 'nonce-${nonce}'">
${stylesheets.map((href) => html`<link rel="stylesheet" href="${href}">`)}
<title>Portwright</title>
</head>
<body><main></main>
<script nonce="${nonce}">
addEventListener("message", ({ data }) => { if (typeof data === "string") document.querySelector("main").innerHTML = data; });
acquireVsCodeApi().postMessage("ready");
</script>
</body>
</html>`.source;
}
