import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { BAD_RELEASE, CALLS_RELEASE, DEALLOC, HYBRID, LONG_LOOP, pooledType } from "../../workspace/sources";

const { executeCommand } = vscode.commands;
const PATIENCE_MS = 60_000;

export function inWorkspace(name) {
  return vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);
}

const write = (name, text) => vscode.workspace.fs.writeFile(inWorkspace(name), Buffer.from(text));

/** Commands work on the active editor, which the extension host hears of separately. */
async function show(name) {
  const editor = await vscode.window.showTextDocument(inWorkspace(name), { viewColumn: vscode.ViewColumn.One });
  await eventually(() => assert.equal(vscode.window.activeTextEditor?.document, editor.document));
  return editor;
}

const resultsTabs = () =>
  vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(({ label }) => label === "Simulation");

async function eventually(assertion) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(50)) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits until a document has just these findings from one source, and returns them. */
function findings(document, rules, source = "portwright") {
  return eventually(() => {
    const diagnostics = vscode.languages.getDiagnostics(document.uri).filter((each) => each.source === source);
    assert.deepEqual(diagnostics.map(({ code }) => code.value ?? code).sort(), rules);
    return diagnostics;
  });
}

function rangeOf(document, text) {
  const start = document.getText().indexOf(text);
  assert.ok(start >= 0, `no ${text}`);
  return new vscode.Range(document.positionAt(start), document.positionAt(start + text.length));
}

const replace = (editor, old, text) => editor.edit((edit) => edit.replace(rangeOf(editor.document, old), text));

