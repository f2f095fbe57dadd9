/* Searches of CPython's dicts and sets for strs, ints, and tuples and records of those. The hashes and probe sequences
 * are CPython's, which have been the same from 3.11 to 3.15. Growth is always left to CPython. */
#include "autoc.h"
#include "autoc_effort.h"

enum { NO_HASH = -1, EMPTY = -1, UNDECIDED = -2, PERTURB_SHIFT = 5, SET_LINEAR_PROBES = 9, DEEPEST_KEY = 4 };

/* ---- Hashes and equality ---- */

/* Each search is compiled once for each of these, so that the usual ones make no calls. */
typedef enum { SMALL_INT, TEXT, POINT, OTHER } KeyKind;

AC_INLINE Py_hash_t hash_of_small(int64_t value) { return value - (value == -1); }

#if AC_SINCE(13)
PyAPI_DATA(uint64_t) _Py_HashSecret[3];
PyAPI_DATA(PyObject *) _PySet_Dummy; /* the key of a deleted entry */
#endif

#define ROTATE(word, bits) ((word) << (bits) | (word) >> (64 - (bits)))

AC_INLINE void sip_round(uint64_t *v) {
    v[0] += v[1], v[2] += v[3];
    v[1] = ROTATE(v[1], 13) ^ v[0], v[3] = ROTATE(v[3], 16) ^ v[2];
    v[0] = ROTATE(v[0], 32) + v[3], v[2] += v[1];
    v[1] = ROTATE(v[1], 17) ^ v[2], v[3] = ROTATE(v[3], 21) ^ v[0];
    v[2] = ROTATE(v[2], 32);
}

AC_INLINE void sip_absorb(uint64_t *v, uint64_t word) {
    v[3] ^= word;
    sip_round(v);
    v[0] ^= word;
}

/* SipHash-1-3 of an ASCII str. Its last bytes are read as one word, where CPython branches on their number. */
AC_INLINE Py_hash_t sip_hash(PyObject *text) {
    uint64_t key[2], size = (uint64_t)AC_SIZE(text);
    memcpy(key, &_Py_HashSecret, sizeof key);
    uint64_t v[] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d, key[0] ^ 0x6c7967656e657261,
                    key[1] ^ 0x7465646279746573};
    for (size_t end = 8; end <= size; end += 8) sip_absorb(v, ac_word_before(AC_ASCII(text) + end));
    sip_absorb(v, size << 56 | ac_word_before(AC_ASCII(text) + size) >> 1 >> (63 - 8 * (size % 8)));
    v[2] ^= 0xff;
    sip_round(v), sip_round(v), sip_round(v);
    return hash_of_small((int64_t)(v[0] ^ v[1] ^ v[2] ^ v[3]));
}

static int hashes_by_sip; /* CPython can be configured with another function, or with one for short strs */

__attribute__((constructor)) static void set_up(void) {
    hashes_by_sip = PY_LITTLE_ENDIAN && !Py_HASH_CUTOFF && !strcmp(PyHash_GetFuncDef()->name, "siphash13");
}

static Py_hash_t hash_text(PyObject *text) {
    if (!hashes_by_sip || !ac_is_ascii(text) || !AC_SIZE(text)) return PyUnicode_Type.tp_hash(text);
    return ((PyASCIIObject *)text)->hash = sip_hash(text);
}

AC_INLINE Py_hash_t text_hash(PyObject *text) {
    return ac_likely(((PyASCIIObject *)text)->hash != NO_HASH) ? ((PyASCIIObject *)text)->hash : hash_text(text);
}

AC_INLINE Py_hash_t scalar_hash(PyObject *key) {
    if (PyUnicode_CheckExact(key)) return PyUnicode_IS_COMPACT(key) ? text_hash(key) : ((PyASCIIObject *)key)->hash;
    if (!PyLong_CheckExact(key)) return NO_HASH;
    return ac_likely(ac_is_compact(key)) ? hash_of_small(ac_compact_value(key)) : PyLong_Type.tp_hash(key);
}

static Py_hash_t instance_hash(PyObject *key, int depth);

/* The variant of xxHash that tuples use: a step for each item, from the seed on. Should the result be -1, CPython is
 * asked. */
#define TUPLE_SEED 2870177450012600261ULL

