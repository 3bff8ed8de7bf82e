/** The part of `unittest` that a test sees: `TestCase` and its assertions. */
export const TEST_CASE = `
import re as _re
import sys as _sys
import warnings as _warnings
from _portwright import allow_test as _allow_test

class SkipTest(Exception):
    __module__ = "unittest.case"

def _name_of(kind):
    return getattr(kind, "__name__", None) or str(kind)

class _Expectation:
    """What assertRaises and assertWarns share: they call a function, or guard a block."""

    def __init__(self, case, expected, pattern):
        self._case, self.expected, self._pattern, self._caller = case, expected, pattern and _re.compile(pattern), ""

    def _apply(self, args, keywords):
        if not args:
            self._msg = keywords.get("msg")
            return self
        self._msg, self._caller = None, " by " + _name_of(args[0])
        with self:
            args[0](*args[1:], **keywords)

    def _require_match(self, values):
        for value in values:
            if not self._pattern or self._pattern.search(str(value)):
                return value
        self._case._require(False, self._msg, lambda: f'"{self._pattern.pattern}" does not match "{values[0]}"')

class _Raises(_Expectation):
    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        self._case._require(kind, self._msg, lambda: f"{_name_of(self.expected)} not raised{self._caller}")
        if not issubclass(kind, self.expected):
            return False
        self.exception = self._require_match([error]).with_traceback(None)
        return True

class _Warns(_Expectation):
    def __enter__(self):
        self._catcher = _warnings.catch_warnings(record=True)
        self.warnings = self._catcher.__enter__()
        _warnings.simplefilter("always")
        return self

    def __exit__(self, kind, error, traceback):
        self._catcher.__exit__()
        if kind is None:
            found = {each.message: each for each in self.warnings if isinstance(each.message, self.expected)}
            self._case._require(found, self._msg, lambda: f"{_name_of(self.expected)} not triggered{self._caller}")
            self.warning = self._require_match(list(found))
            self.filename, self.lineno = found[self.warning].filename, found[self.warning].lineno

class _SubTest:
    def __init__(self, case, label):
        self._case, self._label = case, label

    def __enter__(self):
        pass

    def __str__(self):
        return f"{self._case} {self._label}"

    def __exit__(self, kind, error, traceback):
        if kind is None or self._case._problems is None or not issubclass(kind, Exception):
            return False
        self._case._problems.append((self, error))
        return True

def _relation(holds, wording):
    def assertion(self, first, second, msg=None):
        self._require(holds(first, second), msg, lambda: wording.format(first, second))
    return assertion

def _property(holds, wording):
    def assertion(self, expr, msg=None):
        self._require(holds(expr), msg, lambda: wording.format(expr))
    return assertion

def _equal_as(kind):
    def assertion(self, first, second, msg=None):
        self.assertIsInstance(first, kind)
        self.assertIsInstance(second, kind)
        self.assertEqual(first, second, msg)
    return assertion

def _is_near(first, second, places, delta):
    if places is not None and delta is not None:
        raise TypeError("specify delta or places not both")
    if first == second:
        return True
    return abs(first - second) <= delta if delta is not None else round(abs(first - second), 7 if places is None else places) == 0

def _margin(places, delta):
    return f"within {7 if places is None else places} places" if delta is None else f"within {delta!r} delta"

class TestCase:
    failureException, longMessage, maxDiff = AssertionError, True, 640
    _problems = None

    def __init_subclass__(cls, **keywords):
        cls._class_cleanups = []
        super().__init_subclass__(**keywords)

    def __init__(self, methodName="runTest"):
        self._testMethodName, self._cleanups = methodName, []

    def setUp(self): pass
    def tearDown(self): pass
    @classmethod
    def setUpClass(cls): pass
    @classmethod
    def tearDownClass(cls): pass
    def countTestCases(self): return 1
    def id(self): return f"{type(self).__module__}.{type(self).__qualname__}.{self._testMethodName}"
    def __repr__(self): return f"<{self.id().rpartition('.')[0]} testMethod={self._testMethodName}>"
    def __str__(self): return f"{self._testMethodName} ({self.id() if _sys.version_info >= (3, 11) else self.id().rpartition('.')[0]})"
    def skipTest(self, reason): raise SkipTest(reason)
    def fail(self, msg=None): raise self.failureException(msg)

    def addCleanup(self, function, /, *args, **keywords):
        self._cleanups.append(lambda: function(*args, **keywords))

    @classmethod
    def addClassCleanup(cls, function, /, *args, **keywords):
        cls._class_cleanups.append(lambda: function(*args, **keywords))

    def enterContext(self, cm):
        entered = cm.__enter__()
        self.addCleanup(cm.__exit__, None, None, None)
        return entered

    def subTest(self, msg=None, **params):
        shown = ", ".join([f"{name}={value!r}" for name, value in params.items()])
        return _SubTest(self, " ".join([f"[{msg}]"] * (msg is not None) + [f"({shown})"] * bool(shown)) or "(<subtest>)")

    def _attempt(self, step):
        try:
            step()
            return True
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._problems.append((self, error))
            return False

    def doCleanups(self):
        while self._cleanups:
            self._attempt(self._cleanups.pop())

    def run(self, result=None):
        result = TestResult() if result is None else result
        method = getattr(self, self._testMethodName)
        _allow_test()
        result.startTest(self)
        problems = self._problems = []
        skipped = getattr(self, "_skip_reason", None) or getattr(method, "_skip_reason", None)
        if skipped:
            problems.append((self, SkipTest(skipped[0])))
        else:
            if self._attempt(self.setUp):
                self._attempt(method)
                self._attempt(self.tearDown)
            self.doCleanups()
        self._problems = None
        result._conclude(self, problems, hasattr(method, "_expects_failure") and not skipped)
        problems.clear()
        result.stopTest(self)
        return result

    __call__ = run

    def _require(self, holds, msg, describe):
        if not holds:
            self.fail(describe() if msg is None else f"{describe()} : {msg}" if self.longMessage else msg)

    assertEqual = _relation(lambda a, b: a == b, "{!r} != {!r}")
    assertNotEqual = _relation(lambda a, b: a != b, "{!r} == {!r}")
    assertIs = _relation(lambda a, b: a is b, "{!r} is not {!r}")
    assertIsNot = _relation(lambda a, b: a is not b, "unexpectedly identical: {!r}")
    assertIn = _relation(lambda a, b: a in b, "{!r} not found in {!r}")
    assertNotIn = _relation(lambda a, b: a not in b, "{!r} unexpectedly found in {!r}")
    assertLess = _relation(lambda a, b: a < b, "{!r} not less than {!r}")
    assertLessEqual = _relation(lambda a, b: a <= b, "{!r} not less than or equal to {!r}")
    assertGreater = _relation(lambda a, b: a > b, "{!r} not greater than {!r}")
    assertGreaterEqual = _relation(lambda a, b: a >= b, "{!r} not greater than or equal to {!r}")
    assertIsInstance = _relation(isinstance, "{!r} is not an instance of {!r}")
    assertNotIsInstance = _relation(lambda a, b: not isinstance(a, b), "{!r} is an instance of {!r}")
    assertRegex = _relation(lambda a, b: _re.search(b, a), "Regex didn't match: {1!r} not found in {0!r}")
    assertNotRegex = _relation(lambda a, b: not _re.search(b, a), "Regex matched: {1!r} matches {0!r}")
    assertSequenceEqual = _relation(lambda a, b: list(a) == list(b), "Sequences differ: {!r} != {!r}")
    assertTrue = _property(bool, "{!r} is not true")
    assertFalse = _property(lambda a: not a, "{!r} is not false")
    assertIsNone = _property(lambda a: a is None, "{!r} is not None")
    assertIsNotNone = _property(lambda a: a is not None, "unexpectedly None")
    assertListEqual, assertTupleEqual, assertDictEqual = map(_equal_as, (list, tuple, dict))
    assertSetEqual, assertMultiLineEqual = _equal_as((set, frozenset)), _equal_as(str)

    def assertCountEqual(self, first, second, msg=None):
        first, second = list(first), list(second)
        same = len(first) == len(second) and all([first.count(item) == second.count(item) for item in first])
        self._require(same, msg, lambda: f"Element counts were not equal: {first!r} != {second!r}")

    def assertAlmostEqual(self, first, second, places=None, msg=None, delta=None):
        describe = lambda: f"{first!r} != {second!r} {_margin(places, delta)} ({abs(first - second)!r} difference)"
        self._require(_is_near(first, second, places, delta), msg, describe)

    def assertNotAlmostEqual(self, first, second, places=None, msg=None, delta=None):
        self._require(not _is_near(first, second, places, delta), msg, lambda: f"{first!r} == {second!r} {_margin(places, delta)}")

    def assertRaises(self, expected, /, *args, **keywords):
        return _Raises(self, expected, None)._apply(args, keywords)

    def assertRaisesRegex(self, expected, pattern, /, *args, **keywords):
        return _Raises(self, expected, pattern)._apply(args, keywords)

    def assertWarns(self, expected, /, *args, **keywords):
        return _Warns(self, expected, None)._apply(args, keywords)

    def assertWarnsRegex(self, expected, pattern, /, *args, **keywords):
        return _Warns(self, expected, pattern)._apply(args, keywords)

def skip(reason):
    if callable(reason):
        return skip("")(reason)
    def mark(test):
        test._skip_reason = (reason,)
        return test
    return mark

def skipIf(condition, reason):
    return skip(reason) if condition else lambda test: test

def skipUnless(condition, reason):
    return skipIf(not condition, reason)

def expectedFailure(test_item):
    test_item._expects_failure = True
    return test_item
`;
