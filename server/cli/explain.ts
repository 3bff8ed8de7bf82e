import { InputError, readRuleId, rulePage } from "../workspace";
import { Exit, type ExitCode, type Terminal } from "./terminal";

export function explain({ out }: Terminal, name: string): ExitCode {
  const id = readRuleId(name);
  const page = rulePage(id);
  if (!page)
    throw new InputError(
      `\`${id}\` has no page: only a simulation (\`portwright run\`) reports it, and the manual's Rules page says when`,
    );
  out.write(page.markdown.replace(/^#+ .*/gm, out.colours.bold));
  return Exit.clean;
}
