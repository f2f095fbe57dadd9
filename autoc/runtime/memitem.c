/* The items of buffers: matching a PEP 3118 format against a C type, and converting items for Python code.
 *
 * A format matches if it lists the same scalars at the same offsets, however either side groups them in structs. */
#include "autoc.h"

const AcItemType ac_memitem_object = {"Python object", 'o', sizeof(PyObject *)};

typedef struct {
    char code, kind;
    unsigned char size, standard_size;
    const char *name;
} Code;

static const Code CODES[] = {
    {'d', 'f', sizeof(double), 8, "double"},
    {'i', 'i', sizeof(int), 4, "int"},
    {'B', 'u', 1, 1, "unsigned char"},
    {'l', 'i', sizeof(long), 4, "long"},
    {'f', 'f', sizeof(float), 4, "float"},
    {'b', 'i', 1, 1, "signed char"},
    {'c', 'c', 1, 1, "char"},
    {'h', 'i', sizeof(short), 2, "short"},
    {'H', 'u', sizeof(short), 2, "unsigned short"},
    {'I', 'u', sizeof(int), 4, "unsigned int"},
    {'L', 'u', sizeof(long), 4, "unsigned long"},
    {'q', 'i', sizeof(long long), 8, "long long"},
    {'Q', 'u', sizeof(long long), 8, "unsigned long long"},
    {'n', 'i', sizeof(size_t), sizeof(size_t), "Py_ssize_t"},
    {'N', 'u', sizeof(size_t), sizeof(size_t), "size_t"},
    {'g', 'f', sizeof(long double), sizeof(long double), "long double"},
    {'O', 'o', sizeof(void *), sizeof(void *), "Python object"},
    {'P', 'p', sizeof(void *), sizeof(void *), "pointer"},
    {'?', 'u', 1, 1, "bool"},
    {'s', 'c', 1, 1, "char"},
    {'p', 'c', 1, 1, "char"},
    {'w', 'u', 4, 4, "Py_UCS4"},
    {'e', 'f', 2, 2, "half"},
    {0},
};

/* A scalar somewhere in a type. */
typedef struct {
    const AcItemType *type, *parent;
    const AcItemType *array; /* the outermost of the arrays that directly hold it */
    const char *name;
    Py_ssize_t offset;
} Leaf;

static Py_ssize_t leaf_count(const AcItemType *type) {
    Py_ssize_t count = !type->member_count;
    for (int i = 0; i < type->member_count; i++) count += type->members[i].count * leaf_count(type->members[i].type);
    return count;
}

/* Past the last one, the leaf has no type. */
static Leaf leaf_at(const AcItemType *type, Py_ssize_t index) {
    if (!type->member_count) return (Leaf){index ? NULL : type};
    for (const AcItemMember *member = type->members; member < type->members + type->member_count; member++) {
        Py_ssize_t each = leaf_count(member->type);
        if (index < each * member->count) {
            Leaf leaf = leaf_at(member->type, index % each);
            leaf.offset += member->offset + index / each * member->type->size;
            if (!leaf.parent && type->kind == 'a') leaf.array = type;
            if (!leaf.parent && type->kind == 's') leaf.parent = type, leaf.name = member->name;
            return leaf;
        }
        index -= each * member->count;
    }
    return (Leaf){NULL};
}

typedef struct {
    const char *at;
    const AcItemType *type;
    Py_ssize_t index, offset, alignment;
    char mode; /* '@' native and aligned, '^' native, '=' of standard sizes */
    int depth;
} Reader;

static int mismatch(Leaf leaf, const Code *code, int is_complex) {
    const char *quote = code ? "'" : "", *prefix = is_complex ? "complex " : "", *name = code ? code->name : "end";
    if (!leaf.type) PyErr_Format(PyExc_ValueError, "Buffer dtype mismatch, expected end but got '%s%s'", prefix, name);
    else if (!leaf.parent)
        PyErr_Format(PyExc_ValueError, "Buffer dtype mismatch, expected '%s' but got %s%s%s%s", leaf.type->name, quote,
                     prefix, name, quote);
    else
        PyErr_Format(PyExc_ValueError, "Buffer dtype mismatch, expected '%s' but got %s%s%s%s in '%s.%s'",
                     leaf.type->name, quote, prefix, name, quote, leaf.parent->name, leaf.name);
    return -1;
}

static int is_integer(char kind) { return kind == 'i' || kind == 'u' || kind == 'c' || kind == 'b'; }

static int same_kind(char declared, char given) {
    if (declared == 'c' || given == 'c') return is_integer(declared) && is_integer(given);
    return given == (declared == 'b' ? 'i' : declared);
}

static Py_ssize_t round_up(Py_ssize_t offset, Py_ssize_t unit) { return (offset + unit - 1) / unit * unit; }