AC_INLINE uint64_t with_lane(uint64_t state, Py_hash_t lane) {
    state += (uint64_t)lane * 14029467366897019727ULL;
    return ROTATE(state, 31) * 11400714785074694791ULL;
}

AC_INLINE Py_hash_t with_length(uint64_t state, Py_ssize_t count) {
    return (Py_hash_t)(state + ((uint64_t)count ^ TUPLE_SEED ^ 3527539));
}

AC_FULL_INLINE Py_hash_t items_hash(PyObject *const *items, Py_ssize_t count, int depth) {
    uint64_t state = TUPLE_SEED;
    for (Py_ssize_t i = 0; i < count; i++) {
        Py_hash_t lane = scalar_hash(items[i]);
        if (ac_unlikely(lane == NO_HASH) && (lane = instance_hash(items[i], depth + 1)) == NO_HASH) return NO_HASH;
        state = with_lane(state, lane);
    }
    return with_length(state, count);
}

AC_NOINLINE static Py_hash_t instance_hash(PyObject *key, int depth) {
    hashfunc hash = Py_TYPE(key)->tp_hash;
    if (hash == PyBaseObject_Type.tp_hash || hash == PyLong_Type.tp_hash || key == Py_None || PyFloat_CheckExact(key) ||
        PyBytes_CheckExact(key) || PyFrozenSet_CheckExact(key))
        return hash(key);
    PyObject *fields[AC_MOST_COMPARED];
    int is_tuple, count = 0;
    if (depth > DEEPEST_KEY) return NO_HASH;
    if (hash == PyTuple_Type.tp_hash && PyTuple_Check(key))
        return items_hash(AC_TUPLE_ITEMS(key), AC_SIZE(key), depth);
    if (Py_TYPE(key)->tp_flags & Py_TPFLAGS_HEAPTYPE && AC_HOOK(equality_hashed_fields))
        count = AC_HOOK(equality_hashed_fields)(key, fields, &is_tuple);
    return !count ? NO_HASH : is_tuple ? items_hash(fields, count, depth) : scalar_hash(fields[0]);
}

static Py_hash_t plain_hash(PyObject *key) {
    if (PyTuple_CheckExact(key)) return items_hash(AC_TUPLE_ITEMS(key), AC_SIZE(key), 0);
    Py_hash_t hash = scalar_hash(key);
    return hash == NO_HASH ? instance_hash(key, 0) : hash;
}

#define is_small_int(o) (PyLong_CheckExact(o) && ac_is_compact(o))

AC_INLINE int scalars_equal(PyObject *a, PyObject *b) {
    if (a == b) return 1;
    if (ac_is_text(a) && ac_is_text(b)) return ac_same_text(a, b);
    if (!PyLong_CheckExact(a) || !PyLong_CheckExact(b)) return AC_UNSURE;
    if (ac_is_compact(a) && ac_is_compact(b)) return ac_compact_value(a) == ac_compact_value(b);
    size_t count = ac_digit_count(a);
    return count == ac_digit_count(b) && ac_sign(a) == ac_sign(b) &&
           !memcmp(ac_digits(a), ac_digits(b), count * sizeof(digit));
}

AC_NOINLINE static int instances_equal(PyObject *a, PyObject *b, int depth);

AC_FULL_INLINE int tuples_equal(PyObject *a, PyObject *b, int depth) {
    if (AC_SIZE(a) != AC_SIZE(b)) return AC_UNSURE; /* CPython compares the common items first */
    for (Py_ssize_t i = 0; i < AC_SIZE(a); i++) {
        int same = scalars_equal(AC_TUPLE_ITEMS(a)[i], AC_TUPLE_ITEMS(b)[i]);
        if (ac_unlikely(same == AC_UNSURE))
            same = instances_equal(AC_TUPLE_ITEMS(a)[i], AC_TUPLE_ITEMS(b)[i], depth + 1);
        if (same != 1) return same;
    }
    return 1;
}

