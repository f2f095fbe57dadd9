# Of every random number engine.

result_type operator()()
result_type min()
result_type max()
void seed()
void seed(result_type value)
void discard(unsigned long long count)
