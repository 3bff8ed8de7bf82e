#include "probe.h"
#include <pythread.h>
#include <unistd.h>

static PyThread_type_lock done;
static Py_tss_t key = Py_tss_NEEDS_INIT;
static int seen[4];
static long total;

static void work(void *callback)
{
    seen[0] = PyGILState_Check() + 2 * (PyGILState_GetThisThreadState() != NULL);
    seen[1] = PyThread_tss_get(&key) == NULL;
    PyGILState_STATE outer = PyGILState_Ensure(), inner = PyGILState_Ensure();
    seen[2] = outer == PyGILState_UNLOCKED && inner == PyGILState_LOCKED;
    Py_XDECREF(PyObject_CallFunction(callback, "k", PyThread_get_thread_ident()));
    PyGILState_Release(inner);
    seen[3] = PyGILState_Check();
    PyGILState_Release(outer);
    PyThread_release_lock(done);
}

static void farewell(void) { printf("at exit\n"); }

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    WHEN(start_thread) {
        PyThread_init_thread();
        done = PyThread_allocate_lock();
        int first = PyThread_acquire_lock(done, NOWAIT_LOCK), second = PyThread_acquire_lock(done, NOWAIT_LOCK), timed = PyThread_acquire_lock_timed(done, 1000, 0);
        PyThread_tss_create(&key);
        PyThread_tss_set(&key, &key);
        PyThread_start_new_thread(work, O(0));
        Py_BEGIN_ALLOW_THREADS
        PyThread_acquire_lock(done, WAIT_LOCK);
        Py_END_ALLOW_THREADS
        PyThread_release_lock(done);
        PyThread_free_lock(done);
        BUILD("(iii)(iiii)i", first, second, timed, seen[0], seen[1], seen[2], seen[3], PyThread_tss_get(&key) == &key);
    }
    WHEN(storage) {
        Py_tss_t *other = PyThread_tss_alloc();
        int before = PyThread_tss_is_created(other), status = PyThread_tss_create(other), after = PyThread_tss_is_created(other);
        PyThread_tss_delete(other);
        PyThread_tss_free(other);
        BUILD("iiii", before, status, after, PyThread_get_thread_native_id() > 0);
    }
    WHEN(numbered_key) {
        int number = PyThread_create_key(), status = PyThread_set_key_value(number, module), found = PyThread_get_key_value(number) == module;
        PyThread_delete_key_value(number);
        int gone = PyThread_get_key_value(number) == NULL;
        PyThread_delete_key(number);
        BUILD("iii", status, found, gone);
    }
    WHEN(states) {
        PyThreadState *state = PyThreadState_Get();
        PyInterpreterState *interpreter = PyInterpreterState_Get();
        PyEval_InitThreads();
        PyEval_ReleaseThread(state);
        int detached = !PyGILState_Check() && _PyThreadState_UncheckedGet() == NULL;
        PyEval_AcquireThread(state);
        BUILD("iiiiKLii", detached, state->interp == interpreter, PyThreadState_GetInterpreter(state) == PyInterpreterState_Main(), PyInterpreterState_Head() == interpreter,
            PyThreadState_GetID(state), PyInterpreterState_GetID(interpreter), PyDict_Check(PyThreadState_GetDict()), PyDict_Check(PyInterpreterState_GetDict(interpreter)));
    }
    CALL(INT, Py_AtExit, farewell)
#if BEFORE(13)
    CALL(INT, PyEval_ThreadsInitialized)
#else
    static PyMutex mutex;
    WHEN(PyThreadState_Swap) { PyThreadState *state = PyThreadState_Swap(NULL); int detached = !PyThreadState_GetUnchecked(); PyThreadState_Swap(state); return AS_BOOL(detached); }
    WHEN(add_under_mutex) { PyMutex_Lock(&mutex); long old = total; Py_BEGIN_ALLOW_THREADS usleep(10); Py_END_ALLOW_THREADS total = old + 1; PyMutex_Unlock(&mutex); return AS_INT(0); }
    WHEN(add_in_section) {
        Py_BEGIN_CRITICAL_SECTION(O(0));
        Py_BEGIN_CRITICAL_SECTION2(O(0), module);
        total++;
        Py_END_CRITICAL_SECTION2();
        total++;
        Py_END_CRITICAL_SECTION();
        return AS_INT(0);
    }
    WHEN(section_functions) {
        struct { void *words[4]; } outer, inner;
        PyCriticalSection_Begin((PyCriticalSection *)&outer, module);
        PyCriticalSection2_Begin((PyCriticalSection2 *)&inner, O(0), O(0));
        PyCriticalSection2_End((PyCriticalSection2 *)&inner);
        PyCriticalSection_End((PyCriticalSection *)&outer);
        return AS_INT(total);
    }
#endif
#if SINCE(14)
    CALL(INT, PyMutex_IsLocked, &mutex)
    WHEN(mutex_sections) {
        static PyMutex other;
        Py_BEGIN_CRITICAL_SECTION_MUTEX(&mutex);
        Py_END_CRITICAL_SECTION();
        Py_BEGIN_CRITICAL_SECTION2_MUTEX(&mutex, &other);
        Py_END_CRITICAL_SECTION2();
        return AS_INT(PyMutex_IsLocked(&other));
    }
#endif
    Py_RETURN_NONE;
}