static int instances_equal(PyObject *a, PyObject *b, int depth) {
    PyTypeObject *type = Py_TYPE(a);
    if (type != Py_TYPE(b) || depth > DEEPEST_KEY) return AC_UNSURE;
    if (type == &PyFloat_Type) return PyFloat_AS_DOUBLE(a) == PyFloat_AS_DOUBLE(b);
    if (type == &PyBytes_Type)
        return AC_SIZE(a) == AC_SIZE(b) && !memcmp(PyBytes_AS_STRING(a), PyBytes_AS_STRING(b), (size_t)AC_SIZE(a));
    if (type->tp_richcompare == PyTuple_Type.tp_richcompare && PyTuple_Check(a)) return tuples_equal(a, b, depth);
    return type->tp_flags & Py_TPFLAGS_HEAPTYPE && AC_HOOK(equality_test) ? AC_HOOK(equality_test)(a, b) : AC_UNSURE;
}

static int equal(PyObject *a, PyObject *b) {
    if (PyTuple_CheckExact(a) && PyTuple_CheckExact(b)) return tuples_equal(a, b, 0);
    int same = scalars_equal(a, b);
    return same == AC_UNSURE ? instances_equal(a, b, 0) : same;
}

int ac_lookup_equal(PyObject *a, PyObject *b) { return a == b ? 1 : equal(a, b); }

/* A small int needs no object. `second` is that of a point. */
typedef struct { KeyKind kind; PyObject *object; int64_t number; Py_hash_t hash; int64_t second; } Key;

/* Two small ints, as a grid's cells are, in a tuple or a named one. */
AC_INLINE int is_point(PyObject *o) {
    PyTypeObject *type = Py_TYPE(o);
    return (ac_likely(type == &PyTuple_Type) || (type->tp_hash == PyTuple_Type.tp_hash && PyTuple_Check(o) &&
                                                 type->tp_richcompare == PyTuple_Type.tp_richcompare)) &&
           AC_SIZE(o) == 2 && is_small_int(AC_TUPLE_ITEMS(o)[0]) && is_small_int(AC_TUPLE_ITEMS(o)[1]);
}

AC_INLINE Key point_key(PyObject *point) {
    int64_t x = ac_compact_value(AC_TUPLE_ITEMS(point)[0]), y = ac_compact_value(AC_TUPLE_ITEMS(point)[1]);
    uint64_t state = with_lane(with_lane(TUPLE_SEED, hash_of_small(x)), hash_of_small(y));
    return (Key){POINT, point, x, with_length(state, 2), y};
}

/* For a stored key of the same hash. Whether two equal ints are one object is unpredictable, so it is not asked. */
AC_INLINE int matches(PyObject *stored, Key key) {
    if (key.kind == SMALL_INT && ac_unlikely(!is_small_int(stored))) return AC_UNSURE;
    if (key.kind == SMALL_INT) return ac_likely(key.hash != -2) || ac_compact_value(stored) == key.number;
    if (key.kind == POINT && ac_likely(is_point(stored)))
        return ac_compact_value(AC_TUPLE_ITEMS(stored)[0]) == key.number &&
               ac_compact_value(AC_TUPLE_ITEMS(stored)[1]) == key.second;
    if (key.kind == POINT) return AC_UNSURE;
    if (stored == key.object) return 1;
    if (key.kind == TEXT) return ac_likely(ac_is_text(stored)) ? ac_same_text(stored, key.object) : AC_UNSURE;
    return equal(stored, key.object);
}

AC_INLINE Key small_key(PyObject *object, int64_t number) {
    return (Key){SMALL_INT, object, number, hash_of_small(number)};
}

/* Defines `name` from `name##_by`, which takes the key as a Key, with a function of its own for each rarer kind.
 * `suits_text` says whether `o` is fit for a search as TEXT. Only an insertion uses `value` and `yields`. */
