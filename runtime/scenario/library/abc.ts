export const ABC = `
from _portwright import WeakRef

def abstractmethod(function):
    function.__isabstractmethod__ = True
    return function

_registrations = 0

def get_cache_token():
    return _registrations

class ABCMeta(type):
    def __new__(meta, name, bases, namespace, /, **keywords):
        cls = super().__new__(meta, name, bases, namespace, **keywords)
        names = set(namespace)
        for base in bases:
            names.update(getattr(base, "__abstractmethods__", ()))
        cls.__abstractmethods__ = frozenset(
            [each for each in names if getattr(getattr(cls, each, None), "__isabstractmethod__", False)]
        )
        cls._abc_registered, cls._abc_verdicts = [], {}
        return cls

    def register(cls, subclass):
        global _registrations
        if not isinstance(subclass, type):
            raise TypeError("Can only register classes")
        _registrations += 1
        cls._abc_registered.append(WeakRef(subclass))
        return subclass

    def __instancecheck__(cls, instance):
        claimed = getattr(instance, "__class__", None)
        return cls.__subclasscheck__(type(instance)) or isinstance(claimed, type) and claimed is not type(instance) and cls.__subclasscheck__(claimed)

    def __subclasscheck__(cls, subclass):
        if not isinstance(subclass, type):
            raise TypeError("issubclass() arg 1 must be a class")
        # A dead class's address may be used again, and a later registration may turn a no into a yes.
        known, verdict, token = cls._abc_verdicts.get(id(subclass), (None, False, None))
        if known is None or known() is not subclass or not verdict and token != _registrations:
            verdict = ABCMeta._judge(cls, subclass)
            cls._abc_verdicts[id(subclass)] = WeakRef(subclass), verdict, _registrations
        return verdict

    def _judge(cls, subclass):
        verdict = cls.__subclasshook__(subclass)
        if verdict is not NotImplemented:
            return verdict
        if cls in subclass.__mro__:
            return True
        for other in [ref() for ref in cls._abc_registered] + type.__subclasses__(cls):
            if other is not None and issubclass(subclass, other):
                return True
        return False

class ABC(metaclass=ABCMeta):
    __slots__ = ()
`;
