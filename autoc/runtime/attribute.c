/* What sits behind the sites' caches. A plan records what one type says about one name; a table of plans, shared by
 * all sites, keeps a site that sees many types quick. Whatever a plan does not settle goes to CPython. */
#include "autoc.h"
#include "autoc_effort.h"

#include <structmember.h>

/* ---- Plans ---- */

typedef enum { BY_UNKNOWN_RULES, AS_INSTANCE, AS_CLASS } Rules;
enum { NOT_SHARED = UINT16_MAX, PLAN_COUNT = 2048, SUPER_COUNT = 256 };

typedef struct {
    uint32_t type_key;
    uint8_t rules;
    uint8_t has_fallback;  /* an AttributeError would go on to a __getattr__ */
    uint8_t plain_stores;  /* no __setattr__ */
    uint8_t settled;       /* `found` cannot turn into another kind of descriptor, so a site may rely on it */
    PyObject *name;        /* owned, so that no other name gets its address */
    PyObject *found;       /* in the type or a base; borrowed, since the type's version changes before it goes */
    uint16_t slot;         /* when `found` is a member that holds an object: its index in pointers */
    uint16_t values_place;
    uint16_t shared_index, shared_count; /* where the name is among the shared keys, as of that many keys */
    uint16_t dict_shape;   /* where the name last was in an instance's dict */
    uint8_t slot_is_writable;
    uint8_t has_getter;    /* a C function of `found` has the last word on a load */
    uint32_t dict_offset;
} Plan;

static Plan plans[PLAN_COUNT];

AC_INLINE size_t mix(PyTypeObject *type, PyObject *name) { return ac_type_key(type) * 37 ^ (uintptr_t)name >> 4; }

static void find_rules(Plan *plan, PyTypeObject *type) {
    static PyObject *getattr_name, *getattribute_name;
    getattrofunc get = type->tp_getattro;
    if (!ac_interned(&getattr_name, "__getattr__") || !ac_interned(&getattribute_name, "__getattribute__")) {
        PyErr_Clear();
    } else if (get == PyObject_GenericGetAttr || get == PyModule_Type.tp_getattro || get == PyType_Type.tp_getattro) {
        plan->rules = get == PyType_Type.tp_getattro ? AS_CLASS : AS_INSTANCE;
        plan->has_fallback = get == PyModule_Type.tp_getattro;
    } else if (type->tp_flags & Py_TPFLAGS_HEAPTYPE && _PyType_Lookup(type, getattr_name)) {
        PyObject *first = _PyType_Lookup(type, getattribute_name);
        int is_metaclass = PyType_FastSubclass(type, Py_TPFLAGS_TYPE_SUBCLASS);
        if (first == _PyType_Lookup(is_metaclass ? &PyType_Type : &PyBaseObject_Type, getattribute_name))
            plan->rules = is_metaclass ? AS_CLASS : AS_INSTANCE;
        plan->has_fallback = 1;
    }
}

static void find_slot(Plan *plan, PyTypeObject *type) {
    PyMemberDef *member = ((PyMemberDescrObject *)plan->found)->d_member;
    size_t index = (size_t)member->offset / sizeof(PyObject *);
    if ((member->type != T_OBJECT_EX && member->type != T_OBJECT) || member->flags & ~READONLY || index > UINT16_MAX ||
        member->offset % sizeof(PyObject *) || !PyType_IsSubtype(type, PyDescr_TYPE(plan->found)))
        return;
    plan->slot = (uint16_t)index;
    plan->slot_is_writable = !member->flags;
}

/* The C functions behind a descriptor that is such a pair and applies to this type, or NULL. */
static PyGetSetDef *accessors_of(PyObject *found, PyTypeObject *type) {
    int applies = Py_IS_TYPE(found, &PyGetSetDescr_Type) && PyType_IsSubtype(type, PyDescr_TYPE(found));
    return applies ? ((PyGetSetDescrObject *)found)->d_getset : NULL;
}

