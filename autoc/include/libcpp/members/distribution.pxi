# Of every random number distribution.

result_type operator()[Engine](Engine& engine) except +
result_type min()
result_type max()
void reset()
