import atexit, signal, threading
t("interrupt occurred")
t("PyOS_getsig", 2, 10, 13, 0, 99)
t("interrupt_ex raise", 2, 0, 99, 13, 17)
def handler(number, frame): print("handled", signal.Signals(number).name, frame.f_code.co_name)
print(signal.signal(signal.SIGUSR1, handler), signal.signal(signal.SIGINT, Bad().fail).__name__, signal.getsignal(10) is handler)
t("interrupt_ex raise", 10, 2)
t("PyOS_getsig", 10)
signal.signal(signal.SIGINT, signal.SIG_IGN)
t("interrupt")
try:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    m.call("kill", 15)
    while True: pass
except KeyboardInterrupt: print("interrupted")
t("PyOS_setsig", 10, 10, 9, 99)
signal.raise_signal(10)
t("raise", 0)
for arguments in (9, handler), (99, handler), (10, "no"):
    try: signal.signal(*arguments)
    except Exception as error: print(repr(error))

started = threading.Event()
def spin():
    try:
        started.set()
        while True: pass
    except KeyError as error: print("thread got", repr(error))
thread = threading.Thread(target=spin)
thread.start(), started.wait()
answers = [m.call("PyThreadState_SetAsyncExc", *given) for given in [(12345, KeyError), (thread.ident, NULL), (thread.ident, KeyError)]]
thread.join()
print(answers)

atexit.register(print, "at exit", flush=True)
m.call("leave")
print("not reached")
