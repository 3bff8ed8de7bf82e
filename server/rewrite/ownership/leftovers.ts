// The fix for a reference that is left behind in a plain struct.
import type { Fix } from "../../../runtime/report";
import type { Leftover } from "../../flow";
import type { OwnershipAnalysis } from "../../flow/ownership";
import { refuse } from "../refusal";
import { isPure } from "../syntax";
import { bodyFix } from "./body";

/**
 * Beside another member's release, the struct is there and the thread attached. It is not safe, since the member may never
 * have been set.
 */
export function leftoverFix(analysis: OwnershipAnalysis, { function: fn, member, sibling }: Leftover): Fix[] {
  if (!sibling) return [];
  const { access, call } = sibling;
  return bodyFix(
    analysis,
    fn,
    { title: `Release \`${member.name}\`, which must be set or null`, safe: false },
    (body) => {
      const statement = body.statementOf(call);
      const block = body.parents.get(statement);
      const isConditional = block?.kind !== "block" || body.parents.get(block)?.kind === "if";
      if (isConditional || !isPure(access.object)) refuse("the other members are released under conditions");
      body.surround(
        statement,
        [],
        [`Py_CLEAR(${body.text(access.object)}${access.arrow ? "->" : "."}${member.name});`],
      );
    },
  );
}
