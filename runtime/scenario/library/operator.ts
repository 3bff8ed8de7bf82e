export const OPERATOR = `
from builtins import abs
from _portwright import operators

globals().update(operators)
globals().update({f"__{name.rstrip('_')}__": function for name, function in {**operators, "abs": abs}.items()})
del operators

def iconcat(a, b, /): return iadd(a, b)
def call(obj, /, *args, **keywords): return obj(*args, **keywords)
def countOf(a, b, /): return len([item for item in a if item is b or item == b])

def indexOf(a, b, /):
    for position, item in enumerate(a):
        if item is b or item == b:
            return position
    raise ValueError("sequence.index(x): x not in sequence")

class itemgetter:
    def __init__(self, item, /, *items):
        self._keys = (item, *items)

    def __call__(self, obj, /):
        found = tuple([obj[key] for key in self._keys])
        return found if len(found) > 1 else found[0]

    def __repr__(self):
        return f"operator.itemgetter({', '.join(map(repr, self._keys))})"

class attrgetter:
    def __init__(self, attr, /, *attrs):
        self._paths = [path.split(".") for path in (attr, *attrs)]

    def __call__(self, obj, /):
        found = tuple([_follow(obj, path) for path in self._paths])
        return found if len(found) > 1 else found[0]

def _follow(obj, path):
    for name in path:
        obj = getattr(obj, name)
    return obj

class methodcaller:
    def __init__(self, name, /, *args, **keywords):
        self._name, self._args, self._keywords = name, args, keywords

    def __call__(self, obj, /):
        return getattr(obj, self._name)(*self._args, **self._keywords)
`;
