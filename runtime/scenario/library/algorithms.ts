/** The comparisons come in CPython's order, so equal items leave a heap in the same one. */
export const HEAPQ = `
def _rise(heap, at, top=0):
    while at > top and heap[at] < heap[(above := (at - 1) // 2)]:
        heap[at], heap[above] = heap[above], heap[at]
        at = above

def _settle(heap, top):
    at = top
    while (below := 2 * at + 1) < len(heap):
        if below + 1 < len(heap) and not heap[below] < heap[below + 1]:
            below += 1
        heap[at], heap[below] = heap[below], heap[at]
        at = below
    _rise(heap, at, top)

def heappush(heap, item, /):
    heap.append(item)
    _rise(heap, len(heap) - 1)

def heapreplace(heap, item, /):
    if not heap:
        raise IndexError("index out of range")
    least, heap[0] = heap[0], item
    _settle(heap, 0)
    return least

def heappop(heap, /):
    if not heap:
        raise IndexError("index out of range")
    last = heap.pop()
    return heapreplace(heap, last) if heap else last

def heappushpop(heap, item, /):
    return heapreplace(heap, item) if heap and heap[0] < item else item

def heapify(heap, /):
    for top in range(len(heap) // 2 - 1, -1, -1):
        _settle(heap, top)

def nsmallest(n, iterable, key=None):
    return sorted(iterable, key=key)[: max(n, 0)]

def nlargest(n, iterable, key=None):
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]

def merge(*iterables, key=None, reverse=False):
    yield from sorted([item for iterable in iterables for item in iterable], key=key, reverse=reverse)
`;

export const BINASCII = `
class Error(ValueError):
    pass

def _bytes(data):
    if isinstance(data, str):
        raise TypeError("a bytes-like object is required, not 'str'")
    return memoryview(data).tobytes()

def hexlify(data, *separation, **keywords):
    return _bytes(data).hex(*separation, **keywords).encode()

def unhexlify(hexstr, /):
    text = hexstr if isinstance(hexstr, str) else _bytes(hexstr).decode("latin-1")
    if text is hexstr and not text.isascii():
        raise ValueError("string argument should contain only ASCII characters")
    if len(text) % 2:
        raise Error("Odd-length string")
    if text.strip("0123456789abcdefABCDEF"):
        raise Error("Non-hexadecimal digit found")
    return bytes.fromhex(text)

b2a_hex, a2b_hex = hexlify, unhexlify

def crc32(data, crc=0, /):
    crc = ~crc & 0xFFFFFFFF
    for byte in _bytes(data):
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0xEDB88320 * (crc & 1)
    return crc ^ 0xFFFFFFFF

_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

def b2a_base64(data, /, *, newline=True):
    data, text = _bytes(data), bytearray()
    for at in range(0, len(data), 3):
        group = data[at : at + 3]
        bits = int.from_bytes(group.ljust(3, bytes(1)), "big")
        text += bytes([_ALPHABET[bits >> shift & 63] for shift in (18, 12, 6, 0)[: len(group) + 1]]).ljust(4, b"=")
    return bytes(text + bytes([10] * newline))

def a2b_base64(data, /):
    text, sign, padding = (data.encode("ascii") if isinstance(data, str) else _bytes(data)).partition(b"=")
    digits, bits = [_ALPHABET.index(byte) for byte in text if byte in _ALPHABET], 0
    if len(digits) % 4 == 1:
        count = f"number of data characters ({len(digits)})"
        raise Error(f"Invalid base64-encoded string: {count} cannot be 1 more than a multiple of 4")
    if -len(digits) % 4 > (sign + padding).count(b"="):
        raise Error("Incorrect padding")
    for digit in digits:
        bits = bits << 6 | digit
    return (bits >> 6 * len(digits) % 8).to_bytes(6 * len(digits) // 8, "big")
`;

/** A seed gives CPython's numbers. With no seed, every run gets the same ones. */
export const RANDOM = `
import math as _math, os as _os
from operator import index as _index
from _portwright import Twister as _Twister, unsupported as _unsupported

class Random:
    def __init__(self, x=None):
        self.seed(x)

    def seed(self, a=None):
        if a is None:
            a = int.from_bytes(_os.urandom(8), "little")
        if isinstance(a, (str, bytes, bytearray)):
            from hashlib import sha512
            data = a.encode() if isinstance(a, str) else a
            a = int.from_bytes(data + sha512(data).digest(), "big")
        if not isinstance(a, (int, float)):
            _unsupported(f"a seed of type {type(a).__name__}")
        self._twister, self._spare = _Twister(abs(a) if isinstance(a, int) else hash(a) % 2**64), None

    def expovariate(self, lambd=1.0):
        return -_math.log(1.0 - self.random()) / lambd

    def gauss(self, mu=0.0, sigma=1.0):
        # Box and Muller's method gives two at a time.
        drawn, self._spare = self._spare, None
        if drawn is None:
            angle, radius = self.random() * _math.tau, _math.sqrt(2.0 * self.expovariate())
            drawn, self._spare = _math.cos(angle) * radius, _math.sin(angle) * radius
        return mu + drawn * sigma

    def getrandbits(self, k, /):
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        return self._twister.bits(k)

    def random(self):
        return (self._twister.bits(27) * 2**26 + self._twister.bits(26)) / 2**53

    def randbytes(self, n):
        return self.getrandbits(8 * n).to_bytes(n, "little")

    def uniform(self, a, b):
        return a + (b - a) * self.random()

    def _below(self, limit):
        while (drawn := self.getrandbits(limit.bit_length())) >= limit:
            pass
        return drawn

    def randrange(self, start, stop=None, step=1):
        start, stop = (0, _index(start)) if stop is None else (_index(start), _index(stop))
        count = -((start - stop) // step) if step else 0
        if count <= 0:
            _unsupported("the error of an empty random range")
        return start + step * self._below(count)

    def randint(self, a, b):
        return self.randrange(a, b + 1)

    def choice(self, seq):
        if not len(seq):
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._below(len(seq))]

    def choices(self, population, weights=None, *, cum_weights=None, k=1):
        if weights is not None or cum_weights is not None:
            from bisect import bisect
            from itertools import accumulate
            sums = cum_weights or list(accumulate(weights))
            return [population[bisect(sums, self.random() * sums[-1], 0, len(sums) - 1)] for _ in range(k)]
        return [population[int(self.random() * len(population))] for _ in range(k)]

    def shuffle(self, x):
        for last in range(len(x) - 1, 0, -1):
            other = self._below(last + 1)
            x[last], x[other] = x[other], x[last]

    def sample(self, population, k):
        size = len(population)
        if not 0 <= k <= size:
            raise ValueError("Sample larger than population or is negative")
        # CPython draws from a shrinking pool if that is smaller than a set of the indexes drawn would be.
        if size > 21 + (4 ** _math.ceil(_math.log(3 * k, 4)) if k > 5 else 0):
            drawn = {}
            while len(drawn) < k:
                drawn[self._below(size)] = None
            return [population[at] for at in drawn]
        pool, taken = list(population), []
        for _ in range(k):
            at = self._below(len(pool))
            taken.append(pool[at])
            pool[at] = pool[-1]
            pool.pop()
        return taken

_shared = Random()
globals().update({name: getattr(_shared, name) for name in vars(Random) if name[0] != "_"})
`;
