/* Fills the caches through which specialised code reaches the fields and methods of instances. See quick.h. */
#include "autoc.h"

AC_INLINE int is_as_expected(int values_place, int flags) {
    return flags & AC_IN_SLOTS ? !values_place : !(flags & AC_IN_VALUES) || values_place == AC_USUAL_VALUES_PLACE;
}

PyObject *ac_shapes_fill_method(PyObject *o, PyObject *name, int flags, AcMethodTable *cache, AcModule *module) {
    AcMethodEntry *entry = AC_ENTRY_FOR(cache, o);
    if (!ac_entry_serves(entry, o, flags)) {
        AcMethodCache found = {0};
        PyObject *method = ac_attribute_method(o, name, &found);
        if (!method || !ac_is_function_of(method, module)) return NULL;
        if (!found.method || !is_as_expected(found.values_place, flags)) return method;
        *(entry = AC_ENTRY_FOR(cache, o)) = (AcMethodEntry){
            Py_TYPE(o)->tp_version_tag, found.values_place, found.method, {found.shared_keys}, found.shared_count};
    }
    cache->latest = *entry;
    return entry->method;
}

/* The lasting copy of a shape. Classes come and go, but few of them differ in where they keep things. */
static const AcShape *interned_shape(const uint16_t *words, size_t size) {
    typedef struct Known { struct Known *next; size_t size; uint16_t words[]; } Known;
    static Known *buckets[256];
    uint8_t hash = 0;
    for (size_t i = 0; i < size / sizeof *words; i++) hash = (uint8_t)(hash * 31 + words[i]);
    Known *known = buckets[hash];
    while (known && (known->size != size || memcmp(known->words, words, size))) known = known->next;
    if (!known) {
        if (!(known = malloc(sizeof *known + size))) return NULL;
        *known = (Known){buckets[hash], size};
        memcpy(known->words, words, size);
        buckets[hash] = known;
    }
    return (const AcShape *)known->words;
}

AC_NOINLINE static AcShapeEntry *find_shape(PyObject *o, PyObject *names, int flags, AcShapeTable *cache) {
    uint16_t words[1 + AC_SIZE(names)];
    for (Py_ssize_t i = 0; i < AC_SIZE(names); i++) {
        uint16_t place;
        int index = ac_attribute_field(Py_TYPE(o), AC_TUPLE_ITEMS(names)[i], flags & AC_TO_WRITE, &place);
        if (index < 0 || (i && place != words[0]) || !is_as_expected(place, flags)) return NULL;
        words[0] = place;
        words[1 + i] = (uint16_t)index;
    }
    AcShapeEntry found = {Py_TYPE(o)->tp_version_tag, interned_shape(words, sizeof words)};
    return found.shape ? memcpy(AC_ENTRY_FOR(cache, o), &found, sizeof found) : NULL;
}

const AcShape *ac_shapes_fill(PyObject *o, PyObject *names, int flags, AcShapeTable *cache) {
    AcShapeEntry *entry = AC_ENTRY_FOR(cache, o);
    uint32_t version = Py_TYPE(o)->tp_version_tag;
    if (entry->version != version) {
        if (cache->refused == version && cache->patience) return cache->patience--, NULL;
        if (!(entry = find_shape(o, names, flags, cache))) {
            /* A new class has no place for a name until its first instance is given one. */
            cache->patience = cache->refused == version ? 31 : 0;
            cache->refused = version;
            return NULL;
        }
    }
    cache->latest = *entry;
    return entry->shape;
}

PyObject *ac_shapes_fill_super(PyObject *class_, PyObject *o, PyObject *name, AcSuperCache *cache, AcModule *module) {
    PyObject *found = PyType_Check(o) ? NULL : ac_attribute_inherited(Py_TYPE(o), class_, name);
    if (!found || !ac_is_function_of(found, module)) return NULL;
    *cache = (AcSuperCache){ac_cacheable_key(Py_TYPE(o)), class_, found};
    return found;
}
