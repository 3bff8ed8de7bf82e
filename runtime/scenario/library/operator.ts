export const OPERATOR = `
from builtins import abs
from _portwright import operators

globals().update(operators)
del operators

class itemgetter:
    def __init__(self, item, /, *items):
        self._keys = (item, *items)

    def __call__(self, obj, /):
        found = tuple([obj[key] for key in self._keys])
        return found if len(found) > 1 else found[0]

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
