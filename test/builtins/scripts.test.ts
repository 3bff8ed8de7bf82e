import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { errorText } from "../../runtime/libc";
import { Machine } from "../../runtime/machine";
import { Python } from "../../runtime/objects";
import { Interpreter, runScript } from "../../runtime/scenario";

// Beside each script is what CPython 3.11 printed for it.
const folder = new URL("../fixtures/builtins/scripts/", import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), "utf8");

function run(text, version = "3.11") {
  const machine = new Machine();
  const py = new Python(machine, version);
  const interpreter = new Interpreter(py, { extensions: new Map(), errorText, readLine: () => undefined });
  function* main() {
    yield* py.attach();
    yield* py.scope(() => interpreter.start());
    yield* runScript(interpreter, { path: "script.py", text });
    yield* py.finish();
  }
  const { outcome } = machine.run(main());
  return { outcome, stdout: machine.stdout, stderr: machine.stderr };
}

test.each(readdirSync(folder).filter((name) => name.endsWith(".py")))(
  "%s prints what it does on CPython",
  (name) => {
    const result = run(read(name));
    expect(result.stdout).toBe(read(name.replace(/py$/, "out")));
    expect([result.outcome, result.stderr]).toEqual(["ok", ""]);
  },
  60_000,
);

test.each(["'a'.encode('shift_jis')", "'é'.encode('ascii', 'namereplace')", "iter('a').__reduce__()"])(
  "%s is real, and not modelled",
  (line) => expect(run(line).outcome).toBe("unsupported"),
);

test("methods and keywords come with the version that added them", () => {
  expect(run("print(hasattr(1, 'is_integer'))", "3.11").stdout).toBe("False\n");
  expect(run("print((1).is_integer(), 'aa'.replace('a', 'b', count=1))", "3.13").stdout).toBe("True ba\n");
});
