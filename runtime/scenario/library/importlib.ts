export const IMPORTLIB = `
import sys as _sys
from _portwright import unsupported as _unsupported

def import_module(name, package=None):
    relative = name.lstrip(".")
    if relative != name:
        if not package:
            raise TypeError(f"the 'package' argument is required to perform a relative import for {name!r}")
        return __import__(relative, {"__package__": package}, None, ["__name__"], len(name) - len(relative))
    __import__(name)
    return _sys.modules[name]

def reload(module):
    spec = getattr(module, "__spec__", None)
    if not isinstance(module, type(_sys)) or spec is None or not spec.origin.endswith(".so"):
        _unsupported("importlib.reload of anything but an extension module")
    if _sys.modules.get(spec.name) is not module:
        raise ImportError(f"module {spec.name} not in sys.modules")
    # CPython does not execute an extension module twice.
    return module

def invalidate_caches():
    pass
`;
