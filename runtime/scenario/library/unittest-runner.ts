/** The part of `unittest` that finds tests, runs them and reports. */
export const TEST_RUNNER = String.raw`
import time as _time
from _portwright import format_exception as _format_exception, unsupported as _unsupported

class TestResult:
    def __init__(self, stream=None, descriptions=None, verbosity=None):
        self.failures, self.errors, self.skipped, self.expectedFailures, self.unexpectedSuccesses = [], [], [], [], []
        self.testsRun, self.shouldStop, self.failfast = 0, False, False

    def startTest(self, test): self.testsRun += 1
    def stopTest(self, test): pass
    def stop(self): self.shouldStop = True
    def addSuccess(self, test): pass
    def addFailure(self, test, err): self.failures.append((test, _format_exception(err[1])))
    def addError(self, test, err): self.errors.append((test, _format_exception(err[1])))
    def addSkip(self, test, reason): self.skipped.append((test, reason))
    def addExpectedFailure(self, test, err): self.expectedFailures.append((test, _format_exception(err[1])))
    def addUnexpectedSuccess(self, test): self.unexpectedSuccesses.append(test)
    def wasSuccessful(self): return not (self.failures or self.errors or self.unexpectedSuccesses)
    def _show(self, test, letter, word): pass

    def __repr__(self):
        module = "unittest.runner" if isinstance(self, TextTestResult) else "unittest.result"
        return f"<{module}.{type(self).__name__} run={self.testsRun} errors={len(self.errors)} failures={len(self.failures)}>"

    def _conclude(self, test, problems, expects_failure):
        for part, error in problems:
            details = type(error), error, error.__traceback__
            if isinstance(error, SkipTest):
                self.addSkip(part, str(error))
                self._show(part, "s", f"skipped {str(error)!r}")
            elif expects_failure:
                self.addExpectedFailure(part, details)
                return self._show(part, "x", "expected failure")
            else:
                failed = isinstance(error, getattr(test, "failureException", ()))
                (self.addFailure if failed else self.addError)(part, details)
                self._show(part, *(("F", "FAIL") if failed else ("E", "ERROR")))
                self.shouldStop |= self.failfast
        if not problems:
            (self.addUnexpectedSuccess if expects_failure else self.addSuccess)(test)
            self._show(test, *(("u", "unexpected success") if expects_failure else (".", "ok")))

class TextTestResult(TestResult):
    def __init__(self, stream, descriptions, verbosity):
        super().__init__()
        self.stream, self._verbosity = stream, verbosity

    def _show(self, test, letter, word):
        self.stream.write(f"{test} ... {word}\n" if self._verbosity > 1 else letter * self._verbosity)

def _run_fixtures(result, label, steps):
    for step in steps:
        try:
            step()
        except Exception as error:
            result._conclude(label, [(label, error)], False)
            return False
    return True

class TestSuite:
    def __init__(self, tests=()): self._tests = list(tests)
    def addTest(self, test): self._tests.append(test)
    def addTests(self, tests): self._tests.extend(tests)
    def __iter__(self): return iter(self._tests)
    def countTestCases(self): return len(self._cases())

    def _cases(self, take=False):
        cases = [case for test in self._tests for case in (test._cases(take) if isinstance(test, TestSuite) else [test])]
        if take:
            self._tests.clear()
        return cases

    def run(self, result):
        # A case dies once it has run, and with it whatever setUp made.
        waiting = self._cases(take=True)
        while waiting and not result.shouldStop:
            name = type(waiting[0]).__module__
            hooks = vars(_sys.modules[name]) if name in _sys.modules else {}
            ready = _run_fixtures(result, f"setUpModule ({name})", [hooks.get("setUpModule", tuple)])
            while waiting and type(waiting[0]).__module__ == name:
                self._run_class(waiting, result, ready and not result.shouldStop)
            if ready:
                _run_fixtures(result, f"tearDownModule ({name})", [hooks.get("tearDownModule", tuple)])
        return result

    __call__ = run

    def _run_class(self, waiting, result, ready):
        cls = type(waiting[0])
        label, active = f"({cls.__module__}.{cls.__qualname__})", not hasattr(cls, "_skip_reason")
        ready = ready and _run_fixtures(result, "setUpClass " + label, [cls.setUpClass] * active)
        while waiting and type(waiting[0]) is cls:
            if ready and not result.shouldStop:
                waiting[0].run(result)
            del waiting[0]
        _run_fixtures(result, "tearDownClass " + label, [cls.tearDownClass] * (ready and active) + cls._class_cleanups[::-1])
        cls._class_cleanups.clear()

class TestLoader:
    testMethodPrefix = "test"

    def getTestCaseNames(self, testCaseClass):
        return [name for name in dir(testCaseClass) if name.startswith(self.testMethodPrefix) and callable(getattr(testCaseClass, name))]

    def loadTestsFromTestCase(self, testCaseClass):
        return TestSuite(map(testCaseClass, self.getTestCaseNames(testCaseClass) or ["runTest"] * hasattr(testCaseClass, "runTest")))

    def loadTestsFromModule(self, module):
        values = [getattr(module, name) for name in dir(module)]
        tests = TestSuite([self.loadTestsFromTestCase(each) for each in values if isinstance(each, type) and issubclass(each, TestCase)])
        return module.load_tests(self, tests, None) if "load_tests" in vars(module) else tests

defaultTestLoader = TestLoader()

class TextTestRunner:
    def __init__(self, stream=None, descriptions=True, verbosity=1, failfast=False, buffer=False, warnings=None):
        if buffer:
            _unsupported("unittest's buffering of output")
        self.stream, self.verbosity, self.failfast, self.warnings = stream or _sys.stderr, verbosity, failfast, warnings

    def run(self, test):
        result, began, rule = TextTestResult(self.stream, True, self.verbosity), _time.perf_counter(), "-" * 70
        result.failfast = self.failfast
        with _warnings.catch_warnings():
            _warnings.simplefilter(self.warnings or "default")
            test(result)
        lines = [""] * bool(self.verbosity)
        for word, problems in ("ERROR", result.errors), ("FAIL", result.failures):
            for part, text in problems:
                lines += ["=" * 70, f"{word}: {part}", rule, text]
        lines += [rule, f"Ran {result.testsRun} test{'s' * (result.testsRun != 1)} in {_time.perf_counter() - began:.3f}s", ""]
        kinds = result.failures, result.errors, result.skipped, result.expectedFailures, result.unexpectedSuccesses
        names = "failures", "errors", "skipped", "expected failures", "unexpected successes"
        counts = ", ".join([f"{name}={len(found)}" for name, found in zip(names, kinds) if found])
        lines.append(("OK" if result.wasSuccessful() else "FAILED") + (counts and f" ({counts})"))
        self.stream.write("\n".join(lines) + "\n")
        return result

class main:
    def __init__(self, module="__main__", argv=None, testRunner=None, exit=True, verbosity=1, failfast=False, buffer=False, warnings=None):
        for option in (argv or _sys.argv)[1:]:
            verbosity = {"-v": 2, "-q": 0}[option] if option in ("-v", "-q") else _unsupported(f"the unittest argument {option}")
        runner = testRunner or TextTestRunner
        runner = runner(verbosity=verbosity, failfast=failfast, buffer=buffer, warnings=warnings) if isinstance(runner, type) else runner
        self.result = runner.run(defaultTestLoader.loadTestsFromModule(_sys.modules[module] if isinstance(module, str) else module))
        if exit:
            _sys.exit(int(not self.result.wasSuccessful()))
`;