static int read_scalar(Reader *r, const Code *code, int is_complex) {
    Leaf leaf = leaf_at(r->type, r->index++);
    Py_ssize_t size = r->mode == '=' ? code->standard_size : code->size;
    if (r->mode == '@') r->offset = round_up(r->offset, size), r->alignment = Py_MAX(r->alignment, size);
    int in_parts = is_complex && leaf.parent && leaf.type->kind == 'f', whole = is_complex && !in_parts;
    if (!leaf.type || leaf.type->size != size << whole || !same_kind(leaf.type->kind, whole ? 'z' : code->kind))
        return mismatch(leaf, code, is_complex);
    if (leaf.offset != r->offset) {
        PyErr_Format(PyExc_ValueError, "Buffer dtype mismatch; next field is at offset %zd but %zd expected", r->offset,
                     leaf.offset);
        return -1;
    }
    r->offset += leaf.type->size;
    return in_parts ? read_scalar(r, code, 0) : 0;
}

static int malformed(const Reader *r) {
    if (*r->at)
        PyErr_Format(PyExc_ValueError, "Does not understand character buffer dtype format string ('%c')", *r->at);
    else PyErr_SetString(PyExc_ValueError, "Unexpected end of format string");
    return -1;
}

/* count: ['(' number {',' number} ')'] [number], which are multiplied. -1 if it is absurd. */
static Py_ssize_t read_count(Reader *r) {
    Py_ssize_t count = 1;
    while (*r->at && strchr("(, )0123456789", *r->at)) {
        if (!Py_ISDIGIT(*r->at)) r->at++;
        else if (__builtin_mul_overflow(count, strtol(r->at, (char **)&r->at, 10), &count) || count > INT_MAX)
            return -1;
    }
    return count;
}

/* A shape such as "(2,3)" must be that of the array that comes next. One of structs is checked only by its size. */
static int check_shape(const Reader *r) {
    const char *end = *r->at == '(' ? strchr(r->at, ')') : NULL;
    const AcItemType *array = end ? leaf_at(r->type, r->index).array : NULL;
    for (char *at = (char *)r->at; array && array->kind == 'a' && (*at == '(' || *at == ',');
         array = array->members->type) {
        long size = strtol(at + 1, &at, 10);
        if (size != array->members->count && end[1] != 'T') {
            PyErr_Format(PyExc_ValueError, "Expected a dimension of size %zd, got %ld", array->members->count, size);
            return -1;
        }
    }
    return 0;
}

static int read_mode(Reader *r) {
    for (; *r->at && strchr("@^=<>! \t\r\n", *r->at); r->at++) {
        if (strchr(PY_LITTLE_ENDIAN ? ">!" : "<", *r->at)) {
            PyErr_SetString(PyExc_ValueError, PY_LITTLE_ENDIAN
                                                  ? "Big-endian buffer not supported on little-endian compiler"
                                                  : "Little-endian buffer not supported on big-endian compiler");
            return -1;
        }
        if (!Py_ISSPACE(*r->at)) r->mode = *r->at == '@' || *r->at == '^' ? *r->at : '=';
    }
    return 0;
}

static int read_items(Reader *r, char end);

static int read_struct(Reader *r, Py_ssize_t count) {
    const char *start = r->at + 2;
    Py_ssize_t outer = r->alignment;
    if (!count || ++r->depth > 64) return malformed(r);
    while (count--) {
        r->at = start, r->alignment = 1;
        if (read_items(r, '}') < 0) return -1;
        if (r->mode == '@') r->offset = round_up(r->offset, r->alignment);
    }
    r->alignment = Py_MAX(outer, r->alignment), r->depth--;
    return 0;
}

/* items: {[mode] count [mode] count ('T{' items '}' | 'x' | ['Z'] code) [':' name ':']} end */
static int read_items(Reader *r, char end) {
    while (read_mode(r) == 0) {
        if (*r->at == end) return 0;
        if (check_shape(r) < 0) return -1;
        Py_ssize_t shape = read_count(r);
        if (read_mode(r) < 0) return -1;
        Py_ssize_t count = read_count(r);
        if (shape < 0 || count < 0) return malformed(r);
        count *= shape;
        if (r->at[0] == 'T' && r->at[1] == '{') {
            if (read_struct(r, count) < 0) return -1;
        } else if (*r->at == 'x') {
            r->offset += count;
        } else {
            int is_complex = *r->at == 'Z';
            const Code *code = CODES;
            for (r->at += is_complex; code->code && code->code != *r->at;) code++;
            if (!code->code || (is_complex && code->kind != 'f')) return malformed(r);
            while (count--)
                if (read_scalar(r, code, is_complex) < 0) return -1;
        }
        if (*++r->at == ':') {
            r->at += 1 + strcspn(r->at + 1, ":");
            if (!*r->at) return malformed(r);
            r->at++;
        }
    }
    return -1;
}

