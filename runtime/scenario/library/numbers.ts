export const NUMBERS = `
from abc import ABCMeta as _ABCMeta, abstractmethod as _abstract

def _requiring(names, properties=""):
    """Adds abstract methods. A name that starts with a plus sign is an operator, and brings its reflection."""
    def decorate(cls):
        special = [f"__{side}{name.lstrip('+')}__" for name in names.split() for side in ("", "r")[: 1 + (name[0] == "+")]]
        for name in special + properties.split():
            required = _abstract(lambda self, *args: _not_implemented())
            setattr(cls, name, required if name in special or name == "conjugate" else property(required))
        cls.__abstractmethods__ |= {*special, *properties.split()}
        return cls
    return decorate

def _not_implemented():
    raise NotImplementedError

class Number(metaclass=_ABCMeta):
    __slots__ = ()
    __hash__ = None

@_requiring("complex neg pos abs eq +add +mul +truediv +pow", "real imag conjugate")
class Complex(Number):
    __slots__ = ()
    def __bool__(self): return self != 0
    def __sub__(self, other): return self + -other
    def __rsub__(self, other): return -self + other

@_requiring("float trunc floor ceil round lt le +floordiv +mod")
class Real(Complex):
    __slots__ = ()
    real, imag = property(lambda self: +self), property(lambda self: 0)
    def conjugate(self): return +self
    def __complex__(self): return complex(float(self))
    def __divmod__(self, other): return self // other, self % other
    def __rdivmod__(self, other): return other // self, other % self

@_requiring("", "numerator denominator")
class Rational(Real):
    __slots__ = ()
    def __float__(self): return int(self.numerator) / int(self.denominator)

@_requiring("int invert +lshift +rshift +and +or +xor")
class Integral(Rational):
    __slots__ = ()
    numerator, denominator = property(lambda self: +self), property(lambda self: 1)
    def __index__(self): return int(self)
    def __float__(self): return float(int(self))

Complex.register(complex)
Real.register(float)
Integral.register(int)
`;
