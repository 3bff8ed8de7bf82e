/** MD5 (RFC 1321), and SHA-1, SHA-256 and SHA-512 (FIPS 180-4), whose constants are worked out from their definitions. */
export const HASHLIB = String.raw`
import math as _math
from functools import cache as _cache

def _rotated(word, by, bits=32):
    """To the right."""
    word %= 1 << bits
    return (word >> by | word << bits - by) % (1 << bits)

@_cache
def _roots(degree, count, bits):
    """The first bits of the fractions of the roots of the primes."""
    primes = [n for n in range(2, 410) if n in (2, 3, 5, 7, 11, 13, 17, 19) or _math.gcd(n, 9699690) == 1][:count]
    found = []
    for prime in primes:
        scaled, root = prime << degree * bits, int(prime ** (1 / degree) * 2**bits)
        for _ in range(2):
            root = ((degree - 1) * root + scaled // root ** (degree - 1)) // degree
        found.append((root - (root**degree > scaled)) % (1 << bits))
    return found

def _md5(state, words):
    a, b, c, d = state
    for turn in range(64):
        stage = turn // 16
        mixed = (b & c | ~b & d, d & b | ~d & c, b ^ c ^ d, c ^ (b | ~d))[stage]
        word = words[(turn, 5 * turn + 1, 3 * turn + 5, 7 * turn)[stage] % 16]
        shift = ((7, 12, 17, 22), (5, 9, 14, 20), (4, 11, 16, 23), (6, 10, 15, 21))[stage][turn % 4]
        a, b, c, d = d, (b + _rotated(a + mixed + word + int(abs(_math.sin(turn + 1)) * 2**32), 32 - shift)) % 2**32, b, c
    return a, b, c, d

def _sha1(state, words):
    a, b, c, d, e = state
    for turn in range(80):
        words.append(_rotated(words[-3] ^ words[-8] ^ words[-14] ^ words[-16], 31))
        mixed = (b & c | ~b & d, b ^ c ^ d, b & c | b & d | c & d, b ^ c ^ d)[turn // 20]
        constant = _math.isqrt((2, 3, 5, 10)[turn // 20] << 60)
        a, b, c, d, e = (_rotated(a, 27) + mixed + e + constant + words[turn]) % 2**32, a, _rotated(b, 2), c, d
    return a, b, c, d, e

def _sha2(bits, turns, shifts):
    def spread(word, which):
        first, second, third = shifts[which]
        doubled = word | word << bits
        return (doubled >> first ^ doubled >> second ^ (word if which < 2 else doubled) >> third) % (1 << bits)

    def compress(state, words):
        a, b, c, d, e, f, g, h = state
        for turn, constant in enumerate(_roots(3, turns, bits)):
            words.append((words[-16] + spread(words[-15], 0) + words[-7] + spread(words[-2], 1)) % (1 << bits))
            carried = h + spread(e, 3) + (e & f ^ ~e & g) + constant + words[turn]
            a, b, c, d, e, f, g, h = (carried + spread(a, 2) + (a & b ^ a & c ^ b & c)) % (1 << bits), a, b, c, (d + carried) % (1 << bits), e, f, g
        return a, b, c, d, e, f, g, h

    return compress, _roots(2, 8, bits), bits // 8, "big"

_COUNTING = [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0]
_ALGORITHMS = {
    "md5": (_md5, _COUNTING[:4], 4, "little"),
    "sha1": (_sha1, _COUNTING, 4, "big"),
    "sha256": _sha2(32, 64, [(7, 18, 3), (17, 19, 10), (2, 13, 22), (6, 11, 25)]),
    "sha512": _sha2(64, 80, [(1, 8, 7), (19, 61, 6), (28, 34, 39), (14, 18, 41)]),
}

class HASH:
    def __init__(self, name, data=b"", *, usedforsecurity=True):
        if name not in _ALGORITHMS:
            from _portwright import unsupported
            unsupported("the hash " + name)
        _, state, width, _ = _ALGORITHMS[name]
        self.name, self._data, self.block_size, self.digest_size = name, b"", 16 * width, len(state) * width
        self.update(data)

    def update(self, obj, /):
        if isinstance(obj, str):
            raise TypeError("Strings must be encoded before hashing")
        self._data += bytes(memoryview(obj))

    def copy(self): return HASH(self.name, self._data)
    def hexdigest(self): return self.digest().hex()

    def digest(self):
        compress, state, width, order = _ALGORITHMS[self.name]
        size = len(self._data)
        data = self._data + b"\x80" + bytes((-size - 1 - 2 * width) % self.block_size) + (8 * size).to_bytes(2 * width, order)
        words = [int.from_bytes(data[at : at + width], order) for at in range(0, len(data), width)]
        for at in range(0, len(words), 16):
            state = [(old + new) % 256**width for old, new in zip(state, compress(state, words[at : at + 16]))]
        return b"".join([word.to_bytes(width, order) for word in state])

new = HASH
for _name in _ALGORITHMS:
    globals()[_name] = lambda data=b"", *, usedforsecurity=True, _name=_name: HASH(_name, data)
`;
