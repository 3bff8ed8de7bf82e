import type { FormatProblem, PythonVersion } from "../../../../runtime/api";
import type { FormattedCall } from "../../../flow/usage";
import { code } from "../../wording";

const HPY_ADVICE: Readonly<Record<string, string>> = {
  parse: " Parse the argument with `O` and convert it by hand.",
  build: " Make the item first, pass it with `O` and close it.",
};

export function problemText(
  { name, shape }: FormattedCall,
  { kind, text }: FormatProblem,
  python: PythonVersion,
): string {
  const piece = code(text);
  switch (kind) {
    case "unbalanced":
      return `The format's ${piece} has no partner, so the call fails.`;
    case "odd-dict":
      return "A dict in the format has a key with no value, so the call raises `SystemError`.";
    case "misplaced":
      return `${code(name)} does not take ${piece} there, and raises \`SystemError\`.`;
    case "separator":
      return `${code(name)} raises \`SystemError\` at ${text === " " ? "the space" : piece}: it wants items parted by commas alone, and a dict written as \`{s:i,s:i}\`.`;
    case "unknown-unit":
      if (shape.family === "hpy")
        return `${code(name)} has no ${piece} unit, and raises \`SystemError\`.${HPY_ADVICE[shape.grammar] ?? ""}`;
      return shape.grammar === "text" || shape.grammar === "bytes"
        ? `${code(name)} does not know ${piece} in Python ${python}: it is not \`printf\`, and formats nothing from there on.`
        : `${code(name)} has no ${piece} unit in Python ${python}, and raises \`SystemError\`.`;
  }
}
