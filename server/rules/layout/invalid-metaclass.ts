import { minorVersion, type PythonVersion } from "../../../runtime/api";
import { textOf } from "../../../runtime/c";
import { ancestorsOf, lineageOf, ownSlot, type TypeDefinition, type TypeReference } from "../../model";
import { defineRule, type Remark, type Report } from "../rule";
import { code } from "../wording";
import { eachType } from "./mistake";
import { nameOf, noteAt } from "./places";

/** Metaclasses of the standard library that define `__new__`. */
const WITH_OWN_NEW = /^(abc\.ABCMeta|enum\.Enum(Meta|Type))$/;
const NOT_A_CLASS = /^(\w+->h_|Py_)(None|True|False|Ellipsis|NotImplemented)$/;

export const invalidMetaclass = defineRule({
  id: "invalid-metaclass",
  summary: "The metaclass of a type made from a spec cannot be one.",
  why: `
    A type made from a spec is allocated by its metaclass, but not by calling it. So the metaclass must derive from
    \`type\`, or the new class does not fit in the memory that it is given, and it must not have a \`tp_new\`, which
    would be bypassed. HPy gives a type with \`HPy_tp_call\` a \`tp_new\` too, and accepts one metaclass parameter only.`,
  wrong: `
    static HPyType_Spec Meta_spec = { .name = "m.Meta" };
    static HPyType_Spec Model_spec = { .name = "m.Model" };

    HPy meta = HPyType_FromSpec(ctx, &Meta_spec, NULL);
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Metaclass, meta }, { 0 } };
    HPy model = HPyType_FromSpec(ctx, &Model_spec, params);`,
  right: `
    static HPyType_Spec Meta_spec = { .name = "m.Meta", .builtin_shape = HPyType_BuiltinShape_Type };
    static HPyType_Spec Model_spec = { .name = "m.Model" };

    HPyType_SpecParam bases[] = { { HPyType_SpecParam_Base, ctx->h_TypeType }, { 0 } };
    HPy meta = HPyType_FromSpec(ctx, &Meta_spec, bases);
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Metaclass, meta }, { 0 } };
    HPy model = HPyType_FromSpec(ctx, &Model_spec, params);`,
  fix: `
    Create the metaclass with \`type\` as its base. Move what its \`tp_new\` does to \`tp_init\`, for classes made in
    Python, and to the code after the creating call, for those made from a spec. Give one metaclass, derived from all
    that are needed.`,

  check(context) {
    return eachType(context, (type) => report(context.configuration.python, type));
  },
});

interface Flaw {
  readonly text: string;
  readonly notes: readonly Remark[];
}

function* report(python: PythonVersion, type: TypeDefinition): Iterable<Report> {
  const { creation, metaclasses, label } = type;
  if (!creation || type.form === "static") return;
  // From 3.12 a spec's type takes its bases' metaclass. The older calls only warn of its `tp_new` until 3.14.
  const strict = type.api === "hpy" || creation.api === "PyType_FromMetaclass" ? 12 : 14;
  const inherited = minorVersion(python) >= strict ? ancestorsOf(type).filter(({ form }) => form === "static") : [];
  const [given, second] =
    metaclasses.length > 0 ? metaclasses : inherited.flatMap((base) => base.metaclasses).slice(0, 1);
  const flaw = second
    ? {
        text: "is given twice, so creating it raises `ValueError`. Keep one",
        notes: noteAt(second.node, "this is the second"),
      }
    : given && flawOf(python, given);
  if (!flaw) return;
  yield {
    at: creation.call,
    message: `The metaclass of ${code(label)} ${flaw.text}.`,
    notes: [
      ...creation.through.map((at) => ({ at, message: `${code(label)} is created through this call` })),
      ...noteAt(given?.node, "the metaclass is given here"),
      ...flaw.notes,
    ],
  };
}

function flawOf(python: PythonVersion, meta: TypeReference): Flaw | undefined {
  const defined = meta.kind === "defined" ? meta.type : undefined;
  const { ancestors, root } = defined ? lineageOf(python, defined) : { ancestors: [], root: meta };
  const name = code(defined?.label ?? ("name" in meta ? meta.name : undefined) ?? textOf(meta.node));
  if ((root.kind === "builtin" && root.name !== "type") || NOT_A_CLASS.test(textOf(meta.node))) {
    return {
      text: `is ${name}, which does not derive from \`type\`. ${defined ? "Create it with `type` as its base" : "Give a subclass of `type`, or make this a base"}`,
      notes: noteAt(
        defined?.bases[0]?.node ?? defined?.creation?.call ?? (defined && nameOf(defined)),
        `${name} does not get \`type\` as its base`,
      ),
    };
  }
  const refused = "so creating it raises `TypeError`";
  for (const owner of defined ? [defined, ...ancestors] : []) {
    const [own, call] = [ownSlot(owner, "tp_new"), ownSlot(owner, "tp_call")];
    // A value that is not known may be `type`'s own `tp_new`.
    if (own && !own.symbol) return undefined;
    if (own) {
      return {
        text: `is ${name}, which has its own \`tp_new\`, ${refused}. Do that work in \`tp_init\``,
        notes: noteAt(own.listedAt ?? own.node, `${code(owner.label)} gets its \`tp_new\` here`),
      };
    }
    if (call?.api === "hpy") {
      return {
        text: `is ${name}, to which HPy gives a \`tp_new\` because it has \`HPy_tp_call\`, ${refused}. Remove that slot`,
        notes: noteAt(call.listedAt, `${code(owner.label)} gets \`HPy_tp_call\` here`),
      };
    }
  }
  return root.kind === "imported" && WITH_OWN_NEW.test(`${root.module}.${root.name}`)
    ? { text: `is ${name}, which has a \`__new__\`, ${refused}. Make the class by calling the metaclass`, notes: [] }
    : undefined;
}
