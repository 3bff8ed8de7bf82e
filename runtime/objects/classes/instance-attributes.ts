// The `__dict__` and `__weakref__` attributes of instances.
import { instanceDict, setInstanceDict } from "../protocols/attribute";
import { PyDict } from "../storage/dict";
import type { GetSet } from "./definition";

export const DICT_GETSET: GetSet = {
  get(py, self) {
    const dict = instanceDict(self);
    if (!dict) throw py.error("AttributeError", "This object has no __dict__");
    return dict;
  },
  set(py, self, value) {
    if (!value && !self.type.fromPython) throw py.error("TypeError", "cannot delete __dict__");
    if (value && !(value instanceof PyDict)) {
      throw py.error("TypeError", `__dict__ must be set to a dictionary, not a '${value.typeName}'`);
    }
    setInstanceDict(self, value);
  },
};

export const WEAKREF_GETSET: GetSet = { get: (py, self) => self.weakReferences?.[0] ?? py.None };
