/** Loggers, levels and streams. */
export const LOGGING = String.raw`
import sys as _sys
from _portwright import format_exception as _format_exception, unsupported as _unsupported

_LEVELS = dict(NOTSET=0, DEBUG=10, INFO=20, WARNING=30, ERROR=40, CRITICAL=50)
globals().update(_LEVELS)
_loggers = {}

def getLevelName(level):
    return _LEVELS.get(level, {number: name for name, number in _LEVELS.items()}.get(level, f"Level {level}"))

class _Fields(dict):
    def __missing__(self, name):
        _unsupported(f"the field {name} of a log record")

class LogRecord:
    def __init__(self, name, level, msg, args, exc_info):
        self.name, self.levelno, self.levelname, self.msg, self.args, self.exc_info = name, level, getLevelName(level), msg, args, exc_info

    def getMessage(self):
        return str(self.msg) % self.args if self.args else str(self.msg)

class Formatter:
    def __init__(self, fmt=None):
        self._fmt = fmt or "%(message)s"

    def format(self, record):
        record.message = record.getMessage()
        details = "\n" + _format_exception(record.exc_info[1])[:-1] if record.exc_info else ""
        return self._fmt % _Fields(vars(record)) + details

class _Leveled:
    def setLevel(self, level):
        self.level = _LEVELS.get(level, level)

class Handler(_Leveled):
    def __init__(self, level=0):
        self.formatter = None
        self.setLevel(level)

    def setFormatter(self, fmt): self.formatter = fmt
    def format(self, record): return (self.formatter or Formatter()).format(record)

class NullHandler(Handler):
    def emit(self, record): pass

class StreamHandler(Handler):
    def __init__(self, stream=None):
        super().__init__()
        self.stream = stream or _sys.stderr

    def emit(self, record):
        self.stream.write(self.format(record) + "\n")

class Logger(_Leveled):
    def __init__(self, name, level=0):
        self.name, self.level, self.handlers, self.propagate = name, level, [], True

    parent = property(lambda self: None if self is root else getLogger(self.name.rpartition(".")[0]))
    def getEffectiveLevel(self): return self.level or (self.parent.getEffectiveLevel() if self.parent else 0)
    def isEnabledFor(self, level): return level >= self.getEffectiveLevel()
    def addHandler(self, hdlr): self.handlers += [hdlr] * (hdlr not in self.handlers)
    def removeHandler(self, hdlr): self.handlers = [each for each in self.handlers if each is not hdlr]
    def _handlers(self): return self.handlers + (self.parent._handlers() if self.propagate and self.parent else [])
    def exception(self, msg, *args): self.log(ERROR, msg, *args, exc_info=True)

    def log(self, level, msg, *args, exc_info=None):
        if self.isEnabledFor(level):
            error = exc_info if isinstance(exc_info, BaseException) else exc_info and _sys.exc_info()[1]
            record = LogRecord(self.name, level, msg, args, error and (type(error), error, error.__traceback__))
            for handler in self._handlers() or [StreamHandler()] * (level >= WARNING):
                if level >= handler.level:
                    handler.emit(record)

root = Logger("root", WARNING)

def getLogger(name=None):
    return root if name in (None, "", "root") else _loggers.setdefault(name, Logger(name))

def basicConfig(*, stream=None, level=None, format="%(levelname)s:%(name)s:%(message)s", force=False):
    if force or not root.handlers:
        root.handlers = [StreamHandler(stream)]
        root.handlers[0].setFormatter(Formatter(format))
        root.setLevel(root.level if level is None else level)

for _name, _level in list(_LEVELS.items())[1:]:
    setattr(Logger, _name.lower(), lambda self, *args, _level=_level, **options: self.log(_level, *args, **options))
for _name in "debug info warning error critical exception log".split():
    globals()[_name] = lambda *args, _name=_name, **options: basicConfig() or getattr(root, _name)(*args, **options)
`;
