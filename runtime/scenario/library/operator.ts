export const OPERATOR = `
from builtins import abs
from _portwright import operators

globals().update(operators)
del operators

def truth(a, /):
    return bool(a)

def not_(a, /):
    return not a

def is_(a, b, /):
    return a is b

def is_not(a, b, /):
    return a is not b

def contains(a, b, /):
    return b in a

def getitem(a, b, /):
    return a[b]

def setitem(a, b, c, /):
    a[b] = c

def delitem(a, b, /):
    del a[b]

def _getter(get, keys):
    return lambda obj: get(obj, keys[0]) if len(keys) == 1 else tuple([get(obj, key) for key in keys])

def _follow(obj, path):
    for name in path.split("."):
        obj = getattr(obj, name)
    return obj

def itemgetter(item, /, *items):
    return _getter(getitem, (item, *items))

def attrgetter(attr, /, *attrs):
    return _getter(_follow, (attr, *attrs))

def methodcaller(name, /, *args, **keywords):
    return lambda obj: getattr(obj, name)(*args, **keywords)
`;
