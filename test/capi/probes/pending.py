import threading
main = threading.get_ident()
def report(): print("on the main thread:", threading.get_ident() == main)
t("own_state from_thread add_and_make", report)
t("add_and_make", Bad().fail)
t("Py_MakePendingCalls fill_queue")
ran = []
m.call("Py_AddPendingCall", lambda: ran.append(1))
while not ran: pass
try:
    m.call("Py_AddPendingCall", Bad().fail)
    while True: pass
except RuntimeError as error: print(error)
m.call("Py_AddPendingCall", report)