AC_NOINLINE static Plan *make_plan(PyTypeObject *type, PyObject *name) {
    if (!PyUnicode_CheckExact(name) || !PyUnicode_CHECK_INTERNED(name)) return NULL;
    Plan plan = {
        .name = name, .shared_index = NOT_SHARED, .plain_stores = type->tp_setattro == PyObject_GenericSetAttr};
    find_rules(&plan, type);
    plan.found = _PyType_Lookup(type, name);
    if (!(plan.type_key = ac_cacheable_key(type)) || ac_values_place(type) > UINT16_MAX) return NULL;
    plan.values_place = (uint16_t)ac_values_place(type);
    plan.settled = !plan.found || Py_TYPE(plan.found)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE;
    if (plan.found && Py_IS_TYPE(plan.found, &PyMemberDescr_Type)) find_slot(&plan, type);
    PyGetSetDef *accessors = plan.found ? accessors_of(plan.found, type) : NULL;
    plan.has_getter = accessors && accessors->get && plan.rules != BY_UNKNOWN_RULES && !plan.has_fallback;
    Plan *place = &plans[mix(type, name) % PLAN_COUNT];
    Py_INCREF(name);
    Py_XDECREF(place->name);
    *place = plan;
    return place;
}

/* NULL when the type or the name cannot be cached. Good only until other code runs or another plan is made. */
AC_INLINE Plan *plan_for(PyTypeObject *type, PyObject *name) {
    Plan *plan = &plans[mix(type, name) % PLAN_COUNT];
    return ac_likely(plan->type_key == ac_type_key(type) && plan->name == name) ? plan : make_plan(type, name);
}

/* ---- An instance's own attributes ---- */

AC_INLINE int is_shared(Plan *plan, PyTypeObject *type) {
    if (ac_likely(plan->shared_index != NOT_SHARED)) return 1;
    AcKeys *keys = ac_shared_keys(type);
    if (keys->entries == plan->shared_count) return 0;
    Py_ssize_t index = ac_lookup_name(keys, plan->name);
    plan->shared_count = (uint16_t)keys->entries;
    if (index >= 0) plan->shared_index = (uint16_t)index;
    return index >= 0;
}

AC_INLINE int has_dict(PyTypeObject *type) { return type->tp_dictoffset || type->tp_flags & Py_TPFLAGS_MANAGED_DICT; }

/* Borrowed; NULL if it has none yet. */
AC_INLINE PyObject *dict_of(PyObject *o) {
    PyTypeObject *type = Py_TYPE(o);
    if (type->tp_flags & Py_TPFLAGS_MANAGED_DICT) return ac_managed_dict(o);
    if (type->tp_dictoffset > 0) return *(PyObject **)((char *)o + type->tp_dictoffset);
    return type->tp_dictoffset ? *_PyObject_GetDictPtr(o) : NULL;
}

AC_INLINE AcEntry *entry_at(PyObject *dict, uint32_t offset) { return (AcEntry *)((char *)ac_keys(dict) + offset); }

AC_NOINLINE static AcFound search_dict(PyObject *dict, Plan *plan) {
    if (ac_keys(dict)->kind != AC_KEYS_UNICODE || ac_keys(dict)->log2_size >= 24)
        return ac_lookup_dict(dict, plan->name);
    uint32_t offset = ac_locate_entry(dict, plan->name);
    if (!offset) return (AcFound){NULL, 0};
    plan->dict_shape = ac_keys_shape(ac_keys(dict));
    plan->dict_offset = offset;
    return (AcFound){entry_at(dict, offset)->value, 1};
}

/* Fills `cache`, unless that is NULL, when a site can find the attribute by itself. */
AC_FULL_INLINE AcFound find_own(PyObject *o, Plan *plan, AcAttributeCache *cache) {
    PyObject **values = plan->values_place ? ac_values(o, plan->values_place) : NULL;
    if (values) {
        PyObject *value = is_shared(plan, Py_TYPE(o)) ? values[plan->shared_index] : NULL;
        if (value && cache && plan->settled)
            *cache = (AcAttributeCache){plan->type_key, plan->values_place, plan->shared_index};
        return (AcFound){value, value != NULL};
    }
    PyObject *dict = dict_of(o);
    if (!dict) return (AcFound){NULL, 0};
    AcEntry *hint = entry_at(dict, plan->dict_offset);
    int hint_holds = ac_keys_shape(ac_keys(dict)) == plan->dict_shape && hint->key == plan->name;
    AcFound own = hint_holds ? (AcFound){hint->value, 1} : search_dict(dict, plan);
    return own.value && AC_IS_LAZY(own.value) ? (AcFound){NULL, AC_UNSURE} : own;
}