char ac_memitem_kind(const char *format, Py_ssize_t size) {
    for (const Code *code = CODES; format[0] && !format[1] && code->code; code++)
        if (code->code == format[0]) return code->size == size ? code->kind : 0;
    return 0;
}

int ac_memitem_check(const char *format, const AcItemType *type) {
    if (ac_memitem_kind(format, type->size) == type->kind) return 0;
    Reader reader = {format, type, .alignment = 1, .mode = '@'};
    if (read_items(&reader, 0) < 0) return -1;
    Leaf left = leaf_at(type, reader.index);
    return left.type ? mismatch(left, NULL, 0) : 0;
}

static void add_text(PyObject **bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (*bytes) PyBytes_ConcatAndDel(bytes, PyBytes_FromFormatV(format, arguments));
    va_end(arguments);
}

static void add_format(PyObject **bytes, const AcItemType *type) {
    if (type->kind == 'a') {
        for (char mark = '('; type->kind == 'a'; type = type->members->type, mark = ',')
            add_text(bytes, "%c%zd", mark, type->members->count);
        add_text(bytes, ")");
    }
    if (type->kind != 's') {
        int is_complex = type->kind == 'z';
        char kind = is_complex ? 'f' : type->kind == 'b' || type->kind == 'c' ? 'i' : type->kind;
        const Code *code = CODES;
        while (code->code && (code->kind != kind || code->size << is_complex != type->size)) code++;
        add_text(bytes, is_complex ? "Z%c" : "%c", code->code);
        return;
    }
    Py_ssize_t offset = 0;
    add_text(bytes, "^T{");
    for (const AcItemMember *member = type->members; member < type->members + type->member_count; member++) {
        if (member->offset > offset) add_text(bytes, "%zdx", member->offset - offset);
        add_format(bytes, member->type);
        add_text(bytes, ":%s:", member->name);
        offset = member->offset + member->type->size;
    }
    add_text(bytes, type->size > offset ? "%zdx}" : "}", type->size - offset);
}

PyObject *ac_memitem_format(const AcItemType *type) {
    PyObject *bytes = PyBytes_FromString("");
    add_format(&bytes, type);
    return bytes;
}

typedef union {
    int8_t i1;
    int16_t i2;
    int32_t i4;
    int64_t i8;
    float f;
    double d;
    long double g;
    PyObject *object;
} Scalar;

static Scalar scalar_at(const char *item, Py_ssize_t size) {
    Scalar value = {0};
    if (size == 8) memcpy(&value, item, 8);
    else if (size == 4) memcpy(&value, item, 4);
    else memcpy(&value, item, size);
    return value;
}

static double real_at(const char *item, Py_ssize_t size) {
    Scalar value = scalar_at(item, size);
    return size == sizeof(float) ? value.f : size == sizeof(double) ? value.d : (double)value.g;
}

static void set_real(char *item, Py_ssize_t size, double real) {
    Scalar value = size == sizeof(float)    ? (Scalar){.f = real}
                   : size == sizeof(double) ? (Scalar){.d = real}
                                            : (Scalar){.g = real};
    memcpy(item, &value, size);
}

static int is_signed(const AcItemType *type) {
    return type->kind == 'c' ? CHAR_MIN < 0 : type->kind != 'u' && type->kind != 'p';
}

static int is_character(const AcItemType *type) { return type->size == 1 && is_integer(type->kind); }

static PyObject *get(const AcItemType *type, const char *item);

static PyObject *get_array(const AcItemMember *member, const char *item) {
    if (is_character(member->type)) return PyBytes_FromStringAndSize(item, strnlen(item, member->count));
    PyObject *list = PyList_New(member->count);
    for (Py_ssize_t i = 0; list && i < member->count; i++) {
        PyObject *element = get(member->type, item + i * member->type->size);
        if (element) PyList_SET_ITEM(list, i, element);
        else Py_CLEAR(list);
    }
    return list;
}

