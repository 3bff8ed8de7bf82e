export const ITERTOOLS = `
import sys as _sys

class count:
    def __init__(self, start=0, step=1):
        self._next, self._step = start, step

    def __iter__(self):
        return self

    def __next__(self):
        current, self._next = self._next, self._next + self._step
        return current

    def __repr__(self):
        return f"count({self._next!r}{'' if type(self._step) is int and self._step == 1 else f', {self._step!r}'})"

def cycle(iterable):
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen

class repeat:
    def __init__(self, object, times=None):
        self._object, self._left = object, None if times is None else max(times, 0)

    def __iter__(self):
        return self

    def __next__(self):
        if self._left == 0:
            raise StopIteration
        self._left = self._left and self._left - 1
        return self._object

    def __length_hint__(self):
        return NotImplemented if self._left is None else self._left

    def __repr__(self):
        return f"repeat({self._object!r}{'' if self._left is None else f', {self._left}'})"

class chain:
    def __init__(self, *iterables):
        self._sources = iter(iterables)
        self._current = iter(())

    @classmethod
    def from_iterable(cls, iterables):
        made = cls()
        made._sources = iter(iterables)
        return made

    def __iter__(self):
        return self

    def __next__(self):
        while True:
            for item in self._current:
                return item
            self._current = iter(next(self._sources))

def islice(iterable, *bounds):
    bounds = slice(*bounds)
    start, step = bounds.start or 0, 1 if bounds.step is None else bounds.step
    if bounds.stop is not None and bounds.stop < 0:
        raise ValueError("Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    if start < 0:
        raise ValueError("Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    if step < 1:
        raise ValueError("Step for islice() must be a positive integer or None.")
    positions = range(_sys.maxsize if bounds.stop is None else max(start, bounds.stop))
    return (item for at, item in zip(positions, iterable) if at >= start and (at - start) % step == 0)

def accumulate(iterable, func=None, *, initial=None):
    items = iter(iterable)
    for total in items if initial is None else [initial]:
        yield total
        for item in items:
            total = total + item if func is None else func(total, item)
            yield total
        return

def compress(data, selectors):
    return (item for item, wanted in zip(data, selectors) if wanted)

def takewhile(predicate, iterable):
    for item in iterable:
        if not predicate(item):
            return
        yield item

def dropwhile(predicate, iterable):
    dropping = True
    for item in iterable:
        dropping = dropping and predicate(item)
        if not dropping:
            yield item

def filterfalse(predicate, iterable):
    return (item for item in iterable if not (item if predicate is None else predicate(item)))

def starmap(function, iterable):
    return (function(*args) for args in iterable)

def pairwise(iterable):
    window = ()
    for item in iterable:
        window = window[-1:] + (item,)
        if len(window) == 2:
            yield window

def zip_longest(*iterables, fillvalue=None):
    sources = [iter(iterable) for iterable in iterables]
    ended = object()
    while True:
        row = [next(source, ended) for source in sources]
        if all(item is ended for item in row):
            return
        yield tuple([fillvalue if item is ended else item for item in row])

def tee(iterable, n=2):
    source = iter(iterable)
    queues = [[] for _ in range(n)]

    def follow(queue):
        while True:
            for item in () if queue else islice(source, 1):
                for each in queues:
                    each.append(item)
            if not queue:
                return
            yield queue.pop(0)
    return tuple([follow(queue) for queue in queues])

def groupby(iterable, key=None):
    pairs = ((item if key is None else key(item), item) for item in iterable)
    ahead = next(pairs, None)
    turn = 0

    def members(label, own_turn):
        nonlocal ahead
        while turn == own_turn and ahead is not None and ahead[0] == label:
            yield ahead[1]
            if turn == own_turn:
                ahead = next(pairs, None)

    while ahead is not None:
        label = ahead[0]
        yield label, members(label, turn)
        turn += 1
        while ahead is not None and ahead[0] == label:
            ahead = next(pairs, None)

def _choose(pools, allowed, chosen=()):
    """Each tuple of one item from every pool, at positions that are allowed after those chosen so far."""
    if len(chosen) == len(pools):
        yield tuple([pool[at] for pool, at in zip(pools, chosen)])
        return
    for at in range(len(pools[len(chosen)])):
        if not chosen or allowed(chosen, at):
            yield from _choose(pools, allowed, chosen + (at,))

def product(*iterables, repeat=1):
    return _choose([tuple(iterable) for iterable in iterables] * repeat, lambda chosen, at: True)

def permutations(iterable, r=None):
    pool = tuple(iterable)
    return _choose([pool] * (len(pool) if r is None else r), lambda chosen, at: at not in chosen)

def combinations(iterable, r):
    return _choose([tuple(iterable)] * r, lambda chosen, at: at > chosen[-1])

def combinations_with_replacement(iterable, r):
    return _choose([tuple(iterable)] * r, lambda chosen, at: at >= chosen[-1])

if _sys.version_info >= (3, 12):
    def batched(iterable, n):
        if n < 1:
            raise ValueError("n must be at least one")
        items = iter(iterable)
        return iter(lambda: tuple(islice(items, n)), ())
`;