/* ---- Loads ---- */

/* Like PyObject_GetAttr, tells an AttributeError what was asked of whom, for its suggestions. */
AC_COLD static PyObject *note_failure(PyObject *o, PyObject *name) {
    if (!PyErr_ExceptionMatches(PyExc_AttributeError)) return NULL;
    PyAttributeErrorObject *error = (PyAttributeErrorObject *)ac_take_exception();
    if (!error->name && !error->obj) {
        error->name = Py_NewRef(name);
        error->obj = Py_NewRef(o);
    }
    ac_give_exception((PyObject *)error);
    return NULL;
}

typedef struct { PyObject_HEAD PyObject *getter, *setter; } Property; /* the start of CPython's propertyobject */

/* `found` as seen from `instance`, or from the class itself if that is NULL. */
static PyObject *bind(PyObject *found, PyObject *instance, PyObject *owner) {
    descrgetfunc get = Py_TYPE(found)->tp_descr_get;
    if (!get) return Py_NewRef(found);
    if (instance && !(Py_TYPE(found)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) && AC_HOOK(callables_enum_field)) {
        PyObject *field = AC_HOOK(callables_enum_field)(found, instance);
        if (field) return Py_NewRef(field);
    }
    PyObject *getter = instance && Py_IS_TYPE(found, &PyProperty_Type) ? ((Property *)found)->getter : NULL;
    int direct = getter && ac_is_function(getter);
    PyObject *held = Py_NewRef(direct ? getter : found);
    PyObject *value =
        direct ? ((PyFunctionObject *)held)->vectorcall(held, &instance, 1, NULL) : get(held, instance, owner);
    ac_release(held);
    return value;
}

/* `source` is borrowed: the attribute itself, or a descriptor to bind. Without one, `absent` says that the attribute
 * certainly does not exist; otherwise CPython must be asked. */
typedef struct { PyObject *source; int binds, absent; } Resolution;

AC_INLINE Resolution from_type(PyObject *found, int has_fallback) {
    int binds = found && Py_TYPE(found)->tp_descr_get;
    if (has_fallback && (!found || (binds && !ac_is_function(found)))) return (Resolution){NULL};
    return (Resolution){found, binds, !found};
}

enum { BINDS_TO_CLASS = 2 };

AC_NOINLINE static Resolution resolve(PyObject *o, Plan *plan, AcAttributeCache *cache) {
    if (ac_unlikely(!plan)) return (Resolution){NULL};
    PyObject *found = plan->found;
    int has_fallback = plan->has_fallback;
    if (ac_unlikely(plan->rules != AS_INSTANCE)) {
        if (plan->has_getter) return (Resolution){found, 1};
        if (plan->rules != AS_CLASS || found || !(plan = plan_for((PyTypeObject *)o, plan->name)))
            return (Resolution){NULL};
        Resolution resolution = from_type(plan->found, has_fallback);
        resolution.binds *= BINDS_TO_CLASS;
        return resolution;
    }
    if (plan->slot) {
        if (cache) *cache = (AcAttributeCache){plan->type_key, 0, plan->slot};
        return (Resolution){((PyObject **)o)[plan->slot]};
    }
    if (!found || !Py_TYPE(found)->tp_descr_set || !Py_TYPE(found)->tp_descr_get) {
        AcFound own = find_own(o, plan, cache);
        if (own.found) return (Resolution){own.value};
    }
    return from_type(found, has_fallback);
}

AC_INLINE PyObject *take(PyObject *o, Resolution resolution) {
    if (!resolution.binds) return Py_NewRef(resolution.source);
    if (resolution.binds == BINDS_TO_CLASS) return bind(resolution.source, NULL, o);
    return bind(resolution.source, o, (PyObject *)Py_TYPE(o));
}

/* ---- Detours ---- */

/* What `detail` holds: the entry's offset; the class's key, also for its descriptor; the number of shared keys, also
 * for a hideable descriptor; the index; else nothing. */
