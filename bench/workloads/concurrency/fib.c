/* The baseline: plain recursion. Prints the seconds that fib(40) takes. */
#include <stdio.h>
#include <time.h>

long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

int main(int count, char **arguments) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    volatile long result = fib(39 + count);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%f\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);
    return result != 102334155;
}
