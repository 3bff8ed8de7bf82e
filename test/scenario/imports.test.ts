import { expect, test } from "vitest";
import { runPython } from "./run";

const files = {
  "pkg/__init__.py": "print('pkg')\nfrom . import a\n__all__ = ['b']",
  "pkg/a.py": "from .sub.c import value",
  "pkg/b.py": "name = __name__, __package__",
  "pkg/sub/__init__.py": "",
  "pkg/sub/c.py": "from .. import b\nvalue = 3",
  "broken.py": "print('ran')\nraise KeyError(1)",
};

test("packages load once, with their relative imports", () => {
  const source = "import pkg.sub.c as c, pkg.a\nfrom pkg import *\nprint(c.value, pkg.a.value, b.name)";
  expect(runPython(source, { files })).toMatchObject({ outcome: "ok", stdout: "pkg\n3 3 ('pkg.b', 'pkg')\n" });
});

test("a module that fails is forgotten, and its file is in the traceback", () => {
  const { stdout, stop } = runPython("try:\n  import broken\nexcept KeyError:\n  import broken", { files });
  expect(stdout).toBe("ran\nran\n");
  expect(stop).toMatchObject({ message: "KeyError: 1", at: { file: "lib/broken.py", line: 2 } });
});

test.for([
  ["import pkg.none", "ModuleNotFoundError: No module named 'pkg.none'"],
  ["import pkg.b.x", "ModuleNotFoundError: No module named 'pkg.b.x'; 'pkg.b' is not a package"],
  ["from pkg.b import x", "ImportError: cannot import name 'x' from 'pkg.b' (lib/pkg/b.py)"],
])("%s fails as in CPython", ([source, message]) => {
  expect(runPython(source, { files })).toMatchObject({ outcome: "exception", stop: { message } });
});

test("an optional third-party import finds nothing installed", () => {
  expect(runPython("try:\n  import numpy\nexcept ImportError as e:\n  print(e.name)").stdout).toBe("numpy\n");
});
