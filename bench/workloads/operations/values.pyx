"""Strings, bytes, big ints and containers."""

def opaque(value):
    return value

def op_format_objects(int n, int size):
    name, number = opaque("x" * size), opaque(12345)
    for _ in range(n):
        r = f"{name}-{number}"
    return r

def op_format_c_int(int n):
    cdef long number = opaque(12345)
    for _ in range(n):
        r = f"{number:08d}|{number:x}|{number}"
    return r

def op_format_c_double(int n):
    cdef double x = opaque(1.375)
    for _ in range(n):
        r = f"{x:.2f} {x}"
    return r

def op_format_padded(int n):
    name = opaque("item")
    for _ in range(n):
        r = f"{name:>10}{name!r}"
    return r

def op_format_percent(int n):
    name, number = opaque("item"), opaque(12345)
    for _ in range(n):
        r = "%s=%d (%5.1f)" % (name, number, number)
    return r

def op_format_method(int n):
    name, number = opaque("item"), opaque(12345)
    for _ in range(n):
        r = "{}:{value}".format(name, value=number)
    return r

def op_str_of_int(int n, int size):
    number = opaque(10) ** size
    for _ in range(n):
        r = str(number)
    return r

def op_str_concatenate(int n, int size):
    piece = opaque("ab")
    for _ in range(n):
        r = ""
        for i in range(size):
            r += piece
    return r

def op_str_join(int n, int size):
    words = [str(i) for i in range(size)]
    for _ in range(n):
        r = ", ".join(words)
    return r

def op_str_split(int n, int size):
    cdef str text = "word " * size
    for _ in range(n):
        r = text.split()
    return r

def op_str_slice(int n, int size):
    cdef str text = "word " * size
    for _ in range(n):
        r = text[1:-1]
    return r

def op_str_characters(int n, int size):
    cdef str text = "wörd " * size
    cdef Py_UCS4 c
    cdef long r = 0
    for _ in range(n):
        for c in text:
            r += c.isalpha()
    return r

def op_str_search(int n, int size):
    cdef str text = "word " * size
    for _ in range(n):
        r = text.startswith("wo") and text.find("x")
    return r

def op_str_compare(int n, int size):
    a, b = opaque("x" * size + "a"), opaque("x" * size + "b")
    for _ in range(n):
        r = a == b
    return r

def op_str_encode(int n, int size):
    cdef str text = "word " * size
    for _ in range(n):
        r = text.encode("utf-8").decode("utf-8")
    return r

def op_bytes_from_pointer(int n, int size):
    cdef bytes data = b"x" * size
    cdef const char *start = data
    for _ in range(n):
        r = start[:size]
    return r

def op_bytes_loop(int n, int size):
    cdef bytes data = b"x" * size
    cdef unsigned char c
    cdef long r = 0
    for _ in range(n):
        for c in data:
            r += c
    return r

def op_bytearray_append(int n, int size):
    cdef bytearray r
    for _ in range(n):
        r = bytearray()
        for i in range(size):
            r.append(i & 255)
    return r

def op_big_add(int n, int size):
    a = opaque(1) << 30 * size
    for _ in range(n):
        r = a + a + 1
    return r

def op_big_multiply(int n, int size):
    a = (opaque(1) << 30 * size) - 1
    for _ in range(n):
        r = a * a % 1000003
    return r

def op_big_shift(int n, int size):
    a = (opaque(1) << 30 * size) - 1
    for _ in range(n):
        r = a >> 7 & 255
    return r

def op_big_compare(int n, int size):
    a, b = opaque(1) << 30 * size, opaque(1) << 30 * size
    for _ in range(n):
        r = a < b or a == 0
    return r

def op_int_to_c_and_back(int n):
    a = opaque(2) ** 62 + 1
    cdef unsigned long long word
    for _ in range(n):
        word = a
        r = opaque(word)
    return r

def op_float_arithmetic(int n):
    a = opaque(1.5)
    for _ in range(n):
        r = a * 2.0 + a / 3 - abs(a)
    return r

def op_parse_numbers(int n):
    a, b = opaque("12345"), opaque("1.375")
    for _ in range(n):
        r = int(a) + float(b)
    return r

def op_list_comprehension(int n, int size):
    items = opaque(list(range(size)))
    for _ in range(n):
        r = [item + 1 for item in items if item & 1]
    return r

def op_list_push_and_pop(int n, int size):
    cdef list items = []
    for _ in range(n):
        for i in range(size):
            items.append(None)
        while items:
            r = items.pop()
    return r

def op_list_slice(int n, int size):
    cdef list items = list(range(size))
    for _ in range(n):
        r = items[1:]
    return r

def op_list_sort(int n, int size):
    items = [i * 7919 % 1009 for i in range(size)]
    for _ in range(n):
        r = sorted(items, key=lambda item: -item)
    return r

def op_list_zip(int n, int size):
    items = opaque(list(range(size)))
    for _ in range(n):
        for i, (a, b) in enumerate(zip(items, items)):
            r = a
    return r

def op_list_reduce(int n, int size):
    items = opaque(list(range(size)))
    for _ in range(n):
        r = sum(items) + max(items) + any(item < 0 for item in items)
    return r

def op_tuple_pack(int n):
    a = opaque(1)
    for _ in range(n):
        a, b, c = opaque((a, a, None))
    return a, b, c

def op_tuple_star(int n, int size):
    items = tuple(range(size))
    for _ in range(n):
        a, *r = items
    return r

def op_dict_display(int n):
    a = opaque(1)
    for _ in range(n):
        r = {"one": a, "two": a, "three": a}
    return r

def op_dict_comprehension(int n, int size):
    words = [str(i) for i in range(size)]
    for _ in range(n):
        r = {word: None for word in words}
    return r

def op_dict_lookup(int n, int size):
    cdef dict table = {str(i): i for i in range(size)}
    for _ in range(n):
        for key in table:
            r = table[key], table.get("none")
    return r

def op_dict_items(int n, int size):
    table = opaque({i: i for i in range(size)})
    for _ in range(n):
        for key, r in table.items():
            pass
    return r

def op_set_build(int n, int size):
    cdef set r
    for _ in range(n):
        r = set()
        for i in range(size):
            if i not in r:
                r.add(i)
    return r

def op_type_dispatch(int n):
    a = opaque(1.5)
    for _ in range(n):
        r = isinstance(a, (str, bytes)) or type(a) is int or hasattr(a, "real")
    return r

cdef struct Pair:
    int key
    double value

def op_struct_conversion(int n):
    cdef Pair pair
    r = {"key": 1, "value": 2.5}
    for _ in range(n):
        pair = r
        r = opaque(pair)
    return r

def op_array_conversion(int n):
    cdef int[8] numbers
    r = list(range(8))
    for _ in range(n):
        numbers = r
        r = opaque(numbers)
    return r
