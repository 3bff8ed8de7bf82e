import base64, binascii, json, math, pprint, random, re, string, struct, textwrap, unicodedata
from decimal import *
from fractions import Fraction

def show(probe):
    try:
        print(repr(probe()))
    except Exception as error:
        print(type(error).__name__, error)

D = Decimal
show(lambda: [D("1.10"), D(5), D(0.5), D("-0"), D("1e3"), D("1e-7"), D("0.000001"), D("inf"), D("NaN"), D(".5"), D((1, (1, 2), -1)), D(0.1), D("12E+5")])
show(lambda: (D("1.10") + D("2.205"), D(1) / 3, D(2) / D(3), D("2.50") * 2, 1 - D("0.1"), D(10) / 4, D("1.00") / 1, D(100) / D("0.1"), D(-7) // 2, D(-7) % 2, D("1.5") ** 2))
show(lambda: (D("2.675").quantize(D("0.01")), D("2.665").quantize(D("0.01"), ROUND_HALF_UP), round(D("2.5")), round(D("1.234"), 1), int(D("-2.7")), float(D("0.25")), f"{D('1.005'):.2f}"))
show(lambda: (D("1.0") == 1, D("0.5") == 0.5, D(1) < D("inf"), D("nan") == D("nan"), hash(D("1.5")) == hash(1.5), D("1.50").as_tuple(), -D(0), abs(D(-2)), Fraction(D("1.5"))))
show(lambda: D(1) / 0)
show(lambda: D("x"))
show(lambda: D(1) + 1.5)
with localcontext() as context:
    context.prec = 5
    print(D(1) / 7, D("99999.5") + 0)
show(lambda: (Fraction(math.pi).limit_denominator(100), Fraction(1, 3).limit_denominator(), complex(Fraction(1, 2))))
show(lambda: (math.modf(-1.5), math.modf(math.inf), math.ulp(1.0), math.ulp(0), [math.remainder(x, 2) for x in (1, 3, 5, -5, 4.5)], math.dist((0, 0), (3, 4)), math.cbrt(8), math.exp2(3)))
show(lambda: (struct.pack("<e", 1.5), struct.unpack(">e", b"\x3e\x00"), struct.pack("5p", b"ab"), struct.unpack("3p", b"\x05ab"), struct.calcsize("be")))
show(lambda: struct.pack("<f", 1e300))
show(lambda: struct.pack("e", 1e10))
for order in "<>":
    for code in "bBhHiIqQ":
        for number in -(2**70), -(2**40), 2**40:
            try:
                struct.pack(order + code, number)
            except struct.error as error:
                print(order + code, error)
show(lambda: (random.seed(3), random.choices("abc", [1, 5, 2], k=6), round(random.gauss(0, 1), 9), round(random.gauss(0, 1), 9), round(random.expovariate(2), 9)))
show(lambda: ("\N{GREEK SMALL LETTER ALPHA}\N{euro sign}", f"\N{DEGREE SIGN}{1}", unicodedata.name("é"), unicodedata.name("\n", None), unicodedata.lookup("SNOWMAN")))
show(lambda: (unicodedata.normalize("NFD", "é").encode(), [unicodedata.category(c) for c in "aZ1 \ud800€"]))
show(lambda: ([base64.b64encode(b"\xfb\xffabc"[:n]) for n in range(6)], base64.urlsafe_b64encode(b"\xfb\xff"), base64.b64decode("YWI="), base64.b64decode("YQ==\n")))
show(lambda: base64.b64decode("YWI"))
show(lambda: (re.findall(rb"\d+", b"a12b3"), re.sub(rb"(a)", rb"\1\1", b"cat"), re.match(r"(?P<a>x)|(?P<b>y)", "y").lastgroup, re.compile("a", re.I)))
show(lambda: re.match("a", b"a"))

class Encoder(json.JSONEncoder):
    def default(self, o):
        return sorted(o) if isinstance(o, set) else super().default(o)

show(lambda: (json.dumps({"a": {1}}, cls=Encoder), json.loads("[1.5, 2]", parse_float=D)))
show(lambda: json.dumps(1j, cls=Encoder))
show(lambda: (string.Formatter().format("{{{} {a[0].real!r:>{w}}}}", 1, a=[2], w=3), pprint.pformat({"b": (1,), "a": [2]}), string.capwords("a bc"), textwrap.wrap("one two three four", 9)))
import copy, datetime, pickle, statistics
moment = datetime.datetime.fromisoformat("2020-01-02T15:04:05.250-01:30")
show(lambda: (moment, moment.strftime("%a %d %B %y %I:%M:%S.%f %p %z %Z %j %%"), f"{moment.date():%F}", moment.ctime(), datetime.time.fromisoformat("04:05").replace(second=1)))
show(lambda: (datetime.date.fromisoformat("2020-02-29"), datetime.datetime.fromisoformat("2020-02-29"), pickle.loads(pickle.dumps(moment)), copy.deepcopy(datetime.timedelta(1)), divmod(datetime.timedelta(5), datetime.timedelta(2))))
show(lambda: (statistics.mean([1, 2, 3]), statistics.mean([1, 2]), statistics.mean([0.1] * 3), statistics.median([3, 1, 2, 4]), statistics.variance([1.5, 2, 4]), statistics.pstdev([1, 3]), statistics.fmean([1, 2])))
show(lambda: statistics.mean([]))
import hashlib, numbers
show(lambda: ([hashlib.new(name, b"a" * 60).hexdigest() for name in ("md5", "sha1", "sha256", "sha512")], hashlib.sha256().digest_size, random.Random("text").random()))
show(lambda: (sorted(numbers.Integral.__abstractmethods__), sorted(numbers.Real.__abstractmethods__), isinstance(Fraction(1), numbers.Real)))
show(lambda: (moment.isoformat(" ", "milliseconds"), re.findall(rb"(a)(x)?", memoryview(b"ba")), re.split(b",", bytearray(b"a,b"))))
