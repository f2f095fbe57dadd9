# POSIX, as glibc declares it. Integer typedefs have their sizes on x86-64; the C compiler has the last word.
