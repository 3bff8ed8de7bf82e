// A mistake and its correction in one text: `<<<wrong===right>>>` marks each place where they differ.
import { boxModule, construct, UNIVERSAL } from "../modules";

export interface Twins {
  name: string;
  bad: string;
  good: string;
  /** Python that the good file and the fixed bad one pass on the real interpreter. */
  script: string;
}

const CHOICE = /<<<(.*?)===(.*?)>>>/gs;

export function twins(name: string, text: string, script: string): Twins {
  return {
    name,
    bad: text.replace(CHOICE, "$1"),
    good: text.replace(CHOICE, "$2").replace(/ *\/\/ expect: .*/g, ""),
    script,
  };
}

/** A module with the HPy type `Box`, which is collected if it has a traverse. `top` goes above the struct. */
export function box(top: string, members: string, code: string, includes = UNIVERSAL) {
  const text = boxModule(members, code, `${includes}${top}\n`);
  const collected = /<<<[^>]*===\s*HPyDef_SLOT\(Box_traverse/.test(code)
    ? "<<<=== | HPy_TPFLAGS_HAVE_GC>>>"
    : " | HPy_TPFLAGS_HAVE_GC";
  if (!code.includes("Box_traverse")) return text;
  const flagged = text.replace("HPy_TPFLAGS_DEFAULT", `HPy_TPFLAGS_DEFAULT${collected}`);
  return collected.startsWith("<") ? flagged.replace("&Box_traverse, ", "<<<===&Box_traverse, >>>") : flagged;
}

export function made(body: string) {
  return construct(`if (HPy_IsNull(h))\n        return HPy_NULL;\n    ${body}`);
}

/** A method with `self` and its handle `h`, and `arg` if the body names it. */
export function method(name: string, body: string) {
  const takes = /\barg\b/.test(body);
  return `
HPyDef_METH(Box_${name}, "${name}", HPyFunc_${takes ? "O" : "NOARGS"})
static HPy Box_${name}_impl(HPyContext *ctx, HPy h${takes ? ", HPy arg" : ""})
{
    Box *self = Box_AsStruct(ctx, h);
    ${body}
}`;
}

export function traverse(body: string, name = "Box") {
  return `
HPyDef_SLOT(${name}_traverse, HPy_tp_traverse)
static int ${name}_traverse_impl(void *object, HPyFunc_visitproc visit, void *arg)
{
    ${name} *self = object;
    ${body}
    return 0;
}`;
}

export const NONE = "return HPy_Dup(ctx, ctx->h_None);";

/** Python: what `use(o)` makes holds `o`, and lets it go even from a cycle. */
export function holdsAndReleases(use: string) {
  return `o = Obj(); r = weakref.ref(o)\n${use}\no.back = b\ndel o\nassert r() is not None\ndel b\ngc.collect()\nassert r() is None`;
}
