/* Sampling, and the report to the import hook once a library's generic code takes a fair share of the time. */
#include "autoc.h"

#include <time.h>

enum {
    LONGEST_PERIOD = 1021, /* a prime, so that a pattern in the data is not always met at the same place */
    HITS_PER_LOOK = 250000,
    HOT_LOOKS_PER_REPORT = 4, /* at first */
    HOT_RATE = 2000000, /* hits a second of CPU time; an operation with a probe takes 5 ns or more */
    MOST_PATIENCE = 12,
    LONGEST_PAUSE = 250000, /* microseconds */
};

/* ---- Reporting ---- */

static PyThread_type_lock reporting;
static volatile int has_begun; /* until then, the interpreter could end without knowing of the thread */

/* A list of (label, name of a class, hits). */
static PyObject *list_samples(AcProfile *profile) {
    PyObject *samples = PyList_New(0);
    for (AcProbeCache *probe = profile->probes; probe; probe = probe->next)
        for (int i = 0; samples && i < AC_PROBE_CLASSES && probe->names[i]; i++) {
            PyObject *sample = Py_BuildValue("OsL", probe->label, probe->names[i], (long long)probe->hits[i]);
            if (!sample || PyList_Append(samples, sample) < 0) Py_CLEAR(samples);
            Py_XDECREF(sample);
        }
    return samples;
}

AC_COLD static void report(void *argument) {
    AcProfile *profile = argument;
    PyGILState_STATE gil = PyGILState_Ensure();
    has_begun = 1;
    PyObject *hook = PyImport_ImportModule("autoc.hook.profiles"), *samples = hook ? list_samples(profile) : NULL;
    PyObject *globals = profile->module->globals;
    PyObject *is_waiting = samples ? PyObject_CallMethod(hook, "hear", "OOd", globals, samples, profile->rate) : NULL;
    PyErr_Clear(); /* only speed is at stake */
    if (is_waiting != Py_True && profile->patience < MOST_PATIENCE) profile->patience++;
    Py_XDECREF(is_waiting);
    Py_XDECREF(samples);
    Py_XDECREF(hook);
    Py_DECREF(globals);
    PyGILState_Release(gil);
    PyThread_release_lock(reporting);
}

/* A pending call. The hook runs in a thread of its own, out of reach of signal handlers and tracers. The main thread
 * waits, so that it neither forks nor exits meanwhile; but not for ever, since it may hold a lock that the hook needs. */
AC_COLD static int start_report(void *argument) {
    AcProfile *profile = argument;
    int is_wanted = Py_IsInitialized() && PyDict_GetItemString(PyImport_GetModuleDict(), "autoc.hook");
    if (is_wanted && (reporting || (reporting = PyThread_allocate_lock())) && PyThread_acquire_lock(reporting, 0)) {
        has_begun = 0;
        if (PyThread_start_new_thread(report, profile) != PYTHREAD_INVALID_THREAD_ID) {
            Py_BEGIN_ALLOW_THREADS
            int is_done;
            do is_done = PyThread_acquire_lock_timed(reporting, LONGEST_PAUSE, 0);
            while (!is_done && !has_begun);
            if (is_done) PyThread_release_lock(reporting);
            Py_END_ALLOW_THREADS
            return 0;
        }
        PyThread_release_lock(reporting);
    }
    Py_DECREF(profile->module->globals);
    return 0;
}

static void look_at_clock(AcProfile *profile) {
    double now = (double)clock() / CLOCKS_PER_SEC;
    profile->rate = profile->hits / (now - profile->clock + 1e-6); /* negative at first in the child of a fork */
    profile->clock = now;
    profile->hits = 0;
    if (profile->rate < HOT_RATE || ++profile->hot_looks < HOT_LOOKS_PER_REPORT << profile->patience) return;
    profile->hot_looks = 0;
    if (Py_IsInitialized() && Py_AddPendingCall(start_report, profile) == 0) Py_INCREF(profile->module->globals);
}

/* ---- Sampling ---- */

/* Says what an array holds, where "-" is anything but plain numbers. */
static const char *array_name(PyObject *array, const char *kind, const char *formats) {
    static char name[32];
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO) < 0) {
        PyErr_Clear();
        return Py_TYPE(array)->tp_name;
    }
    int is_plain = view.format[0] && !view.format[1] && strchr(formats, view.format[0]);
    snprintf(name, sizeof name, "%s:%c,%d", kind, is_plain ? view.format[0] : '-', view.ndim);
    PyBuffer_Release(&view);
    return name;
}

static const char *class_name(PyObject *value) {
    int64_t small;
    unsigned long long word;
    const char *name = Py_TYPE(value)->tp_name;
    if (PyType_HasFeature(Py_TYPE(value), Py_TPFLAGS_IMMUTABLETYPE) && Py_TYPE(value)->tp_as_buffer) {
        if (strcmp(name, "numpy.ndarray") == 0) return array_name(value, "ndarray", "dflihbIHB?");
        if (strcmp(name, "array.array") == 0) return array_name(value, "array", "dfbBhHiIlLqQ");
    }
    if (!PyLong_CheckExact(value)) return name;
    return ac_is_int64(value, &small) ? "int" : ac_is_uint64(value, &word) ? "word" : "bigint";
}

/* A name is copied, since a reference would keep its class alive. The last place is for all that found no other. */
static void count(AcProbeCache *probe, const char *name, int hits) {
    for (int i = 0; i < AC_PROBE_CLASSES; i++) {
        int is_last = i == AC_PROBE_CLASSES - 1;
        if (!probe->names[i] && !(probe->names[i] = strdup(is_last ? "object" : name))) return;
        if (is_last || strcmp(probe->names[i], name) == 0) {
            probe->hits[i] += hits;
            return;
        }
    }
}

void ac_profile_sample(AcProfile *profile, AcProbeCache *probe, PyObject *label, PyObject *value) {
    if (!probe->label) {
        probe->label = label;
        probe->next = profile->probes;
        profile->probes = probe;
        probe->period = 1;
    }
    count(probe, class_name(value), probe->period);
    profile->hits += probe->period;
    probe->period = Py_MIN(2 * probe->period + 1, LONGEST_PERIOD);
    probe->countdown = probe->period - 1;
    if (profile->hits >= HITS_PER_LOOK) look_at_clock(profile);
}