typedef enum {
    IN_DICT, IN_CLASS, BEHIND_INSTANCE, IN_TUPLE, BEHIND_DICT,
    BY_PROPERTY, BY_ACCESSOR, BY_DESCRIPTOR, BY_HIDEABLE_DESCRIPTOR, BY_CLASS_DESCRIPTOR, BY_SETATTR, BY_THUNK
} DetourKind;

typedef struct { PyObject_HEAD Py_ssize_t index; } TupleGetter; /* the start of a named tuple's descriptor */

static int is_tuple_getter(PyObject *found) {
    static PyTypeObject *known;
    PyTypeObject *type = Py_TYPE(found);
    if (!known && type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE && type->tp_descr_get &&
        (!strcmp(type->tp_name, "_collections._tuplegetter") || !strcmp(type->tp_name, "collections._tuplegetter")))
        known = (PyTypeObject *)Py_NewRef(type);
    return type == known;
}

AC_INLINE void remember_detour(PyObject *o, Plan *plan, Resolution resolution, AcDetour *detour) {
    PyObject *found = resolution.source;
    uint32_t key = plan->type_key;
    if (plan->rules == AS_CLASS && !plan->has_getter) {
        DetourKind kind = resolution.binds ? BY_CLASS_DESCRIPTOR : IN_CLASS;
        *detour = (AcDetour){key, kind, 0, ac_type_key((PyTypeObject *)o), found};
    } else if (found != plan->found) {
        if (!plan->found && plan->dict_shape)
            *detour = (AcDetour){key, IN_DICT, plan->dict_shape, plan->dict_offset, plan->name};
    } else if (Py_IS_TYPE(found, &PyProperty_Type)) {
        *detour = (AcDetour){key, BY_PROPERTY, 0, 0, found};
    } else if (resolution.binds) {
        PyGetSetDef *accessors = accessors_of(found, Py_TYPE(o));
        if (plan->settled && (Py_TYPE(found)->tp_descr_set || !has_dict(Py_TYPE(o))))
            *detour = (AcDetour){key, BY_DESCRIPTOR, 0, 0, found};
        else if (plan->settled && plan->values_place && !is_shared(plan, Py_TYPE(o)))
            *detour = (AcDetour){key, BY_HIDEABLE_DESCRIPTOR, plan->values_place, plan->shared_count, found};
        if (accessors && accessors->get) *detour = (AcDetour){key, BY_ACCESSOR, 0, 0, (PyObject *)accessors};
        if (PyTuple_Check(o) && is_tuple_getter(found) && (size_t)((TupleGetter *)found)->index < UINT32_MAX)
            *detour = (AcDetour){key, IN_TUPLE, 0, (uint32_t)((TupleGetter *)found)->index};
    } else if (plan->values_place && !is_shared(plan, Py_TYPE(o))) {
        *detour = (AcDetour){key, BEHIND_INSTANCE, plan->values_place, plan->shared_count, found};
    }
}

/* Whether the instance can still have no attribute of its own by that name. */
#define hides_nothing(o, detour) \
    (ac_values(o, (detour)->shape) && ac_shared_keys(Py_TYPE(o))->entries == (detour)->detail)

/* Borrowed, or NULL. The class of a value can gain a __get__ at any time. */
AC_INLINE PyObject *follow(PyObject *o, const AcDetour *detour) {
    if (detour->type_key != ac_type_key(Py_TYPE(o))) return NULL;
    if (detour->kind == IN_TUPLE) return detour->detail < (size_t)AC_SIZE(o) ? AC_TUPLE_ITEMS(o)[detour->detail] : NULL;
    if (detour->kind == IN_DICT) {
        PyObject *dict = Py_TYPE(o)->tp_dictoffset > 0 ? *(PyObject **)((char *)o + Py_TYPE(o)->tp_dictoffset)
                         : Py_TYPE(o)->tp_flags & Py_TPFLAGS_MANAGED_DICT ? ac_managed_dict(o) : NULL;
        if (!dict || ac_keys_shape(ac_keys(dict)) != detour->shape) return NULL;
        AcEntry *entry = entry_at(dict, detour->detail);
        return entry->key == detour->found && !AC_IS_LAZY(entry->value) ? entry->value : NULL;
    }
    int holds = detour->kind == IN_CLASS ? ac_type_key((PyTypeObject *)o) == detour->detail
                                         : detour->kind == BEHIND_INSTANCE && hides_nothing(o, detour);
    return holds && !Py_TYPE(detour->found)->tp_descr_get ? detour->found : NULL;
}

