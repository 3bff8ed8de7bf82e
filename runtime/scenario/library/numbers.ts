export const NUMBERS = `
from abc import ABCMeta
from _portwright import unsupported as _unsupported

class Number(metaclass=ABCMeta):
    __slots__ = ()
    __hash__ = None

class Complex(Number):
    __slots__ = ()

class Real(Complex):
    __slots__ = ()

class Rational(Real):
    __slots__ = ()

class Integral(Rational):
    __slots__ = ()

def _refuse(cls, *args, **keywords):
    _unsupported("calling or deriving from numbers.Complex and its subclasses")

Complex.__new__ = staticmethod(_refuse)
Complex.__init_subclass__ = classmethod(_refuse)
Complex.register(complex)
Real.register(float)
Integral.register(int)
`;
