import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { commandLineOptions, cppToolsLayer, Workspace } from "../../server/workspace";
import { check } from "../cli/command";
import { folderWith } from "./folder";
import { DEALLOC } from "./sources";

function macrosOf(files, overrides = {}) {
  const { root, path } = folderWith({ "src/m.c": "", ...files });
  return new Workspace(commandLineOptions([root], root, overrides)).contextOf(path("src/m.c")).configuration.defines;
}

test.each([
  ['Extension("m", ["src/m.c"], define_macros=[("A", None), ("B", "2"), ("C", 3)])', ["A", "B=2", "C=3"]],
  ['setuptools.Extension(name="m", sources=[os.path.join("src", "m.c")], extra_compile_args=["-O2", "-DA"])', ["A"]],
  ['Extension("m", ["src/m.c"], define_macros=[("A", None), ("B", None)], undef_macros=["A"])', ["B"]],
  [
    'm = [("A", None)]\nm += [("B", None)]\nif nt:\n    m.append(("C", None))\nExtension("m", ["src/m.c"], define_macros=m)',
    ["A", "B"],
  ],
  ['o = dict(define_macros=[("A", None), ("V", version())])\nExtension("m", ["src/m.c"], **o)', ["A"]],
  ['Extension("m", glob("src/*.c"), define_macros=[("A", None)])', ["A"]],
  ['Extension("other", ["src/other.c"], define_macros=[("A", None)])', []],
  ['if nt:\n    Extension("m", found(), define_macros=[("WINDOWS", None)])', []],
  ['m = []\nif nt:\n    m = [("WINDOWS", None)]\nExtension("m", ["src/m.c"], define_macros=m)', []],
  [
    'if nt:\n    Extension("m", ["src/m.c"], define_macros=[("A", None), ("WINDOWS", None)])\nelse:\n    Extension("m", ["src/m.c"], define_macros=[("A", None)])',
    ["A"],
  ],
  ['a = [a, a, a, a, a, a, a, a]\nExtension("m", ["src/m.c"], define_macros=a)', []],
  ['print "define_macros"', []],
])("setup.py: %s", (script, macros) => {
  expect(macrosOf({ "setup.py": script })).toEqual(macros);
});

// What `probe` gives cannot be known without running it.
test.each([
  ['if sys.platform == "win32":\n    m = [("W", 1)]\nelse:\n    m = [("U", 1)]', ["U=1"]],
  ['if os.name != "nt" and platform.system().lower() in ("linux", "darwin"):\n    m.append(("U", 1))', ["U=1"]],
  [
    'd = {"V": probe()}\nif sys.platform.startswith("linux"):\n    d["L"] = 1\nelif "bsd" in sys.platform:\n    d["B"] = 1\nm = list(d.items())',
    ["L=1"],
  ],
  [
    'from pkg._common import LINUX, WINDOWS\nif WINDOWS:\n    m += [("W", 1)]\nelif LINUX:\n    m += [("L", 1)]',
    ["L=1"],
  ],
  [
    'm = [("C", int(os.environ.get("CACHE", "1") == "1"))]\nif os.getenv("DEBUG") or "--debug" in sys.argv:\n    m.append(("D", 1))',
    ["C=1"],
  ],
  [`v = "1.2"\nm = [("A", f'"{v}"'), ("B", '"%s"' % v), ("C", '"{}"'.format(v))]`, ['A="1.2"', 'B="1.2"', 'C="1.2"']],
  ['if probe():\n    m = [("A", 1), ("B", 1)]\nelse:\n    m = [("A", 1), ("B", 2)]', ["A=1"]],
  ['if probe():\n    raise SystemExit\nelse:\n    m.append(("A", None))', ["A"]],
  ['try:\n    probe()\n    m.append(("HAVE", 1))\nexcept OSError:\n    pass', []],
  ['m = [("A", 1)]\nfor name in probe():\n    m.remove((name, 1))', []],
  ['o = {"m": []}\no["m"].append(("A", 1))\nm = o["m"] + ([("W", 1)] if os.name == "nt" else [])', ["A=1"]],
])("setup.py is followed as on Linux: %s", (lines, macros) => {
  const script = `m = []\n${lines}\ndef main():\n    Extension("m", ["src/m.c"], define_macros=m)\n`;
  expect(macrosOf({ "setup.py": script })).toEqual(macros);
});

