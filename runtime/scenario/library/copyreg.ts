export const COPYREG = `
dispatch_table = {complex: lambda number: (complex, (number.real, number.imag))}

def constructor(object):
    if not callable(object):
        raise TypeError("constructors must be callable")

def pickle(ob_type, pickle_function, constructor_ob=None):
    if not callable(pickle_function):
        raise TypeError("reduction functions must be callable")
    dispatch_table[ob_type] = pickle_function

def __newobj__(cls, *args):
    return cls.__new__(cls, *args)

def __newobj_ex__(cls, args, kwargs):
    return cls.__new__(cls, *args, **kwargs)

def _slotnames(cls):
    found = []
    for owner in cls.__mro__:
        declared = vars(owner).get("__slots__", ())
        prefix = owner.__name__.lstrip("_")
        for name in [declared] if isinstance(declared, str) else declared:
            if name not in ("__dict__", "__weakref__"):
                found.append(f"_{prefix}{name}" if prefix and name[:2] == "__" != name[-2:] else name)
    return found

def _restore(made, state):
    """Applies the third item of a reduction."""
    if any("__setstate__" in vars(owner) for owner in type(made).__mro__):
        made.__setstate__(state)
        return
    attributes, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
    if attributes:
        made.__dict__.update(attributes)
    for name, value in (slots or {}).items():
        setattr(made, name, value)

def _reconstructor(cls, base, state):
    made = object.__new__(cls) if base is object else base.__new__(cls, state)
    if base is not object and base.__init__ is not object.__init__:
        base.__init__(made, state)
    return made

_HEAP_TYPE = 1 << 9

def _reduce_ex(self, protocol):
    """How protocols 0 and 1 save an object: as its nearest base that is written in C, and its attributes."""
    cls = type(self)
    base = next(each for each in cls.__mro__ if not each.__flags__ & _HEAP_TYPE or getattr(each.__new__, "__self__", None) is each)
    if base is cls and base is not object:
        raise TypeError(f"cannot pickle {cls.__name__!r} object")
    has_own_state = any("__getstate__" in vars(owner) for owner in cls.__mro__[:-1])
    if getattr(self, "__slots__", None) and not has_own_state:
        raise TypeError("a class that defines __slots__ without defining __getstate__ cannot be pickled")
    state = self.__getstate__() if has_own_state else getattr(self, "__dict__", None)
    return (_reconstructor, (cls, base, None if base is object else base(self))) + (state,) * bool(state)
`;