AC_NOINLINE static Resolution resolve_for_site(PyObject *o, PyObject *name, AcAttributeCache *cache, AcDetour *detour) {
    Plan *plan = plan_for(Py_TYPE(o), name), copy;
    if (plan && plan->rules == AS_CLASS) plan = (copy = *plan, &copy); /* the class's own plan may take its place */
    Resolution resolution = resolve(o, plan, cache);
    if (detour && resolution.source && !plan->slot) remember_detour(o, plan, resolution, detour);
    return resolution;
}

AC_NOINLINE static PyObject *load(PyObject *o, PyObject *name, AcAttributeCache *cache, AcDetour *detour) {
    Resolution resolution = resolve_for_site(o, name, cache, detour);
    if (!resolution.source) return PyObject_GetAttr(o, name);
    PyObject *value = take(o, resolution);
    return ac_likely(value != NULL) ? value : note_failure(o, name);
}

/* Whether the detour leads to something that must be called. */
AC_INLINE int has_getter(PyObject *o, const AcDetour *detour) {
    return detour->type_key == ac_type_key(Py_TYPE(o)) && detour->kind >= BY_PROPERTY &&
           (detour->kind != BY_HIDEABLE_DESCRIPTOR || hides_nothing(o, detour)) &&
           (detour->kind != BY_CLASS_DESCRIPTOR || ac_type_key((PyTypeObject *)o) == detour->detail);
}

AC_NOINLINE static PyObject *load_by_getter(PyObject *o, PyObject *name, const AcDetour *detour) {
    PyObject *found = detour->found, *value;
    if (detour->kind == BY_ACCESSOR) {
        value = ((PyGetSetDef *)found)->get(o, ((PyGetSetDef *)found)->closure);
    } else if (detour->kind == BY_DESCRIPTOR || detour->kind == BY_HIDEABLE_DESCRIPTOR) {
        value = Py_TYPE(found)->tp_descr_get(Py_NewRef(found), o, (PyObject *)Py_TYPE(o));
        ac_release(found);
    } else {
        value = detour->kind == BY_PROPERTY ? bind(found, o, (PyObject *)Py_TYPE(o)) : bind(found, NULL, o);
    }
    return ac_likely(value != NULL) ? value : note_failure(o, name);
}

PyObject *ac_attribute_get(PyObject *o, PyObject *name, AcAttributeCache *cache) {
    if (!cache) return load(o, name, NULL, NULL);
    if (has_getter(o, &cache->detour)) return load_by_getter(o, name, &cache->detour);
    PyObject *value = ac_peek_attribute(o, cache);
    return value || (value = follow(o, &cache->detour)) ? Py_NewRef(value) : load(o, name, cache, &cache->detour);
}

PyObject *ac_attribute_look(PyObject *o, PyObject *name, AcAttributeCache *cache) {
    PyObject *value = ac_peek_attribute(o, cache);
    if (value || (value = follow(o, &cache->detour))) return value;
    Resolution resolution = resolve_for_site(o, name, cache, &cache->detour);
    return resolution.binds ? follow(o, &cache->detour) : resolution.source;
}

PyObject *ac_attribute_plain(PyObject *o, PyObject *name) {
    Resolution resolution = resolve(o, plan_for(Py_TYPE(o), name), NULL);
    return resolution.absent || (resolution.source && !resolution.binds) ? resolution.source : AC_DECLINED;
}

PyObject *ac_attribute_get_quietly(PyObject *o, PyObject *name, AcAttributeCache *cache) {
    return ac_peek_attribute(o, cache) || ac_attribute_plain(o, name) ? ac_attribute_get(o, name, cache) : NULL;
}

int ac_attribute_optional(PyObject *o, PyObject *name, PyObject **result) {
    Plan *plan = plan_for(Py_TYPE(o), name);
    if (plan && plan->has_getter) {
        PyGetSetDef *accessors = ((PyGetSetDescrObject *)plan->found)->d_getset;
        *result = accessors->get(o, accessors->closure);
    } else {
        Resolution resolution = resolve(o, plan, NULL);
        if (!resolution.source) return resolution.absent ? (*result = NULL, 0) : ac_optional_attribute(o, name, result);
        *result = take(o, resolution);
    }
    if (*result) return 1;
    if (!PyErr_ExceptionMatches(PyExc_AttributeError)) return -1;
    PyErr_Clear();
    return 0;
}

