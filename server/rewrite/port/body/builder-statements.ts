// The statements that start and finish a builder or a buffer.
import { descendants, type Statement, type Variable } from "../../../../runtime/c";
import { isPure } from "../../syntax";
import { type Builder, failureJump, mayBeNegative } from "./builders";
import type { ByteBuffer } from "./bytes";
import { code } from "./expressions";
import { isCallOf, RELEASES, variableIn } from "./objects";
import { rewrite } from "./statements";
import type { Translation } from "./translation";

export function translateBuilderPart(t: Translation, statement: Statement): boolean {
  for (const [variable, { name, size, start, creation }] of t.buffers) {
    if (statement !== start) continue;
    rewrite(t, statement, () => [
      ...(statement.kind === "declaration" && !declaresLate(t) ? [`HPy ${variable.name} = HPy_NULL;`] : []),
      `HPy_ssize_t ${size} = ${code(t, creation.arguments[1] ?? creation)};`,
      `char *${name} = ${t.call(t.batch.support.newBuffer, size)};`,
    ]);
    return true;
  }
  for (const [variable, builder] of t.builders) {
    const { name, kind, start, test, creation } = builder;
    if (statement === test) t.edits.replace(statement, []);
    else if (statement === start && name) {
      const declared = statement.kind === "declaration" && !declaresLate(t) ? [`HPy ${variable.name} = HPy_NULL;`] : [];
      rewrite(t, statement, () => [
        ...declared,
        ...signTest(t, builder),
        `HPy${kind}Builder ${name} = ${t.call(`HPy${kind}Builder_New`, code(t, creation.arguments[0] ?? creation))};`,
      ]);
    } else continue;
    return true;
  }
  return false;
}

/** A builder would take a negative size for a lack of memory. */
function signTest(t: Translation, builder: Builder): readonly string[] {
  const [size] = builder.creation.arguments;
  const jump = failureJump(t, builder);
  if (!size || !jump || !isPure(size) || !mayBeNegative(t, size)) return [];
  const raise = t.call("HPyErr_SetString", `${t.ctx}->h_SystemError`, '"bad argument to internal function"');
  return [`if (${code(t, size)} < 0) {`, `\t${raise};`, `\t${jump}`, "}"];
}

function declaresLate(t: Translation): boolean {
  return !descendants(t.fn.body).some(({ kind }) => kind === "label");
}

export function finishBuilder(t: Translation, { name: variable }: Variable, builder: Builder): void {
  const { name, kind, start, end } = builder;
  if (!name) {
    t.edits.after(end, [`${variable} = ${t.call(t.batch.support.tupleOf, variable)};`]);
    return;
  }
  const lines = [
    `${start.kind === "declaration" && declaresLate(t) ? "HPy " : ""}${variable} = ${t.call(`HPy${kind}Builder_Build`, name)};`,
  ];
  const jump = failureJump(t, builder);
  const block = t.index.parentOf(end);
  const rest = block?.kind === "block" ? block.statements.slice(block.statements.indexOf(end) + 1) : [];
  const next = rest.find((each) => each.kind !== "expression" || !isCallOf(each.expression, RELEASES));
  const isReturned = next?.kind === "return" && variableIn(next.value)?.name === variable;
  if (jump && !isReturned) lines.push(`if (HPy_IsNull(${variable}))`, `\t${jump}`);
  t.edits.after(end, lines);
}

export function finishBuffer(t: Translation, variable: Variable, { name, size, start, end }: ByteBuffer): void {
  const declared = start.kind === "declaration" && declaresLate(t) ? "HPy " : "";
  t.edits.after(end, [`${declared}${variable.name} = ${t.call(t.batch.support.bytesOfBuffer, name, size)};`]);
}
