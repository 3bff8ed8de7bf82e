export const FRACTIONS = `
import math as _math
import numbers as _numbers
import operator as _operator
from _portwright import unsupported as _unsupported

_HASH_MODULUS = 2**61 - 1

def _parse(text):
    top, slash, bottom = text.strip().partition("/")
    whole, point, decimals = top.partition(".")
    digits = (whole[1:] if whole[:1] in "+-" else whole) + decimals
    if not digits.isdigit() or slash and (point or not bottom.isdigit()):
        _unsupported(f"Fraction({text!r})")
    return int(whole + decimals), int(bottom) if slash else 10 ** len(decimals)

def _arithmetic(name, exact):
    inexact = getattr(_operator, name, divmod)

    def apply(a, b):
        if isinstance(a, (int, Fraction)) and isinstance(b, (int, Fraction)):
            return exact(a.numerator, a.denominator, b.numerator, b.denominator)
        if isinstance(a, (float, complex)):
            return inexact(a, float(b))
        return inexact(float(a), b) if isinstance(b, (float, complex)) else NotImplemented

    return apply, lambda b, a: apply(a, b)

def _power(a, b, c, d):
    if d != 1:
        return (a / b) ** (c / d)
    return Fraction(a**c, b**c) if c >= 0 else Fraction(b**-c, a**-c)

def _comparison(test):
    def compare(self, other):
        if isinstance(other, float):
            return test(self, Fraction(other)) if _math.isfinite(other) else test(0.0, other)
        if isinstance(other, complex):
            _unsupported("comparing a Fraction with a complex")
        if not isinstance(other, (int, Fraction)):
            return NotImplemented
        return test(self.numerator * other.denominator, other.numerator * self.denominator)

    return compare

class Fraction:
    __slots__ = ("_numerator", "_denominator")

    def __new__(cls, numerator=0, denominator=None):
        if denominator is not None:
            if not (isinstance(numerator, (int, Fraction)) and isinstance(denominator, (int, Fraction))):
                raise TypeError("both arguments should be Rational instances")
            top, bottom = numerator.numerator * denominator.denominator, denominator.numerator * numerator.denominator
        elif isinstance(numerator, str):
            top, bottom = _parse(numerator)
        elif isinstance(numerator, (int, float, Fraction)) or type(numerator).__module__ == "decimal":
            top, bottom = numerator.as_integer_ratio()
        else:
            raise TypeError("argument should be a string or a Rational instance")
        if bottom == 0:
            raise ZeroDivisionError(f"Fraction({top}, 0)")
        common = _math.gcd(top, bottom) * (1 if bottom > 0 else -1)
        self = object.__new__(cls)
        self._numerator, self._denominator = top // common, bottom // common
        return self

    numerator = property(lambda self: self._numerator)
    denominator = property(lambda self: self._denominator)

    __add__, __radd__ = _arithmetic("add", lambda a, b, c, d: Fraction(a * d + c * b, b * d))
    __sub__, __rsub__ = _arithmetic("sub", lambda a, b, c, d: Fraction(a * d - c * b, b * d))
    __mul__, __rmul__ = _arithmetic("mul", lambda a, b, c, d: Fraction(a * c, b * d))
    __truediv__, __rtruediv__ = _arithmetic("truediv", lambda a, b, c, d: Fraction(a * d, b * c) if c else Fraction((a > 0) - (a < 0), 0))
    __floordiv__, __rfloordiv__ = _arithmetic("floordiv", lambda a, b, c, d: a * d // (b * c))
    __mod__, __rmod__ = _arithmetic("mod", lambda a, b, c, d: Fraction(a * d % (b * c), b * d))
    __divmod__, __rdivmod__ = _arithmetic("divmod", lambda a, b, c, d: (a * d // (b * c), Fraction(a * d % (b * c), b * d)))
    __pow__ = _arithmetic("pow", _power)[0]
    __eq__, __lt__, __le__, __gt__, __ge__ = map(_comparison, (_operator.eq, _operator.lt, _operator.le, _operator.gt, _operator.ge))

    def __rpow__(self, base):
        if self._denominator == 1 and self._numerator >= 0:
            return base**self._numerator
        return Fraction(base) ** self if isinstance(base, int) else base ** float(self)

    def as_integer_ratio(self):
        return self._numerator, self._denominator

    from_float = classmethod(lambda cls, f: cls(f))
    real, imag = property(lambda self: +self), 0

    def __complex__(self):
        return complex(float(self))

    def limit_denominator(self, max_denominator=1000000):
        # The convergents of the continued fraction, and then the best that lies between the last two.
        before, last, rest = (0, 1), (1, 0), self
        while (whole := _math.floor(rest)) * last[1] + before[1] <= max_denominator:
            before, last = last, (whole * last[0] + before[0], whole * last[1] + before[1])
            if rest == whole:
                return +self
            rest = 1 / (rest - whole)
        steps = (max_denominator - before[1]) // last[1]
        between = Fraction(steps * last[0] + before[0], steps * last[1] + before[1])
        return min(Fraction(*last), between, key=lambda near: abs(near - self))

    def __repr__(self):
        return f"{type(self).__name__}({self._numerator}, {self._denominator})"

    def __str__(self):
        return str(self._numerator) if self._denominator == 1 else f"{self._numerator}/{self._denominator}"

    def __format__(self, spec):
        return _unsupported("formatting a Fraction") if spec else str(self)

    def __hash__(self):
        if self._denominator % _HASH_MODULUS == 0:
            return hash(_math.copysign(_math.inf, self._numerator))
        return hash(self._numerator * pow(self._denominator, -1, _HASH_MODULUS))

    def __reduce__(self):
        return type(self), self.as_integer_ratio()

    def __bool__(self):
        return self._numerator != 0

    def __float__(self):
        return self._numerator / self._denominator

    def __floor__(self):
        return self._numerator // self._denominator

    def __ceil__(self):
        return -(-self._numerator // self._denominator)

    def __trunc__(self):
        return self.__floor__() if self._numerator >= 0 else self.__ceil__()

    __int__ = __trunc__

    def __round__(self, ndigits=None):
        if ndigits is not None:
            scale = Fraction(10) ** ndigits
            return round(self * scale) / scale
        nearest, tie = divmod(2 * self._numerator + self._denominator, 2 * self._denominator)
        return nearest - nearest % 2 if tie == 0 else nearest

    def __pos__(self):
        return self * 1

    def __neg__(self):
        return self * -1

    def __abs__(self):
        return -self if self._numerator < 0 else +self

_numbers.Rational.register(Fraction)
`;
