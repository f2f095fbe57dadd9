/* A record is a class whose __init__ only stores parameters, constants and empty containers in the instance, as a
 * dataclass's does, or a named tuple. Its constructor's bytecode is read once, into a plan for that version of the
 * class; following the plan needs no frame. */
#include "autoc.h"
#include "matching.h"
#include "bytecode.h"

#include <structmember.h>

enum { PLAN_COUNT = 256, MOST_FIELDS = 29, MOST_ATTEMPTS = 3, MOST_FACTORIES = 6 };

/* What the bytecode has put on its stack. Those before SELF can be stored. MADE is the result of a factory, and
 * OPTIONAL a parameter that is replaced by one if it is a sentinel. */
typedef enum {
    PARAMETER, CONSTANT, NEW_LIST, NEW_DICT, MADE, OPTIONAL,
    SELF, CELL, IS_SENTINEL, OBJECT_SETATTR, TUPLE_NEW, FIELDS, RESULT
} Kind;

typedef struct {
    uint8_t kind;
    uint8_t parameter; /* counted from the one after self */
    uint8_t is_slot;
    uint8_t index;      /* in pointers, from the start of the object or else of its values */
    uint8_t cell;       /* that holds the factory */
    PyObject *constant; /* borrowed from the code object */
} Field;

typedef struct {
    uint32_t type_key;
    uint8_t attempts;     /* an attribute has no place until the first instance is given one */
    uint8_t is_tuple, has_containers, field_count;
    uint16_t values_place;
    int simple_count;           /* the number of arguments that needs no matching and no containers, or -1 */
    int cell;                   /* the cell in which a frozen dataclass finds `object`, or -1 */
    int sentinel;               /* the cell with the default that stands for a factory, or -1 */
    PyFunctionObject *function; /* borrowed from the class; NULL if this is no record */
    PyObject *code;             /* owned, so that no other code gets its address */
    PyObject *name;             /* the global that a named tuple calls */
    Field fields[MOST_FIELDS];
} Plan;

static Plan plans[PLAN_COUNT];
static int plans_in_use; /* a collection can run code in the middle of a construction, which must keep its plan */
static uintptr_t quiet_version;
static PyObject *tuple_new;

/* ---- Reading a constructor ---- */

typedef struct {
    PyTypeObject *type;
    PyCodeObject *code;
    Plan *plan;
    unsigned left_out; /* a bit for each test for the sentinel, in order: whether it is true */
    int depth, test_count;
    uint8_t tested[MOST_FACTORIES];
    Field stack[MOST_FIELDS + 2];
} Reader;

static int push(Reader *r, Field value) {
    if (r->depth == MOST_FIELDS + 2) return 0;
    r->stack[r->depth++] = value;
    return 1;
}

static int push_parameter(Reader *r, int index) {
    return index < r->code->co_argcount + r->code->co_kwonlyargcount &&
           push(r, index ? (Field){PARAMETER, (uint8_t)(index - 1)} : (Field){SELF});
}

static int push_constant(Reader *r, PyObject *constant) {
    return push(r, (Field){CONSTANT, .constant = constant});
}

/* Whether the value `distance` below the top of the stack is of this kind. */
static int holds(Reader *r, int distance, Kind kind) {
    return distance < r->depth && r->stack[r->depth - 1 - distance].kind == kind;
}

static int find_place(PyTypeObject *type, PyObject *name, Field *field) {
    PyObject *found = _PyType_Lookup(type, name);
    Py_ssize_t index = -1;
    if (found && Py_IS_TYPE(found, &PyMemberDescr_Type)) {
        PyMemberDef *member = ((PyMemberDescrObject *)found)->d_member;
        if (member->type == T_OBJECT_EX && !member->flags && PyType_IsSubtype(type, PyDescr_TYPE(found)))
            index = member->offset / (Py_ssize_t)sizeof(PyObject *);
        field->is_slot = 1;
    } else if (!found || (!Py_TYPE(found)->tp_descr_set && Py_TYPE(found)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE)) {
        if (ac_values_place(type)) index = ac_lookup_name(ac_shared_keys(type), name);
    }
    field->index = (uint8_t)index;
    return 0 <= index && index <= UINT8_MAX;
}

