// A cycle through a field that `tp_traverse` leaves out is never collected, and no count is wrong.
import { countsLeftToC, nameOf, type PyAny, PyModule, PyType, type Python, siteOf } from "../../objects";
import { builtinBaseOf, type DeclaredStructs } from "../declared-structs";

const POINTER = 8;

type Graph = ReadonlyMap<PyAny, readonly PyAny[]>;

function leadsTo(graph: Graph, from: PyAny, to: PyAny): boolean {
  const seen = new Set([from]);
  // Through a class or a module, nearly everything leads to everything.
  for (const object of seen)
    for (const next of graph.get(object) ?? [])
      if (!(next instanceof PyType || next instanceof PyModule)) seen.add(next);
  return seen.has(to);
}

/** `graph` has what each of the collector's objects visited. */
export function reportSkippedFields(py: Python, structs: DeclaredStructs, graph: Graph): void {
  const { memory, heap, machine } = py;
  let counts: ReturnType<typeof countsLeftToC> | undefined;
  for (const [owner, visited] of graph) {
    const type = owner.type.mro.find((base) => structs.of(base));
    if (!type || owner instanceof PyType) continue;
    for (let offset = builtinBaseOf(type).basicsize; offset + POINTER <= type.basicsize; offset += POINTER) {
      const address = owner.address + offset;
      const held = memory.isInitialised(address, POINTER) ? heap.find(memory.readPointer(address)) : undefined;
      if (!held || offset === type.weakListOffset || visited.includes(held) || !graph.has(held)) continue;
      if (held instanceof PyType || held instanceof PyModule || !leadsTo(graph, held, owner)) continue;
      // A pointer back to a parent is often borrowed. It is owned only if the count has room for every such pointer.
      counts ??= countsLeftToC(py);
      if (counts.unexplained(held) < counts.stored(held)) continue;
      const traverse = type.slotPointer("tp_traverse");
      const name = structs.fieldAt(owner, offset);
      const field = name ? `the field \`${name}\`` : `the field at offset ${offset}`;
      const message = `\`${nameOf(py, traverse)}\` does not visit ${field}, so a cycle through its \`${held.typeName}\` is never collected`;
      machine.report({
        rule: "field-not-traversed",
        message,
        at: siteOf(py, traverse),
        related: heap.story(held.address),
      });
    }
  }
}
