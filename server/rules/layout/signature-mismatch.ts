import {
  type FunctionDefinition,
  type FunctionType,
  macrosOf,
  sameType,
  type TokenRange,
  tokenRange,
  typeText,
} from "../../../runtime/c";
import type { Severity } from "../../../runtime/report";
import type { Contents, FunctionReference, Method, Model, Slot } from "../../model";
import { buildFix, type Editor, refuse } from "../../rewrite";
import { entryOf, moveStaticSlot, replace, respell, setParameters, setResult } from "../../rewrite/layout";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import {
  argumentUses,
  conventionFor,
  conventionOf,
  conventionSignature,
  fits,
  flagsText,
  GETTER,
  hasTwoConventions,
  isNullTested,
  isRead,
  METH,
  passingOf,
  passingOfText,
  SETTER,
  type Signature,
  slotSignature,
} from "./conventions";
import { isLegible } from "./mistake";
import { nameOf, noteAt } from "./places";

/** A function of one of these slots is often registered under the other. */
const TWIN_SLOTS: readonly (readonly string[])[] = [
  ["sq_item", "mp_subscript"],
  ["sq_ass_item", "mp_ass_subscript"],
  ["tp_getattr", "tp_getattro"],
  ["tp_setattr", "tp_setattro"],
];

export const signatureMismatch = defineRule({
  id: "signature-mismatch",
  summary: "A function does not fit the slot or calling convention that it is registered under.",
  why: `
    Tables hold functions through a cast or a \`void *\`, so the compiler does not compare them with what the
    interpreter will pass. A parameter that is not passed holds whatever was in its register, an index is taken for a
    pointer, and half of a result is lost. Leaving out an unused last parameter works on common platforms and traps on
    WebAssembly, so that is only information.`,
  wrong: `
    static PyObject *scale(PyObject *module, PyObject *args, PyObject *kwargs)
    {
        return PyBool_FromLong(kwargs != NULL);
    }

    static PyMethodDef methods[] = { {"scale", (PyCFunction)scale, METH_VARARGS, NULL}, {NULL} };
    static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "m", NULL, 0, methods };`,
  right: `
    static PyObject *scale(PyObject *module, PyObject *args, PyObject *kwargs)
    {
        return PyBool_FromLong(kwargs != NULL);
    }

    static PyMethodDef methods[] = { {"scale", (PyCFunction)scale, METH_VARARGS | METH_KEYWORDS, NULL}, {NULL} };
    static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "m", NULL, 0, methods };`,
  fix: `
    Register the function under the convention or slot that it is written for, or give it the signature that it is
    called with. The quick-fix changes the flags or the slot where the function fits another, and otherwise the
    function, its prototypes and its calls.`,

  check({ model, each }) {
    return each(
      [...model.types.filter((type) => type.form !== "implied" && isLegible(type)), ...model.modules],
      (owner) => ({ label: "label" in owner ? owner.label : (owner.name ?? "module"), at: nameOf(owner) }),
      (owner) => reports(model, owner),
    );
  },
});

function reports(model: Model, owner: Contents): readonly Report[] {
  const against = (
    reference: FunctionReference | undefined,
    api: string,
    role: string,
    wanted: Signature | undefined,
  ) =>
    reference &&
    (api === "hpy" ? hpyReport(model, reference, role) : wanted && signatureReport(model, reference, role, wanted));
  return [
    ...owner.methods.map((method) =>
      method.api === "hpy"
        ? hpyReport(model, method, code(method.convention?.node.first.text ?? ""))
        : methodReport(model, method),
    ),
    ...owner.slots.map(
      (slot) => twinReport(model, slot) ?? against(slot, slot.api, code(slot.name), slotSignature(slot.name)),
    ),
    ...owner.getsets.flatMap(({ api, getter, setter }) => [
      against(getter, api, "a getter", GETTER),
      against(setter, api, "a setter", SETTER),
    ]),
  ].flatMap((report) => report ?? []);
}

interface Difference {
  readonly severity: Severity;
  readonly text: string;
  /** Only parameters that are never read are missing or left over. */
  readonly harmless: boolean;
  readonly part: "parameters" | "width" | "result";
}

function signatureText({ result, parameters }: Signature): string {
  return code(`${result}${result.endsWith("*") ? "" : " "}(${parameters.join(", ")})`);
}

