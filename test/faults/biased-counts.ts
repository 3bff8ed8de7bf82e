// A module that shows an object's header, and a script whose output holds for any free-threaded build.
import { capi } from "./modules";

export const HEADER_MODULE = capi(
  "static uintptr_t first;",
  `if (!first) first = arg->ob_tid;
PyObject *item = PyList_GET_ITEM(arg, 0);
const char *owner = item->ob_tid == 0 ? "nobody" : item->ob_tid == first ? "main" : "other";
return Py_BuildValue("sInnn", owner, item->ob_ref_local, item->ob_ref_shared >> 2, item->ob_ref_shared & 3, Py_REFCNT(item));`,
);

export const HEADER_SCRIPT = `import threading, m

def elsewhere(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()

class Noisy:
    def __del__(self):
        print("dies on main:", threading.current_thread() is threading.main_thread())

box, others = [Noisy()], []
print("new", m.f(box))
elsewhere(lambda: others.extend(box * 2))
print("shared", m.f(box))
box.clear()
print("merged", m.f(others))
elsewhere(others.clear)

box = [Noisy()]
elsewhere(box.clear)
print("after the queued release")

elsewhere(lambda: box.append(Noisy()))
print("orphan", m.f(box))
box.clear()
`;

export const HEADER_OUTPUT = `new ('main', 1, 0, 0, 1)
shared ('main', 1, 2, 0, 3)
merged ('nobody', 0, 2, 3, 2)
dies on main: False
dies on main: True
after the queued release
orphan ('other', 1, 0, 0, 1)
dies on main: True
`;