AC_INLINE int is_method(PyObject *found) { return found && Py_TYPE(found)->tp_flags & Py_TPFLAGS_METHOD_DESCRIPTOR; }

AC_FULL_INLINE PyObject *find_method(PyObject *o, PyObject *name, AcMethodCache *cache) {
    PyTypeObject *type = Py_TYPE(o);
    Plan *plan = plan_for(type, name);
    if (!plan || plan->rules != AS_INSTANCE || !is_method(plan->found) || find_own(o, plan, NULL).found) return NULL;
    if (!has_dict(type))
        *cache = (AcMethodCache){plan->type_key, 0, 0, NULL, plan->found};
    else if (plan->values_place && !is_shared(plan, type))
        *cache =
            (AcMethodCache){plan->type_key, plan->values_place, plan->shared_count, ac_shared_keys(type), plan->found};
    return plan->found;
}

AC_NOINLINE static PyObject *load_method(PyObject *o, PyObject *name, AcMethodCache *cache, int *unbound) {
    PyObject *method = find_method(o, name, cache);
    *unbound = method != NULL;
    if (method && Py_TYPE(o)->tp_dictoffset > 0)
        cache->detour = (AcDetour){ac_cacheable_key(Py_TYPE(o)), BEHIND_DICT, 0, 0, method};
    return method ? Py_NewRef(method) : load(o, name, NULL, &cache->detour);
}

PyObject *ac_attribute_get_method(PyObject *o, PyObject *name, AcMethodCache *cache, int *unbound) {
    PyObject *method = ac_peek_method(o, cache);
    if (cache->detour.kind == BEHIND_DICT && cache->detour.type_key == ac_type_key(Py_TYPE(o))) {
        PyObject *dict = *(PyObject **)((char *)o + Py_TYPE(o)->tp_dictoffset);
        if (!dict || !PyDict_GET_SIZE(dict)) method = cache->detour.found;
    }
    *unbound = method != NULL;
    if (method || (method = follow(o, &cache->detour))) return Py_NewRef(method);
    return has_getter(o, &cache->detour) ? load_by_getter(o, name, &cache->detour)
                                         : load_method(o, name, cache, unbound);
}

int ac_attribute_inherits(PyObject *self, PyObject *own, const AcOverrideCache *cache) {
    return ac_peek_method(self, &cache->method) == own;
}

PyObject *ac_attribute_override(PyObject *self, PyObject *name, PyObject *own, AcOverrideCache *cache) {
    PyTypeObject *type = Py_TYPE(self);
    if (!own) Py_RETURN_NONE;
    if (ac_type_key(type) == cache->plain_key) {
        PyObject *dict = *(PyObject **)((char *)self + type->tp_dictoffset);
        if (!dict || !ac_lookup_dict(dict, name).found) Py_RETURN_NONE;
    }
    int unbound;
    PyObject *found = ac_attribute_get_method(self, name, &cache->method, &unbound);
    if (!found) return NULL;
    int is_own = unbound ? found == own
                         : PyObject_TypeCheck(found, &PyMethod_Type) && PyMethod_GET_FUNCTION(found) == own &&
                               PyMethod_GET_SELF(found) == self;
    if (is_own && unbound && Py_IS_TYPE(self, type) && type->tp_dictoffset > 0)
        cache->plain_key = ac_cacheable_key(type);
    if (is_own || unbound) Py_SETREF(found, is_own ? Py_NewRef(Py_None) : PyMethod_New(found, self));
    return found;
}

PyObject *ac_attribute_method(PyObject *o, PyObject *name, AcMethodCache *cache) { return find_method(o, name, cache); }

int ac_attribute_field(PyTypeObject *type, PyObject *name, int writable, uint16_t *values_place) {
    Plan *plan = plan_for(type, name);
    if (!plan || plan->rules != AS_INSTANCE || (writable && !plan->plain_stores)) return -1;
    *values_place = plan->slot ? 0 : plan->values_place;
    if (plan->slot) return !writable || plan->slot_is_writable ? plan->slot : -1;
    if (!plan->settled || (plan->found && Py_TYPE(plan->found)->tp_descr_set)) return -1;
    return plan->values_place && is_shared(plan, type) ? plan->shared_index : -1;
}

