/** The part of `datetime` that reads ISO 8601 and writes `strftime`'s formats, in the C locale. */
export const DATETIME_TEXT = String.raw`
_DATE = r"(\d{4})-(\d\d)-(\d\d)"
_CLOCK = r"(\d\d)(?::(\d\d)(?::(\d\d)(?:\.(\d{3}|\d{6}))?)?)?([-+]\d\d:\d\d)?"
_MONTHS = "January February March April May June July August September October November December".split()
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()

def _parse(text, pattern):
    """The arguments of the constructor."""
    import re
    fields = (re.fullmatch(pattern, text) or _unsupported(f"fromisoformat({text!r})")).groups("")
    if pattern is _DATE:
        return [*map(int, fields)]
    *whole, fraction, offset = fields
    zone = timezone(timedelta(hours=int(offset[:3]), minutes=int(offset[0] + offset[4:]))) if offset else None
    return [*[int(field or 0) for field in whole], int(fraction.ljust(6, "0")), zone]

def _strftime(self, format):
    import re
    day = self if isinstance(self, date) else date(1900, 1, 1)
    clock = self if hasattr(self, "hour") else time()
    month, weekday = _MONTHS[day.month - 1], _WEEKDAYS[day.weekday()]
    numbers = dict(y=day.year % 100, m=day.month, d=day.day, H=clock.hour, I=clock.hour % 12 or 12, M=clock.minute, S=clock.second)
    fields = {code: f"{number:02}" for code, number in numbers.items()}
    fields.update(Y=str(day.year), e=f"{day.day:2}", f=f"{clock.microsecond:06}", p="AM" if clock.hour < 12 else "PM")
    fields.update(B=month, b=month[:3], A=weekday, a=weekday[:3], j=f"{day.toordinal() - _days_before(day.year):03}")
    fields.update(z=_offset_text(clock.utcoffset()).replace(":", ""), Z=clock.tzname() or "", F=date.isoformat(day))
    fields.update({"T": "{H}:{M}:{S}".format(**fields), "%": "%"})
    return re.sub("%(.)", lambda found: fields[found[1]] if found[1] in fields else _unsupported("strftime's " + found[0]), format)

def _format(self, spec):
    return self.strftime(spec) if spec else str(self)
`;
