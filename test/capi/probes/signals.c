#include "probe.h"
#include <pythread.h>
#include <signal.h>
#include <unistd.h>

static int caught;
static void note(int signal) { caught = signal; }
static void last_words(void) { printf("atexit\n"); }
static void after_python(void) { printf("Py_AtExit\n"); }
static int kind(PyOS_sighandler_t handler) { return handler == SIG_ERR ? -1 : handler == SIG_DFL ? 0 : handler == SIG_IGN ? 1 : handler == note ? 2 : 3; }

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    WHEN(interrupt) { PyErr_SetInterrupt(); int status = PyErr_CheckSignals(); return AS_INT(status); }
    WHEN(occurred) { int before = PyOS_InterruptOccurred(); PyErr_SetInterrupt(); int first = PyOS_InterruptOccurred(), second = PyOS_InterruptOccurred(); BUILD("iii", before, first, second); }
    WHEN(interrupt_ex) { int set = PyErr_SetInterruptEx(N(0)); int status = PyErr_CheckSignals(); return AS_INT(10 * set + status); }
    WHEN(raise) { int sent = raise(N(0)); int status = PyErr_CheckSignals(); return AS_INT(100 * caught + 10 * sent + status); }
    WHEN(kill) return AS_INT(kill(getpid(), N(0)));
    WHEN(PyOS_getsig) return AS_INT(kind(PyOS_getsig(N(0))));
    WHEN(PyOS_setsig) return AS_INT(kind(PyOS_setsig(N(0), note)));
    CALL(INT, PyThreadState_SetAsyncExc, N(0), O(1))
    WHEN(leave) { atexit(last_words); Py_AtExit(after_python); Py_Exit(0); }
    Py_RETURN_NONE;
}
