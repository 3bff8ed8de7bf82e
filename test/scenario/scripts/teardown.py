import atexit
import string
import sys
from typing import Optional


class Probe:
    def __init__(self, name: str, tags: Optional[list[int]] = None) -> None:
        self.name = name

    def __del__(self):
        print("dies:", self.name, len(self.name))


class Failing:
    def __del__(self):
        raise KeyError("in __del__")


sys.unraisablehook = lambda report: print("unraisable", repr(report.exc_value), report.object.__name__)
Failing()
sys.unraisablehook = sys.__unraisablehook__
atexit.register(print, "first registered")
atexit.register(print, "last registered")
string.kept = Probe("in a module")
sys.kept = Probe("in sys")
own = Probe("a global")
print("end")
