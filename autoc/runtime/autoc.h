/* The one header that every C unit includes: CPython, a few macros, and all parts of the runtime.
 *
 * Unless a comment says otherwise, object arguments are borrowed, a returned object is a new reference, and NULL or -1
 * means that an exception is set. */
#ifndef AUTOC_H
#define AUTOC_H

#define PY_SSIZE_T_CLEAN
#undef Py_LIMITED_API /* a build serves one version of Python, whatever the project promises for others */
#include <Python.h>
#include <stddef.h>
#include <stdint.h>

/* As in CPython itself: its slots have fixed parameters, and its tables leave the remaining fields zero. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* A wheel that links the runtime statically defines AC_VISIBILITY as "hidden". */
#ifndef AC_VISIBILITY
#define AC_VISIBILITY "default"
#endif
#ifdef __cplusplus
#define AC_EXTERN_C extern "C"
#define AC_ANY_ARGUMENTS ...
#else
#define AC_EXTERN_C extern
#define AC_ANY_ARGUMENTS /* C wants a name before `...` */
#endif
#define AC_API AC_EXTERN_C __attribute__((visibility(AC_VISIBILITY)))
#define AC_INLINE static inline __attribute__((always_inline, unused))
#define AC_COLD __attribute__((cold))
#define AC_RETAIN(object) Py_INCREF(object)
#define AC_NOINLINE __attribute__((noinline))
/* In a short loop: keeps gcc from making it a call to memset or memcpy. */
#define AC_KEEP_LOOP __asm__("")
#ifdef __clang__ /* its usual odds are high enough, and clang 14 crashes on others in AC_UNOPTIMISED code */
#define ac_likely(condition) __builtin_expect(!!(condition), 1)
#define ac_unlikely(condition) __builtin_expect(!!(condition), 0)
#else
/* At the usual 90%, a loop with many guards would seem to end in its first trip, and get no registers. */
#define ac_likely(condition) __builtin_expect_with_probability(!!(condition), 1, 0.998)
#define ac_unlikely(condition) __builtin_expect_with_probability(!!(condition), 0, 0.998)
#endif

#include "accessors.h"
#include "verbatim.h"
#include "versions.h"

#include "context.h"
#include "error.h"
#include "function.h"
#include "module.h"
#include "poll.h"

#include "objects.h"

#include "slots.h"

#include "number.h"

#include "frame.h"

#include "generator.h"

#include "scalars.h"

#include "compound.h"
#include "extension.h"
#include "fields.h"
#include "fused.h"
#include "gil.h"
#include "glue.h"
#include "known.h"
#include "legacy.h"
#include "linkage.h"
#include "memview.h"
#include "scope.h"
#include "trace.h"
#include "twofold.h"
#include "ufunc.h"

#include "profile.h"
#include "quick.h"

#endif