function differenceOf(
  model: Model,
  { symbol, definition }: FunctionReference,
  wanted: Signature,
): Difference | undefined {
  const type = definition?.type ?? (symbol?.type.prototyped ? symbol.type : undefined);
  if (!type || type.variadic) return undefined;
  const found =
    definition?.parameters ??
    type.parameters.map((parameter, index) => ({
      type: parameter.type,
      name: parameter.name?.text ?? `#${index + 1}`,
    }));
  const reads = (index: number): boolean => {
    const parameter = definition?.parameters[index];
    return !definition || !parameter || isRead(model, definition, parameter);
  };
  let slight: Difference | undefined;
  for (const [index, { type: own, name }] of found.entries()) {
    const passed = wanted.parameters[index];
    const [mine, theirs] = [passingOf(own), passed ? passingOfText(passed) : undefined];
    if (theirs && fits(mine, theirs)) continue;
    const text = passed
      ? `its ${code(typeText(own, name))} is given ${code(passed)}`
      : `its ${code(name)} is never passed`;
    if (!reads(index)) slight ??= { severity: "info", text, harmless: true, part: "parameters" };
    else if (mine === "int" && theirs === "size")
      slight = { severity: "warning", text, harmless: false, part: "width" };
    else
      return {
        severity: "error",
        text,
        harmless: false,
        part: mine === "size" && theirs === "int" ? "width" : "parameters",
      };
  }
  const [mine, theirs] = [passingOf(type.result), passingOfText(wanted.result)];
  // A result that nobody reads is harmless, and so is one that is wider than the part that is read.
  if (theirs !== "void" && !fits(mine, theirs) && !(mine === "size" && theirs === "int")) {
    const severity = mine === "int" && theirs === "size" ? "warning" : "error";
    return { severity, text: `it returns ${code(typeText(type.result))}`, harmless: false, part: "result" };
  }
  const missing = wanted.parameters.slice(found.length);
  if (slight || missing.length === 0) return slight;
  return { severity: "info", text: `it lacks ${code(missing.join(", "))}`, harmless: true, part: "parameters" };
}

function placeOf({ definition, node }: FunctionReference): TokenRange {
  return definition ? tokenRange(definition.name) : node;
}

function signatureReport(
  model: Model,
  reference: FunctionReference,
  role: string,
  wanted: Signature,
): Report | undefined {
  const difference = differenceOf(model, reference, wanted);
  if (!difference) return undefined;
  const { definition, symbol, node } = reference;
  const name = code(symbol?.name ?? "");
  return {
    at: placeOf(reference),
    severity: difference.severity,
    message: `${name} is registered as ${role}, but ${difference.text}. Make it ${signatureText(wanted)}.`,
    notes: definition ? noteAt(node, `it is registered as ${role} here`) : [],
    fixes: () => [
      buildFix(model.program, { title: `Give ${name} the signature of ${role}`, safe: difference.harmless }, (editor) =>
        resign(editor, model, definition ?? refuse(`${name} is not defined in the extension`), wanted),
      ),
    ],
  };
}

function resign(editor: Editor, model: Model, fn: FunctionDefinition, wanted: Signature): undefined {
  const parameters = wanted.parameters.map((declaration, index) => {
    const parameter = fn.parameters[index];
    const [mine, theirs] = [parameter && passingOf(parameter.type), passingOfText(declaration)];
    if (!parameter || !mine) return declaration;
    if (fits(mine, theirs)) return undefined;
    const resized = [mine, theirs].every((passing) => passing === "int" || passing === "size");
    if (!resized && isRead(model, fn, parameter))
      refuse(`its body uses ${code(parameter.name)} as ${code(typeText(parameter.type))}`);
    return declaration;
  });
  const surplus = fn.parameters.length > parameters.length;
  if (surplus || parameters.some(Boolean)) setParameters(editor, model, fn, parameters);
  const result = passingOfText(wanted.result);
  if (result !== "void" && !fits(passingOf(fn.type.result), result)) setResult(editor, model, fn, wanted.result);
  return undefined;
}

function twinReport(model: Model, slot: Slot): Report | undefined {
  const twin = TWIN_SLOTS.find((pair) => pair.includes(slot.name))?.find((name) => name !== slot.name);
  const [own, other] = [slot.name, twin].map((name) => (name ? slotSignature(name) : undefined));
  const difference = slot.api === "capi" && own ? differenceOf(model, slot, own) : undefined;
  if (!twin || !other || difference?.severity !== "error" || differenceOf(model, slot, other)) return undefined;
  return {
    at: slot.node,
    message: `${code(slot.symbol?.name ?? "")} is registered as ${code(slot.name)}, but ${difference.text}. It fits ${code(twin)}: register it there.`,
    notes: slot.definition ? noteAt(placeOf(slot), "it is defined here") : [],
    fixes: () => [
      buildFix(model.program, { title: `Register it as ${code(twin)}`, safe: false }, (editor) => {
        const id = entryOf(slot.list, "slot");
        if (id) replace(editor, id, `Py_${twin}`);
        else moveStaticSlot(editor, model, slot, twin);
        return undefined;
      }),
    ],
  };
}

