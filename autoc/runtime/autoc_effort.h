/* How hard the C compiler works. Code that mostly calls CPython or the runtime gains next to nothing from the passes
 * that take half of gcc's time, so between AC_THRIFT_BEGIN and AC_THRIFT_END they are left out.
 *
 * A large module, whose build takes seconds, also does without the passes that mostly tidy up after inlining.
 *
 * The build defines AC_THRIFT unless the user has chosen a level. This is no part of autoc.h, whose precompiled form
 * serves both cases. Before version 12, gcc forgets options such as -fwrapv at the pragma. */
#ifndef AUTOC_EFFORT_H
#define AUTOC_EFFORT_H

#if defined(AC_THRIFT) && __GNUC__ >= 12 && !defined(__clang__)
#define AC_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define AC_THRIFT_WITH(...)                                                                                           \
    AC_PRAGMA(GCC push_options)                                                                                       \
    AC_PRAGMA(GCC optimize("O1,optimize-sibling-calls,align-functions,align-jumps,align-loops,ipa-ra,peephole2",      \
                           "reorder-blocks-algorithm=stc,inline-small-functions,caller-saves",                        \
                           "no-tree-pta,no-tree-dse,no-tree-sink,no-tree-reassoc,no-tree-slsr,no-tree-bit-ccp",       \
                           "no-tree-loop-optimize,no-tree-vectorize,no-tree-phiprop,no-tree-builtin-call-dce",        \
                           "no-ssa-backprop,no-ipa-modref,no-ipa-pure-const,no-ipa-reference,no-dse",                 \
                           "no-move-loop-invariants,no-if-conversion2,no-forward-propagate,no-cprop-registers",       \
                           "no-compare-elim,no-combine-stack-adjustments,no-split-wide-types", __VA_ARGS__))
#define AC_GREAT_THRIFT_BEGIN                                                                                         \
    AC_THRIFT_WITH("no-tree-dominator-opts,no-tree-fre,no-tree-ccp,no-tree-copy-prop,no-tree-sra,no-tree-ch",         \
                   "no-ssa-phiopt,no-if-conversion,no-dce")
/* memmove is as fast. glibc's memcpy has versions, for which the link would read the whole library: see symbols.py. */
#define AC_RUNTIME_THRIFT_BEGIN                                                                                       \
    __asm__(".set memcpy, memmove"); AC_THRIFT_WITH("no-tree-dominator-opts,no-dce,no-tree-ccp,no-tree-copy-prop")
#define AC_THRIFT_BEGIN AC_THRIFT_WITH("tree-fre")
#define AC_THRIFT_END AC_PRAGMA(GCC pop_options)
#else
#define AC_RUNTIME_THRIFT_BEGIN
#define AC_GREAT_THRIFT_BEGIN
#define AC_THRIFT_BEGIN
#define AC_THRIFT_END
#endif

/* For a long helper of the runtime with several callers: gcc's time follows the number of copies. */
#ifdef AC_THRIFT
#define AC_FULL_INLINE static AC_NOINLINE
enum { AC_FULL_EFFORT = 0 };
#else
#define AC_FULL_INLINE AC_INLINE
enum { AC_FULL_EFFORT = 1 };
#endif

#endif