/* ---- super ---- */

/* Borrowed: the first `name` after `class_` in the type's MRO. NULL, with nothing raised, if there is none for sure. */
static PyObject *search_after(PyTypeObject *type, PyObject *class_, PyObject *name) {
    PyObject *mro = type->tp_mro;
    int passed = 0;
    if (!mro || !PyUnicode_CompareWithASCIIString(name, "__class__")) return NULL;
    for (Py_ssize_t i = 0; i < AC_SIZE(mro); passed |= AC_TUPLE_ITEMS(mro)[i++] == class_) {
        if (!passed) continue;
        PyObject *dict = ac_type_dict((PyTypeObject *)AC_TUPLE_ITEMS(mro)[i]);
        AcFound entry = ac_lookup_dict(dict, name);
        Py_DECREF(dict);
        if (entry.found) return entry.value;
    }
    return NULL;
}

PyObject *ac_attribute_inherited(PyTypeObject *type, PyObject *class_, PyObject *name) {
    static struct { uint32_t type_key; PyObject *class_, *name, *found; } known[SUPER_COUNT];
    __auto_type entry = &known[(mix(type, name) ^ (uintptr_t)class_ >> 6) % SUPER_COUNT];
    if (entry->type_key == ac_type_key(type) && entry->class_ == class_ && entry->name == name) return entry->found;
    Plan *plan = plan_for(type, name); /* for its version */
    PyObject *found = search_after(type, class_, name);
    if (plan && found) {
        Py_XSETREF(entry->name, Py_NewRef(name));
        entry->type_key = plan->type_key;
        entry->class_ = class_;
        entry->found = found;
    }
    return found;
}

PyObject *ac_attribute_super(PyObject *super_callable, PyObject *class_, PyObject *self, PyObject *name, int *unbound) {
    int on_instance = super_callable == (PyObject *)&PySuper_Type && !PyType_Check(self);
    PyObject *found = on_instance ? ac_attribute_inherited(Py_TYPE(self), class_, name) : NULL;
    if (unbound && (*unbound = is_method(found))) return Py_NewRef(found);
    if (found) {
        PyObject *value = bind(found, self, (PyObject *)Py_TYPE(self));
        return value ? value : note_failure(self, name);
    }
    PyObject *proxy = PyObject_CallFunctionObjArgs(super_callable, class_, self, NULL);
    if (proxy) Py_SETREF(proxy, PyObject_GetAttr(proxy, name));
    return proxy;
}

/* ---- Stores ---- */

AC_NOINLINE static int store_by_function(PyObject *o, PyObject *first, PyObject *second, PyObject *setter) {
    PyObject *args[] = {o, first, second};
    Py_INCREF(setter);
    PyObject *result = ((PyFunctionObject *)setter)->vectorcall(setter, args, second ? 3 : 2, NULL);
    ac_release(setter);
    return ac_status_of(result);
}

AC_NOINLINE static int store_by_descriptor(PyObject *o, PyObject *descriptor, PyObject *value) {
    Py_INCREF(descriptor);
    int status = Py_TYPE(descriptor)->tp_descr_set(descriptor, o, value);
    ac_release(descriptor);
    return status;
}

/* For a cache whose detour is of this type. */
AC_INLINE int store_by_detour(PyObject *o, PyObject *name, PyObject *value, const AcDetour *detour) {
    if (detour->kind == BY_THUNK) return ((setattrofunc)(void *)detour->found)(o, name, value);
    if (detour->kind == BY_ACCESSOR) {
        PyGetSetDef *accessors = (PyGetSetDef *)detour->found;
        return accessors->set(o, value, accessors->closure);
    }
    if (detour->kind == BY_SETATTR) return store_by_function(o, name, value, detour->found);
    if (detour->kind == BY_DESCRIPTOR) return store_by_descriptor(o, detour->found, value);
    PyObject *setter = ((Property *)detour->found)->setter;
    return setter && ac_is_function(setter) ? store_by_function(o, value, NULL, setter)
                                            : PyObject_GenericSetAttr(o, name, value);
}

