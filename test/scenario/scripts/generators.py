import sys


def echo():
    try:
        received = yield "first"
        while True:
            try:
                received = yield received
            except KeyError:
                received = yield ("handling", sys.exc_info()[0])
            if received == "stop":
                return "result"
    finally:
        print("echo ends")


def outer():
    print("got", (yield from echo()))
    yield from [1, 2]


for make in (echo, outer):
    generator = make()
    print(next(generator), generator.send(1), generator.throw(KeyError), sys.exc_info()[0], generator.send(2))
    try:
        print(generator.send("stop"), list(generator))
    except StopIteration as stop:
        print("stop", stop.value)
    generator = make()
    next(generator)
    generator.close()
    print(next(generator, "closed"))
    generator = make()
    next(generator)
    del generator
    print("dropped")


def stubborn():
    try:
        yield
    except GeneratorExit:
        yield


def leaky():
    yield next(iter([]))


def selfish():
    yield next(me)


me = selfish()
started = stubborn()
next(started)
for action in (started.close, lambda: next(leaky()), lambda: next(me), lambda: echo().send(1),
               lambda: echo().throw(ValueError("early")), lambda: me.throw(IndexError)):
    try:
        action()
    except Exception as error:
        print(repr(error), repr(error.__cause__))


def countdown(n):
    if n:
        yield n
        yield from countdown(n - 1)


print(sum(countdown(200)), sum(n * n for n in range(10) if n % 2), countdown(1).__name__, type(me).__name__)
