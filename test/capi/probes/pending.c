#include "probe.h"
#include <pythread.h>

static PyThread_type_lock done;
static int calls, seen[3];

static int count(void *unused) { calls++; return 0; }
static int invoke(void *callback) { PyObject *result = PyObject_CallNoArgs(callback); Py_DECREF(callback); Py_XDECREF(result); return result ? 0 : -1; }
static void schedule(void *callback) { Py_AddPendingCall(invoke, callback); PyThread_release_lock(done); }

static PyInterpreterState *interpreter;
static void with_own_state(void *callback)
{
    for (int round = 0; round < 2; round++) {
        PyThreadState *state = PyThreadState_New(interpreter);
        PyEval_AcquireThread(state);
        seen[round] = (state == PyThreadState_Get()) + 10 * PyDict_Size(PyThreadState_GetDict()) + 100 * PyThreadState_GetID(state);
        PyDict_SetItemString(PyThreadState_GetDict(), "kept", callback);
        Py_XDECREF(PyObject_CallNoArgs(callback));
        PyThreadState_Clear(state);
        if (round == 0) { PyEval_ReleaseThread(state); PyThreadState_Delete(state); }
        else PyThreadState_DeleteCurrent();
    }
    seen[2] = PyGILState_GetThisThreadState() == NULL;
    PyThread_release_lock(done);
}

static void on_thread(void (*work)(void *), void *argument)
{
    done = PyThread_allocate_lock();
    PyThread_acquire_lock(done, WAIT_LOCK);
    PyThread_start_new_thread(work, argument);
    Py_BEGIN_ALLOW_THREADS
    PyThread_acquire_lock(done, WAIT_LOCK);
    Py_END_ALLOW_THREADS
    PyThread_release_lock(done);
    PyThread_free_lock(done);
}

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    CALL(INT, Py_AddPendingCall, invoke, OWN(0)) CALL(INT, Py_MakePendingCalls)
    WHEN(add_and_make) { Py_AddPendingCall(invoke, OWN(0)); return AS_INT(Py_MakePendingCalls()); }
    WHEN(fill_queue) { int added = 0; while (added < 1000 && Py_AddPendingCall(count, NULL) == 0) added++; int before = calls; Py_MakePendingCalls(); BUILD("iii", added, before, calls); }
    WHEN(from_thread) { on_thread(schedule, OWN(0)); return AS_INT(Py_MakePendingCalls()); }
    WHEN(own_state) { interpreter = PyInterpreterState_Get(); on_thread(with_own_state, O(0)); BUILD("iii", seen[0], seen[1], seen[2]); }
    Py_RETURN_NONE;
}
