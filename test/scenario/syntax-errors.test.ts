import { expect, test } from "vitest";
import { runPython } from "./run";

// Each message and place is CPython 3.11's.
test.for([
  ["a = = 1", "SyntaxError: invalid syntax", 1, 5],
  ["x = 1\ny = (1,\n2", "SyntaxError: '(' was never closed", 2, 5],
  ["x = [1)", "SyntaxError: closing parenthesis ')' does not match opening parenthesis '['", 1, 7],
  ["x = 'abc", "SyntaxError: unterminated string literal (detected at line 1)", 1, 5],
  ["if x\n  pass", "SyntaxError: expected ':'", 1, 5],
  ["x = 1 €", "SyntaxError: invalid character '€' (U+20AC)", 1, 7],
  ["def f(a, a): pass", "SyntaxError: duplicate argument 'a' in function definition", 1, 10],
  ["def f():\n  nonlocal q", "SyntaxError: no binding for nonlocal 'q' found", 2, 3],
  ["class A:\n  return", "SyntaxError: 'return' outside function", 2, 3],
  ["while x:\n  def f(): break", "SyntaxError: 'break' outside loop", 2, 12],
  ["del f()", "SyntaxError: cannot delete function call", 1, 5],
  ["print 'a'", "SyntaxError: Missing parentheses in call to 'print'. Did you mean print(...)?", 1, 1],
])("%j is refused with its cause and place", ([source, message, line, column]) => {
  const { outcome, stop } = runPython(source);
  expect({ outcome, ...stop }).toMatchObject({ outcome: "exception", message, at: { file: "s.py", line, column } });
});

test("nothing runs before a syntax error, which is shown under its line", () => {
  const { stdout, stderr } = runPython("print(1)\nif True:\n    x = = 1\n");
  expect(stdout).toBe("");
  expect(stderr).toBe('  File "s.py", line 3\n    x = = 1\n        ^\nSyntaxError: invalid syntax\n');
});

test.for([
  ["x = 1\n  y = 2", "IndentationError: unexpected indent"],
  ["if x:\n    a\n  b", "IndentationError: unindent does not match any outer indentation level"],
  ["if x:\n\ta\n        b", "TabError: inconsistent use of tabs and spaces in indentation"],
  [`x = ${"(".repeat(5000)}`, "SyntaxError: too many nested parentheses"],
  [`x = ${"-".repeat(5000)}1`, "SyntaxError: too many nested expressions"],
])("bad layout %# is refused", ([source, message]) => {
  expect(runPython(source).stop?.message).toBe(message);
});

test("Windows line ends and a missing last one are read", () => {
  expect(runPython("if 1:\r\n\tprint(repr('''a\r\nb'''), \\\r\n 2)").stdout).toBe("'a\\nb' 2\n");
});
