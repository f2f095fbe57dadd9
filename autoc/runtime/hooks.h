/* Optional parts, which only make things quicker. Other parts reach them through these hooks and never by name, so a
 * module pays for building and loading one only if it asks. Once loaded, a part serves every module of the process. */
#ifndef AC_HOOKS_H
#define AC_HOOKS_H

/* Each is NULL until the constructor of its part has run, and is then the function of that name. */
typedef struct {
    AcTwinEntry *library_twins;
    __typeof__(ac_library_identify) *library_identify;
    __typeof__(ac_sort_copy) *sort_copy;
    __typeof__(ac_sort_in_place) *sort_in_place;
    __typeof__(ac_instance_new) *instance_new;
    __typeof__(ac_record_new) *record_new;
    __typeof__(ac_record_new_with_keywords) *record_new_with_keywords;
    __typeof__(ac_equality_hashed_fields) *equality_hashed_fields;
    __typeof__(ac_equality_test) *equality_test;
    __typeof__(ac_equality_order) *equality_order;
    __typeof__(ac_equality_ordered_fields) *equality_ordered_fields;
    __typeof__(ac_walk_iterate) *walk_iterate;
    __typeof__(ac_walk_next) *walk_next;
    __typeof__(ac_walk_list) *walk_list;
    __typeof__(ac_callables_call) *callables_call;
    __typeof__(ac_callables_enum_field) *callables_enum_field;
    __typeof__(ac_callables_missing) *callables_missing;
    __typeof__(ac_format_value) *format_value;
    __typeof__(ac_format_percent) *format_percent;
} AcHooks;

AC_API AcHooks ac_convert_hooks;

#define AC_HOOK(name) (ac_convert_hooks.name)
#define AC_INSTALL(name) (AC_HOOK(name) = ac_##name)

/* How a module asks: at file scope, with or without a semicolon. */
#define AC_WANT(function) static __typeof__(function) *const wanted_##function __attribute__((used)) = function;
#define AC_WANT_LIBRARY AC_WANT(ac_library_identify)
#define AC_WANT_SORT AC_WANT(ac_sort_in_place)
#define AC_WANT_STANDARD AC_WANT(ac_walk_next) AC_WANT(ac_callables_call)
#define AC_WANT_RECORDS AC_WANT(ac_record_new)
#define AC_WANT_EQUALITY AC_WANT(ac_equality_test)
#define AC_WANT_FORMAT AC_WANT(ac_format_value)

#endif
