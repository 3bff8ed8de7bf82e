export const CONTEXTLIB = `
import sys
from abc import ABC, abstractmethod
from functools import wraps

def _has_methods(owner, *names):
    return classmethod(lambda cls, other: cls.__name__ == owner and all([hasattr(other, name) for name in names]) or NotImplemented)

class AbstractContextManager(ABC):
    __subclasshook__ = _has_methods("AbstractContextManager", "__enter__", "__exit__")
    __class_getitem__ = classmethod(type(list[int]))
    __exit__ = abstractmethod(lambda self, *failure: None)

    def __enter__(self):
        return self

class ContextDecorator:
    def __call__(self, function):
        @wraps(function)
        def managed(*args, **keywords):
            with self:
                return function(*args, **keywords)
        return managed

class _AsyncGeneratorContextManager:
    def __init__(self, gen):
        self.gen = gen

    def __aenter__(self):
        return self.gen.__anext__()

    async def __aexit__(self, kind, error, traceback):
        try:
            await (self.gen.__anext__() if kind is None else self.gen.athrow(error))
        except StopAsyncIteration:
            return kind is not None
        raise RuntimeError("generator didn't stop")

def asynccontextmanager(function):
    return wraps(function)(lambda *args, **keywords: _AsyncGeneratorContextManager(function(*args, **keywords)))

class _GeneratorContextManager:
    def __init__(self, start):
        self._start = start
        self.gen = start()

    def __call__(self, function):
        @wraps(function)
        def managed(*args, **keywords):
            with _GeneratorContextManager(self._start):
                return function(*args, **keywords)
        return managed

    def __enter__(self):
        del self._start
        for value in self.gen:
            return value
        raise RuntimeError("generator didn't yield")

    def __exit__(self, kind, error, traceback):
        if kind is None:
            for _ in self.gen:
                raise RuntimeError("generator didn't stop")
            return False
        try:
            self.gen.throw(error)
        except BaseException as raised:
            if raised is error or (isinstance(error, StopIteration) and raised.__cause__ is error):
                error.__traceback__ = traceback
                return False
            if isinstance(raised, StopIteration):
                return True
            raise
        raise RuntimeError("generator didn't stop after throw()")

def contextmanager(function):
    @wraps(function)
    def start(*args, **keywords):
        return _GeneratorContextManager(lambda: function(*args, **keywords))
    return start

class nullcontext:
    def __init__(self, enter_result=None):
        self.enter_result = enter_result

    def __enter__(self):
        return self.enter_result

    def __exit__(self, *failure):
        pass

class closing(nullcontext):
    def __exit__(self, *failure):
        self.enter_result.close()

class suppress:
    def __init__(self, *kinds):
        self._kinds = kinds

    def __enter__(self):
        pass

    def __exit__(self, kind, error, traceback):
        return kind is not None and issubclass(kind, self._kinds)

class redirect_stdout:
    _stream = "stdout"

    def __init__(self, target):
        self._target = target
        self._saved = []

    def __enter__(self):
        self._saved.append(getattr(sys, self._stream))
        setattr(sys, self._stream, self._target)
        return self._target

    def __exit__(self, *failure):
        setattr(sys, self._stream, self._saved.pop())

class redirect_stderr(redirect_stdout):
    _stream = "stderr"

class ExitStack:
    def __init__(self):
        self._exits = []

    def enter_context(self, manager):
        entered = type(manager).__enter__(manager)
        self._exits.append(manager.__exit__)
        return entered

    def callback(self, function, /, *args, **keywords):
        def leave(*failure):
            function(*args, **keywords)
        self._exits.append(leave)
        return function

    def push(self, exit):
        self._exits.append(getattr(exit, "__exit__", exit))
        return exit

    def pop_all(self):
        heir = type(self)()
        heir._exits, self._exits = self._exits, []
        return heir

    def close(self):
        self.__exit__(None, None, None)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        if not self._exits:
            return False
        try:
            suppressed = self._exits.pop()(*failure)
        except BaseException:
            if self.__exit__(*sys.exc_info()):
                return True
            raise
        return self.__exit__(*((None, None, None) if suppressed else failure)) or suppressed
`;
