/** The part of `pytest` that finds a module's tests and runs them. Its report is its own. */
export const PYTEST_RUNNER = String.raw`
from _portwright import allow_test as _allow_test, caller as _caller, format_exception as _format_exception, locate_module as _locate, types as _types

def _parameters(function, is_method):
    """Those that pytest fills: not a default's, nor one that mock.patch supplies."""
    mocked = len([each for each in getattr(function, "_patches", ()) if each._new is _sys.modules["unittest.mock"].DEFAULT])
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    code = function.__code__
    return code.co_varnames[is_method + mocked : code.co_argcount - len(function.__defaults__ or ())]

def _marks_of(*owners):
    listed = [vars(owner).get("pytestmark", []) for owner in owners]
    return [each for marks in listed for each in (marks if isinstance(marks, list) else [marks])]

def _fixtures_in(owners):
    return {each.name: each for owner in owners for each in vars(owner).values() if isinstance(each, _Fixture)}

def _shared():
    """The conftest beside the script, if there is one."""
    if _locate("conftest") is None:
        return []
    import conftest
    for hook in "pytest_generate_tests", "pytest_collection_modifyitems":
        if hook in vars(conftest):
            _unsupported("the hook " + hook)
    return [conftest]

def _label(value):
    return repr(value).strip("'") if isinstance(value, (int, float, str, bytes, type(None))) else type(value).__name__

class _Scope:
    """The fixtures that live equally long."""

    def __init__(self):
        self.values, self.finalizers = {}, []

    def close(self):
        while self.finalizers:
            self.finalizers.pop()()
        self.values.clear()

class _Request(_Partial):
    def __init__(self, test, scope):
        self.addfinalizer, self.getfixturevalue, self.cls = scope.finalizers.append, test.value_of, test.cls
        self.node, self.applymarker = test, test.add_marker

    def __getattr__(self, name):
        if name == "param":
            raise AttributeError(name)
        return super().__getattr__(name)

class _Test(_Partial):
    def __init__(self, module, cls, name):
        self.module, self.cls, self.name = module, cls, name
        self.function = getattr(cls or module, name)
        classes = cls.__mro__[:-1] if cls else ()
        self.marks = _marks_of(self.function, *classes, module)
        self.own_fixtures = _fixtures_in(classes[::-1])
        self.fixtures = {**_BUILT_IN, **_fixtures_in([*_shared(), module]), **self.own_fixtures}
        self.wanted = [name for name, each in self.fixtures.items() if each.autouse]
        self.wanted += [name for each in self.marks if each.name == "usefixtures" for name in each.args]
        self.parameters = _parameters(self.function, bool(cls) and isinstance(getattr(cls(), name), _types["MethodType"]))

    def get_closest_marker(self, name):
        return next((each for each in self.variant_marks if each.name == name), None)

    def add_marker(self, marker):
        self.variant_marks.append(marker)

    def _needs(self, name):
        return _parameters(self.fixtures[name].function, name in self.own_fixtures)

    def variants(self):
        """Each as its arguments, its fixtures' parameters, its marks and the parts of its label."""
        found = [({}, {}, self.marks, [])]
        def multiply(names, rows, is_fixture):
            rows = [row if isinstance(row, param) else param(row) if len(names) == 1 else param(*row) for row in rows]
            found[:] = [
                ({**direct, **({} if is_fixture else chosen)}, {**indirect, **(chosen if is_fixture else {})}, marks + row.marks, label + [row.id or "-".join(map(_label, row.values))])
                for direct, indirect, marks, label in found
                for row, chosen in [(row, dict(zip(names, row.values))) for row in rows]
            ]
        def parametrize(argnames, argvalues, indirect=False, ids=None):
            listed = argnames.replace(",", " ").split() if isinstance(argnames, str) else argnames
            multiply(listed, argvalues if isinstance(argnames, str) else [row if isinstance(row, param) else param(*row) for row in argvalues], indirect)
        reached = [*self.wanted, *self.parameters]
        for name in reached:
            if name in self.fixtures:
                reached += [other for other in self._needs(name) if other not in reached]
        for name in dict.fromkeys(reached):
            if name in self.fixtures and self.fixtures[name].params:
                multiply([name], self.fixtures[name].params, True)
        for each in self.marks:
            if each.name == "parametrize":
                parametrize(*each.args, **each.kwargs)
        return found

    def value_of(self, name, request=None):
        if name in self.direct:
            return self.direct[name]
        if name == "request":
            return request or _Request(self, self.scopes["function"])
        if name not in self.fixtures:
            _unsupported(f"the fixture '{name}', which neither the script nor a conftest.py beside it defines,")
        made = self.fixtures[name]
        scope = self.scopes.get(made.scope, self.scopes["module"])
        key = name, id(self.indirect.get(name))
        if key not in scope.values:
            request = _Request(self, scope)
            if name in self.indirect:
                request.param = self.indirect[name]
            value = made.function(*[self.instance] * (name in self.own_fixtures), *[self.value_of(other, request) for other in self._needs(name)])
            if made.function.__code__.co_flags & 32:
                steps, value = value, next(value)
                scope.finalizers.append(lambda: next(steps, None))
            scope.values[key] = value
        return scope.values[key]

    def call(self, direct, indirect, scopes):
        self.direct, self.indirect, self.instance = direct, indirect, self.cls and self.cls()
        self.scopes = {**scopes, "function": _Scope()}
        try:
            test = getattr(self.instance or self.module, self.name)
            _set_up(self.instance or self.module, "method" if self.cls else "function", test, self.scopes["function"])
            for name in self.wanted:
                self.value_of(name)
            test(**{name: self.value_of(name) for name in self.parameters})
        finally:
            self.scopes["function"].close()
            self.instance = None

def _set_up(owner, level, subject, scope):
    def call(hook):
        if hook:
            hook(*[subject][: len(_parameters(hook, isinstance(hook, _types["MethodType"])))])
    call(getattr(owner, "setup_" + level, None))
    scope.finalizers.append(lambda: call(getattr(owner, "teardown_" + level, None)))

def _holds(condition, module):
    if not isinstance(condition, str):
        return condition
    import os, platform
    return eval(condition, {"os": os, "sys": _sys, "platform": platform, **vars(module)})

def _applying(test, name):
    for each in test.variant_marks:
        conditions = each.args or [each.kwargs.get("condition", True)]
        if each.name == name and (name == "skip" or any([_holds(one, test.module) for one in conditions])):
            return each

def _outcome(test, direct, indirect, marks, scopes):
    _allow_test()
    test.variant_marks = marks
    if _applying(test, "skip") or _applying(test, "skipif"):
        return "skipped", ""
    try:
        with _warnings.catch_warnings(record=True):
            for action, message, category, *_ in [(each.args[0] + "::").split(":") for each in marks if each.name == "filterwarnings"]:
                _warnings.filterwarnings(action, message, eval(category or "Warning"))
            test.call(direct, indirect, scopes)
    except (Skipped, XFailed) as outcome:
        return "skipped" if isinstance(outcome, Skipped) else "xfailed", ""
    except (Exception, Failed) as error:
        doomed = _applying(test, "xfail")
        return ("xfailed", "") if doomed and isinstance(error, doomed.kwargs.get("raises") or BaseException) else ("failed", _format_exception(error))
    doomed = _applying(test, "xfail")
    return ("failed", "[XPASS(strict)]\n") if doomed and doomed.kwargs.get("strict") else ("xpassed" if doomed else "passed", "")

def _run_unit_tests(cls, record):
    unittest = _sys.modules["unittest"]
    result = unittest.TestResult()
    result.addSuccess = lambda test: record("", "passed", "")
    unittest.defaultTestLoader.loadTestsFromTestCase(cls).run(result)
    unexpected = [(test, "Unexpected success\n") for test in result.unexpectedSuccesses]
    for word, found in ("failed", result.failures + result.errors + unexpected), ("skipped", result.skipped), ("xfailed", result.expectedFailures):
        for test, text in found:
            record(str(test), word, text)

def _run_module(module, record):
    scopes = {"module": _Scope(), "class": _Scope()}
    def run(cls, name):
        test = _Test(module, cls, name)
        for direct, indirect, marks, label in test.variants():
            title = (f"{cls.__name__}::" if cls else "") + name + (f"[{'-'.join(label)}]" if label else "")
            record(title, *_outcome(test, direct, indirect, marks, scopes))
    _set_up(module, "module", module, scopes["module"])
    for name, value in list(vars(module).items()):
        if isinstance(value, type) and "unittest" in _sys.modules and issubclass(value, _sys.modules["unittest"].TestCase):
            _run_unit_tests(value, record)
        elif isinstance(value, type) and name.startswith("Test") and value.__init__ is object.__init__:
            _set_up(value, "class", value, scopes["class"])
            for method in dict.fromkeys([key for base in value.__mro__[::-1] for key in vars(base)]):
                if method.startswith("test") and callable(getattr(value, method)):
                    run(value, method)
        elif name.startswith("test") and isinstance(value, _types["FunctionType"]):
            run(None, name)
        scopes["class"].close()
    scopes["module"].close()

def _run(modules):
    counts = dict.fromkeys(["failed", "passed", "skipped", "xfailed", "xpassed"], 0)
    def record(title, word, details):
        counts[word] += 1
        if word == "failed":
            print(f"FAILED {title}\n{details}")
    for module in modules:
        _run_module(module, record)
    print(", ".join([f"{count} {word}" for word, count in counts.items() if count]) or "no tests ran")
    return counts

def _run_script(module):
    failed = _run([module])["failed"]
    if failed:
        _sys.exit(f"{failed} test{'s' * (failed > 1)} failed")

def main(args=()):
    """Runs the caller's own tests."""
    script = _sys.modules[_caller(1)[2]["__name__"]]
    for argument in args:
        if argument not in (script.__file__, "-q", "-v", "-vv", "-s"):
            _unsupported(f"the pytest argument {argument}")
    counts = _run([script])
    return 1 if counts["failed"] else 0 if any(counts.values()) else 5
`;
