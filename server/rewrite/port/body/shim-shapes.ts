// Reads back the shims that `shims.ts` wrote, so that a ported function can take a shim's place.
import {
  type Call,
  calleeOf,
  descendants,
  type Expansion,
  type FunctionDefinition,
  macrosOf,
  spanOf,
  typeText,
} from "../../../../runtime/c";
import { spanText } from "../../../../runtime/report";
import { append, functionsOf, isObjectPointer } from "../../../model";
import type { Editor } from "../../editor";
import { refuse } from "../../refusal";
import { lineEnd, lineStart } from "../../style";
import { isHandle } from "../handles/lifetimes";
import type { HelperNames } from "../helpers";
import { UnitIndex } from "../references";
import type { Revision } from "../revision";
import { nameCalled } from "./objects";

export interface Shim {
  readonly definition: FunctionDefinition;
  readonly target: FunctionDefinition;
  readonly call: Call;
  /** It only converts, so the ported target can stand in for it. */
  readonly isPlain: boolean;
}

const VOCABULARY =
  /^(Py_XDECREF|Py_INCREF|Py_NewRef|PyUnicode_Check|PyErr_Format|PyErr_Occurred|PyErr_SetNone|PySequence_Fast_ITEMS|HPy_IsNull|HPy_Length)$/;

export function shimsIn({ model, unit }: Revision, helpers: HelperNames): readonly Shim[] {
  const own = new Set(Object.values(helpers));
  const listed = [...model.types, ...model.modules].filter((owner) => owner.unit === unit).flatMap(functionsOf);
  return [...new Set(listed)].flatMap((definition) => {
    if (!/_def\d*_(impl|get|set)$/.test(definition.symbol.name)) return [];
    const calls = descendants(definition.body).filter((node) => node.kind === "call");
    const [call, another] = calls.filter((each) => !own.has(nameCalled(each)) && !VOCABULARY.test(nameCalled(each)));
    const target = call && !another ? calleeOf(call)?.definition : undefined;
    if (!call || !target || !calls.some((each) => own.has(nameCalled(each)))) return [];
    const agrees = isHandle(definition.type.result) === isObjectPointer(target.type.result);
    return [
      {
        definition,
        target,
        call,
        isPlain: agrees && !calls.some((each) => /^PyErr_(SetNone|Format)$/.test(nameCalled(each))),
      },
    ];
  });
}

export function sameSignature({ definition: left }: Shim, { definition: right }: Shim): boolean {
  const text = ({ type }: FunctionDefinition): string =>
    [type.result, ...type.parameters.map((each) => each.type)].map((each) => typeText(each)).join();
  return text(left) === text(right);
}

/** Deletes the shims, and names their targets in the definitions that named them. */
export function retireShims(revision: Revision, editor: Editor, shims: readonly Shim[]): void {
  const index = UnitIndex.of(revision);
  const uses = new Map<Expansion, Shim[]>();
  for (const shim of shims) {
    const { definition, target } = shim;
    // HPy's macros can name a function only once, so each further definition keeps a function that passes on.
    if (shims.find((other) => other.target === target) !== shim) {
      const call = `${target.symbol.name}(${definition.parameters.map(({ name }) => name).join(", ")});`;
      const { statements } = definition.body;
      const range = {
        first: statements[0]?.first ?? definition.last,
        last: statements.at(-1)?.last ?? definition.last,
      };
      editor.replace(index.unit, range, definition.type.result.kind === "void" ? call : `return ${call}`);
      continue;
    }
    const [reference] = index.referencesTo(definition.symbol);
    const declared = reference && macrosOf(reference.item.last).at(-1);
    if (!declared?.macro.name.startsWith("HPyDef_")) refuse(`\`${definition.symbol.name}\` has no \`HPyDef\``);
    append(uses, declared, shim);
  }
  for (const [use, group] of uses) {
    const span = { ...use.first.spelling, end: use.last.spelling.end };
    let text = withImplementations(spanText(span));
    for (const { definition, target } of group) {
      text = text.replace(new RegExp(`, ${definition.symbol.name}\\b`), `, ${target.symbol.name}`);
      const { file, start, end } = spanOf(definition);
      const below = lineEnd(file, end);
      // Definitions that are left without a function between them stand in one run.
      const blank = /^\s*[\r\n](?=HPyDef_)/.exec(file.text.slice(below))?.[0].length ?? 0;
      editor.replaceSpan({ file, start: lineStart(file, start), end: below + blank }, "");
    }
    editor.replaceSpan(span, text);
  }
}

const NAME = String.raw`(?:"(?:\\.|[^"\\])*"|[^,)])+`;

/** The `_IMPL` form of a definition, which names its functions instead of deriving their names. */
function withImplementations(text: string): string {
  return text
    .replace(/^HPyDef_SLOT\((\w+)/, "HPyDef_SLOT_IMPL($1, $1_impl")
    .replace(
      new RegExp(`^HPyDef_(METH|GET|SET|GETSET)\\((\\w+),(${NAME})`),
      (_, kind: string, symbol: string, name: string) => {
        const suffixes = kind === "METH" ? ["impl"] : (kind.toLowerCase().match(/.../g) ?? []);
        return `HPyDef_${kind}_IMPL(${symbol},${name}, ${suffixes.map((suffix) => `${symbol}_${suffix}`).join(", ")}`;
      },
    );
}
