/** What HPy's own packages offer to a test. */
export const HPY = `
__all__ = []
`;

export const HPY_DEBUG = String.raw`
from _portwright import open_handles as _open_handles

class HPyDebugError(Exception):
    __module__ = "hpy.debug.leakdetector"

class HPyLeakError(HPyDebugError):
    __module__ = "hpy.debug.leakdetector"

    def __init__(self, leaks):
        super().__init__()
        self.leaks = leaks

    def __str__(self):
        heading = f"{len(self.leaks)} unclosed handle{'s' * (len(self.leaks) != 1)}:"
        return heading + "".join([f"\n    {leak!r}" for leak in self.leaks])

class DebugHandle:
    is_closed = False

    def __init__(self, id, obj):
        self.id, self.obj = abs(id), obj

    def __repr__(self):
        return f"<DebugHandle {self.id:#x} for {self.obj!r}>"

class LeakDetector:
    _older = None

    def start(self):
        if self._older is not None:
            raise ValueError("LeakDetector already started")
        self._older = {handle for handle, _ in _open_handles()}

    def stop(self, *failure):
        if self._older is None:
            raise ValueError("LeakDetector not started yet")
        if leaks := [DebugHandle(*entry) for entry in _open_handles() if entry[0] not in self._older]:
            raise HPyLeakError(leaks)

    def __enter__(self):
        self.start()
        return self

    __exit__ = stop

def set_handle_stack_trace_limit(limit=None):
    """A finding always says where its handle was opened."""

disable_handle_stack_traces = set_handle_stack_trace_limit
`;

export const HPY_DEBUG_PYTEST = `
import pytest
from hpy.debug import LeakDetector

@pytest.fixture
def hpy_debug():
    with LeakDetector() as detector:
        yield detector
`;

export const HPY_DEVEL = `
__all__ = []
`;

export const HPY_ABI_TAG = `
HPY_ABI_VERSION = HPY_ABI_VERSION_MINOR = 0
HPY_ABI_TAG = "hpy0"
`;
