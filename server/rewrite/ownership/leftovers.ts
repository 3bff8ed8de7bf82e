// The fix for a reference that is left behind in a plain struct.
import { pointee, withoutCasts } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import type { Leftover } from "../../flow";
import type { OwnershipAnalysis } from "../../flow/ownership";
import { recordOf } from "../../model";
import { refuse } from "../refusal";
import { isPure } from "../syntax";
import { bodyFix } from "./body";

/** It is not safe, since the member may never have been set. */
export function leftoverFix(analysis: OwnershipAnalysis, { function: fn, member, sibling, free }: Leftover): Fix[] {
  const freed = free?.arguments[0] && withoutCasts(free.arguments[0]);
  const isOwn = freed !== undefined && recordOf(pointee(freed.type)) === member.owner;
  if (!isOwn && !sibling) return [];
  return bodyFix(analysis, fn, { title: `Release \`${member.name}\``, safe: false }, (body) => {
    if (free && isOwn) {
      if ((freed.kind !== "name" && freed.kind !== "member") || !isPure(freed) || !body.runsFirst(free))
        refuse("the struct is freed inside a larger expression");
      const [owner, statement] = [body.text(freed), body.statementOf(free)];
      const release = `Py_CLEAR(${owner}->${member.name});`;
      // Unlike a member access, a free accepts null.
      const isFollowed = sibling && body.parents.get(body.statementOf(sibling.call)) === body.parents.get(statement);
      body.surround(statement, [isFollowed ? release : `if (${owner}) ${release}`]);
    } else if (sibling) {
      const { access, call } = sibling;
      const statement = body.statementOf(call);
      const block = body.parents.get(statement);
      const isConditional = block?.kind !== "block" || body.parents.get(block)?.kind === "if";
      if (isConditional || !isPure(access.object)) refuse("the other members are released under conditions");
      body.surround(
        statement,
        [],
        [`Py_CLEAR(${body.text(access.object)}${access.arrow ? "->" : "."}${member.name});`],
      );
    }
  });
}