static int add_field(Reader *r, PyObject *name, Field field) {
    Plan *plan = r->plan;
    if (plan->is_tuple || plan->field_count == MOST_FIELDS || field.kind >= SELF || !PyUnicode_CheckExact(name) ||
        !find_place(r->type, name, &field))
        return 0;
    for (int i = 0; i < plan->field_count; i++)
        if (plan->fields[i].index == field.index && plan->fields[i].is_slot == field.is_slot) return 0;
    plan->has_containers |= field.kind >= NEW_LIST;
    plan->fields[plan->field_count++] = field;
    return 1;
}

static int read_store(Reader *r, PyObject *name) {
    if (r->type->tp_setattro != PyObject_GenericSetAttr || r->depth < 2 || !holds(r, 0, SELF)) return 0;
    r->depth -= 2;
    return add_field(r, name, r->stack[r->depth]);
}

static int read_tuple(Reader *r, int count) {
    if (!r->plan->is_tuple || r->plan->field_count || r->depth != count + 2) return 0;
    r->depth = 2;
    for (int i = 0; i < count; i++)
        if ((r->plan->fields[r->plan->field_count++] = r->stack[2 + i]).kind > CONSTANT) return 0;
    return push(r, (Field){FIELDS});
}

/* object.__setattr__ refuses to pass over the __setattr__ of a base written in C. */
static int has_only_python_bases(PyTypeObject *type) {
    for (; type != &PyBaseObject_Type; type = type->tp_base) {
        PyObject *own = type->tp_dict ? PyDict_GetItemString(type->tp_dict, "__setattr__") : Py_None;
        if (own && !ac_is_function(own)) return 0;
    }
    return 1;
}

/* factory(), tuple.__new__(cls, fields), or object.__setattr__(self, name, value). */
static int read_call(Reader *r, int count) {
    if (!count && holds(r, 0, CELL)) return r->stack[r->depth - 1].kind = MADE, 1;
    if (count == 2 && holds(r, 2, TUPLE_NEW) && holds(r, 1, SELF) && holds(r, 0, FIELDS)) {
        r->depth -= 3;
        return push(r, (Field){RESULT});
    }
    if (count != 3 || !holds(r, 3, OBJECT_SETATTR) || !holds(r, 2, SELF) || !holds(r, 1, CONSTANT)) return 0;
    r->depth -= 4;
    return has_only_python_bases(r->type) && add_field(r, r->stack[r->depth + 2].constant, r->stack[r->depth + 3]) &&
           push_constant(r, Py_None);
}

static int read_cell(Reader *r, int variable) {
    int cell = variable - (r->code->co_nlocalsplus - r->code->co_nfreevars);
    return cell >= 0 && push(r, (Field){CELL, .cell = (uint8_t)cell});
}

/* Gives the cell on top of the stack a role, which only one cell can have. */
static int cast_cell(Reader *r, int *role) {
    if (!holds(r, 0, CELL) || (*role >= 0 && *role != r->stack[r->depth - 1].cell)) return 0;
    *role = r->stack[--r->depth].cell;
    return 1;
}

static int read_method(Reader *r, PyObject *name) {
    return !PyUnicode_CompareWithASCIIString(name, "__setattr__") && cast_cell(r, &r->plan->cell) &&
           push(r, (Field){OBJECT_SETATTR});
}

static int read_identity(Reader *r) {
    if (!holds(r, 1, PARAMETER) || !cast_cell(r, &r->plan->sentinel)) return 0;
    return r->stack[r->depth - 1].kind = IS_SENTINEL, 1;
}

static int read_branch(Reader *r, AcBytecode *bytecode, int distance) {
    if (!holds(r, 0, IS_SENTINEL) || r->test_count == MOST_FACTORIES) return 0;
    if (!(r->left_out >> r->test_count & 1)) bytecode->unit += 2 * distance;
    r->tested[r->test_count++] = r->stack[--r->depth].parameter;
    return 1;
}

static int read_global(Reader *r, PyObject *name) {
    if (!r->plan->is_tuple || r->plan->name) return 0;
    r->plan->name = name;
    return push(r, (Field){TUPLE_NEW});
}

