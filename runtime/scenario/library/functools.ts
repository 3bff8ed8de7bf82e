export const FUNCTOOLS = `
WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__")
WRAPPER_UPDATES = ("__dict__",)

def update_wrapper(wrapper, wrapped, assigned=WRAPPER_ASSIGNMENTS, updated=WRAPPER_UPDATES):
    for name in assigned:
        if hasattr(wrapped, name):
            setattr(wrapper, name, getattr(wrapped, name))
    for name in updated:
        getattr(wrapper, name).update(getattr(wrapped, name, {}))
    wrapper.__wrapped__ = wrapped
    return wrapper

def wraps(wrapped, assigned=WRAPPER_ASSIGNMENTS, updated=WRAPPER_UPDATES):
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned, updated)

class partial:
    __slots__ = ("func", "args", "keywords", "__dict__", "__weakref__")

    def __init__(self, func, /, *args, **keywords):
        if not callable(func):
            raise TypeError("the first argument must be callable")
        if type(func) is partial:
            func, args, keywords = func.func, func.args + args, {**func.keywords, **keywords}
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args, **keywords):
        return self.func(*self.args, *args, **{**self.keywords, **keywords})

    def __reduce__(self):
        return type(self), (self.func,), (self.args, self.keywords)

    def __setstate__(self, state):
        self.args, self.keywords = state

    def __repr__(self):
        shown = [repr(self.func), *map(repr, self.args), *[f"{name}={value!r}" for name, value in self.keywords.items()]]
        return f"functools.partial({', '.join(shown)})"

def reduce(function, iterable, /, *initial):
    items = iter(iterable)
    for total in initial or items:
        for item in items:
            total = function(total, item)
        return total
    raise TypeError("reduce() of empty iterable with no initial value")

def cmp_to_key(mycmp):
    class KeyWrapper:
        def __init__(self, obj):
            self.obj = obj

        def __lt__(self, other):
            return mycmp(self.obj, other.obj) < 0

        def __gt__(self, other):
            return mycmp(self.obj, other.obj) > 0

        def __eq__(self, other):
            return mycmp(self.obj, other.obj) == 0
    return KeyWrapper

def total_ordering(cls):
    meanings = {"__lt__": (-1,), "__le__": (-1, 0), "__gt__": (1,), "__ge__": (0, 1)}
    given = [name for name in meanings if getattr(cls, name) is not getattr(object, name)]
    if not given:
        raise ValueError("must define at least one ordering operation: < > <= >=")

    def derive(wanted):
        def compare(self, other):
            holds = getattr(type(self), given[0])(self, other)
            if holds is NotImplemented:
                return holds
            signs = [sign for sign in (-1, 0, 1) if (sign in meanings[given[0]]) == bool(holds)]
            return (0 if 0 in signs and self == other else sum(signs)) in wanted
        return compare

    for name, wanted in meanings.items():
        if name not in given:
            setattr(cls, name, derive(wanted))
    return cls

def lru_cache(maxsize=128, typed=False):
    if callable(maxsize):
        return lru_cache()(maxsize)

    def decorate(function):
        results = {}
        counts = [0, 0]

        def cached(*args, **keywords):
            key = (args, tuple(keywords.items()), typed and tuple(map(type, [*args, *keywords.values()])))
            known = key in results
            counts[not known] += 1
            result = results[key] = results.pop(key) if known else function(*args, **keywords)
            if maxsize is not None and len(results) > maxsize:
                del results[next(iter(results))]
            return result

        def cache_clear():
            results.clear()
            counts[:] = [0, 0]

        def cache_info():
            from collections import namedtuple
            return namedtuple("CacheInfo", "hits misses maxsize currsize")(*counts, maxsize, len(results))

        cached.cache_clear, cached.cache_info = cache_clear, cache_info
        cached.cache_parameters = lambda: {"maxsize": maxsize, "typed": typed}
        return update_wrapper(cached, function)
    return decorate

def cache(function, /):
    return lru_cache(None)(function)

class cached_property:
    def __init__(self, func):
        self.func = func

    def __set_name__(self, owner, name):
        self.attrname = name

    def __get__(self, instance, owner=None):
        return self if instance is None else instance.__dict__.setdefault(self.attrname, self.func(instance))

class partialmethod:
    def __init__(self, func, /, *args, **keywords):
        self.func, self.args, self.keywords = func, args, keywords

    def __get__(self, instance, owner=None):
        if instance is None:
            return lambda instance, *args, **keywords: self.__get__(instance, owner)(*args, **keywords)
        bound = self.func.__get__(instance, owner) if hasattr(self.func, "__get__") else partial(self.func, instance)
        return partial(bound, *self.args, **self.keywords)

def singledispatch(func):
    registry = {object: func}

    def dispatch(cls):
        # An abstract class that is not in the MRO ranks after those that are, and before object.
        ranked = [*cls.__mro__[:-1], *[each for each in registry if each is not object and issubclass(cls, each)], object]
        return next(registry[each] for each in ranked if each in registry)

    def register(cls, func=None):
        if func is None and isinstance(cls, type):
            return partial(register, cls)
        if func is None:
            from typing import get_type_hints
            func, cls = cls, next(iter(get_type_hints(cls).values()))
        registry.update(dict.fromkeys(getattr(cls, "__args__", [cls]), func))
        return func

    chooser = wraps(func)(lambda *args, **keywords: dispatch(args[0].__class__)(*args, **keywords))
    chooser.register, chooser.dispatch, chooser.registry = register, dispatch, registry
    return chooser
`;