static PyObject *get(const AcItemType *type, const char *item) {
    Py_ssize_t size = type->size;
    if (type->kind == 'a') return get_array(type->members, item);
    if (type->kind == 'f') return PyFloat_FromDouble(real_at(item, size));
    if (type->kind == 'z') return PyComplex_FromDoubles(real_at(item, size / 2), real_at(item + size / 2, size / 2));
    if (type->kind == 's') {
        PyObject *dict = PyDict_New();
        for (const AcItemMember *member = type->members; dict && member < type->members + type->member_count;
             member++) {
            PyObject *value = get(member->type, item + member->offset);
            if (!value || PyDict_SetItemString(dict, member->name, value) < 0) Py_CLEAR(dict);
            Py_XDECREF(value);
        }
        return dict;
    }
    Scalar value = scalar_at(item, size);
    if (type->kind == 'o') return Py_NewRef(value.object ? value.object : Py_None);
    int64_t integer = size == 1 ? value.i1 : size == 2 ? value.i2 : size == 4 ? value.i4 : value.i8;
    if (type->kind == 'b') return PyBool_FromLong(integer != 0);
    return is_signed(type) ? PyLong_FromLongLong(integer)
                           : PyLong_FromUnsignedLongLong(integer & UINT64_MAX >> (64 - 8 * size));
}

static int set(const AcItemType *type, char *item, PyObject *value);

static int set_array(const AcItemMember *member, char *item, PyObject *value) {
    if (is_character(member->type) && PyBytes_Check(value)) {
        memcpy(memset(item, 0, member->count), PyBytes_AS_STRING(value), Py_MIN(AC_SIZE(value), member->count));
        return 0;
    }
    PyObject *items = ac_compound_items(value, member->count);
    int status = items ? 0 : -1;
    for (Py_ssize_t i = 0; status == 0 && i < member->count; i++)
        status = set(member->type, item + i * member->type->size, PyTuple_GET_ITEM(items, i));
    Py_XDECREF(items);
    return status;
}

static int set(const AcItemType *type, char *item, PyObject *value) {
    Py_ssize_t size = type->size;
    if (type->kind == 'a') return set_array(type->members, item, value);
    if (type->kind == 'o') {
        Py_XSETREF(*(PyObject **)item, Py_NewRef(value));
    } else if (type->kind == 's') {
        for (const AcItemMember *member = type->members; member < type->members + type->member_count; member++) {
            PyObject *part = PyMapping_GetItemString(value, member->name);
            int status = part ? set(member->type, item + member->offset, part) : -1;
            Py_XDECREF(part);
            if (status < 0) return -1;
        }
    } else if (type->kind == 'f' || type->kind == 'z') {
        int parts = 1 + (type->kind == 'z');
        Py_complex number = parts == 2 ? PyComplex_AsCComplex(value) : (Py_complex){PyFloat_AsDouble(value)};
        if (PyErr_Occurred()) return -1;
        for (int i = 0; i < parts; i++) set_real(item + i * size / 2, size / parts, i ? number.imag : number.real);
    } else {
        uint64_t most = UINT64_MAX >> (64 - 8 * size);
        int64_t n = type->kind == 'b'  ? PyObject_IsTrue(value)
                    : is_signed(type) ? ac_convert_signed(value, -(int64_t)(most / 2) - 1, most / 2, type->name)
                                      : (int64_t)ac_convert_unsigned(value, most, type->name);
        if (n == -1 && PyErr_Occurred()) return -1;
        memcpy(item, (char *)&n + (PY_LITTLE_ENDIAN ? 0 : sizeof n - size), size);
    }
    return 0;
}

/* Steals the arguments. */
static PyObject *call_struct(const char *name, PyObject *arguments) {
    PyObject *module = arguments ? PyImport_ImportModule("struct") : NULL;
    PyObject *function = module ? PyObject_GetAttrString(module, name) : NULL;
    PyObject *result = function ? PyObject_Call(function, arguments, NULL) : NULL;
    Py_XDECREF(function);
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return result;
}

PyObject *ac_memitem_get(const AcLease *lease, const char *item) {
    const AcItemType *type = lease->item;
    if (type && type->kind == 'f' && type->size == sizeof(double)) return ac_box_float(scalar_at(item, 8).d);
    if (type) return get(type, item);
    PyObject *values =
        call_struct("unpack_from", Py_BuildValue("yy#", lease->buffer.format, item, lease->buffer.itemsize));
    if (values && PyTuple_GET_SIZE(values) == 1) Py_SETREF(values, Py_NewRef(PyTuple_GET_ITEM(values, 0)));
    return values;
}

int ac_memitem_set(const AcLease *lease, char *item, PyObject *value) {
    if (lease->item) return set(lease->item, item, value);
    PyObject *arguments = Py_BuildValue(PyTuple_Check(value) ? "(y)" : "(yO)", lease->buffer.format, value);
    if (arguments && PyTuple_Check(value)) Py_SETREF(arguments, PySequence_Concat(arguments, value));
    PyObject *packed = call_struct("pack", arguments);
    if (!packed) return -1;
    memcpy(item, PyBytes_AS_STRING(packed), Py_MIN(PyBytes_GET_SIZE(packed), lease->buffer.itemsize));
    Py_DECREF(packed);
    return 0;
}
