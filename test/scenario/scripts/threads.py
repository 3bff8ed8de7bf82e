import threading
import time

total = 0
lock = threading.Lock()
barrier = threading.Barrier(3)
own = threading.local()
own.name = "main"


def work(amount):
    global total
    own.name = amount
    barrier.wait()
    for _ in range(200):
        with lock:
            total += own.name


threads = [threading.Thread(target=work, args=(n,)) for n in (1, 2, 3)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(total, own.name, threads[0].name, threads[0].is_alive(), threading.current_thread().name, threading.active_count())
print(lock.acquire(), lock.acquire(False), lock.acquire(timeout=0.01), lock.locked(), lock.release())
try:
    lock.release()
except RuntimeError as error:
    print(error)


class Defaults(threading.local):
    def __init__(self, start):
        self.count = start


class Noisy:
    def __del__(self):
        print("a thread's value dies")


def count_alone():
    defaults.count += 1
    defaults.held = Noisy()
    print(defaults.count)


defaults = Defaults(5)
counter = threading.Thread(target=count_alone)
counter.start()
counter.join()
print(vars(defaults))

flag = []
spinner = threading.Thread(target=flag.append, args=(1,))
spinner.start()
while not flag:
    pass

items = []
ready = threading.Condition()


def consume():
    with ready:
        ready.wait_for(lambda: items)
        print("consumed", items)


consumer = threading.Thread(target=consume)
consumer.start()
with ready:
    items.append(1)
    ready.notify()
consumer.join()
print(threading.Event().wait(0.01))


def late():
    time.sleep(0.05)
    print("after the script")


threading.Thread(target=late).start()
threading.Thread(target=threading.Event().wait, daemon=True).start()
print("script ends")
