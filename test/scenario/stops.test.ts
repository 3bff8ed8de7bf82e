import { expect, test } from "vitest";
import { runPython } from "./run";

test.for([
  ["import socket", "`socket`"],
  ["import os.path; os.path.ismount", "`posixpath.ismount`"],
  ["from sys import settrace", "`sys.settrace`"],
  ["import gc; hasattr(gc, 'freeze')", "`gc.freeze`"],
  ["import threading; threading.Thread().getName", "`threading.Thread.getName`"],
  ["(lambda: 0).__code__.co_code", "`code.co_code`"],
  ["open('x')", "`x`"],
  ["import json; json.JSONDecoder", "`json.JSONDecoder`"],
  ["from concurrent.futures import ProcessPoolExecutor", "ProcessPoolExecutor"],
  ["open('x', 'w').truncate()", "truncate"],
  ["import json; json.loads('1', strict=False)", "`json.loads` with the argument `strict`"],
  ["import pytest; pytest.Pytester", "pytest.Pytester"],
  ["import hpy.universal", "`hpy.universal`"],
  ["import unicodedata; unicodedata.lookup('OGHAM SPACE MARK')", "OGHAM SPACE MARK"],
  ["import gc; gc.callbacks.append(print); [[] for _ in range(9999)]", "`gc.callbacks`"],
  ["import sys; d = {1: 2}; del d[1]; sys.getsizeof(d)", "`dict`"],
  ["import numpy", "`numpy`"],
])("%j ends the run as unsupported, by name and line", ([source, name]) => {
  const { outcome, stop, stdout } = runPython(`print("before")\n${source}\nprint("after")\n`);
  expect({ outcome, stdout, line: stop?.at?.line }).toEqual({ outcome: "unsupported", stdout: "before\n", line: 2 });
  expect(stop?.message).toContain(name);
});

test("a script cannot catch what is not modelled", () => {
  expect(runPython("try:\n  import socket\nexcept BaseException:\n  pass").outcome).toBe("unsupported");
});

test("a name that this version lacks is absent, and one that it has is not modelled", () => {
  const source = "import sys\nprint(hasattr(sys, 'monitoring'))";
  expect(runPython(source, { python: "3.11" }).stdout).toBe("False\n");
  expect(runPython(source, { python: "3.12" }).outcome).toBe("unsupported");
});

test.for(["while True: pass", "sum(0 for _ in iter(int, 1))", "any(iter(int, 1))"])(
  "%j reaches the step limit",
  (source) => {
    const { outcome, stop } = runPython(source, { limits: { steps: 2_000_000 } });
    expect({ outcome, line: stop?.at?.line }).toEqual({ outcome: "limit", line: 1 });
  },
);

test("an uncaught exception prints its traceback and those of its causes", () => {
  const { outcome, stop, stderr } = runPython(
    "def f():\n    {}['k']\ntry:\n    f()\nexcept KeyError as e:\n    raise ValueError('no') from e\n",
  );
  expect({ outcome, ...stop }).toMatchObject({ outcome: "exception", message: "ValueError: no", at: { line: 6 } });
  expect(stderr).toBe(`Traceback (most recent call last):
  File "s.py", line 4, in <module>
    f()
  File "s.py", line 2, in f
    {}['k']
KeyError: 'k'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "s.py", line 6, in <module>
    raise ValueError('no') from e
ValueError: no
`);
});

test("runaway recursion is a RecursionError with a short traceback", () => {
  const { stop, stderr } = runPython("def f():\n    f()\nf()");
  expect(stop?.message).toBe("RecursionError: maximum recursion depth exceeded");
  expect(stderr).toContain("[Previous line repeated 996 more times]");
});

test.for([
  ["sys.exit()", "ok"],
  ["sys.exit(0)", "ok"],
  ["sys.exit(3)", "exception"],
  ["os._exit(1)", "exception"],
])("%s ends the run as %s", ([call, outcome]) => {
  expect(runPython(`import os, sys\n${call}\nprint("after")`)).toMatchObject({ outcome, stdout: "" });
});

test("threads that wait for each other are a deadlock", () => {
  const { outcome, diagnostics } = runPython(
    "import threading\nlock = threading.Lock()\nlock.acquire()\nlock.acquire()",
  );
  expect({ outcome, diagnostics }).toMatchObject({ outcome: "fault", diagnostics: [{ rule: "deadlock", line: 4 }] });
});

test("an exception in a thread is printed, and the script goes on", () => {
  const source = "import threading\nt = threading.Thread(target=lambda: 1 / 0)\nt.start()\nt.join()\nprint('on')";
  const { outcome, stdout, stderr } = runPython(source);
  expect({ outcome, stdout }).toEqual({ outcome: "ok", stdout: "on\n" });
  expect(stderr).toMatch(/^Exception in thread Thread-1 \(<lambda>\):\n.*ZeroDivisionError: division by zero\n$/s);
});

test("a long loop over a range has steps of its own, but not without end", () => {
  const limits = { steps: 2_000_000 };
  expect(runPython("for i in range(20000): i + 1", { limits }).outcome).toBe("ok");
  expect(runPython("while True:\n    for i in range(20000): i + 1", { limits }).outcome).toBe("limit");
});

test("a loop that polls the clock for ten seconds ends within the limit", () => {
  const source = "import time\nend = time.time() + 10\nwhile time.time() < end:\n    sum(range(500))";
  expect(runPython(source).outcome).toBe("ok");
});
