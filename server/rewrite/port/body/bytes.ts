// A `bytes` that is made empty and then written to. In HPy that is a native buffer, which is copied when it is full.
import { type Call, calleeOf, descendants, type Node, type Statement, type Variable } from "../../../../runtime/c";
import { positionIn } from "../references";
import { creationSite } from "./builders";
import { isCallOf, isNull, nameCalled, RELEASES, variableIn } from "./objects";
import type { Translation } from "./translation";

export interface ByteBuffer {
  readonly name: string;
  readonly size: string;
  readonly creation: Call;
  readonly start: Statement;
  /** The last statement before the object is used as one. */
  readonly end: Statement;
  /** The nodes between the two, in which the variable stands for the buffer. */
  readonly nodes: ReadonlySet<Node>;
}

export const GIVES_BYTES = /^PyBytes_(AS_STRING|AsString)$/;

export function isEmptyBytes(call: Call): boolean {
  const [data] = call.arguments;
  return nameCalled(call) === "PyBytes_FromStringAndSize" && data !== undefined && isNull(data);
}

/** Whether the function makes an empty `bytes` for which no buffer can stand. */
export function fillsInPlace(t: Translation): boolean {
  findByteBuffers(t);
  const buffered = [...t.buffers.values()].map(({ creation }) => creation);
  return descendants(t.fn.body).some((node) => node.kind === "call" && isEmptyBytes(node) && !buffered.includes(node));
}

export function findByteBuffers(t: Translation): void {
  const { index } = t;
  const all = descendants(t.fn.body);
  for (const creation of all) {
    if (creation.kind !== "call" || !isEmptyBytes(creation)) continue;
    const site = creationSite(t, creation);
    if (!site?.isStatement) continue;
    const { variable, start, later } = site;
    const usersIn = (nodes: readonly Node[]): readonly Node[] =>
      nodes
        .filter((node) => node.kind === "name" && node.symbol === variable)
        .flatMap((node) => index.useOf(node).user ?? []);
    const isResize = (user: Node): boolean =>
      user.kind === "address" && isCallOf(index.parentOf(user), /^_PyBytes_Resize$/);
    const isTest = (user: Node): boolean =>
      ["unary", "logical", "if"].includes(user.kind) || (user.kind === "binary" && isNull(user.right));
    const isRelease = (user: Node): boolean =>
      isCallOf(user, RELEASES) || isCallOf(index.useOf(user).user, /^Py_CLEAR$/);
    const finishes = (statement: Statement): boolean =>
      statement.kind === "label" ||
      usersIn(descendants(statement)).some(
        (user) => !isCallOf(user, GIVES_BYTES) && !isTest(user) && !isCallOf(user, RELEASES) && !isResize(user),
      );
    const length = later.findIndex(finishes);
    const region = later.slice(0, Math.max(length, 0));
    const nodes = region.flatMap((statement) => descendants(statement));
    const end = region.at(-1);
    if (!end) continue;
    const labels = all.filter(
      (each) => each.kind === "label" && nodes.some((node) => node.kind === "goto" && node.target === each.label),
    );
    const abandons = labels.every((label) => usersIn(all.slice(all.indexOf(label))).every(isRelease));
    const resizesLast = usersIn(nodes)
      .filter(isResize)
      .every((user) => descendants(end).includes(user));
    const pointers = usersIn(all).filter((user) => isCallOf(user, GIVES_BYTES));
    const isFilledElsewhere = usersIn(all).some((user) => {
      const callee = user.kind === "call" ? calleeOf(user)?.definition : undefined;
      const reached = callee ? [...t.batch.revision.model.calls.reachableFrom(callee)] : [];
      return reached.some(({ body }) => descendants(body).some((node) => isCallOf(node, GIVES_BYTES)));
    });
    if (
      isFilledElsewhere ||
      !abandons ||
      !resizesLast ||
      !pointers.every((pointer) => staysWithin(t, pointer, new Set(nodes)))
    )
      continue;
    const [name, size] = [t.names.fresh(`${variable.name}_data`), t.names.fresh(`${variable.name}_size`)];
    t.buffers.set(variable, { name, size, creation, start, end, nodes: new Set(nodes) });
  }
}

/** Whether a pointer is kept only in locals, and used only among the nodes: a later write would miss the copy. */
function staysWithin(
  t: Translation,
  pointer: Node,
  nodes: ReadonlySet<Node> | undefined,
  seen: Set<Variable> = new Set(),
): boolean {
  if (nodes && !nodes.has(pointer)) return false;
  const user = t.index.parentOf(pointer);
  const follows = (variable: Variable | undefined, within: ReadonlySet<Node> | undefined): boolean => {
    if (!variable || variable.storage === "static") return false;
    if (seen.has(variable)) return true;
    seen.add(variable);
    return t.index.referencesTo(variable).every(({ node }) => staysWithin(t, node, within, seen));
  };
  if (!user || user.kind === "return" || user.kind === "list") return false;
  if (user.kind === "assignment") return user.target === pointer || follows(variableIn(user.target), nodes);
  if (user.kind === "declaration")
    return follows(user.declarators.find(({ initializer }) => initializer === pointer)?.symbol as Variable, nodes);
  if (user.kind === "call" && calleeOf(user)?.origin !== "builtin") {
    const isKept = !follows(calleeOf(user)?.definition?.parameters[positionIn(user.arguments, pointer)], undefined);
    if (isKept) return false;
  }
  const isPlace =
    (user.kind === "subscript" || user.kind === "dereference") && t.index.parentOf(user)?.kind === "address";
  return isPlace || ("type" in user && user.type.kind === "pointer") ? staysWithin(t, user, nodes, seen) : true;
}

/** The buffer that a mention of a variable stands for. */
export function bufferAt(t: Translation, mention: Node | undefined): ByteBuffer | undefined {
  const buffer = t.buffers.get(variableIn(mention) as Variable);
  return mention && buffer?.nodes.has(mention) ? buffer : undefined;
}
