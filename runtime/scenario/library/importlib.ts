export const IMPORTLIB = `
import sys as _sys
from _portwright import execute_module as _execute_module, unsupported as _unsupported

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
    if not isinstance(module, type(_sys)) or spec is None or spec.origin.startswith("<"):
        _unsupported("importlib.reload of anything but your own module")
    if _sys.modules.get(spec.name) is not module:
        raise ImportError(f"module {spec.name} not in sys.modules")
    # CPython does not execute an extension module twice.
    if not spec.origin.endswith(".so"):
        _execute_module(spec.name, module)
    return module

def invalidate_caches():
    pass
`;

export const IMPORTLIB_UTIL = `
import sys as _sys
from importlib.machinery import ExtensionFileLoader as _Loader
from types import SimpleNamespace as _Namespace
from _portwright import locate_module as _locate, unsupported as _unsupported

def find_spec(name, package=None):
    if name in _sys.modules and getattr(_sys.modules[name], "__spec__", None):
        origin = _sys.modules[name].__spec__.origin
    elif (origin := _locate(name)) is None:
        return None
    return _Namespace(name=name, origin=origin, parent=name.rpartition(".")[0], loader=_Loader(name, origin) if origin.endswith(".so") else None, submodule_search_locations=None)

def spec_from_file_location(name, location):
    if not str(location).endswith(".so") or not (_locate(name) or "").endswith(".so"):
        _unsupported("loading anything but the extension from its file")
    return find_spec(name)

def module_from_spec(spec):
    if not spec.origin.endswith(".so"):
        _unsupported("importlib.util.module_from_spec of anything but the extension")
    older = _sys.modules.pop(spec.name, None)
    try:
        __import__(spec.name)
        return _sys.modules.pop(spec.name)
    finally:
        if older is not None:
            _sys.modules[spec.name] = older
`;

export const IMPORTLIB_MACHINERY = `
import sys as _sys

class ExtensionFileLoader:
    def __init__(self, name, path):
        self.name, self.path = name, path

    def exec_module(self, module):
        """Loading is one step here: the module was executed as it was made."""

SOURCE_SUFFIXES = [".py"]
EXTENSION_SUFFIXES = [f".{_sys.implementation.cache_tag}{_sys.abiflags}-x86_64-linux-gnu.so", ".abi3.so", ".so"]
`;
