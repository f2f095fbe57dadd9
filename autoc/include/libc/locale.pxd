# <locale.h>

cdef extern from "<locale.h>" nogil:
    struct lconv:
        char* decimal_point
        char* thousands_sep
        char* grouping
        char* int_curr_symbol
        char* currency_symbol
        char* mon_decimal_point
        char* mon_thousands_sep
        char* mon_grouping
        char* positive_sign
        char* negative_sign
        char int_frac_digits
        char frac_digits
        char p_cs_precedes
        char p_sep_by_space
        char p_sign_posn
        char n_cs_precedes
        char n_sep_by_space
        char n_sign_posn
        char int_p_cs_precedes
        char int_p_sep_by_space
        char int_p_sign_posn
        char int_n_cs_precedes
        char int_n_sep_by_space
        char int_n_sign_posn

    enum:
        LC_ALL, LC_COLLATE, LC_CTYPE, LC_MESSAGES, LC_MONETARY, LC_NUMERIC, LC_TIME

    char* setlocale(int category, const char* locale)
    lconv* localeconv()
