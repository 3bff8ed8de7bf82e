import concurrent.futures as futures
import fractions
import gc
import json
import numbers
import sys
import threading
import traceback
import types
from typing import NamedTuple


def attempt(action, *args, **keywords):
    try:
        print(ascii(action(*args, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


data = {"b": [1, 2.5, None, True, (), {}], "a": 'é\n"\x7f\x01😀', "c": {1: float("-inf"), None: 1e22}}
for options in [{}, {"indent": 2}, {"separators": (",", ":"), "ensure_ascii": False}, {"sort_keys": True}]:
    attempt(json.dumps, data, **options)
loop = []
loop.append(loop)
for value in [loop, {(): 1}, {1}]:
    attempt(json.dumps, value)
attempt(json.dumps, {1}, default=list)
attempt(json.dumps, float("nan"), allow_nan=False)
for text in [json.dumps(data), b" [-0, 1E2, -1.5e-1] ", "", "[1,]", '{"a":1,}', '{"a" 1}', "[1\n 2]", "01", "1.", "-", 1]:
    attempt(json.loads, text)
for text in ['"a', '"\\x"', '"\\u12"', '"\n"', '"\\ud800\\u0041\\/"']:
    attempt(json.loads, text)

print([sys.getsizeof(value) for value in (0, 2**30 - 1, -(2**30), 2**60, True, "", "abc", None)], sys.hash_info)

tower = [numbers.Number, numbers.Complex, numbers.Real, numbers.Rational, numbers.Integral]
for value in [True, 1.5, 1j, fractions.Fraction(1, 2), "1"]:
    print([isinstance(value, level) for level in tower])


class Pair(NamedTuple):
    x: int
    y: int = 2

    def total(self):
        return self.x + self.y


print(Pair(1), Pair(1, 3).total(), Pair.__bases__, Pair.__annotations__, NamedTuple("One", [("a", int)]))
made = types.new_class("Made", (dict,), exec_body=lambda namespace: namespace.update(a=1))
print(made, made.a, made.__mro__)

try:
    (lambda: 1 / 0)()
except ZeroDivisionError as error:
    print([(frame.name, frame[1]) for frame in traceback.extract_tb(error.__traceback__)])

gc.collect()
gc.callbacks.append(lambda phase, info: print(phase, info))
del loop
gc.collect()
gc.callbacks.clear()
attempt(gc.collect, 3)

with futures.ThreadPoolExecutor(3) as pool:
    print(list(pool.map(pow, range(6), [2] * 6)))
    failing = pool.submit(int, "x")
    attempt(failing.result)
    print(sorted(each.result() for each in futures.as_completed([pool.submit(abs, -n) for n in range(4)])))
attempt(pool.submit, int)

gate = threading.Event()
pool = futures.ThreadPoolExecutor(max_workers=1)
blocked, queued, named = pool.submit(gate.wait), pool.submit(print), pool.submit(lambda: threading.current_thread().name)
attempt(blocked.result, 0.01)
print(queued.cancel(), queued.cancelled(), blocked.done())
attempt(queued.result)
gate.set()
print([len(part) for part in futures.wait([blocked, named])], named.result())
named.add_done_callback(lambda future: print(future is named))
