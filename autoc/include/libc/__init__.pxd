# The C standard library. Integer typedefs have their sizes on 64-bit Linux; the C compiler has the last word.
