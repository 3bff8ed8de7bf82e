// What an extension does that HPy 0.9 cannot, gathered by cause. What has a mechanical replacement is not here.
import type { FunctionDefinition, TokenRange, TranslationUnit } from "../../../runtime/c";
import type { Model, TypeDefinition } from "../../model";
import { apiNamesUsed } from "../api-names";
import { GAP_CAUSES, type GapCause, gapCauseOf } from "./hpy-causes";

export interface GapUse {
  /** The API name, or the property of a definition. */
  readonly name: string;
  readonly at: TokenRange;
  readonly unit: TranslationUnit;
  /** The function that holds it. */
  readonly fn?: FunctionDefinition;
  /** The type whose definition states it. */
  readonly type?: TypeDefinition;
}

export interface HpyGap {
  readonly cause: GapCause;
  /** The most telling first: calls in source order, then definitions, then mentions of a type or a flag. */
  readonly uses: readonly [GapUse, ...GapUse[]];
}

type Found = readonly [cause: GapCause["id"], use: GapUse];

const MENTION = /^Py[A-Za-z]+$|^Py_TPFLAGS_|^METH_/;

function* stated(model: Model): Iterable<Found> {
  for (const type of model.types) {
    const { unit, weaklistOffset, dictOffset } = type;
    if (weaklistOffset && weaklistOffset.value !== 0)
      yield ["weak-lists", { name: "tp_weaklistoffset", at: weaklistOffset.node, unit, type }];
    if (dictOffset && dictOffset.value !== 0)
      yield ["instance-dicts", { name: "tp_dictoffset", at: dictOffset.node, unit, type }];
  }
  // An HPy module with a size is refused at import, which is `invalid-spec`.
  for (const { size, unit, api } of model.modules)
    if (api === "capi" && size && (size.value ?? 1) > 0)
      yield ["module-state", { name: "m_size", at: size.node, unit }];
}

function* named(model: Model): Iterable<Found> {
  for (const [name, uses] of apiNamesUsed(model)) {
    const cause = gapCauseOf(name);
    if (!cause) continue;
    for (const { at, unit, item } of uses)
      yield [cause.id, { name, at, unit, fn: item.kind === "function" ? item : undefined }];
  }
}

function gather(model: Model): readonly HpyGap[] {
  const names = [...named(model)];
  const isMention = ([, { name }]: Found): boolean => MENTION.test(name);
  const found = [...names.filter((each) => !isMention(each)), ...stated(model), ...names.filter(isMention)];
  return GAP_CAUSES.flatMap((cause) => {
    const [first, ...others] = found.filter(([id]) => id === cause.id).map(([, use]) => use);
    return first ? [{ cause, uses: [first, ...others] as const }] : [];
  });
}

export function hpyGaps(model: Model): readonly HpyGap[] {
  return model.shared(gather);
}
