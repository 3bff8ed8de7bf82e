def attempt(source):
    try:
        print(source, "->", repr(eval(source)))
    except Exception as error:
        print(source, "raises", type(error).__name__, error)


class Thing:
    kind = "thing"

    def __round__(self, digits=None):
        return ("round", digits)

    def __reversed__(self):
        return iter("cba")


thing = Thing()
for line in """abs(-2); all([]); all([1, 0]); any(n > 1 for n in range(3)); ascii('é🐍'); bin(-5); oct(8); hex(255); hex(1.0)
callable(len); callable(1); chr(0x1F40D); chr(-1); ord('é'); ord(b'a'); ord('ab'); ord(1); divmod(-7, 2); pow(2, 10, 7); pow(2, 3)
format(3.14159, '.2f'); format(1); hash(1.0); hash([]); len('abc'); len(1); len(); repr('a'); id(thing) == id(thing)
getattr(thing, 'kind'); getattr(thing, 'x', 0); getattr(thing, 'x'); getattr(thing, 1); hasattr(thing, 'x')
setattr(thing, 'x', 1); vars(thing); delattr(thing, 'x'); vars(1); 'kind' in dir(thing); isinstance(1, (str, int)); issubclass(bool, int)
min(3, 1, 2); max([1, 3, 2], key=lambda n: -n); max([], default=0); min([]); max(1); min(1, 2, default=0); max(1, 1.0); max()
sum([1, 2], 10); sum([[1], [2]], []); sum(['a'], ''); sum([0.5, 1], start=1); sorted('bca', reverse=True); sorted([1, 'a'])
round(2.5); round(2.675, 2); round(1234, -2); round(thing); round(thing, 1); round('a')
list(enumerate('ab', 1)); list(zip('ab', range(5))); list(zip()); list(zip('ab', 'c', strict=True)); list(zip('a', 'bc', strict=True))
list(map(pow, [2, 3], [2, 2])); list(filter(None, [0, 1, ''])); list(filter(str.isupper, 'aB')); map(len)
list(reversed('abc')); list(reversed([1, 2])); list(reversed(thing)); reversed({1}); type(zip()).__name__
next(iter([])); next(iter([]), 0); next([]); iter(1); list(iter([1, 2, 3].pop, 1)); iter(1, 2)
IOError is OSError; __debug__; __import__('sys').__name__; print(1, 2, sep='-', end='!'); print(sep=1); len; len.__module__""".splitlines():
    for source in line.split("; "):
        attempt(source)
