// The fix of `handle-escape`: the holder becomes an `HPyField` or an `HPyGlobal`, and each use a store or a load.
import type { CType } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { isHandle, isMember, membersOf, type Place, routesTo } from "../../flow";
import { ancestorsOf, type Model, ownSlot, type TypeDefinition } from "../../model";
import { refuse } from "../refusal";
import { declarationsOf, retype } from "./declarations";
import { registerGlobals, type Unregistered } from "./globals";
import { Conversion } from "./handle-uses";
import { operate, type Surgery } from "./surgery";
import { visitFields } from "./visits";

/** `holders` are all globals (or members of one global), or all members that instances hold. */
export function keepReferenceFix(model: Model, holders: readonly Place[], home: "global" | "instance"): Fix {
  const kind = home === "global" ? "HPyGlobal" : "HPyField";
  const names = holders.map(({ name }) => `\`${name}\``).join(", ");
  return operate(
    model,
    { title: `Keep ${names} in ${holders.length > 1 ? `\`${kind}\`s` : `an \`${kind}\``}`, safe: false },
    (surgery) => {
      const { editor } = surgery;
      editor.requireActive(
        model.program.units,
        holders.map(({ name }) => name ?? ""),
      );
      // A static local is declared afresh where the module's table can see it.
      const moves = (holder: Place): boolean =>
        !isMember(holder) && holder.linkage === "none" && model.modules.some(({ form }) => form === "hpy");
      const staying = holders.filter((holder) => !moves(holder));
      const declarations = staying.flatMap((holder) => declarationsOf(model, holder));
      for (const declared of new Map(declarations.map((each) => [each.whole, each])).values())
        retype(editor, declared, holders, "HPy", kind);
      for (const holder of staying) {
        const initializer = isMember(holder) ? undefined : holder.initializer;
        const unit = isMember(holder) ? undefined : model.program.unitOfGlobal(holder);
        if (initializer && unit && initializer.kind !== "list") editor.replace(unit, initializer, "{0}");
      }
      new Conversion(surgery, holders, home).run();
      if (home === "instance") traverse(surgery, holders);
      else register(surgery, holders);
      return home === "instance" ? "A use of a field that was never set now sees `None`." : undefined;
    },
  );
}

function traverse(surgery: Surgery, holders: readonly Place[]): void {
  const { model } = surgery;
  const routesOf = ({ struct }: TypeDefinition): ReturnType<typeof routesTo> =>
    (struct ? routesTo(model, struct.type, isHandle) : []).filter((route) =>
      membersOf(route)
        .slice(-1)
        .some((member) => holders.includes(model.program.member(member))),
    );
  const types = model.types.filter((type) => routesOf(type).length > 0);
  if (types.length === 0) refuse("no type's struct leads to it, so there is no object to own the field");
  for (const type of new Map(types.map((each) => [each.list, each])).values()) {
    const base = ancestorsOf(type).find((ancestor) => types.includes(ancestor));
    if (type.api !== "hpy") refuse(`\`${type.label}\` is not an HPy type`);
    const own = ownSlot(type, "tp_traverse")?.definition;
    const inherited = base && ownSlot(base, "tp_traverse")?.definition;
    const chains = own && inherited && model.calls.reachableFrom(own).has(inherited);
    if (base && routesOf(base).length === routesOf(type).length && (!own || chains)) continue;
    visitFields(
      surgery,
      type,
      routesOf(type).map((route) => ({ route })),
    );
  }
}

function register(surgery: Surgery, holders: readonly Place[]): void {
  const { model, editor } = surgery;
  const modules = model.modules.filter(({ form }) => form === "hpy");
  const [module] = modules;
  if (!module && model.program.units.some(({ snippet }) => snippet)) return;
  if (!module || modules.length > 1)
    refuse("the module's definition, where the global must be listed, is not in sight");
  const namesIn = (type: CType, text: string, place: Place): readonly string[] => {
    if (isHandle(type)) return holders.includes(place) ? [text] : [];
    if (type.kind === "pointer" && holders.includes(place))
      refuse("globals on the heap cannot be listed in the module");
    if (type.kind === "array" && routesTo(model, type, isHandle).length > 0) {
      if ((type.length ?? Infinity) > 64) refuse(`\`${text}\` has too many elements to list in the module`);
      return Array.from({ length: type.length ?? 0 }, (_, index) =>
        namesIn(type.element, `${text}[${index}]`, place),
      ).flat();
    }
    const members = type.kind === "record" && !type.record.builtin ? (type.record.members ?? []) : [];
    return members.flatMap((each) =>
      namesIn(each.type, each.name ? `${text}.${each.name}` : text, model.program.member(each)),
    );
  };
  const globals = new Set(
    model.program.units.flatMap((unit) => unit.globals.map((each) => model.program.variable(each))),
  );
  const missing: readonly Unregistered[] = [...globals]
    .map((variable) => ({ variable, names: namesIn(variable.type, variable.name, variable) }))
    .filter(({ names }) => names.length > 0);
  if (missing.length === 0) refuse("globals on the heap cannot be listed in the module");
  registerGlobals(editor, model, module, missing);
}
