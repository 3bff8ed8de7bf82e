import { expect, test } from "vitest";
import { SUPPORT } from "../../server/rewrite/port/support";
import { findingsIn } from "../rules/harness";

test("the functions that a port writes into a file draw no finding", () => {
  const functions = Object.values(SUPPORT).map(
    ({ name, result, parameters, body }) =>
      `static ${result} ${name}(HPyContext *ctx, ${parameters})\n{\n${body.replace(/@(\w+)/g, (_, key) => SUPPORT[key].name)}\n}\n`,
  );
  const text = `#include <Python.h>\n#include <hpy.h>\n${functions.join("")}`;
  const lines = text.split("\n");
  expect(findingsIn(text, { targets: [] }).map(({ line, message }) => `${message} ${lines[line - 1].trim()}`)).toEqual(
    [],
  );
});
