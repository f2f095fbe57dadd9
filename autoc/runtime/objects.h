/* The value side of the runtime: conversions, operators, containers, attributes and calls.
 *
 * Each helper does the common case itself and gives anything unusual to CPython's own function, so results,
 * exceptions and messages are the interpreter's. Unless a comment says otherwise, arguments are borrowed, an object
 * result is a new reference or NULL, and an int result is -1 on error. Hot code calls the short inline `ac_x`; cold
 * code calls its out-of-line twin `ac_<part>_x`, which does the whole job too.
 *
 * Hot code drops references with ac_release, not Py_DECREF: that refills the pools which boxing draws on. */
#ifndef AC_OBJECTS_H
#define AC_OBJECTS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "convert.h"
#include "pools.h"
#include "arithmetic.h"
#include "lookup.h"
#include "operator.h"
#include "compare.h"
#include "item.h"
#include "text.h"
#include "attribute.h"
#include "globals.h"
#include "instance.h"
#include "record.h"
#include "equality.h"
#include "call.h"
#include "import.h"
#include "class.h"
#include "match.h"
#include "inquiry.h"
#include "builtins.h"
#include "unicode.h"
#include "lists.h"
#include "searches.h"
#include "dicts.h"
#include "format.h"
#include "builtins_rare.h"
#include "library.h"
#include "sort.h"
#include "sums.h"
#include "walk.h"
#include "texts.h"
#include "deques.h"
#include "standard.h"
#include "callables.h"
#include "counter.h"
#include "random.h"
#include "inlined.h"
#include "hooks.h"

#ifdef __cplusplus
}
#endif
#endif