/* False for an instruction that no record has. */
static int read_instruction(Reader *r, AcBytecode *bytecode, AcInstruction next) {
    switch (next.opcode) {
    case PUSH_NULL: return 1;
    case IS_OP: return !next.argument && read_identity(r);
    case POP_JUMP_IF_FALSE: return read_branch(r, bytecode, next.argument);
    case JUMP_FORWARD: return bytecode->unit += 2 * next.argument, 1;
    case LOAD_FAST: return push_parameter(r, next.argument);
    case LOAD_CONST: return push_constant(r, next.object);
    case LOAD_DEREF: return read_cell(r, next.argument);
    case LOAD_GLOBAL: return next.argument && read_global(r, next.object);
    case LOAD_ATTR: return next.argument && read_method(r, next.object);
    case BUILD_LIST: return !next.argument && push(r, (Field){NEW_LIST});
    case BUILD_MAP: return !next.argument && push(r, (Field){NEW_DICT});
    case BUILD_TUPLE: return read_tuple(r, next.argument);
    case STORE_ATTR: return read_store(r, next.object);
    case CALL: return read_call(r, next.argument);
    case POP_TOP: return holds(r, 0, CONSTANT) && r->depth--;
    default: return 0;
    }
}

static int read_constructor(Reader *r, AcBytecode bytecode) {
    for (AcInstruction next; (next = ac_next_instruction(&bytecode)).opcode != RETURN_VALUE;)
        if (!read_instruction(r, &bytecode, next)) return 0;
    return r->depth == 1 && (r->plan->is_tuple ? holds(r, 0, RESULT) : r->stack[0].constant == Py_None);
}

/* Whether a field differs from the one for given arguments just by a factory, which is then noted in that. */
static int merge_field(const Reader *r, Field *given, const Field *field) {
    int is_left_out = 0;
    for (int i = 0; i < r->test_count && (given->kind == PARAMETER || given->kind == OPTIONAL); i++)
        is_left_out |= r->left_out >> i & 1 && r->tested[i] == given->parameter;
    if (field->index != given->index || field->is_slot != given->is_slot) return 0;
    if (is_left_out && given->kind == PARAMETER) given->kind = OPTIONAL, given->cell = field->cell;
    if (is_left_out) return field->kind == MADE && field->cell == given->cell;
    if (given->kind == OPTIONAL) return field->kind == PARAMETER && field->parameter == given->parameter;
    return field->kind == given->kind && field->parameter == given->parameter && field->cell == given->cell &&
           field->constant == given->constant;
}

/* Reads the constructor with all arguments given, and then with each choice of them left out. */
static int read_all_ways(PyTypeObject *type, Plan *plan, AcBytecode bytecode) {
    Plan blank = *plan;
    Reader first = {type, bytecode.code, plan};
    if (!read_constructor(&first, bytecode)) return 0;
    for (unsigned left_out = 1; left_out < 1u << first.test_count; left_out++) {
        Plan other = blank;
        Reader r = {type, bytecode.code, &other, left_out};
        if (!read_constructor(&r, bytecode) || r.test_count != first.test_count || other.cell != plan->cell ||
            memcmp(r.tested, first.tested, sizeof r.tested) || other.sentinel != plan->sentinel ||
            other.field_count != plan->field_count)
            return 0;
        for (int i = 0; i < plan->field_count; i++)
            if (!merge_field(&r, &plan->fields[i], &other.fields[i])) return 0;
        plan->has_containers = 1;
    }
    return 1;
}

/* Borrowed: the one Python function that a call of `type` runs, or NULL. Either lookup gives the type a version. */
static PyObject *find_constructor(PyTypeObject *type) {
    static PyObject *init_name, *new_name, *function_name;
    if (!ac_interned(&init_name, "__init__") || !ac_interned(&new_name, "__new__") ||
        !ac_interned(&function_name, "__func__"))
        return NULL;
    PyObject *initializer = _PyType_Lookup(type, init_name), *wrapper = _PyType_Lookup(type, new_name);
    if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE) || type->tp_flags & Py_TPFLAGS_IS_ABSTRACT) return NULL;
    if (type->tp_new == PyBaseObject_Type.tp_new) return initializer;
    if (!PyType_FastSubclass(type, Py_TPFLAGS_TUPLE_SUBCLASS) || type->tp_init != PyBaseObject_Type.tp_init ||
        !wrapper || !Py_IS_TYPE(wrapper, &PyStaticMethod_Type))
        return NULL;
    for (PyTypeObject *base = type->tp_base; base != &PyTuple_Type; base = base->tp_base)
        if (base->tp_new != type->tp_new && base->tp_new != PyTuple_Type.tp_new) return NULL;
    tuple_new = _PyType_Lookup(&PyTuple_Type, new_name);
    PyObject *function = PyObject_GetAttr(wrapper, function_name);
    Py_XDECREF(function);
    return function;
}

