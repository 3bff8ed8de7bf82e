/** The library's own frames are left out, since CPython's would have other lines. */
export const TRACEBACK = String.raw`
import sys as _sys
from _portwright import format_exception as _format, source_line as _source_line, summarise as _summarise

class FrameSummary:
    def __init__(self, filename, lineno, name, *, line=None):
        self.filename, self.lineno, self.name, self.line = filename, lineno, name, line

    def __getitem__(self, at): return (self.filename, self.lineno, self.name, self.line)[at]
    def __len__(self): return 4
    def __repr__(self): return f"<FrameSummary file {self.filename}, line {self.lineno} in {self.name}>"

class StackSummary(list):
    def format(self):
        return [f'  File "{file}", line {number}, in {name}\n' + (f"    {line}\n" if line else "") for file, number, name, line in self]

def walk_tb(tb):
    while tb is not None:
        yield tb.tb_frame, tb.tb_lineno
        tb = tb.tb_next

def walk_stack(f):
    while f is not None:
        yield f, f.f_lineno
        f = f.f_back

def _extract(places, limit):
    found = [FrameSummary(frame.f_code.co_filename, at, frame.f_code.co_name, line=_source_line(frame, at)) for frame, at in places]
    found = [each for each in found if each.line is not None]
    return StackSummary(found if limit is None else found[:limit] if limit >= 0 else found[limit:])

def extract_tb(tb, limit=None): return _extract(walk_tb(tb), limit)
def extract_stack(f=None, limit=None): return StackSummary(_extract(walk_stack(f or _sys._getframe()), limit)[::-1])
def format_list(extracted_list): return StackSummary(extracted_list).format()
def format_tb(tb, limit=None): return extract_tb(tb, limit).format()
def format_stack(f=None, limit=None): return extract_stack(f, limit).format()
def print_tb(tb, limit=None, file=None): (file or _sys.stderr).writelines(format_tb(tb, limit))
def print_stack(f=None, limit=None, file=None): (file or _sys.stderr).writelines(format_stack(f, limit))
def format_exc(): return "".join(format_exception(_sys.exc_info()[1]))
def print_exc(*, file=None): (file or _sys.stderr).write(format_exc())
def print_exception(exc, /, value=None, tb=None, *, file=None): (file or _sys.stderr).write("".join(format_exception(exc, value)))

def format_exception(exc, /, value=None, tb=None):
    error, pieces = exc if value is None else value, []
    for line in ("NoneType: None\n" if error is None else _format(error)).splitlines(True):
        pieces.append(pieces.pop() + line if line.startswith("    ") and pieces and pieces[-1].startswith("  File") else line)
    return pieces

def format_exception_only(exc, /, value=None):
    return _summarise(exc if value is None else value).splitlines(True)

def clear_frames(tb):
    for frame, _ in walk_tb(tb):
        try:
            frame.clear()
        except RuntimeError:
            pass

class TracebackException:
    def __init__(self, exc_type, exc_value, exc_traceback):
        self.exc_type, self.stack, self._text = exc_type, extract_tb(exc_traceback), str(exc_value)
        self._whole, self._summary = format_exception(exc_value), format_exception_only(exc_value)

    from_exception = classmethod(lambda cls, exc: cls(type(exc), exc, exc.__traceback__))
    def format(self): return iter(self._whole)
    def format_exception_only(self): return iter(self._summary)
    def __str__(self): return self._text
`;
