// A module that an array of slots defines is made from a `PyModuleDef` that C never sees.
import { apiConstant } from "../api";
import type { Address } from "../machine";
import type { PyModule, Python } from "../objects";
import { Struct } from "./c-memory";
import { checkAbi, readSlotArray } from "./slot-arrays";
import { CapiState } from "./state";

const FIELDS: Readonly<Record<string, string>> = {
  mod_name: "m_name",
  mod_doc: "m_doc",
  mod_state_size: "m_size",
  mod_methods: "m_methods",
  mod_state_traverse: "m_traverse",
  mod_state_clear: "m_clear",
  mod_state_free: "m_free",
};

/** The token of each such definition. */
const tokens = (): Map<Address, Address> => new Map();

export function definitionFromSlots(py: Python, array: Address, module: string, defaultToken: Address): Address {
  const slots = readSlotArray(py, "module", array);
  const [definitionSize, slotSize] = [py.layout.sizeOf("PyModuleDef"), py.layout.sizeOf("PyModuleDef_Slot")];
  const size = definitionSize + (slots.length + 1) * slotSize;
  const definition = new Struct(py, "PyModuleDef", py.memory.allocate(size, "runtime", "a module's slots", true));
  let [next, token] = [definition.address + definitionSize, defaultToken];
  definition.setWord("m_slots", next);
  for (const [index, [name, value]] of slots.entries()) {
    const id = apiConstant(py.version, `Py_${name}`) ?? 0;
    if (name !== "mod_abi" && slots.findIndex(([other]) => other === name) < index)
      throw py.error("SystemError", `module ${module} has multiple Py_${name} (${id}) slots`);
    const field = FIELDS[name];
    if (field) definition.setWord(field, value);
    else if (name === "mod_token") token = value;
    else if (name === "mod_abi") checkAbi(py, value, module);
    else {
      py.memory.writeInt(next, 4, id);
      new Struct(py, "PyModuleDef_Slot", next).setWord("value", value);
      next += slotSize;
    }
  }
  if (!slots.some(([name]) => name === "mod_abi")) {
    throw py.error(
      "SystemError",
      `module ${module} does not define Py_mod_abi, which is mandatory for modules defined from slots only.`,
    );
  }
  CapiState.of(py).part(tokens).set(definition.address, token);
  return definition.address;
}

/** The definition as C may see it: null if it came from slots. */
export function visibleDefinition(py: Python, definition: Address): Address {
  return CapiState.of(py).part(tokens).has(definition) ? 0 : definition;
}

export function tokenOfModule({ py, definition }: PyModule): Address {
  return CapiState.of(py).part(tokens).get(definition) ?? definition;
}