static void fill_plan(Plan *plan, PyTypeObject *type, PyObject *function) {
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    if (!code->co_argcount || code->co_argcount + code->co_kwonlyargcount > MOST_FIELDS ||
        code->co_flags & (CO_VARARGS | CO_VARKEYWORDS) || ac_values_place(type) > UINT16_MAX)
        return;
    plan->is_tuple = type->tp_new != PyBaseObject_Type.tp_new;
    PyObject *bytecode = PyCode_GetCode(code);
    if (bytecode && read_all_ways(type, plan, ac_open_bytecode(code, bytecode))) {
        plan->function = (PyFunctionObject *)function;
        plan->code = Py_NewRef(code);
        plan->values_place = (uint16_t)ac_values_place(type);
        if (!code->co_kwonlyargcount && !plan->has_containers && !plan->is_tuple && plan->cell < 0)
            plan->simple_count = code->co_argcount - 1;
    }
    Py_XDECREF(bytecode);
}

/* Classes that want the same entry must not spend their time on taking it from each other. */
static int may_evict(void) {
    static unsigned requests;
    return requests++ % 16 == 0;
}

AC_INLINE Plan *entry_of(PyTypeObject *type) { return &plans[ac_type_key(type) % PLAN_COUNT]; }

AC_NOINLINE static Plan *make_plan(PyTypeObject *type) {
    Plan *plan = entry_of(type);
    if (plans_in_use || (plan->type_key && plan->type_key != ac_type_key(type) && !may_evict())) return NULL;
    PyObject *function = find_constructor(type);
    uint32_t key = ac_cacheable_key(type);
    if (key) {
        plan = entry_of(type);
        ac_release_code(plan->code);
        *plan = (Plan){key, plan->type_key == key ? plan->attempts + 1 : 1, .simple_count = -1, .cell = -1,
                       .sentinel = -1};
        if (function && ac_is_function(function)) fill_plan(plan, type, function);
    }
    PyErr_Clear();
    return key ? plan : NULL;
}

/* ---- Following a plan ---- */

AC_INLINE PyObject *value_of(const Field *field, PyObject *const *parameters) {
    return field->constant ? field->constant : parameters[field->parameter];
}

AC_INLINE void put(PyObject *self, PyObject **values, const Field *field, PyObject *value) {
    if (field->is_slot) {
        ((PyObject **)self)[field->index] = value;
    } else {
        values[field->index] = value;
        ac_note_insertion(values, field->index);
    }
}

AC_INLINE PyObject **values_of(PyObject *self, const Plan *plan) {
    return plan->values_place ? ac_values(self, plan->values_place) : NULL;
}

AC_INLINE PyObject *in_cell(const Plan *plan, int cell) {
    return PyCell_GET(ac_closure_cell((PyObject *)plan->function, cell));
}

static int finds_its_helpers(Plan *plan) {
    PyObject *globals = plan->function->func_globals;
    if (plan->cell >= 0 && in_cell(plan, plan->cell) != (PyObject *)&PyBaseObject_Type) return 0;
    if (plan->sentinel >= 0 && !in_cell(plan, plan->sentinel)) return 0;
    return !plan->name || (PyDict_CheckExact(globals) && ac_lookup_dict(globals, plan->name).value == tuple_new);
}

#define GIVEN ((PyObject *)1)

/* The empty container that a field gets, as its type; or GIVEN, if it gets a given value. */
AC_INLINE PyObject *factory_of(const Plan *plan, const Field *field, PyObject *const *parameters) {
    if (field->kind <= CONSTANT) return GIVEN;
    if (field->kind == OPTIONAL && value_of(field, parameters) != in_cell(plan, plan->sentinel)) return GIVEN;
    if (field->kind >= MADE) return in_cell(plan, field->cell);
    return (PyObject *)(field->kind == NEW_LIST ? &PyList_Type : &PyDict_Type);
}