#define DEFINE_SEARCH(Result, name, suits_text)                                                           \
    AC_NOINLINE static Result name##_text(PyObject *o, PyObject *key, PyObject *value, int yields) {      \
        return name##_by(o, (Key){TEXT, key, 0, text_hash(key)}, value, yields);                          \
    }                                                                                                     \
    AC_NOINLINE static Result name##_other(PyObject *o, PyObject *key, PyObject *value, int yields) {     \
        return name##_by(o, (Key){OTHER, key, 0, plain_hash(key)}, value, yields);                        \
    }                                                                                                     \
    AC_NOINLINE static Result name##_point(PyObject *o, PyObject *key, PyObject *value, int yields) {     \
        if (!is_point(key)) return name##_other(o, key, value, yields);                                   \
        return name##_by(o, point_key(key), value, yields);                                               \
    }                                                                                                     \
    AC_INLINE Result name(PyObject *o, PyObject *key, PyObject *value, int yields) {                      \
        if (is_small_int(key)) return name##_by(o, small_key(key, ac_compact_value(key)), value, yields); \
        if (ac_is_text(key) && suits_text) return name##_text(o, key, value, yields);                     \
        return (AC_FULL_EFFORT ? name##_point : name##_other)(o, key, value, yields);                     \
    }

/* ---- Dicts ---- */

AC_INLINE void write_index(AcKeys *keys, size_t slot, Py_ssize_t index) {
    void *table = keys + 1;
    if (keys->log2_size < 8) ((int8_t *)table)[slot] = (int8_t)index;
    else if (keys->log2_size < 16) ((int16_t *)table)[slot] = (int16_t)index;
    else if (keys->log2_size < 32) ((int32_t *)table)[slot] = (int32_t)index;
    else ((int64_t *)table)[slot] = index;
}

/* `index` is the entry's position; or EMPTY, with the free `slot` that ended the search; or UNDECIDED. */
typedef struct { Py_ssize_t index; size_t slot; AcEntry *entry; } Probe;

/* The only kind of table in which a key is searched for as TEXT. */
AC_INLINE int has_only_texts(PyObject *dict) { return ac_keys(dict)->kind != AC_KEYS_GENERAL; }

AC_INLINE int is_general(AcKeys *keys, Key key) { return key.kind != TEXT && keys->kind == AC_KEYS_GENERAL; }

AC_INLINE Probe probe_in_line(AcKeys *keys, Key key) {
    if (key.kind >= POINT && ac_unlikely(key.hash == NO_HASH)) return (Probe){UNDECIDED};
    size_t mask = ((size_t)1 << keys->log2_size) - 1, perturb = (size_t)key.hash;
    int general = is_general(keys, key);
    for (size_t slot = perturb & mask;; perturb >>= PERTURB_SHIFT, slot = (slot * 5 + perturb + 1) & mask) {
        Py_ssize_t index = ac_read_index(keys, slot);
        if (index == EMPTY) return (Probe){EMPTY, slot};
        if (index < 0) continue;
        AcHashedEntry *hashed = (AcHashedEntry *)ac_entries(keys) + index;
        AcEntry *entry = general ? &hashed->pair : (AcEntry *)ac_entries(keys) + index;
        if (key.kind == TEXT && entry->key == key.object) return (Probe){index, slot, entry};
        if ((general ? hashed->hash : ((PyASCIIObject *)entry->key)->hash) != key.hash) continue;
        /* Other strs of one hash are all but unknown. Not going on after one keeps the loop's values in registers. */
        if (key.kind == TEXT) return (Probe){ac_same_text(entry->key, key.object) ? index : UNDECIDED, slot, entry};
        int same = matches(entry->key, key);
        if (same) return (Probe){same == 1 ? index : UNDECIDED, slot, entry};
    }
}

AC_NOINLINE static Probe probe_other(AcKeys *keys, PyObject *key, Py_hash_t hash) {
    return probe_in_line(keys, (Key){OTHER, key, 0, hash});
}

AC_INLINE Probe probe(AcKeys *keys, Key key) {
    return key.kind == OTHER ? probe_other(keys, key.object, key.hash) : probe_in_line(keys, key);
}

Py_ssize_t ac_lookup_name(AcKeys *keys, PyObject *name) { return probe_other(keys, name, plain_hash(name)).index; }

AC_INLINE AcFound find_by(PyObject *dict, Key key, PyObject *value, int yields) {
    AcKeys *keys = ac_keys(dict);
    Probe hit = probe(keys, key);
    if (hit.index < 0) return (AcFound){NULL, hit.index == EMPTY ? 0 : AC_UNSURE};
    if (ac_likely(keys->kind != AC_KEYS_SPLIT)) return (AcFound){hit.entry->value, 1};
    PyObject *held = ac_split_values(dict)[hit.index];
    return (AcFound){held, held != NULL};
}

DEFINE_SEARCH(AcFound, find, has_only_texts(o))

/* Most searches for a name in a small table end at their first place. Looking there first saves no registers. */
AC_INLINE AcFound glance(PyObject *dict, PyObject *key) {
    AcKeys *keys = ac_keys(dict);
    if (!PyUnicode_CheckExact(key) || keys->log2_size >= 8 || keys->kind == AC_KEYS_SPLIT)
        return (AcFound){NULL, AC_UNSURE};
    Py_hash_t hash = ((PyASCIIObject *)key)->hash;
    Py_ssize_t index = ((int8_t *)(keys + 1))[hash & ((1 << keys->log2_size) - 1)];
    if (index < 0) return (AcFound){NULL, index == EMPTY && hash != NO_HASH ? 0 : AC_UNSURE};
    AcEntry *entry = keys->kind == AC_KEYS_GENERAL ? &((AcHashedEntry *)ac_entries(keys))[index].pair
                                                   : (AcEntry *)ac_entries(keys) + index;
    return entry->key == key ? (AcFound){entry->value, 1} : (AcFound){NULL, AC_UNSURE};
}

AC_NOINLINE static AcFound search(PyObject *dict, PyObject *key) { return find(dict, key, NULL, 0); }

AcFound ac_lookup_dict(PyObject *dict, PyObject *key) {
    AcFound seen = glance(dict, key);
    return seen.found != AC_UNSURE ? seen : search(dict, key);
}

AcFound ac_lookup_number(PyObject *dict, int64_t key) {
    return Py_ABS(key) >> PyLong_SHIFT ? (AcFound){NULL, AC_UNSURE} : find_by(dict, small_key(NULL, key), NULL, 0);
}

AC_NOINLINE static PyObject *search_item(PyObject *dict, PyObject *key) {
    PyObject *value = find(dict, key, NULL, 0).value;
    return ac_likely(value) ? Py_NewRef(value) : PyDict_Type.tp_as_mapping->mp_subscript(dict, key);
}

PyObject *ac_lookup_item(PyObject *dict, PyObject *key) {
    PyObject *value = glance(dict, key).value;
    return value ? Py_NewRef(value) : search_item(dict, key);
}

/* What ac_claim_dict needs to know of an object. */
AC_INLINE PyObject *if_may_cycle(PyObject *o) { return ac_may_cycle(o) ? o : Py_None; }

AC_NOINLINE static intptr_t insert_slowly(PyObject *dict, PyObject *key, PyObject *value, int yields) {
    if (!yields) return PyDict_SetItem(dict, key, value);
    PyObject *held = PyDict_SetDefault(dict, key, value);
    return held ? (intptr_t)held : -1;
}

AC_INLINE intptr_t insert_by(PyObject *dict, Key key, PyObject *value, int yields) {
    if (key.kind == TEXT && !(ac_keys(dict)->usable | PyDict_GET_SIZE(dict))) ac_convert_give_table(dict);
    if (key.kind != TEXT && has_only_texts(dict)) return insert_slowly(dict, key.object, value, yields);
    AcKeys *keys = ac_keys(dict);
    Probe hit = probe(keys, key);
    int general = is_general(keys, key);
    if (hit.index >= 0 && yields && keys->kind != AC_KEYS_SPLIT) return (intptr_t)hit.entry->value;
    int has_room = hit.index == EMPTY && keys->usable > 0 && (general || key.kind == TEXT);
    if ((hit.index < 0 && !has_room) || keys->kind == AC_KEYS_SPLIT ||
        !ac_claim_dict(dict, key.kind >= POINT ? if_may_cycle(key.object) : Py_None, if_may_cycle(value)))
        return insert_slowly(dict, key.object, value, yields);
    if (hit.index >= 0) {
        ac_replace(&hit.entry->value, value);
        return 0;
    }
    AcEntry pair = {Py_NewRef(key.object), Py_NewRef(value)};
    if (general) ((AcHashedEntry *)ac_entries(keys))[keys->entries] = (AcHashedEntry){key.hash, pair};
    else ((AcEntry *)ac_entries(keys))[keys->entries] = pair;
    size_t first = (size_t)key.hash & (((size_t)1 << keys->log2_size) - 1);
    int has_gaps = keys->entries != PyDict_GET_SIZE(dict); /* a deleted key's slot shortens later searches */
    write_index(keys, ac_unlikely(has_gaps) && ac_read_index(keys, first) < 0 ? first : hit.slot, keys->entries++);
    keys->usable--;
    keys->version = 0;
    ((PyDictObject *)dict)->ma_used++;
    return 0;
}

DEFINE_SEARCH(intptr_t, insert, has_only_texts(o))

intptr_t ac_lookup_offer(PyObject *dict, PyObject *key, PyObject *value, int yields) {
    return insert(dict, key, value, yields);
}

AC_INLINE AcFound take_out(PyObject *dict, Key key) {
    enum { DELETED = -2 };
    AcKeys *keys = ac_keys(dict);
    Probe hit = probe(keys, key);
    if (hit.index == EMPTY) return (AcFound){NULL, 0};
    if (hit.index < 0 || keys->kind == AC_KEYS_SPLIT || !ac_claim_dict(dict, Py_None, Py_None))
        return (AcFound){NULL, AC_UNSURE};
    AcEntry pair = *hit.entry;
    *hit.entry = (AcEntry){NULL, NULL};
    if (is_general(keys, key)) ((AcHashedEntry *)ac_entries(keys))[hit.index].hash = 0;
    write_index(keys, hit.slot, DELETED);
    keys->version = 0;
    ((PyDictObject *)dict)->ma_used--;
    ac_release(pair.key);
    return (AcFound){pair.value, 1};
}

AC_NOINLINE static AcFound take_out_other(PyObject *dict, PyObject *key) {
    return take_out(dict, (Key){OTHER, key, 0, plain_hash(key)});
}

AcFound ac_lookup_remove(PyObject *dict, PyObject *key) {
    if (!ac_is_text(key) || !has_only_texts(dict))
        return glance(dict, key).found ? take_out_other(dict, key) : (AcFound){NULL, 0};
    return take_out(dict, (Key){TEXT, key, 0, text_hash(key)});
}

/* ---- Sets ---- */

/* The entry that holds `key`, else the unused one that ended the search; NULL when unsure. */
AC_INLINE setentry *probe_set(PyObject *o, Key key) {
    if (key.kind >= POINT && ac_unlikely(key.hash == NO_HASH)) return NULL;
    PySetObject *set = (PySetObject *)o;
    size_t mask = (size_t)set->mask, perturb = (size_t)key.hash;
    for (size_t slot = perturb & mask;; perturb >>= PERTURB_SHIFT, slot = (slot * 5 + perturb + 1) & mask) {
        setentry *entry = set->table + slot,
                 *last = slot + SET_LINEAR_PROBES <= mask ? entry + SET_LINEAR_PROBES : entry;
        for (; entry <= last; entry++) {
            if (!entry->key) return entry;
            int same = entry->hash == key.hash ? matches(entry->key, key) : 0;
            if (same) return same == 1 ? entry : NULL;
        }
    }
}

typedef struct { setentry *entry; Py_hash_t hash; } Member;

AC_INLINE Member find_member_by(PyObject *set, Key key, PyObject *value, int yields) {
    return (Member){probe_set(set, key), key.hash};
}

DEFINE_SEARCH(Member, find_member, 1)

int ac_lookup_set(PyObject *set, PyObject *key) {
    setentry *entry = find_member(set, key, NULL, 0).entry;
    return entry ? entry->key != NULL : AC_UNSURE;
}

int ac_lookup_discard(PyObject *set, PyObject *key) {
    setentry *entry = find_member(set, key, NULL, 0).entry;
    if (!entry || !entry->key) return entry ? 0 : AC_UNSURE;
    PyObject *member = entry->key;
    *entry = (setentry){_PySet_Dummy, NO_HASH};
    ((PySetObject *)set)->used--;
    ac_release(member);
    return 1;
}

int ac_lookup_add(PyObject *o, PyObject *key) {
    PySetObject *set = (PySetObject *)o;
    if (set->fill != set->used) return PySet_Add(o, key); /* which deleted entry it reuses decides the set's order */
    Member member = find_member(o, key, NULL, 0);
    setentry *entry = member.entry;
    if (entry && entry->key) return 0;
    if (!entry || (set->fill + 1) * 5 >= set->mask * 3) return PySet_Add(o, key);
    *entry = (setentry){Py_NewRef(key), member.hash};
    set->fill++;
    set->used++;
    return 0;
}
