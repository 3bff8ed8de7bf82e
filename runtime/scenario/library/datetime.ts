/** The simulated process lives in UTC. What is not here ends the run by name. */
export const DATETIME = `
import time as _time
from _portwright import operators as _operators, unsupported as _unsupported

MINYEAR, MAXYEAR = 1, 9999
_DAY = 86400 * 10**6
_EPOCH = 719163
_index = _operators["index"]

def _days_in(year, month):
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    return (31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)[month - 1]

def _days_before(year):
    past = year - 1
    return past * 365 + past // 4 - past // 100 + past // 400

def _civil(ordinal):
    year = ordinal // 366 + 1
    while _days_before(year + 1) < ordinal:
        year += 1
    month, day = 1, ordinal - _days_before(year)
    while day > _days_in(year, month):
        month, day = month + 1, day - _days_in(year, month)
    return year, month, day

def _clock(microseconds):
    seconds, microsecond = divmod(microseconds, 10**6)
    return seconds // 3600, seconds // 60 % 60, seconds % 60, microsecond

def _ranged(name, value, least, most, older=None):
    value = _index(value)
    if least <= value <= most:
        return value
    import sys
    if sys.version_info >= (3, 14):
        raise ValueError(f"{name} must be in {least}..{most}, not {value}")
    raise ValueError(older or f"{name} must be in {least}..{most}")

def _set_clock(self, hour, minute, second, microsecond, zone, fold):
    clock = _ranged("hour", hour, 0, 23), _ranged("minute", minute, 0, 59), _ranged("second", second, 0, 59)
    self._hms = clock + (_ranged("microsecond", microsecond, 0, 999999),)
    if zone is not None and not isinstance(zone, tzinfo):
        raise TypeError(f"tzinfo argument must be None or of a tzinfo subclass, not type '{type(zone).__name__}'")
    if fold not in (0, 1):
        raise ValueError("fold must be either 0 or 1")
    self._zone, self._fold = zone, fold
    return self

def _offset_text(offset):
    if offset is None:
        return ""
    hour, minute, second, _ = _clock(abs(offset._total))
    return f"{'-' if offset._total < 0 else '+'}{hour:02}:{minute:02}" + (f":{second:02}" if second else "")

def _clock_text(self, timespec="auto"):
    lengths = dict(hours=2, minutes=5, seconds=8, milliseconds=12, microseconds=15, auto=15 if self.microsecond else 8)
    if timespec not in lengths:
        raise ValueError("Unknown timespec value")
    return ("%02d:%02d:%02d.%06d" % self._hms)[: lengths[timespec]] + _offset_text(self.utcoffset())

def _repr(self, parts):
    module = "datetime." if type(self).__module__ == "datetime" else ""
    return f"{module}{type(self).__name__}({', '.join(map(str, parts))})"

def _clock_parts(self):
    return self._hms[: 4 if self.microsecond else 3 if self.second else 2]

def _zone_parts(self):
    return () if self._zone is None else (f"tzinfo={self._zone!r}",)

def _elapsed(self):
    hour, minute, second, microsecond = self._hms
    offset = self.utcoffset()
    return (hour * 3600 + minute * 60 + second) * 10**6 + microsecond - (offset._total if offset else 0)

def _replaced(self, own, changes):
    names = (own + " hour minute second microsecond tzinfo fold").split()
    return type(self)(**{**{name: getattr(self, name) for name in names}, **changes})

def _value(missing):
    """Gives a class its comparisons, from a key whose first part says what it can be ordered against."""
    def comparison(name):
        def compare(self, other):
            if not hasattr(other, "_key"):
                return NotImplemented
            (kind, mine), (other_kind, theirs) = self._key(), other._key()
            if kind == other_kind:
                return getattr(mine, name)(theirs)
            if name != "__eq__" and {kind, other_kind} == {"naive", "aware"}:
                raise TypeError("can't compare offset-naive and offset-aware datetimes")
            return NotImplemented
        return compare
    def decorate(cls):
        for name in "__eq__", "__lt__", "__le__", "__gt__", "__ge__":
            setattr(cls, name, comparison(name))
        cls.__hash__ = lambda self: hash(self._key()[1])
        for name in missing.split():
            setattr(cls, name, classmethod(lambda *_, name=name, **__: _unsupported(f"datetime.{cls.__name__}.{name}")))
        return cls
    return decorate

def _with_clock(cls):
    for position, name in enumerate(("hour", "minute", "second", "microsecond")):
        setattr(cls, name, property(lambda self, position=position: self._hms[position]))
    cls.tzinfo, cls.fold = property(lambda self: self._zone), property(lambda self: self._fold)
    for name in "utcoffset", "tzname", "dst":
        def ask(self, name=name):
            return None if self._zone is None else getattr(self._zone, name)(self if cls is datetime else None)
        setattr(cls, name, ask)
    return cls

@_value("")
class timedelta:
    __slots__ = ("_total",)
    def __new__(cls, days=0, seconds=0, microseconds=0, milliseconds=0, minutes=0, hours=0, weeks=0):
        self = object.__new__(cls)
        whole = (((weeks * 7 + days) * 24 + hours) * 60 + minutes) * 60 + seconds
        self._total = round(whole * 10**6 + milliseconds * 1000 + microseconds)
        if abs(self.days) > 999999999:
            raise OverflowError(f"days={self.days}; must have magnitude <= 999999999")
        return self
    days = property(lambda self: self._total // _DAY)
    seconds = property(lambda self: self._total % _DAY // 10**6)
    microseconds = property(lambda self: self._total % 10**6)
    def _key(self): return "timedelta", self._total
    def total_seconds(self): return self._total / 10**6
    def __bool__(self): return self._total != 0
    def __neg__(self): return timedelta(0, 0, -self._total)
    def __pos__(self): return timedelta(0, 0, self._total)
    def __abs__(self): return timedelta(0, 0, abs(self._total))
    def __add__(self, other):
        return timedelta(0, 0, self._total + other._total) if isinstance(other, timedelta) else NotImplemented
    def __sub__(self, other): return self + -other if isinstance(other, timedelta) else NotImplemented
    def __mul__(self, other):
        return timedelta(0, 0, self._total * other) if isinstance(other, (int, float)) else NotImplemented
    __rmul__ = __mul__
    def __truediv__(self, other):
        return self._total / other._total if isinstance(other, timedelta) else timedelta(0, 0, self._total / other)
    def __floordiv__(self, other):
        return self._total // other._total if isinstance(other, timedelta) else timedelta(0, 0, self._total // other)
    def __mod__(self, other): return self - other * (self // other) if isinstance(other, timedelta) else NotImplemented
    def __divmod__(self, other): return (self // other, self % other) if isinstance(other, timedelta) else NotImplemented
    def __reduce__(self): return type(self), (self.days, self.seconds, self.microseconds)
    def __repr__(self):
        parts = [f"{name}={getattr(self, name)}" for name in ("days", "seconds", "microseconds") if getattr(self, name)]
        return _repr(self, parts or [0])
    def __str__(self):
        hour, minute, second, microsecond = _clock(self._total % _DAY)
        days = f"{self.days} day{'' if abs(self.days) == 1 else 's'}, " if self.days else ""
        return f"{days}{hour}:{minute:02}:{second:02}" + (f".{microsecond:06}" if microsecond else "")

class tzinfo:
    __slots__ = ()
    def utcoffset(self, moment): raise NotImplementedError("a tzinfo subclass must implement utcoffset()")
    def tzname(self, moment): raise NotImplementedError("a tzinfo subclass must implement tzname()")
    def dst(self, moment): raise NotImplementedError("a tzinfo subclass must implement dst()")
    def fromutc(self, moment):
        standard = moment + (moment.utcoffset() - moment.dst())
        return standard + standard.dst()

class timezone(tzinfo):
    __slots__ = ("_offset", "_name")
    utc = None
    def __new__(cls, offset, name=None):
        if abs(offset._total) >= _DAY:
            bounds = "strictly between -timedelta(hours=24) and timedelta(hours=24)"
            raise ValueError(f"offset must be a timedelta {bounds}, not {offset!r}.")
        if cls.utc and not offset and name is None:
            return cls.utc
        self = object.__new__(cls)
        self._offset, self._name = offset, name
        return self
    def utcoffset(self, moment): return self._offset
    def dst(self, moment): return None
    def tzname(self, moment): return self._name or "UTC" + _offset_text(self._offset or None)
    def fromutc(self, moment): return moment + self._offset
    def __eq__(self, other): return self._offset == other._offset if isinstance(other, timezone) else NotImplemented
    def __hash__(self): return hash(self._offset)
    def __reduce__(self): return type(self), (self._offset,) + (self._name,) * (self._name is not None)
    def __str__(self): return self.tzname(None)
    def __repr__(self):
        parts = [repr(part) for part in (self._offset, self._name) if part is not None]
        return "datetime.timezone.utc" if self is timezone.utc else _repr(self, parts)

UTC = timezone.utc = timezone(timedelta())

@_value("fromisocalendar isocalendar strptime timetuple")
class date:
    __slots__ = ("_ymd",)
    def __new__(cls, year, month, day):
        self = object.__new__(cls)
        year, month = _ranged("year", year, 1, 9999, f"year {year} is out of range"), _ranged("month", month, 1, 12)
        if not 1 <= _index(day) <= _days_in(year, month):
            raise ValueError("day is out of range for month")
        self._ymd = year, month, _index(day)
        return self
    year = property(lambda self: self._ymd[0])
    month = property(lambda self: self._ymd[1])
    day = property(lambda self: self._ymd[2])
    @classmethod
    def fromordinal(cls, ordinal): return cls(*_civil(ordinal))
    @classmethod
    def fromtimestamp(cls, seconds): return cls.fromordinal(_EPOCH + int(seconds // 86400))
    @classmethod
    def today(cls): return cls.fromtimestamp(_time.time())
    def toordinal(self):
        return _days_before(self.year) + sum([_days_in(self.year, month) for month in range(1, self.month)]) + self.day
    def _key(self): return "date", self.toordinal()
    def weekday(self): return (self.toordinal() + 6) % 7
    def isoweekday(self): return self.weekday() + 1
    def isoformat(self): return "%04d-%02d-%02d" % self._ymd
    def replace(self, year=None, month=None, day=None):
        return type(self)(*[old if new is None else new for old, new in zip(self._ymd, (year, month, day))])
    def __add__(self, other):
        return self.fromordinal(self.toordinal() + other.days) if isinstance(other, timedelta) else NotImplemented
    def __radd__(self, other): return self + other
    def __sub__(self, other):
        if isinstance(other, timedelta):
            return self + timedelta(-other.days)
        return timedelta(self.toordinal() - other.toordinal()) if isinstance(other, date) else NotImplemented
    def __str__(self): return self.isoformat()
    strftime, __format__ = _strftime, _format
    fromisoformat = classmethod(lambda cls, text: cls(*_parse(text, _DATE)[:3]))
    def ctime(self): return self.strftime("%a %b %e %T %Y")
    def __reduce__(self): return type(self), self._ymd
    def __repr__(self): return _repr(self, self._ymd)

@_value("strptime")
@_with_clock
class time:
    __slots__ = ("_hms", "_zone", "_fold")
    def __new__(cls, hour=0, minute=0, second=0, microsecond=0, tzinfo=None, *, fold=0):
        return _set_clock(object.__new__(cls), hour, minute, second, microsecond, tzinfo, fold)
    def _key(self): return "naive time" if self.utcoffset() is None else "aware time", _elapsed(self)
    isoformat = __str__ = _clock_text
    strftime, __format__ = _strftime, _format
    fromisoformat = classmethod(lambda cls, text: cls(*_parse(text, _CLOCK)))
    def replace(self, **changes): return _replaced(self, "", changes)
    def __reduce__(self): return type(self), (*self._hms, self._zone)
    def __repr__(self): return _repr(self, _clock_parts(self) + _zone_parts(self) + ("fold=1",) * self.fold)

@_value("utctimetuple")
@_with_clock
class datetime(date):
    __slots__ = ("_hms", "_zone", "_fold")
    def __new__(cls, year, month, day, hour=0, minute=0, second=0, microsecond=0, tzinfo=None, *, fold=0):
        return _set_clock(date.__new__(cls, year, month, day), hour, minute, second, microsecond, tzinfo, fold)
    @classmethod
    def _at(cls, microseconds, zone):
        return cls(*_civil(microseconds // _DAY), *_clock(microseconds % _DAY), zone)
    @classmethod
    def fromtimestamp(cls, timestamp, tz=None):
        moment = cls._at(_EPOCH * _DAY + round(timestamp * 10**6), tz)
        return moment if tz is None else tz.fromutc(moment)
    @classmethod
    def now(cls, tz=None): return cls.fromtimestamp(_time.time(), tz)
    @classmethod
    def combine(cls, date, time): return cls(*date._ymd, *time._hms, time._zone, fold=time._fold)
    def _key(self): return "naive" if self.utcoffset() is None else "aware", self.toordinal() * _DAY + _elapsed(self)
    def date(self): return date(*self._ymd)
    def time(self): return time(*self._hms, fold=self._fold)
    def timestamp(self): return (self._key()[1] - _EPOCH * _DAY) / 10**6
    def astimezone(self, tz=UTC): return tz.fromutc(self._at(self._key()[1], tz))
    def isoformat(self, sep="T", timespec="auto"): return date.isoformat(self) + sep + _clock_text(self, timespec)
    def replace(self, **changes): return _replaced(self, "year month day", changes)
    def timetz(self): return time(*self._hms, self._zone, fold=self._fold)
    def __reduce__(self): return type(self), (*self._ymd, *self._hms, self._zone)
    fromisoformat = classmethod(lambda cls, text: cls(*_parse(text, f"{_DATE}(?:.{_CLOCK})?")))
    utcfromtimestamp = classmethod(lambda cls, timestamp: cls.fromtimestamp(timestamp))
    utcnow = classmethod(lambda cls: cls.now())
    def __add__(self, other):
        if not isinstance(other, timedelta):
            return NotImplemented
        return self._at(self.replace(tzinfo=None)._key()[1] + other._total, self._zone)
    def __sub__(self, other):
        if not isinstance(other, datetime):
            return self + -other if isinstance(other, timedelta) else NotImplemented
        if self._key()[0] != other._key()[0]:
            raise TypeError("can't subtract offset-naive and offset-aware datetimes")
        return timedelta(0, 0, self._key()[1] - other._key()[1])
    def __str__(self): return self.isoformat(" ")
    def __repr__(self):
        return _repr(self, self._ymd + _clock_parts(self) + ("fold=1",) * self.fold + _zone_parts(self))

date.min, date.max, date.resolution = date(1, 1, 1), date(9999, 12, 31), timedelta(1)
time.min, time.max = time(), time(23, 59, 59, 999999)
datetime.min, datetime.max = datetime(1, 1, 1), datetime.combine(date.max, time.max)
timedelta.min, timedelta.max = timedelta(-999999999), timedelta(999999999, 86399, 999999)
time.resolution = datetime.resolution = timedelta.resolution = timedelta(0, 0, 1)
`;