export const TESTS = {
  async "a finding has its chain and a page that needs no network, and follows the typing"() {
    const editor = await show("canvas.c");
    const [{ code, relatedInformation }] = await findings(editor.document, ["destroy-runtime-call"]);
    assert.ok(
      relatedInformation.some(({ location }) => editor.document.getText(location.range).startsWith("PyMem_Free")),
    );
    assert.match((await vscode.workspace.fs.readFile(code.target)).toString(), /^# destroy-runtime-call/);
    await replace(editor, "PyMem_Free", "free");
    await findings(editor.document, ["allocator-mismatch"]);
  },

  async "a header, which the editor takes for C++, is checked through its includer"() {
    await write("cell.c", '#include <Python.h>\n#define ON\n#include "cell.h"\n');
    await write("cell.h", `#ifdef ON\n${DEALLOC}#endif\n`);
    await findings((await show("cell.h")).document, ["dealloc-decref"]);
  },

  async "a helper that appears on disk is seen"() {
    await write("box/box.c", CALLS_RELEASE);
    const { document } = await show("box/box.c");
    await write("box/memory.c", BAD_RELEASE);
    await findings(document, ["destroy-runtime-call"]);
  },

  async "a folder of headers that is moved takes effect at once"() {
    await write("moved/m.c", `#include <Python.h>\n#include "switch.h"\n#ifdef ON\n${DEALLOC}#endif\n`);
    await write("moved/include/switch.h", "#define ON\n");
    const { document } = await show("moved/m.c");
    await findings(document, ["dealloc-decref"]);
    await vscode.workspace.fs.rename(inWorkspace("moved/include"), inWorkspace("moved/.hidden"));
    await findings(document, []);
  },

  async "an untitled buffer is a snippet, and a finding in it can be ignored"() {
    const content = "static void Tree_dealloc(Tree *self)\n{\n    Py_XDECREF(self->left);\n}\n";
    const document = await vscode.workspace.openTextDocument({ language: "c", content });
    await vscode.window.showTextDocument(document);
    const [{ range }] = await findings(document, ["dealloc-decref"]);
    const actions = await executeCommand("vscode.executeCodeActionProvider", document.uri, range);
    await vscode.workspace.applyEdit(actions.find(({ title }) => title.startsWith("Ignore this finding")).edit);
    await findings(document, []);
  },

  async "Fix All in File makes every safe fix, as one step to undo"() {
    const text = HYBRID + pooledType("A") + pooledType("B");
    await write("two.c", text);
    const { document } = await show("two.c");
    await findings(document, ["destroy-runtime-call", "destroy-runtime-call"]);
    await executeCommand("portwright.fixAll");
    await eventually(() => assert.equal(document.getText(), text.replaceAll("PyMem_", "PyMem_Raw")));
    await executeCommand("undo");
    await eventually(() => assert.equal(document.getText(), text));
  },

  async "a change of settings takes effect at once"() {
    const { document } = await show("pair.c");
    await findings(document, ["dealloc-decref", "static-type"]);
    const settings = vscode.workspace.getConfiguration("portwright");
    await settings.update("target", ["none"]);
    await findings(document, []);
    await settings.update("target", undefined);
    await findings(document, ["dealloc-decref", "static-type"]);
  },

  async "Simulate File puts a fault on its line, until the next edit"() {
    const editor = await show("shout.c");
    assert.equal((await executeCommand("portwright.simulateFile")).outcome, "fault");
    const [{ range }] = await findings(editor.document, ["use-after-release"], "portwright simulation");
    assert.match(editor.document.lineAt(range.start.line).text, /snprintf/);
    await replace(editor, "loud[64]", "loud[65]");
    await findings(editor.document, [], "portwright simulation");
  },

  async "Simulate File on a scenario runs it as it stands, unsaved"() {
    await replace(await show("ring.py"), "collected", "swept up");
    const { subject, stdout } = await executeCommand("portwright.simulateFile");
    assert.equal(subject, "ring.c");
    assert.match(stdout, /swept up\n$/);
  },

  async "Simulate Selection runs only what is selected"() {
    const editor = await show("counter.hpy");
    const { start, end } = rangeOf(editor.document, 'printf("one handle is left\\n");');
    editor.selection = new vscode.Selection(start, end);
    assert.equal((await executeCommand("portwright.simulateSelection")).stdout, "one handle is left\n");
  },

  async "the function or type to simulate is the one that the cursor is in"() {
    const editor = await show("tickets.c");
    const { start } = rangeOf(editor.document, "stub->next = spare");
    editor.selection = new vscode.Selection(start, start);
    for (const command of ["portwright.simulateFunction", "portwright.simulateType"])
      assert.match((await executeCommand(command)).scenario.text, /module\.Ticket/);
    assert.ok((await executeCommand("portwright.simulateWithFailures")).failures > 0);
    const [{ range }] = await findings(editor.document, ["destroy-not-thread-safe"]);
    (await show("tickets.c")).selection = new vscode.Selection(range.start, range.start);
    assert.equal((await executeCommand("portwright.simulateFinding")).reproduction.happened, true);
  },

  async "the generated scenario opens unsaved, and never in place of one that is there"() {
    await write("ring.scenario.py", "# mine\n");
    await show("ring.c");
    await executeCommand("portwright.openScenario");
    await eventually(() => {
      const { document } = vscode.window.activeTextEditor;
      assert.ok(document.isUntitled && !document.uri.path.endsWith("ring.scenario.py"));
    });
    assert.match((await executeCommand("portwright.simulateFile")).stdout, /Link/);
  },

  async "a run can be cancelled"() {
    await write("forever.hpy", LONG_LOOP);
    await vscode.window.tabGroups.close(resultsTabs());
    await show("forever.hpy");
    const running = executeCommand("portwright.simulateFile");
    // The view opens once a run has gone on for a while.
    await eventually(() => assert.equal(resultsTabs().length, 1));
    await executeCommand("portwright.cancelSimulation");
    assert.equal(await running, undefined);
    await show("counter.hpy");
    assert.equal((await executeCommand("portwright.simulateFile")).outcome, "ok");
  },

  async "a hover leaves out the signature only if another tool gives it"() {
    await write("beside.c", "#include <Python.h>\nPyObject *f(void) { return PyList_New(0); }\n");
    const { document } = await show("beside.c");
    const ownHoverBeside = async (text) => {
      const other = vscode.languages.registerHoverProvider("c", { provideHover: () => new vscode.Hover(text) });
      const { start } = rangeOf(document, "PyList_New");
      const hovers = await executeCommand<vscode.Hover[]>("vscode.executeHoverProvider", document.uri, start);
      other.dispose();
      return hovers.map(({ contents }) => (contents[0] as vscode.MarkdownString).value).find((each) => each !== text);
    };
    assert.match(await ownHoverBeside("int PyList_New()"), /^```c/);
    // On a busy machine the other tool's answer can come too late.
    await eventually(async () =>
      assert.match(await ownHoverBeside("PyObject *PyList_New(Py_ssize_t size)"), /^- Returns/),
    );
  },
};
