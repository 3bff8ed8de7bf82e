import array, collections, collections.abc, contextlib, copy, errno, functools, gc, io, itertools, math, operator, os
import re, string, struct, sys, textwrap, time, types, warnings, weakref
from itertools import *

Point = collections.namedtuple("Point", "x y", defaults=[0])
for line in r"""math.sqrt(2); math.floor(-1.5); math.ceil(1.2); math.trunc(-1.7); math.isclose(1, 1 + 1e-10); math.sqrt(-1); math.exp(1000)
math.gcd(12, 18); math.factorial(20); math.isnan(math.nan); math.copysign(1, -0.0); math.log(8, 2); math.log(0); math.hypot(3, 4)
math.fsum([0.1] * 10); math.prod([2, 3]); math.pow(2, 0.5); math.fmod(-7, 2); math.frexp(12); math.ldexp(0.75, 4); math.isqrt(99); math.pi
struct.pack('<hIq', -2, 3, 4); struct.pack('>2sx?d', b'abc', 1, 1.5); struct.calcsize('bilP'); struct.unpack('@bf', struct.pack('bf', 1, 2))
struct.pack('b', 200); struct.pack('i'); struct.unpack('i', b'a'); struct.pack('i', 'a'); struct.calcsize('z'); struct.unpack_from('<H', b'abcd', 1)
struct.Struct('<H').pack(258); struct.Struct('3i').size
array.array('i', [1, 2]); array.array('d'); bytes(array.array('h', [1, -1])); memoryview(array.array('f', [1])).format; array.array('B', b'ab').tolist()
array.array('b', [200]); array.array('x'); array.array('i', [1, 2, 3])[1:]; array.array('i', [1]) == array.array('d', [1]); array.array('l').itemsize
re.match(r'(\w+) (?P<n>\d+)?', 'ab 12').groups(); re.search('b+', 'abbc'); re.fullmatch('a|ab', 'ab')[0]; re.findall(r'(\d)(x?)', '1x2')
re.sub(r'(a)|b', r'<\1>', 'abc'); re.split(r'\s*,\s*', 'a , b,c'); re.sub('x*', '-', 'axb'); re.escape('a.b c'); re.match('(?i)[a-c]{2,}?$', 'AbC')
re.compile('('); re.compile('*'); re.search(r'(?<=a)b(?!c)', 'abcab').span(); re.search(r'^b\b', 'a\nb', re.M).start(); re.match(r'(a)\1', 'aa').end()
operator.add(1, 2); operator.index(True); operator.index(1.0); operator.itemgetter(1, 0)('ab'); operator.iadd([1], [2]); operator.lt(1, 2); operator.neg(1)
operator.attrgetter('real')(3); operator.matmul(1, 2); operator.length_hint([1]); operator.concat('a', 'b')
list(islice(count(5), 1, 7, 2)); list(chain('ab', [1])); list(chain.from_iterable(['ab', 'c'])); list(product('ab', repeat=2)); list(permutations('abc', 2))
list(combinations(range(4), 3)); list(zip_longest('ab', 'c')); list(accumulate([1, 2, 3])); [(k, list(g)) for k, g in groupby('aabca')]; list(repeat(1, 2))
[list(each) for each in tee('ab')]; list(pairwise('abc')); list(islice(cycle('ab'), 3)); list(dropwhile(bool, [1, 0, 1]))
functools.reduce(operator.mul, [1, 2, 3], 2); functools.partial(pow, 2)(3); sorted([1, 2], key=functools.cmp_to_key(lambda a, b: b - a))
Point(1); Point(1, 2)._replace(y=3)._asdict(); Point(); collections.Counter('abca'); collections.OrderedDict(a=1); collections.deque('abc', 2)
collections.defaultdict(list)[1]; isinstance([], collections.abc.Sequence); isinstance(1, collections.abc.Iterable); isinstance({}, collections.abc.Mapping)
errno.EINVAL; errno.errorcode[2]; os.strerror(errno.ENOENT); string.punctuation; textwrap.dedent('  a\n   b\n'); textwrap.indent('a\n\nb', '> ')
types.SimpleNamespace(a=1); types.SimpleNamespace(a=1) == types.SimpleNamespace(a=1); types.FunctionType; types.ModuleType('x')
sys.version_info[:2]; sys.version_info.major; sys.maxsize; sys.byteorder; sys.implementation.name; hasattr(sys, '_is_gil_enabled'); sys.getrecursionlimit()
gc.isenabled(); gc.is_tracked([]); gc.is_tracked(1); gc.get_referents([1]); copy.deepcopy([{1: [2]}]); time.monotonic() <= time.monotonic()""".splitlines():
    for source in line.split("; "):
        try:
            print(source, "->", repr(eval(source)))
        except Exception as error:
            print(source, "raises", type(error).__name__, error)


@contextlib.contextmanager
def guarded(name):
    try:
        yield name
    except KeyError:
        print("caught")
    finally:
        print("left", name)


with contextlib.suppress(ValueError), contextlib.ExitStack() as stack:
    stack.callback(print, "callback")
    print(stack.enter_context(guarded("outer")))
    with guarded("inner"):
        raise KeyError
    raise ValueError
with contextlib.redirect_stdout(io.StringIO()) as captured:
    print("hidden")
print(repr(captured.getvalue()))


@functools.lru_cache(maxsize=None)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


print(fibonacci(40), fibonacci.__name__, fibonacci.cache_info())
with warnings.catch_warnings(record=True) as seen:
    warnings.simplefilter("always")
    warnings.warn("old", DeprecationWarning)
    warnings.filterwarnings("error", "bad")
    try:
        warnings.warn("Bad news")
    except UserWarning as error:
        print(repr(error))
        gc.disable()
        raised = weakref.ref(error.__dict__.setdefault("mark", lambda: 0))
    print(raised())
print([(each.category, str(each.message), each.lineno) for each in seen])


class Thing:
    pass


thing = Thing()
values, keys, members = weakref.WeakValueDictionary(a=thing), weakref.WeakKeyDictionary({thing: 1}), weakref.WeakSet([thing])
weakref.finalize(thing, print, "finalized")
weakref.finalize(Thing, print, "at exit")
print(len(values), len(keys), thing in members, values["a"] is thing)
del thing
print(len(values), len(keys), len(members))
