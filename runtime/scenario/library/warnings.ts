export const WARNINGS = String.raw`
import sys
from _portwright import caller

filters = [("default", None, DeprecationWarning, "__main__", 0)] + [
    ("ignore", None, category, None, 0)
    for category in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)
]
_shown = set()
_log = None

class WarningMessage:
    def __init__(self, message, category, filename, lineno):
        self.message, self.category, self.filename, self.lineno = message, category, filename, lineno
        self.file = self.line = self.source = None

def _add_filter(entry, append):
    if entry[0] not in ("error", "ignore", "always", "default", "module", "once"):
        raise AssertionError(f"invalid action: {entry[0]!r}")
    filters.insert(len(filters) if append else 0, entry)
    _shown.clear()

def simplefilter(action, category=Warning, lineno=0, append=False):
    _add_filter((action, None, category, None, lineno), append)

def filterwarnings(action, message="", category=Warning, module="", lineno=0, append=False):
    import re
    message = re.compile(message, re.I) if message else None
    _add_filter((action, message, category, re.compile(module) if module else None, lineno), append)

def resetwarnings():
    filters.clear()
    _shown.clear()

def _matches(pattern, text):
    return pattern is None or (pattern == text if isinstance(pattern, str) else pattern.match(text))

def showwarning(message, category, filename, lineno, file=None, line=None):
    (file or sys.stderr).write(formatwarning(message, category, filename, lineno, line))

def formatwarning(message, category, filename, lineno, line=None):
    return f"{filename}:{lineno}: {category.__name__}: {message}\n" + (f"  {line.strip()}\n" if line else "")

def warn_explicit(message, category, filename, lineno, module=None, registry=None):
    warn(message, category, _place=(filename, lineno, {"__name__": module or filename.removesuffix(".py")}))

def warn(message, category=None, stacklevel=1, source=None, *, _place=None):
    category = type(message) if isinstance(message, Warning) else category or UserWarning
    if not (isinstance(category, type) and issubclass(category, Warning)):
        raise TypeError(f"category must be a Warning subclass, not '{type(category).__name__}'")
    warning = message if isinstance(message, Warning) else category(message)
    filename, lineno, names = _place or caller(max(stacklevel, 1))
    text, module = str(warning), names.get("__name__", "<string>")
    for action, wanted_text, wanted_category, wanted_module, wanted_line in filters:
        if issubclass(category, wanted_category) and wanted_line in (0, lineno):
            if _matches(wanted_text, text) and _matches(wanted_module, module):
                break
    else:
        action = "default"
    if action == "error":
        try:
            raise warning
        finally:
            del warning, message  # its traceback holds this frame
    key = (text, category, action != "once" and module, action == "default" and lineno)
    if action == "ignore" or (action != "always" and key in _shown and (_place is None or action == "once")):
        return
    if _place is None or action == "once":  # a place that C gives has no registry
        _shown.add(key)
    if _log is None:
        showwarning(warning, category, filename, lineno)
    else:
        _log.append(WarningMessage(warning, category, filename, lineno))

class catch_warnings:
    def __init__(self, *, record=False, module=None, action=None, category=Warning, lineno=0, append=False):
        self._record = record
        self._filter = action and (action, category, lineno, append)

    def __enter__(self):
        global filters, _log
        self._saved = filters, _log, showwarning
        filters = filters[:]
        _shown.clear()
        if self._filter:
            simplefilter(*self._filter)
        if self._record:
            _log = []
            return _log

    def __exit__(self, *failure):
        global filters, _log, showwarning
        filters, _log, showwarning = self._saved
        _shown.clear()
`;
