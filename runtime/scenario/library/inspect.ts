export const INSPECT = String.raw`
import sys as _sys
from _portwright import is_from_user as _is_from_user, types as _types, unsupported as _unsupported

CO_OPTIMIZED, CO_NEWLOCALS, CO_VARARGS, CO_VARKEYWORDS, CO_NESTED = 1, 2, 4, 8, 16
CO_GENERATOR, CO_NOFREE, CO_COROUTINE, CO_ITERABLE_COROUTINE, CO_ASYNC_GENERATOR = 32, 64, 128, 256, 512
GEN_CREATED, GEN_RUNNING, GEN_SUSPENDED, GEN_CLOSED = "GEN_CREATED", "GEN_RUNNING", "GEN_SUSPENDED", "GEN_CLOSED"

def _test(cls):
    return lambda object: isinstance(object, cls)

def _has_flag(flag):
    def test(obj):
        obj = obj.__func__ if ismethod(obj) else obj
        return isfunction(obj) and bool(obj.__code__.co_flags & flag)
    return test

isclass, isbuiltin, isasyncgen = _test(type), _test(_types["BuiltinFunctionType"]), _test(_types["AsyncGeneratorType"])
for _name in "Code Coroutine Frame Function Generator GetSetDescriptor MemberDescriptor Method MethodWrapper Module Traceback".split():
    globals()["is" + _name.lower()] = _test(_types[_name + "Type"])
isgeneratorfunction, iscoroutinefunction, isasyncgenfunction = map(_has_flag, (CO_GENERATOR, CO_COROUTINE, CO_ASYNC_GENERATOR))

def isawaitable(object): return hasattr(type(object), "__await__")
def isabstract(object): return isclass(object) and bool(getattr(object, "__abstractmethods__", ()))
def isdatadescriptor(object): return not isclass(object) and (hasattr(type(object), "__set__") or hasattr(type(object), "__delete__"))
def isroutine(object): return isbuiltin(object) or isfunction(object) or ismethod(object) or ismethoddescriptor(object) or ismethodwrapper(object)
def getmro(cls): return cls.__mro__
def currentframe(): return _sys._getframe(1)
def getmodule(object): return object if ismodule(object) else _sys.modules.get(getattr(object, "__module__", None))

def ismethoddescriptor(object):
    is_other = isclass(object) or ismethod(object) or isfunction(object)
    return not is_other and hasattr(type(object), "__get__") and not hasattr(type(object), "__set__")

def getgeneratorstate(generator):
    if generator.gi_running or generator.gi_suspended:
        return GEN_RUNNING if generator.gi_running else GEN_SUSPENDED
    return GEN_CLOSED if generator.gi_frame is None else GEN_CREATED

def getmembers(object, predicate=None):
    members = [(name, getattr(object, name, _empty)) for name in dir(object)]
    return [(name, value) for name, value in members if value is not _empty and (predicate is None or predicate(value))]

def getattr_static(obj, attr, *default):
    owners = [*obj.__mro__, *type(obj).__mro__] if isclass(obj) else type(obj).__mro__
    found = [vars(owner)[attr] for owner in owners if attr in vars(owner)]
    if not isclass(obj) and attr in getattr(obj, "__dict__", ()) and not (found and isdatadescriptor(found[0])):
        return vars(obj)[attr]
    if not found and not default:
        raise AttributeError(attr)
    return (found or default)[0]

def unwrap(func):
    while hasattr(func, "__wrapped__"):
        func = func.__wrapped__
    return func

def cleandoc(doc):
    from textwrap import dedent
    first, _, rest = doc.expandtabs().partition("\n")
    return (first.lstrip() + "\n" + dedent(rest)).strip("\n")

def getdoc(object):
    owners = object.__mro__[:-1] if isclass(object) else [object]
    return next((cleandoc(owner.__doc__) for owner in owners if isinstance(owner.__doc__, str)), None)

class _empty:
    pass

class _ParameterKind(int):
    name = property(lambda self: _KINDS[self])
    value = property(int)
    def __str__(self): return self.name
    def __repr__(self): return f"<_ParameterKind.{self.name}: {self.value}>"

_KINDS = "POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL", "KEYWORD_ONLY", "VAR_KEYWORD"
_ONLY, _EITHER, _REST, _NAMED, _REST_NAMED = map(_ParameterKind, range(5))

def _show_annotation(annotation):
    if type(annotation) is _types["GenericAlias"] or not isclass(annotation):
        return repr(annotation).replace("typing.", "")
    return f"{annotation.__module__}.{annotation.__qualname__}".removeprefix("builtins.")

class Parameter:
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = _ONLY, _EITHER, _REST, _NAMED, _REST_NAMED
    empty = _empty

    def __init__(self, name, kind, *, default=_empty, annotation=_empty):
        self.name, self.kind, self.default, self.annotation = name, kind, default, annotation

    def replace(self, **changes): return Parameter(**vars(self) | changes)
    def __eq__(self, other): return vars(self) == vars(other) if isinstance(other, Parameter) else NotImplemented
    def __repr__(self): return f'<Parameter "{self}">'

    def __str__(self):
        text = {_REST: "*", _REST_NAMED: "**"}.get(self.kind, "") + self.name
        if self.annotation is not _empty:
            text += ": " + _show_annotation(self.annotation)
        return text if self.default is _empty else text + ("=" if self.annotation is _empty else " = ") + repr(self.default)

class BoundArguments:
    def __init__(self, signature, arguments):
        self.signature, self.arguments = signature, arguments

    def apply_defaults(self):
        fallback = lambda each: {_REST: (), _REST_NAMED: {}}.get(each.kind, each.default)
        self.arguments = {name: self.arguments.get(name, fallback(each)) for name, each in self.signature.parameters.items()}

    def __repr__(self):
        return f"<BoundArguments ({', '.join([f'{name}={value!r}' for name, value in self.arguments.items()])})>"

    def __getattr__(self, name):
        _unsupported("inspect.BoundArguments." + name)

class Signature:
    empty = _empty

    def __init__(self, parameters=None, *, return_annotation=_empty):
        from collections import OrderedDict
        self.parameters = _types["MappingProxyType"](OrderedDict([(each.name, each) for each in parameters or ()]))
        self.return_annotation = return_annotation

    def __eq__(self, other): return str(self) == str(other) if isinstance(other, Signature) else NotImplemented
    def __repr__(self): return f"<Signature {self}>"

    def __str__(self):
        kinds, parts = [each.kind for each in self.parameters.values()], list(map(str, self.parameters.values()))
        if _NAMED in kinds and _REST not in kinds:
            parts.insert(kinds.index(_NAMED), "*")
        if _ONLY in kinds:
            parts.insert(kinds.count(_ONLY), "/")
        returns = "" if self.return_annotation is _empty else " -> " + _show_annotation(self.return_annotation)
        return f"({', '.join(parts)}){returns}"

    def bind(self, /, *args, **keywords):
        bound = {}
        for name, each in self.parameters.items():
            if each.kind == _REST and args:
                bound[name], args = args, ()
            elif each.kind == _REST_NAMED and keywords:
                bound[name], keywords = keywords, {}
            elif each.kind <= _EITHER and args:
                if each.kind == _EITHER and name in keywords:
                    raise TypeError(f"multiple values for argument {name!r}")
                bound[name], args = args[0], args[1:]
            elif each.kind in (_EITHER, _NAMED) and name in keywords:
                bound[name] = keywords.pop(name)
            elif each.default is _empty and each.kind not in (_REST, _REST_NAMED) and not args:
                raise TypeError(f"missing a required argument: {name!r}")
        if args or keywords:
            raise TypeError("too many positional arguments" if args else f"got an unexpected keyword argument {next(iter(keywords))!r}")
        return BoundArguments(self, bound)

def _of_function(function):
    code, notes = function.__code__, function.__annotations__
    count, named, defaults = code.co_argcount, code.co_kwonlyargcount, function.__defaults__ or ()
    kinds = [_ONLY] * code.co_posonlyargcount + [_EITHER] * (count - code.co_posonlyargcount) + [_NAMED] * named
    kinds += [_REST] * bool(code.co_flags & CO_VARARGS) + [_REST_NAMED] * bool(code.co_flags & CO_VARKEYWORDS)
    values = dict(zip(code.co_varnames[count - len(defaults) :], defaults)) | (function.__kwdefaults__ or {})
    found = [Parameter(name, kind, default=values.get(name, _empty), annotation=notes.get(name, _empty)) for name, kind in zip(code.co_varnames, kinds)]
    return Signature(sorted(found, key=lambda each: each.kind), return_annotation=notes.get("return", _empty))

def _without_first(whole):
    found = list(whole.parameters.values())
    return Signature(found[bool(found) and found[0].kind != _REST :], return_annotation=whole.return_annotation)

def _of_text(obj, text):
    module = _sys.modules.get(getattr(obj, "__module__", None))
    names = {"sys": _sys, **(vars(module) if module else {})}
    try:
        exec(f"def _stand_in{text.replace('$', '', 1)}: pass", names)
    except (SyntaxError, NameError):
        raise ValueError(f"{obj!r} builtin has invalid signature") from None
    found = _of_function(names.pop("_stand_in"))
    if not text.startswith("($"):
        return found
    if getattr(obj, "__self__", None) is not None:
        return _without_first(found)
    first, *others = found.parameters.values()
    return Signature([first.replace(kind=_ONLY), *others])

def _refuse_if_builtin(obj):
    owner = getattr(obj, "__objclass__", None) or getattr(obj, "__self__", None)
    owner = obj if owner is None else owner if isclass(owner) or ismodule(owner) else type(owner)
    if isinstance(obj, (_types["WrapperDescriptorType"], _types["MethodWrapperType"])) or not _is_from_user(owner):
        _unsupported(f"the signature of {obj!r}")

def signature(obj, *, follow_wrapped=True):
    if not callable(obj):
        raise TypeError(f"{obj!r} is not a callable object")
    if ismethod(obj):
        return _without_first(signature(obj.__func__))
    obj = unwrap(obj) if follow_wrapped else obj
    if getattr(obj, "__signature__", None) is not None:
        return obj.__signature__
    if isfunction(obj) and _is_from_user(obj):
        return _of_function(obj)
    own = [type(obj).__call__, obj.__new__, obj.__init__] if isclass(obj) else [type(obj).__call__]
    for method in filter(isfunction, own):
        return _without_first(signature(method))
    for owner in obj.__mro__[:-1] if isclass(obj) else [obj]:
        if getattr(owner, "__text_signature__", None):
            return _of_text(obj, owner.__text_signature__)
    _refuse_if_builtin(obj)
    if isclass(obj) and obj.__init__ is object.__init__ and obj.__new__ is object.__new__:
        return Signature()
    if not isclass(obj) and not isroutine(obj):
        _unsupported(f"the signature of {obj!r}")
    raise ValueError(f"no signature found for builtin {'type ' * isclass(obj)}{obj!r}")
`;
