import { expect, test } from "vitest";
import { verdictNodes } from "../../client/porting/nodes";
import { example } from "../workspace/folder";
import { eventually, startServer } from "./client";

const SETUP = 'from setuptools import Extension, setup\nsetup(ext_modules=[Extension("pair", ["pair.c"])])\n';
const PAIR = { "pair.c": example("pair.c"), "pair.py": example("pair.py"), "setup.py": SETUP };

const rows = (nodes) => nodes.flatMap((node) => [node, ...rows(node.children ?? [])]);

test("the verdicts cover all three targets, and a port is compared, then previewed with its change to the build", async () => {
  const client = await startServer(PAIR);
  await client.open("pair.c");
  const nodes = verdictNodes(await client.connection.sendRequest("portwright/verdicts", { uri: client.uri("pair.c") }));
  expect(nodes.map(({ label }) => label)).toEqual(["HPy: pair", "Limited API", "Free threading"]);
  expect(nodes[0]).toMatchObject({ description: "can be universal", scope: { kind: "module" } });
  expect(rows(nodes).map(({ scope }) => scope)).toContainEqual({ kind: "type", name: "pair.Pair" });
  expect(rows([nodes[1]]).map(({ label }) => label)).toContain("static-type");
  expect(rows([nodes[2]]).map(({ label }) => label)).toContain("gil-not-declared");

  const port = (scope) =>
    client.connection.sendRequest("workspace/executeCommand", {
      command: "portwright.applyPort",
      arguments: [client.uri("pair.c"), scope],
    });
  const said = () => client.all("window/showMessage").at(-1)?.message;
  await port({ kind: "function", name: "absent" });
  await eventually(() => expect(said()).toContain("cannot be ported"));

  const offers = await client.actionsAt("pair.c", "PyArg_ParseTuple", ["refactor"]);
  await port(offers.at(-1).command.arguments[1]);
  const [request, ...more] = client.all("workspace/applyEdit");
  expect(more).toEqual([]);
  expect(client.textAfter("pair.c", request)).toContain("HPy_MODINIT(pair");
  expect(JSON.stringify(request.edit.documentChanges.at(-1))).toContain("hpy_ext_modules");
  expect(Object.values(request.edit.changeAnnotations).some(({ needsConfirmation }) => needsConfirmation)).toBe(true);
  await eventually(() => expect(said()).toMatch(/pair\.py: the same.*--hpy-abi=universal/));
});
