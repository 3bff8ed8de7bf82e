import abc


class Meta(type):
    @classmethod
    def __prepare__(meta, name, bases, **options):
        return {"prepared": options}

    def __new__(meta, name, bases, namespace, **options):
        print(name, [key for key in namespace if key != "__classcell__"])
        return super().__new__(meta, name, bases, namespace)


class Base(metaclass=Meta, flag=1):
    "Documented."
    __secret = 1

    def who(self):
        return ["Base", self.__secret, __class__.__name__]


class Left(Base):
    def who(self):
        return ["Left"] + super().who()


class Right(Base):
    def who(self):
        return ["Right"] + (lambda: super(Right, self).who())()


class Both(Left, Right):
    class Inner:
        def method(self):
            pass


print(Both().who(), Base.prepared, Base.__doc__, Base._Base__secret, Both.Inner.method.__qualname__)


def scoped(value):
    class Local:
        copy = value
        squares = [value * n for n in range(3)]

        @property
        def double(self):
            return self.copy * 2

        @staticmethod
        def fixed():
            return value

        def __init_subclass__(cls, extra=None):
            print("subclass", cls.__name__, extra)

    class Sub(Local, extra=value):
        pass

    return Sub


Sub = scoped(4)
print(Sub, Sub.squares, Sub().double, Sub.fixed())


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self):
        pass


class Square(Shape):
    def area(self):
        return 1


Shape.register(int)
print(Square().area(), isinstance(1, Shape), issubclass(str, Shape), sorted(Shape.__abstractmethods__))
try:
    Shape()
except TypeError as error:
    print(error)
