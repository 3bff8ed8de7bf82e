"""Write runtime/scenario/modules/real-names.json: what exists in CPython's standard library, and in which versions.

usage: python3 scripts/record-stdlib-names.py PYTHON...    (one interpreter for each supported version)

The simulator reads it to tell a name that it does not model from one that Python lacks too.
A name that only some versions have ends in their range of minor versions, as in `batched:12-15`.
"""
import importlib
import json
import pkgutil
import subprocess
import sys
from pathlib import Path

MODELLED = """abc array atexit binascii builtins collections collections.abc contextlib copy copyreg errno functools gc
heapq inspect io itertools math mmap operator os pickle random re string struct sys textwrap threading time traceback
types typing warnings weakref bisect dataclasses enum fractions importlib queue zlib
concurrent.futures json numbers asyncio base64 contextvars decimal faulthandler importlib.machinery
importlib.util keyword pathlib platform posixpath pprint sysconfig tempfile timeit tracemalloc unicodedata unittest
unittest.mock _thread shutil statistics hashlib logging resource""".split()
PRIVATE_IN_USE = ("sys", "os")
CLASSES_LEFT_OUT = ("enum", "mmap", "os", "typing", "importlib.machinery", "shutil", "statistics", "unittest.mock")
# Of these modules' many classes, only the modelled ones.
CLASSES_KEPT = {
    "asyncio": ("BaseEventLoop", "Event", "Future", "Handle", "Lock", "Queue", "Task"),
    "decimal": ("Context", "Decimal"),
    "inspect": ("Parameter", "Signature"),
    "logging": ("Formatter", "Handler", "Logger", "StreamHandler"),
    "pathlib": ("Path", "PurePath"),
    "unittest": ("TestCase", "TestLoader", "TestResult", "TestSuite"),
}
# Every class may have these, and reading them fails on some that do.
UNRELIABLE = {"__abstractmethods__", "__annotations__", "__dict__", "__doc__", "__module__", "__slots__", "__weakref__"}


def is_public(name):
    return not name.startswith("_") or name.endswith("__")


def is_kept(module, name):
    return module not in CLASSES_LEFT_OUT and name in CLASSES_KEPT.get(module, [name])


def describe():
    owners = {"": sorted(getattr(sys, "stdlib_module_names", ()))}
    classes = {f"builtins.{cls.__name__}": cls for cls in (type({}.keys()), type({}.values()), type({}.items()))}
    streams = {f"builtins.{type(stream).__name__}": type(stream) for stream in (sys.stdout, sys.stdout.buffer)}
    classes.update(streams)
    for name in MODELLED:
        members = vars(importlib.import_module(name))
        owners[name] = [
            key
            for key, value in members.items()
            if (name in PRIVATE_IN_USE or not key.startswith("_") or (name == "builtins" and is_public(key)))
            and (name in PRIVATE_IN_USE or not isinstance(value, type(sys)) or key == "abc")
            and key != "_"
        ]
        for key, value in members.items():
            if isinstance(value, type) and not key.startswith("_") and is_kept(name, key):
                native = value.__module__ == "builtins"
                classes[f"builtins.{value.__name__}" if native else f"{name}.{key}"] = value
    for name in "asyncio", "importlib", "json", "logging", "unittest":
        owners[name] += [found.name for found in pkgutil.iter_modules(sys.modules[name].__path__) if is_public(found.name)]
    owners["unittest"] += sys.modules["unittest"].__all__
    futures = sys.modules["concurrent.futures"]
    owners["concurrent.futures"] += [*futures.__all__, "process", "thread"]
    classes["concurrent.futures.ThreadPoolExecutor"] = futures.ThreadPoolExecutor
    for label, cls in classes.items():
        own = vars(cls) if label.startswith("builtins.") and label not in streams else set(dir(cls)) - set(dir(Exception))
        owners[label] = [key for key in own if is_public(key) and key not in UNRELIABLE]
    return sys.version_info.minor, owners


def main(interpreters):
    reports = [json.loads(subprocess.check_output([python, "-I", __file__, "--describe"])) for python in interpreters]
    table = {}
    for owner in sorted({owner for _, owners in reports for owner in owners}):
        # An interpreter that cannot list an owner's names gets those of the others.
        versions = {minor: owners[owner] for minor, owners in reports if owners.get(owner)}
        entries = []
        for name in sorted({name for names in versions.values() for name in names}):
            present = [minor for minor, names in versions.items() if name in names]
            first = min(present) if min(present) > min(versions) else min(minor for minor, _ in reports)
            entries.append(name if len(present) == len(versions) else f"{name}:{first}-{max(present)}")
        if entries:
            table[owner] = " ".join(entries)
    target = Path(__file__).parent.parent / "runtime/scenario/modules/real-names.json"
    target.write_text(json.dumps(table, indent=2) + "\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["--describe"]:
        print(json.dumps(describe()))
    elif sys.argv[1:]:
        main(sys.argv[1:])
    else:
        sys.exit(__doc__)
