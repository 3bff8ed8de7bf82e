import threading
main = threading.get_ident()
t("start_thread", lambda ident: print(ident == threading.get_ident(), ident == main))
t("storage numbered_key states PyThreadState_Swap PyEval_ThreadsInitialized PyMutex_IsLocked mutex_sections")
for name in "add_under_mutex", "add_in_section":
    threads = [threading.Thread(target=lambda: [m.call(name, A) for _ in range(20)]) for _ in range(3)]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
t("section_functions", A)
t("Py_AtExit")
sys.stdout.flush()
