import { expect, test } from "vitest";
import { CancellationTokenSource } from "vscode-languageserver/node";
import { startServer } from "./client";
import { PAIRS } from "./sources";

const method = (index) => `static PyObject *method_${index}(PyObject *self, PyObject *arg)
{
    PyObject *text = PyObject_Str(arg);
    if (text == NULL)
        return NULL;
    Py_DECREF(text);
    Py_RETURN_NONE;
}
`;

function moduleOf(count) {
  const indexes = [...Array(count).keys()];
  return `#include <Python.h>
${indexes.map(method).join("")}
static PyMethodDef methods[] = {${indexes.map((index) => `{"m${index}", method_${index}, METH_O},\n`).join("")} {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "large", NULL, -1, methods};
PyMODINIT_FUNC PyInit_large(void) { return PyModule_Create(&module); }
`;
}

/** A server that is blocked answers at most the one that was sent just before the work began. */
async function hoversDuring(client, work) {
  let isDone = false;
  const done = work.finally(() => {
    isDone = true;
  });
  let answered = 0;
  for (; !isDone && answered < 5; answered++)
    expect(await client.hover("pairs.c", "PyList_GetItem")).toContain("borrowed");
  const wasInTime = !isDone;
  return { wasInTime, result: await done };
}

test("hovers are answered while another file is first checked", async () => {
  const client = await startServer({ "pairs.c": PAIRS, "large.c": moduleOf(3000) });
  await client.open("pairs.c");
  const { wasInTime, result } = await hoversDuring(client, client.open("large.c"));
  expect([wasInTime, result.functions]).toEqual([true, 3001]);
});

test("hovers are answered while a verdict is made, and one that is not wanted can be cancelled", async () => {
  const client = await startServer({ "pairs.c": PAIRS, "large.c": moduleOf(100) });
  await client.open("pairs.c");
  await client.open("large.c");
  await client.replace(
    "large.c",
    "static PyMethodDef",
    "static PyObject *unsaved(void) { return PyList_New(0); }\nstatic PyMethodDef",
  );
  const ask = (...token) =>
    client.connection.sendRequest("portwright/verdicts", { uri: client.uri("large.c") }, ...token);
  const cancellation = new CancellationTokenSource();
  const older = expect(ask(cancellation.token)).rejects.toThrow("cancelled");
  await client.hover("pairs.c", "PyList_GetItem");
  cancellation.cancel();
  const { wasInTime, result } = await hoversDuring(client, ask());
  await older;
  expect(wasInTime).toBe(true);
  expect(result.modules[0].functions.map(({ name }) => name)).toContain("unsaved");
});

test.each([
  [true, 300, [["signature-mismatch"], ["signature-mismatch", "leak"]]],
  [true, 3, [["signature-mismatch", "leak"]]],
  [undefined, 300, [["signature-mismatch", "leak"]]],
])("with earlyDiagnostics %s, a file of %i methods is first given %j", async (earlyDiagnostics, count, expected) => {
  const text = moduleOf(count)
    .replace("PyObject *self, PyObject *arg", "PyObject *arg")
    .replace("Py_DECREF(text);", "");
  const client = await startServer({ "large.c": text }, { initializationOptions: { earlyDiagnostics } });
  const published = () =>
    client.all("textDocument/publishDiagnostics").map(({ diagnostics }) => diagnostics.map(({ code }) => code));
  await client.open("large.c");
  expect(published()).toEqual(expected);
  await client.replace("large.c", "#include", "int edited;\n#include");
  await client.checked("large.c");
  expect(published()).toEqual([...expected, expected.at(-1)]);
});
