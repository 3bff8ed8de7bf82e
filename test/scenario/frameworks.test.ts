import { expect, test } from "vitest";
import { runPython } from "./run";

function runFile(path: string, text: string) {
  return runPython("", { scenario: { path, text } });
}

const PYTEST_FILE = `import pytest, unittest
log = []

@pytest.fixture(params=[1, 2])
def number(request):
    yield request.param
    log.append(request.param)

@pytest.fixture(scope="module")
def shared():
    log.append("made")
    return log

@pytest.mark.parametrize("a, b", [(1, 1), (2, 3), pytest.param(0, 1, marks=pytest.mark.xfail)])
def test_pairs(a, b):
    assert a == b

def test_fixtures(number, shared, capsys, monkeypatch):
    monkeypatch.setattr("math.pi", 3)
    print(number)
    assert capsys.readouterr().out == f"{number}\\n"

class TestGroup:
    def setup_method(self):
        self.ready = True

    def test_order(self, shared):
        import math
        assert self.ready and shared == ["made", 1, 2] and math.pi > 3

    @pytest.mark.skipif(True, reason="no")
    def test_skipped(self):
        raise SystemExit

class Old(unittest.TestCase):
    def test_old(self):
        self.assertTrue(log)
`;

// The counts are those of pytest itself on this file.
test("a file that only defines tests has them run, and a failure fails the run", () => {
  const { outcome, stdout } = runFile("test_sample.py", PYTEST_FILE);
  expect(outcome).toBe("exception");
  expect(stdout).toMatch(
    /^FAILED test_pairs\[2-3\]\n.*assert a == b\n.*\n1 failed, 5 passed, 1 skipped, 1 xfailed\n$/s,
  );
});

test.for([
  ["test_sample.py", "def test_a(): print('a')\ntest_a()", "a\n"],
  ["helpers.py", "def test_a(): print('a')", ""],
  ["s.py", "import pytest\ndef test_a(): print('a')\nprint(pytest.main([__file__, '-q']))", "a\n1 passed\n0\n"],
])("%s with %j runs its tests only as it asks", ([path, text, stdout]) => {
  expect(runFile(path, text)).toMatchObject({ outcome: "ok", stdout });
});

test.for([
  ["1", "ok", /Ran 1 test in .*\n\nOK\n$/],
  ["2", "exception", /FAIL: test_a .*AssertionError: 1 != 2\n.*FAILED \(failures=1\)\n$/s],
] as const)("unittest.main ends the run by its result (1 == %s)", ([expected, outcome, report]) => {
  const result = runPython(
    `import unittest\nclass T(unittest.TestCase):\n  def test_a(self): self.assertEqual(1, ${expected})\nunittest.main()`,
  );
  expect(result.outcome).toBe(outcome);
  expect(result.stderr).toMatch(report);
});

test("hpy.debug's LeakDetector raises for a handle that its block left open", () => {
  const text = `#include <hpy.h>
HPyDef_METH(copy, "copy", HPyFunc_O)
static HPy copy_impl(HPyContext *ctx, HPy self, HPy arg) {
    if (HPy_IsTrue(ctx, arg)) HPy_Dup(ctx, arg);
    return HPy_Dup(ctx, arg);
}
static HPyDef *defines[] = { &copy, NULL };
static HPyModuleDef def = { .defines = defines };
HPy_MODINIT(m, def)`;
  const script = `import m
from hpy.debug import HPyLeakError, LeakDetector
for value in 42, 0:
    try:
        with LeakDetector():
            m.copy(value)
    except HPyLeakError as error:
        print(error)`;
  const { stdout } = runPython(script, { sources: [{ path: "m.c", text }] });
  expect(stdout).toMatch(/^1 unclosed handle:\n {4}<DebugHandle 0x\w+ for 42>\n$/);
});
