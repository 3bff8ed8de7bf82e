/** In terminal cells. */
export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  // Loading it takes a tenth of a short check, and most code is ASCII.
  const { default: stringWidth }: typeof import("string-width") = require("string-width");
  return stringWidth(text);
}
