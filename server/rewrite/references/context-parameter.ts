// The fix of `context-escape`: each reader of a saved context gets one as a parameter, and the saved one goes.
import { descendants, type FunctionDefinition, type Member, macroBodySpan, type Statement } from "../../../runtime/c";
import { type Fix, spanText } from "../../../runtime/report";
import { isMember, type Place, receiverOf, type Site } from "../../flow";
import { append, isContextPointer, type Model } from "../../model";
import { refuse } from "../refusal";
import { isPure, removeStatements } from "../syntax";
import { declarationsOf, removeDeclaration } from "./declarations";
import { operate, type Surgery } from "./surgery";

export function passContextFix(model: Model, holder: Place): Fix {
  return operate(
    model,
    { title: `Pass the context as a parameter, and remove \`${holder.name}\``, safe: false },
    (surgery) => {
      const { bindings, editor } = surgery;
      if (!isContextPointer(holder.type)) refuse(`\`${holder.name}\` is not a plain \`HPyContext *\``);
      editor.requireActive(model.program.units, [holder.name ?? ""]);
      if (isMember(holder)) requireRemovable(model, holder);
      const dead = new Map<FunctionDefinition, Statement[]>();
      const reads: Site[] = [];
      for (const use of bindings.usesOf(holder)) {
        const { fn, node } = use;
        const user = bindings.userOf(use);
        if (user?.kind === "address") refuse(`the address of \`${holder.name}\` is taken`);
        if (user?.kind !== "assignment" || user.target !== node) {
          reads.push(use);
          continue;
        }
        const statement = bindings.parentOf({ node: user, fn });
        if (statement?.kind !== "expression" || !isPure(user.value))
          refuse(`\`${surgery.code(fn, user)}\` does more than save the context`);
        append(dead, fn, statement);
        const guard = bindings.ancestorsOf({ node: statement, fn }).find(({ kind }) => kind !== "block");
        const body = guard?.kind === "if" && !guard.whenFalse && isPure(guard.condition) ? guard.whenTrue : undefined;
        const alone = body === statement || (body?.kind === "block" && body.statements.length === 1);
        if (guard?.kind === "if" && alone) append(dead, fn, guard);
      }
      const gone = new Set([...dead.values()].flat().flatMap((statement) => descendants(statement)));
      // A local that only takes the saved context becomes the parameter.
      for (const { node, fn } of reads) {
        const declaration = bindings.parentOf({ node, fn });
        const local = receiverOf(bindings, { node, fn });
        if (!local || declaration?.kind !== "declaration" || declaration.declarators.length > 1) continue;
        if (bindings.valuesOf(local).length > 1 || surgery.parameters.contextIn(fn, local.name) !== local.name)
          continue;
        editor.remove(surgery.unitOf(fn), declaration);
        gone.add(node);
      }
      replaceReads(
        surgery,
        reads.filter(({ node }) => !gone.has(node)),
      );
      for (const [fn, statements] of dead) removeStatements(editor, fn, statements);
      for (const declared of declarationsOf(model, holder)) removeDeclaration(editor, declared, holder);
      return undefined;
    },
  );
}

/** A read in a macro's body is edited there, if every use of the macro calls its context the same. */
function replaceReads(surgery: Surgery, reads: readonly Site[]): void {
  const inMacros = new Map<string, string>();
  for (const { node, fn } of reads) {
    const context = surgery.parameters.contextIn(fn);
    if (node.kind === "name") {
      surgery.editor.rename(node.first, context);
      continue;
    }
    const body = macroBodySpan(node)?.span;
    if (!body) surgery.replace(fn, node, context);
    else {
      const key = `${body.start}:${body.file.path}`;
      if (!inMacros.has(key)) surgery.editor.replaceSpan(body, context);
      if ((inMacros.get(key) ?? context) !== context)
        refuse(`\`${spanText(body)}\` is in a macro whose uses need different edits`);
      inMacros.set(key, context);
    }
  }
}

export function requireRemovable({ program }: Model, member: Member): void {
  const members = member.owner.members ?? [];
  if (members.length === 1) refuse(`\`${member.name}\` is its struct's only member`);
  const entries = program.units
    .flatMap(({ items }) => items.flatMap((item) => descendants(item)))
    .flatMap((node) => (node.kind === "list" ? node.entries : []))
    .filter((entry) => entry.member && program.member(entry.member).owner === member.owner);
  const position = members.indexOf(member);
  if (entries.some(({ index, designator }) => index === position || (index > position && !designator)))
    refuse(`an initialiser list depends on \`${member.name}\``);
}