test("setup.py's paths may start from its own place, and its values cannot grow without end", () => {
  const doubling = "a = a + a\nb = [b, b]\nif probe():\n    b = [b, b]\n".repeat(200);
  const script = `a = "x"\nb = []\n${doubling}here = Path(__file__).resolve().parent\nExtension("m", [str(here / "src" / "m.c")], define_macros=[("A", None), ("B", a)])\nExtension("n", ["n.c"])`;
  expect(macrosOf({ "setup.py": script })).toEqual(["A"]);
});

const SETUP = 'Extension("m", ["src/m.c"], define_macros=[("A", "1")])';

test("pyproject.toml gives macros too", () => {
  const pyproject =
    '[[tool.setuptools.ext-modules]]\nname = "m"\nsources = ["src/m.c"]\ndefine-macros = [["A"], ["B", "2"]]';
  expect(macrosOf({ "pyproject.toml": pyproject })).toEqual(["A", "B=2"]);
});

test("a flag overrides the build's macro, and a real command replaces them all", () => {
  expect(macrosOf({ "setup.py": SETUP }, { define: ["A=2"] })).toEqual(["A=2"]);
  const database = JSON.stringify([{ directory: ".", file: "src/m.c", command: "cc -DB src/m.c" }]);
  expect(macrosOf({ "setup.py": SETUP, "compile_commands.json": database })).toEqual(["B"]);
});

test.each([
  ["Meson", String.raw`cc '-DNAME="a b\n$x #y"' -c src/m.c`, String.raw`NAME="a b\n$x #y"`],
  ["CMake", String.raw`/usr/bin/cc -DNAME="\"a b\\n\"" -c src/m.c`, String.raw`NAME="a b\n"`],
  ["CMake on Windows", String.raw`C:\VC\cl.exe /DNAME=\"a\" /Iinc\x /c src\m.c`, 'NAME="a"'],
])("a macro's text survives the quoting of %s", (_, command, macro) => {
  const database = JSON.stringify([{ directory: ".", file: "src/m.c", command }]);
  expect(macrosOf({ "compile_commands.json": database })).toEqual([macro]);
});

test("the C/C++ extension's properties are read with their comments, for Linux", () => {
  const properties = `{ // made by the editor
    "configurations": [{ "name": "Win32", "defines": ["UNICODE"] }, { "name": "Linux", "defines": ["A", "\${default}", "1x"], },] }`;
  expect(macrosOf({ ".vscode/c_cpp_properties.json": properties })).toEqual(["A"]);
  const includePath = ["workspaceFolder}/inc/**", "env:SDK}/include"].map((rest) => `\${${rest}`);
  expect(cppToolsLayer({ includePath }, "/p").include).toEqual(["/p/inc"]);
});

test("setup.py chooses between two headers, is never run, and cannot open a folder outside the project", async () => {
  const folder = folderWith({
    "p/setup.py": 'open("ran", "w")\nExtension("m", ["m.c"], include_dirs=["z", "../secret"])',
    "p/m.c": '#include <Python.h>\n#include "cell.h"\n#include "hidden.h"\n',
    "p/a/cell.h": "",
    "p/z/cell.h": DEALLOC,
    "secret/hidden.h": "",
  });
  const { rules, stderr } = await check({ root: folder.path("p") }, "m.c");
  expect(rules).toEqual(["dealloc-decref"]);
  expect(stderr).toContain("checked without hidden.h");
  expect(existsSync(folder.path("p/ran"))).toBe(false);
});
