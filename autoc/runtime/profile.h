/* Probes, which sample the classes of the values that generic code works on. See autoc/hook/profiles.py. */
#ifndef AC_PROFILE_H
#define AC_PROFILE_H

enum { AC_PROBE_CLASSES = 4 };

/* Starts as zeros. */
typedef struct AcProbeCache {
    int countdown, period; /* hits until the next sample, and between the last two */
    PyObject *label;       /* a constant of the module */
    struct AcProbeCache *next;
    char *names[AC_PROBE_CLASSES];
    int64_t hits[AC_PROBE_CLASSES];
} AcProbeCache;

/* One for each library. All but `module` starts as zero. */
typedef struct {
    AcModule *module;
    AcProbeCache *probes;    /* those that have been hit */
    int64_t hits;       /* of all of them, since the clock was last read */
    double clock, rate; /* CPU seconds; hits a second */
    int hot_looks;      /* at the clock, since the last report */
    int patience;       /* how often the interval between reports has doubled */
} AcProfile;

/* Runs no Python code, and cannot fail. */
AC_API void ac_profile_sample(AcProfile *profile, AcProbeCache *probe, PyObject *label, PyObject *value);

#define AC_PROBE(profile, probe, label, value) \
    (ac_unlikely(--(probe)->countdown < 0) ? ac_profile_sample(profile, probe, label, value) : (void)0)

#endif
