// Signals that the process sends to itself.
import { SIGNAL_NAMES } from "../../machine/signals";

export const SIGNAL = `
import _signal
import sys as _sys
from enum import IntEnum as _IntEnum

class Signals(_IntEnum):
${SIGNAL_NAMES.map((name, index) => `    ${name} = ${index + 1}`).join("\n")}

class Handlers(_IntEnum):
    SIG_DFL, SIG_IGN = 0, 1

globals().update({member.name: member for member in [*Signals, *Handlers]})
NSIG = 65

def default_int_handler(signalnum, frame, /):
    raise KeyboardInterrupt

_handlers = {SIGINT: default_int_handler, SIGPIPE: SIG_IGN, SIGXFSZ: SIG_IGN}

def getsignal(signalnum):
    if not 0 < signalnum < NSIG:
        raise ValueError("signal number out of range")
    return _handlers.get(signalnum, SIG_DFL)

def signal(signalnum, handler):
    threading = _sys.modules.get("threading")
    if threading and threading.current_thread() is not threading.main_thread():
        raise ValueError("signal only works in main thread of the main interpreter")
    previous = getsignal(signalnum)
    if not callable(handler) and not (isinstance(handler, int) and handler in (0, 1)):
        raise TypeError("signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object")
    if not _signal.install(signalnum, handler):
        raise OSError(22, "Invalid argument")
    _handlers[signalnum] = handler if callable(handler) else Handlers(handler)
    return previous

def raise_signal(signalnum, /):
    if not 0 <= signalnum < NSIG:
        raise OSError(22, "Invalid argument")
    if signalnum:
        _signal.send(signalnum)
`;
