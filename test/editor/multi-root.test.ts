import { expect, test } from "vitest";
import { folderWith } from "../workspace/folder";
import { DEALLOC } from "../workspace/sources";
import { newProfile } from "./editor";
import { tourPackaged } from "./packaged";

/** It has a type and a third function only if the header in the other folder is read. */
const module = (name) => `#include <Python.h>
#include "../common/level.h"
#if LEVEL
${DEALLOC}#endif
static PyObject *level(PyObject *self, PyObject *args) { return PyLong_FromLong(LEVEL); }
static PyMethodDef methods[] = {{"level", level, METH_NOARGS, NULL}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "${name}", NULL, 0, methods};
PyMODINIT_FUNC PyInit_${name}(void) { return PyModuleDef_Init(&definition); }
`;

function project(name, settings) {
  return {
    [`${name}/${name}.c`]: module(name),
    [`${name}/${name}.py`]: `import ${name}\nprint("${name} has level", ${name}.level())\n`,
    [`${name}/.vscode/settings.json`]: JSON.stringify(settings),
  };
}

function workspaceOf(...names) {
  return JSON.stringify({ folders: names.map((path) => ({ path })), settings: { "portwright.python": "3.10" } });
}

test("each folder of a workspace is checked, run and debugged with its own settings, as folders come and go", async () => {
  const folder = folderWith({
    ...project("north", {}),
    ...project("south", {
      "portwright.python": "3.13t",
      "portwright.define": ["BASE=20"],
      "portwright.ignore": ["leek"],
    }),
    "common/level.h": "#ifndef BASE\n#define BASE 0\n#endif\n#define LEVEL (BASE + 1)\n",
    "all.code-workspace": workspaceOf("north", "south"),
  });
  const own = newProfile({ "security.workspace.trust.enabled": false });
  const profile = { ...own, workspace: folder.path("all.code-workspace") };
  await tourPackaged(profile, "multi-root-failure", async (workbench, picture) => {
    const { page, view } = workbench;
    const status = (python, functions) =>
      page.locator(`.statusbar-item[aria-label*="Python ${python},"]`, { hasText: `${functions} functions checked` });
    const changeFolders = async (...names) => {
      folder.write("all.code-workspace", workspaceOf(...names));
      await expect.poll(() => page.locator('.explorer-folders-view [aria-level="1"]').allTextContents()).toEqual(names);
    };
    await workbench.row(".explorer-folders-view", "south").waitFor();

    await workbench.open("north.c");
    await status("3.10", 2).waitFor();
    await page.locator(".notification-toast", { hasText: "In south, portwright.ignore" }).waitFor();
    await changeFolders("north", "south", "common");
    await status("3.10", 3).waitFor();
    await workbench.lens("Layout of m.Cell: 24 bytes").waitFor();

    await workbench.open("south.c");
    await status("3.13t", 3).waitFor();
    await workbench.lens("Layout of m.Cell: 40 bytes").waitFor();
    await picture("multi-root");
    await changeFolders("north", "common");
    await status("3.10", 3).waitFor();
    await workbench.lens("Layout of m.Cell: 24 bytes").waitFor();
    await changeFolders("north", "common", "south");
    await status("3.13t", 3).waitFor();

    await workbench.command("Portwright: Simulate File");
    await view.getByText("south has level 21").waitFor();
    await workbench.keyboardIn("south.c");
    await workbench.press("F5");
    await expect.poll(() => workbench.text(".repl")).toContain("south has level 21");
    await picture("multi-root-runs");
  });
});
