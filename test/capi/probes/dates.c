#include "probe.h"
#include <datetime.h>

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    PyDateTime_IMPORT;
    PyObject *o = PyTuple_GET_SIZE(args) > 1 ? O(0) : NULL;
    WHEN(kinds) BUILD("iiiiiiiiii", PyDate_Check(o), PyDate_CheckExact(o), PyDateTime_Check(o), PyDateTime_CheckExact(o), PyTime_Check(o), PyTime_CheckExact(o),
        PyDelta_Check(o), PyDelta_CheckExact(o), PyTZInfo_Check(o), PyTZInfo_CheckExact(o));
    WHEN(datetime_parts) BUILD("iiiiiiii", PyDateTime_GET_YEAR(o), PyDateTime_GET_MONTH(o), PyDateTime_GET_DAY(o), PyDateTime_DATE_GET_HOUR(o), PyDateTime_DATE_GET_MINUTE(o),
        PyDateTime_DATE_GET_SECOND(o), PyDateTime_DATE_GET_MICROSECOND(o), PyDateTime_DATE_GET_FOLD(o));
    WHEN(time_parts) BUILD("iiiii", PyDateTime_TIME_GET_HOUR(o), PyDateTime_TIME_GET_MINUTE(o), PyDateTime_TIME_GET_SECOND(o), PyDateTime_TIME_GET_MICROSECOND(o), PyDateTime_TIME_GET_FOLD(o));
    WHEN(delta_parts) BUILD("iii", PyDateTime_DELTA_GET_DAYS(o), PyDateTime_DELTA_GET_SECONDS(o), PyDateTime_DELTA_GET_MICROSECONDS(o));
#if SINCE(10)
    CALL(LENT, PyDateTime_DATE_GET_TZINFO, o) CALL(LENT, PyDateTime_TIME_GET_TZINFO, o)
#endif
    WHEN(PyDate_FromDate) return AS_NEW(PyDate_FromDate(N(0), N(1), N(2)));
    WHEN(made) BUILD("NNNNNNN", PyDateTime_FromDateAndTime(2020, 2, 29, 1, 2, 0, 0), PyDateTime_FromDateAndTimeAndFold(1, 1, 1, 0, 0, 0, 5, 1), PyTime_FromTime(1, 2, 3, 0),
        PyTime_FromTimeAndFold(1, 0, 0, 0, 1), PyDelta_FromDSU(1, -1, 2000000), PyTimeZone_FromOffset(o), PyTimeZone_FromOffsetAndName(o, O(1)));
    WHEN(table) BUILD("NNN", PyDateTimeAPI->DateTime_FromDateAndTime(2000, 1, 2, 3, 4, 5, 6, PyDateTime_TimeZone_UTC, PyDateTimeAPI->DateTimeType),
        PyDateTimeAPI->Date_FromDate(2000, 1, 2, PyDateTimeAPI->DateType), PyDateTimeAPI->Delta_FromDelta(0, 90000, 0, 1, PyDateTimeAPI->DeltaType));
    WHEN(timestamps) BUILD("NN", PyDateTime_FromTimestamp(o), PyDate_FromTimestamp(O(1)));
    Py_RETURN_NONE;
}
