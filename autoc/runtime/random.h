/* Calls that look like those of `random.Random`'s methods. Each takes what ac_call takes, and is that call. */
#ifndef AC_RANDOM_H
#define AC_RANDOM_H

AC_API AcCall ac_random_randint, ac_random_randrange, ac_random_choice, ac_random_shuffle, ac_random_uniform,
    ac_random_choices, ac_random_sample;

#endif