static void remember_setattr(PyTypeObject *type, AcAttributeCache *cache) {
    static PyObject *name;
    if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE)) return;
    if (!ac_interned(&name, "__setattr__")) return PyErr_Clear();
    PyObject *found = _PyType_Lookup(type, name);
    if (!found || !ac_is_function(found)) return;
    AcClass *cls = ac_exact_class(type);
    void *thunk = cls && cls->sealed ? (void *)cls->set_attribute : NULL;
    cache->detour = (AcDetour){ac_cacheable_key(type), thunk ? BY_THUNK : BY_SETATTR, 0, 0, thunk ? thunk : found};
}

AC_NOINLINE static int store_slowly(PyObject *o, PyObject *name, PyObject *value, AcAttributeCache *cache) {
    Plan *plan = plan_for(Py_TYPE(o), name);
    if (!plan || !plan->plain_stores) {
        if (plan) remember_setattr(Py_TYPE(o), cache);
        return PyObject_SetAttr(o, name, value);
    }
    if (plan->slot_is_writable) {
        *cache = (AcAttributeCache){plan->type_key, 0, plan->slot};
        ac_store_at((PyObject **)o, cache, Py_NewRef(value));
        return 0;
    }
    if (plan->found && Py_TYPE(plan->found)->tp_descr_set) {
        PyGetSetDef *accessors = accessors_of(plan->found, Py_TYPE(o));
        if (accessors && accessors->set)
            cache->detour = (AcDetour){plan->type_key, BY_ACCESSOR, 0, 0, (PyObject *)accessors};
        else if (Py_IS_TYPE(plan->found, &PyProperty_Type))
            cache->detour = (AcDetour){plan->type_key, BY_PROPERTY, 0, 0, plan->found};
        else if (plan->settled)
            cache->detour = (AcDetour){plan->type_key, BY_DESCRIPTOR, 0, 0, plan->found};
        return PyObject_GenericSetAttr(o, name, value);
    }
    PyObject **values = plan->values_place ? ac_writable_values(o, plan->values_place) : NULL;
    if (values && is_shared(plan, Py_TYPE(o))) {
        AcAttributeCache place = {plan->type_key, plan->values_place, plan->shared_index};
        if (plan->settled) *cache = place;
        ac_store_at(values, &place, Py_NewRef(value));
        return 0;
    }
    PyObject *dict = values ? NULL : dict_of(o);
    if (!dict || ac_keys(dict)->kind == AC_KEYS_SPLIT) return PyObject_GenericSetAttr(o, name, value);
    Py_INCREF(dict);
    int status = ac_lookup_store(dict, name, value);
    Py_DECREF(dict);
    return status;
}

AC_INLINE int store(PyObject *o, PyObject *name, PyObject *value, AcAttributeCache *cache) {
    return cache->detour.type_key == ac_type_key(Py_TYPE(o)) ? store_by_detour(o, name, value, &cache->detour)
                                                             : store_slowly(o, name, value, cache);
}

AC_NOINLINE int ac_attribute_set(PyObject *o, PyObject *name, PyObject *value, AcAttributeCache *cache) {
    PyObject **base = ac_store_base(o, cache);
    if (!base) return store(o, name, value, cache);
    ac_store_at(base, cache, Py_NewRef(value));
    return 0;
}

AC_FULL_INLINE int set_to_box(PyObject *o, PyObject *name, PyObject *box, AcAttributeCache *cache) {
    if (!box) return -1;
    PyObject **base = ac_store_base(o, cache);
    if (ac_likely(base != NULL)) {
        ac_store_at(base, cache, box);
        return 0;
    }
    int status = ac_attribute_set(o, name, box, cache);
    ac_release(box);
    return status;
}

int ac_attribute_set_float(PyObject *o, PyObject *name, double value, AcAttributeCache *cache) {
    return set_to_box(o, name, ac_box_float(value), cache);
}

int ac_attribute_set_int(PyObject *o, PyObject *name, int64_t value, AcAttributeCache *cache) {
    PyObject **base = ac_store_base(o, cache);
    if (base && base[cache->index] && ac_overwrite_int(base[cache->index], value)) return 0;
    return set_to_box(o, name, ac_box_int(value), cache);
}
