# Goes before each script of this folder.
def t(function, *args, **keywords):
    try:
        print(repr(function(*args, **keywords)))
    except Exception as error:
        print(type(error).__name__)


class N:
    def __init__(self, n):
        self.n = n

    def __repr__(self):
        return "N%s" % self.n

    def __del__(self):
        print("released", self.n)