/** What the body shows of a wrong choice between the conventions that share one signature. */
function misreadArgument(model: Model, { definition: fn, name }: Method, convention: number): Report | undefined {
  const parameter = fn?.parameters[1];
  if (!fn || !parameter || fn.parameters.length !== 2) return undefined;
  const uses = argumentUses(model, fn, parameter);
  const subject = code(parameter.name);
  const checksTuple = uses.some(({ call }) => /^Py(Tuple|Sequence)_Check/.test(call.callee.first.text));
  const found = (as: string) => uses.find((use) => use.as === as)?.call;
  const [at, message] =
    convention === METH.NOARGS && !isNullTested(model, fn, parameter)
      ? [
          uses.find(({ call }) => !/^Py_X/.test(call.callee.first.text))?.call,
          `it uses ${subject}, which is always null`,
        ]
      : convention === METH.VARARGS && !found("arguments") && !found("tuple") && !checksTuple
        ? [found("one"), `it takes ${subject} for the argument itself, when it is a tuple of them`]
        : convention === METH.O && parameter.name === "args" && !checksTuple && name !== "__setstate__"
          ? [found("arguments"), `it parses ${subject} as a tuple of arguments, when it is the one argument itself`]
          : [];
  return at && message ? { at, message } : undefined;
}

function methodReport(model: Model, method: Method): Report | undefined {
  const { convention: stated, definition, symbol } = method;
  const flags = stated ? stated.value : 0;
  if (flags === undefined || hasTwoConventions(flags)) return undefined;
  const convention = conventionOf(flags);
  const [wanted, role] = [conventionSignature(flags), code(flagsText(convention, 0))];
  const difference = wanted && differenceOf(model, method, wanted);
  const misread = wanted && !difference ? misreadArgument(model, method, convention) : undefined;
  const meant = definition && conventionFor(model, definition);
  const refits =
    meant !== undefined && meant !== convention && difference?.part === "parameters" && !difference.harmless;
  if (wanted && !misread && !refits) return signatureReport(model, method, role, wanted);
  if (!stated && model.program.units.some(({ snippet }) => snippet)) return undefined;

  const text = meant !== undefined && meant !== convention ? flagsText(meant, flags) : undefined;
  const problem =
    misread?.message ?? difference?.text ?? "that is no calling convention, so the import raises `SystemError`";
  return {
    at: stated?.node ?? method.node,
    message: `${code(symbol?.name ?? method.name ?? "")} is registered as ${role}, but ${problem}. Register it as ${text ? code(text) : "what it is written for"}.`,
    notes: [
      ...(definition ? noteAt(placeOf(method), "it is defined here") : []),
      ...noteAt(misread?.at, "the parameter is used here"),
    ],
    fixes: () => [
      buildFix(
        model.program,
        { title: `Register it as ${text ? code(text) : "another convention"}`, safe: false },
        (editor) => {
          if (!stated || !text) refuse("its parameters fit no other convention");
          respell(editor, stated.node, text);
          return undefined;
        },
      ),
    ],
  };
}

/** The prototype that an `HPyDef_*` macro wrote for the function. */
function declaredType(model: Model, fn: FunctionDefinition): FunctionType | undefined {
  for (const item of model.program.unitOf(fn).items) {
    const declarator =
      item.kind === "declaration" ? item.declarators.find(({ symbol }) => symbol === fn.symbol) : undefined;
    if (declarator?.type.kind === "function" && macrosOf(item.first)[0]?.macro.builtin) return declarator.type;
  }
  return undefined;
}

function hpyReport(model: Model, reference: FunctionReference, role: string): Report | undefined {
  const fn = reference.definition;
  const declared = fn && declaredType(model, fn);
  if (!fn || !declared) return undefined;
  const differs = (index: number): boolean => {
    const [mine, theirs] = [fn.parameters[index]?.type, declared.parameters[index]?.type];
    return !mine || !theirs || !fits(passingOf(mine), passingOf(theirs));
  };
  const wrong = Array.from(
    { length: Math.max(fn.parameters.length, declared.parameters.length) },
    (_, index) => index,
  ).filter(differs);
  const returns = fits(passingOf(fn.type.result), passingOf(declared.result));
  if (wrong.length === 0 && returns) return undefined;
  const name = code(fn.symbol.name);
  return {
    at: placeOf(reference),
    message: `${name} is registered as ${role}, which is ${code(typeText(declared))}, but its ${wrong.length > 0 ? "parameters differ" : "result differs"}, so it does not compile. Give it that signature.`,
    notes: noteAt(reference.node, "it is declared here"),
    fixes: () => [
      buildFix(model.program, { title: `Give ${name} the signature of ${role}`, safe: false }, (editor) => {
        const parameters = declared.parameters.map(({ type }, index) => {
          const own = fn.parameters[index];
          if (own && sameType(own.type, type)) return undefined;
          const resized = own?.type.kind === "integer" && type.kind === "integer";
          if (own && !resized && isRead(model, fn, own))
            refuse(`its body uses ${code(own.name)} as ${code(typeText(own.type))}`);
          return typeText(type, `unused${index}`);
        });
        if (wrong.length > 0) setParameters(editor, model, fn, parameters);
        if (!returns) setResult(editor, model, fn, typeText(declared.result));
        return undefined;
      }),
    ],
  };
}
