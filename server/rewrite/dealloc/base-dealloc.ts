// Makes a subtype of a built-in container end in its base's dealloc, which releases the base's contents.
import { textOf } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { roleOf, type Teardown } from "../../flow";
import type { Model } from "../../model";
import { buildFix } from "../editor";
import { refuse } from "../refusal";
import { isPrivateTo } from "../split-destroy";
import { removeStatements } from "../syntax";
import { othersServedBy } from "./add-step";
import { Body } from "./body";
import { baseNeedsTracking } from "./lines";
import { builtinDeallocCall } from "./new-dealloc";

export function deallocBaseFix(model: Model, teardown: Teardown, base: string): Fix {
  return buildFix(model.program, { title: `End with the dealloc of \`${base}\``, safe: false }, (editor) => {
    const paths = teardown.paths ?? refuse("the type's dealloc is not one of the extension's functions");
    const other = othersServedBy(model, teardown).find(
      ({ outerBase }) => outerBase.kind !== "builtin" || outerBase.name !== base,
    );
    if (other) refuse(`the dealloc also serves \`${other.type.label}\`, which has another base`);
    const untracked = paths.calls.some((call) => roleOf(call) === "untrack");
    const retracks = untracked && baseNeedsTracking({ ...teardown, reachesOuterBase: true });
    for (const free of paths.calls.filter((call) => roleOf(call) === "free")) {
      const body = new Body(editor, paths, free.frame);
      if (!isPrivateTo(model, free.frame)) refuse(`${body.name}, which frees the object, has other callers`);
      const statement = body.statementAround(free);
      if (statement.kind !== "expression") refuse(`\`${textOf(free.node)}\` is part of a larger statement`);
      const object = body.instanceAs("PyObject", statement);
      const call = builtinDeallocCall(body.unit, base, object);
      if (body.parents.get(statement)?.kind !== "block") {
        editor.replace(body.unit, statement, retracks ? `{ PyObject_GC_Track(${object}); ${call} }` : call);
        continue;
      }
      if (retracks) body.surround(statement, [`PyObject_GC_Track(${object});`]);
      editor.replace(body.unit, statement, call);
      removeStatements(editor, body.function, [], [statement]);
    }
    return undefined;
  });
}
