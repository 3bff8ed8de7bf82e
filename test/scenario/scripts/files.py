import io
import json
import os
import pickle

PATH = "/tmp/portwright-files-script"


def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except Exception as error:
        print(type(error).__name__, error)


with open(PATH, "w", encoding="utf-8") as file:
    print(file, file.write("één\r\ntwee\n"), file.readable(), file.fileno() > 2)
    print("drie", end="", file=file)
    with open(PATH, "rb") as early:
        print(early, early.read())
        file.flush()
        print(early.readline(), early.tell(), early.read(2), early.seek(-2, io.SEEK_END), early.read())
        attempt(early.write, b"")
        attempt(early.seek, -1)
    attempt(file.read)
    attempt(file.write, b"")
attempt(file.write, "")
attempt(early.read)
with open(PATH, "a+", encoding="utf-8") as file:
    file.writelines(["\n", "vier"])
    print(file.tell(), file.seek(0), repr(file.read(2)), next(file), file.readlines())
with open(PATH, "w+b") as file:
    pickle.dump({"a": 1}, file)
    attempt(file.write, "")
    file.seek(0)
    target = bytearray(2)
    print(file.mode, pickle.load(file), file.seek(0), file.readinto(target), target)
json.dump([1], open(PATH, "w"))
print(json.load(open(PATH)))
attempt(open, PATH, "x")
attempt(open, PATH, "q")
os.remove(PATH)
attempt(open, PATH)
