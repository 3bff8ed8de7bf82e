export const IMPORTLIB = `
import sys as _sys

def import_module(name, package=None):
    relative = name.lstrip(".")
    if relative != name:
        if not package:
            raise TypeError(f"the 'package' argument is required to perform a relative import for {name!r}")
        return __import__(relative, {"__package__": package}, None, ["__name__"], len(name) - len(relative))
    __import__(name)
    return _sys.modules[name]

def invalidate_caches():
    pass
`;
