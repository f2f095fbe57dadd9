/* Calls that look like `Counter(...)` and `most_common(...)`. Each takes what ac_call takes, and is that call. */
#ifndef AC_COUNTER_H
#define AC_COUNTER_H

AC_API AcCall ac_counter_new, ac_counter_most_common;

#endif