AC_INLINE PyObject *new_container(PyObject *factory) {
    if (factory == (PyObject *)&PyList_Type) return ac_new_list(0);
    if (factory == (PyObject *)&PyDict_Type) return PyDict_New();
    return factory == (PyObject *)&PySet_Type ? PySet_New(NULL) : NULL;
}

/* Every value is owned before the instance is made, so that a collection can neither free one nor see a gap. */
static PyObject *assemble(PyTypeObject *type, const Plan *plan, PyObject *const *parameters) {
    PyObject *made[MOST_FIELDS], *factories[MOST_FIELDS];
    int count = plan->field_count, is_whole = 1;
    for (int i = 0; i < count; i++) {
        factories[i] = factory_of(plan, &plan->fields[i], parameters);
        made[i] = factories[i] == GIVEN ? Py_NewRef(value_of(&plan->fields[i], parameters)) : NULL;
    }
    plans_in_use++;
    for (int i = 0; plan->has_containers && is_whole && i < count; i++)
        if (!made[i]) is_whole = !!(made[i] = new_container(factories[i]));
    PyObject *self = !is_whole ? NULL : plan->is_tuple ? ac_instance_new_tuple(type, count) : ac_instance_new(type);
    plans_in_use--;
    if (ac_unlikely(!self)) {
        for (int i = 0; i < count; i++) Py_XDECREF(made[i]);
        PyErr_Clear();
    } else if (plan->is_tuple) {
        ac_copy_pointers(AC_TUPLE_ITEMS(self), made, count);
    } else {
        PyObject **values = values_of(self, plan);
        for (int i = 0; i < count; i++) put(self, values, &plan->fields[i], made[i]);
    }
    return self;
}

PyObject *ac_record_new_with_keywords(PyObject *cls, PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    if (!ac_is_ordinary_class(cls)) return NULL;
    PyTypeObject *type = (PyTypeObject *)cls;
    Plan *plan = entry_of(type);
    if (ac_unlikely(plan->type_key != ac_type_key(type) ||
                    (plan->function ? plan->function->func_code != plan->code : plan->attempts < MOST_ATTEMPTS)))
        plan = make_plan(type);
    if (!plan || !plan->function || !finds_its_helpers(plan)) return NULL;

    PyCodeObject *code = (PyCodeObject *)plan->code;
    if (!ac_may_skip_frame(code, &quiet_version)) return NULL;
    if (!kwnames && count == code->co_argcount - 1 && !code->co_kwonlyargcount) return assemble(type, plan, args);

    PyObject *given[MOST_FIELDS + 1], *parameters[MOST_FIELDS + 2];
    Py_ssize_t total = count + (kwnames ? AC_SIZE(kwnames) : 0);
    if (total > MOST_FIELDS) return NULL;
    given[0] = cls;
    ac_copy_pointers(given + 1, args, total);
    if (ac_match_arguments((PyObject *)plan->function, given, (size_t)count + 1, kwnames, parameters) == 0)
        return assemble(type, plan, parameters + 1);
    PyErr_Clear();
    return NULL;
}

PyObject *ac_record_new(PyObject *cls, PyObject *const *args, Py_ssize_t count) {
    PyTypeObject *type = (PyTypeObject *)cls;
    PyThreadState *ts = ac_thread_state();
    if (ac_unlikely(!PyType_CheckExact(cls))) return ac_record_new_with_keywords(cls, args, count, NULL);
    const Plan *plan = entry_of(type);
    PyObject *self;
    if (ac_unlikely(plan->type_key != ac_type_key(type) || plan->simple_count != count ||
                    plan->function->func_code != plan->code ||
                    !AC_IS_CALM(ts, (PyCodeObject *)plan->code, quiet_version) || AC_RECURSION_REMAINING(ts) <= 0 ||
                    !(self = ac_reuse_instance(type))))
        return ac_record_new_with_keywords(cls, args, count, NULL);
    PyObject **values = values_of(self, plan);
    for (const Field *field = plan->fields, *end = field + plan->field_count; field < end; field++)
        put(self, values, field, Py_NewRef(value_of(field, args)));
    return ac_tracked(self);
}

__attribute__((constructor)) static void install_record(void) {
    AC_INSTALL(record_new);
    AC_INSTALL(record_new_with_keywords);
}
