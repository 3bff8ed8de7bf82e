/** Finite arithmetic, in a context that has a precision and a way of rounding. Infinities and NaN only convert and compare. */
export const DECIMAL = String.raw`
import numbers as _numbers
import operator as _operator
import re as _re
from collections import namedtuple as _namedtuple
from fractions import Fraction as _Fraction
from _portwright import unsupported as _unsupported

class DecimalException(ArithmeticError): pass
class InvalidOperation(DecimalException): pass
class ConversionSyntax(InvalidOperation): pass
class DivisionByZero(DecimalException, ZeroDivisionError): pass

DecimalTuple = _namedtuple("DecimalTuple", "sign digits exponent")

# Whether to round away from zero, given the sign, what is kept, and how what is dropped compares with a half.
_ROUNDINGS = dict(
    ROUND_UP=lambda sign, kept, half: True,
    ROUND_DOWN=lambda sign, kept, half: False,
    ROUND_CEILING=lambda sign, kept, half: not sign,
    ROUND_FLOOR=lambda sign, kept, half: sign,
    ROUND_HALF_UP=lambda sign, kept, half: half >= 0,
    ROUND_HALF_DOWN=lambda sign, kept, half: half > 0,
    ROUND_HALF_EVEN=lambda sign, kept, half: half > 0 or half == 0 and kept % 2,
)
globals().update({name: name for name in _ROUNDINGS})

class Context:
    def __init__(self, prec=28, rounding="ROUND_HALF_EVEN"):
        self.prec, self.rounding = prec, rounding

    def __enter__(self):
        _contexts.append(self)
        return self

    def __exit__(self, *failure):
        _contexts.pop()

_contexts = [Context()]

def getcontext(): return _contexts[-1]
def localcontext(ctx=None, **changes): return Context(**vars(ctx or getcontext()) | changes)

def _made(sign, digits, exponent, cls=None):
    self = object.__new__(cls or Decimal)
    self._sign, self._digits, self._exponent = int(sign), digits, exponent
    return self

def _parse(text):
    found = _re.fullmatch(r"(?i)([-+]?)(?:(\d+\.?\d*|\.\d+)(?:e([-+]?\d+))?|(inf|infinity)|(nan))", text.strip().replace("_", ""))
    if not found:
        raise InvalidOperation([ConversionSyntax])
    whole, _, decimals = (found[2] or "0").partition(".")
    return found[1] == "-", int(whole + decimals), "F" if found[4] else "n" if found[5] else int(found[3] or 0) - len(decimals)

def _add(a, b):
    exponent = min(a._exponent, b._exponent)
    total = sum([each._signed() * 10 ** (each._exponent - exponent) for each in (a, b)])
    return _made(total < 0 or a._sign and b._sign, abs(total), exponent)

def _divide(a, b):
    if not b:
        raise DivisionByZero([DivisionByZero]) if a else _unsupported("0 / 0 in decimal")
    extra = getcontext().prec + len(str(b._digits)) + 1
    digits, rest = divmod(a._digits * 10**extra, b._digits)
    if rest:
        # One more digit, only to show rounding that the quotient goes on.
        digits, extra = digits * 10 + 1, extra + 1
    while extra and digits % 10 == 0:
        digits, extra = digits // 10, extra - 1
    return _made(a._sign ^ b._sign, digits, a._exponent - b._exponent - extra)

def _multiply(a, b): return _made(a._sign ^ b._sign, a._digits * b._digits, a._exponent + b._exponent)
def _quotient(a, b): return _made(a._sign ^ b._sign, abs(a._exact()) // abs(b._exact()), 0) if b else _divide(a, b)
def _subtract(a, b): return _add(a, b.copy_negate())

def _power(a, b):
    if b != int(b) or b < 0:
        _unsupported("a decimal power that is negative or fractional")
    return _made(a._sign and int(b) % 2, a._digits ** int(b), a._exponent * int(b))

def _arithmetic(compute):
    def apply(a, b):
        if not (isinstance(a, (int, Decimal)) and isinstance(b, (int, Decimal))):
            return NotImplemented
        return compute(Decimal(a)._finite(), Decimal(b)._finite())._fitted()
    return apply, lambda b, a: apply(a, b)

def _comparison(test):
    def compare(self, other):
        if not isinstance(other, (int, float, Decimal, _Fraction)):
            return NotImplemented
        return test(self._exact(), other._exact() if isinstance(other, Decimal) else other)
    return compare

class Decimal:
    __slots__ = ("_sign", "_digits", "_exponent")

    def __new__(cls, value="0"):
        if isinstance(value, Decimal):
            return _made(value._sign, value._digits, value._exponent, cls)
        if isinstance(value, int):
            return _made(value < 0, abs(value), 0, cls)
        if isinstance(value, float) and value - value == 0:
            top, bottom = abs(value).as_integer_ratio()
            return _made(repr(value)[0] == "-", top * 5 ** (bottom.bit_length() - 1), 1 - bottom.bit_length(), cls)
        if isinstance(value, (str, float)):
            return _made(*_parse(str(value)), cls)
        if isinstance(value, (tuple, list)):
            return _made(value[0], int("".join(map(str, value[1]))), value[2], cls)
        raise TypeError(f"conversion from {type(value).__name__} to Decimal is not supported")

    from_float = classmethod(lambda cls, f: cls(f))

    def _finite(self): return self if self.is_finite() else _unsupported(f"arithmetic on {self!r}")
    def _signed(self): return -self._digits if self._sign else self._digits
    def _exact(self): return self._signed() * _Fraction(10) ** self._exponent if self.is_finite() else float(self)

    def _rescaled(self, exponent, rounding=None):
        unit = 10 ** max(exponent - self._finite()._exponent, 0)
        kept, dropped = divmod(self._digits * 10 ** max(self._exponent - exponent, 0), unit)
        away = dropped and _ROUNDINGS[rounding or getcontext().rounding](self._sign, kept, 2 * dropped - unit)
        return _made(self._sign, kept + bool(away), exponent)

    def _fitted(self):
        excess = len(str(self._digits)) - getcontext().prec
        return self._rescaled(self._exponent + excess)._fitted() if excess > 0 else self

    __add__, __radd__ = _arithmetic(_add)
    __sub__, __rsub__ = _arithmetic(_subtract)
    __mul__, __rmul__ = _arithmetic(_multiply)
    __truediv__, __rtruediv__ = _arithmetic(_divide)
    __floordiv__, __rfloordiv__ = _arithmetic(_quotient)
    __mod__, __rmod__ = _arithmetic(lambda a, b: _subtract(a, _multiply(_quotient(a, b), b)))
    __pow__, __rpow__ = _arithmetic(_power)
    __eq__, __lt__, __le__, __gt__, __ge__ = map(_comparison, (_operator.eq, _operator.lt, _operator.le, _operator.gt, _operator.ge))

    def is_finite(self): return isinstance(self._exponent, int)
    def is_nan(self): return self._exponent == "n"
    def is_infinite(self): return self._exponent == "F"
    def is_signed(self): return bool(self._sign)
    def is_zero(self): return not self
    def copy_negate(self): return _made(not self._sign, self._digits, self._exponent)
    def quantize(self, exp, rounding=None): return self._rescaled(Decimal(exp)._exponent, rounding)
    def as_tuple(self): return DecimalTuple(self._sign, () if self.is_nan() else tuple(map(int, str(self._digits))), self._exponent)
    def as_integer_ratio(self): return self._exact().as_integer_ratio()
    def __pos__(self): return _made(self._sign and bool(self), self._digits, self._exponent)._fitted()
    def __neg__(self): return +self.copy_negate()
    def __abs__(self): return -self if self._sign else +self
    def __bool__(self): return self._digits != 0 or not self.is_finite()
    def __float__(self): return float(str(self))
    def __complex__(self): return complex(float(self))
    def __int__(self): return int(self._exact())
    __trunc__ = __int__
    def __floor__(self): return self._exact().__floor__()
    def __ceil__(self): return self._exact().__ceil__()
    def __round__(self, ndigits=None): return round(self._exact()) if ndigits is None else self._rescaled(-ndigits)
    def __hash__(self): return hash(self._exact())
    def __reduce__(self): return type(self), (str(self),)
    def __repr__(self): return f"Decimal('{self}')"

    def _positional(self):
        digits = str(self._digits).zfill(1 - self._exponent)
        return "-" * self._sign + (f"{digits[:self._exponent]}.{digits[self._exponent:]}" if self._exponent else digits)

    def __str__(self):
        if not self.is_finite():
            return "-" * self._sign + ("NaN" if self.is_nan() else "Infinity")
        magnitude = self._exponent + len(str(self._digits)) - 1
        if self._exponent <= 0 and magnitude >= -6:
            return self._positional()
        return f"{_made(self._sign, self._digits, self._exponent - magnitude)._positional()}E{magnitude:+}"

    def __format__(self, spec):
        if not spec:
            return str(self)
        places = _re.fullmatch(r"\.(\d+)f", spec) or _unsupported(f"formatting a Decimal with {spec!r}")
        return self._rescaled(-int(places[1]))._positional()

_numbers.Number.register(Decimal)
`;
