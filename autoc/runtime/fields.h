/* The C fields of extension types as Python sees them. */
#ifndef AC_FIELDS_H
#define AC_FIELDS_H

/* Gives a new type the descriptors of its public and readonly attributes. */
AC_API AC_COLD int ac_fields_describe(AcClass *cls);

/* Gives a type that has its methods, but none for pickling, the default ones. */
AC_API AC_COLD int ac_fields_add_pickling(AcClass *cls);

#endif
