/* A method's bytecode is run once on symbols, for each version of its class, to learn which fields it reads and to
 * prove that it does nothing else. */
#include "autoc.h"
#include "bytecode.h"

enum { PLAN_COUNT = 64, DEEPEST_STACK = AC_MOST_COMPARED + 4, ALL_EQUAL = AC_MOST_COMPARED };

typedef struct {
    uint32_t type_key;
    int count, is_tuple;
    int op, is_reflected;       /* the comparison that the method makes, or HASHING */
    PyFunctionObject *function; /* borrowed from the class; NULL if the method must be run */
    PyObject *code;             /* owned, so that no other code gets its address */
    PyObject *hash_name;        /* like `names`, borrowed from the code */
    AcGlobalCache hash_cache;
    PyObject *names[AC_MOST_COMPARED];
    AcAttributeCache caches[AC_MOST_COMPARED];
} Plan;

enum { HASHING = Py_GE + 1 };
static Plan method_plans[HASHING + 1][PLAN_COUNT];

/* ---- Running on symbols ---- */

typedef enum { UNKNOWN, OPERAND, CLASS, FIELD, FIELDS, TRUTH, HASH_FUNCTION, HASH, ORDER } Kind;

/* `side` is 0 for self and 1 for the other. `value` is a field's index, a number of leading fields, or a truth. */
typedef struct { Kind kind; int side, value; } Symbol;

static Symbol read_field(Plan *plan, Symbol owner, AcInstruction load) {
    if (owner.kind != OPERAND || load.argument) return (Symbol){UNKNOWN};
    if (!PyUnicode_CompareWithASCIIString(load.object, "__class__")) return (Symbol){CLASS};
    int index = 0;
    while (index < plan->count && plan->names[index] != load.object) index++;
    if (index == AC_MOST_COMPARED) return (Symbol){UNKNOWN};
    if (index == plan->count) plan->names[plan->count++] = load.object;
    return (Symbol){FIELD, owner.side, index};
}

static Symbol pack(const Symbol *items, int count) {
    for (int i = 0; i < count; i++)
        if (items[i].kind != FIELD || items[i].side != items->side || items[i].value != i) return (Symbol){UNKNOWN};
    return count ? (Symbol){FIELDS, items->side, count} : (Symbol){UNKNOWN};
}

/* Nothing is known of the fields after the first that differs. */
static Symbol compare(Symbol a, Symbol b, int first_unequal) {
    if (a.kind != b.kind || a.side == b.side || a.value != b.value) return (Symbol){UNKNOWN};
    if (a.kind == FIELDS) return (Symbol){TRUTH, 0, first_unequal >= a.value};
    return (Symbol){a.kind == FIELD && a.value <= first_unequal ? TRUTH : UNKNOWN, 0, a.value < first_unequal};
}

static Symbol ordered(Plan *plan, Symbol a, Symbol b) {
    plan->is_tuple = a.kind == FIELDS;
    int is_all = plan->is_tuple ? a.value == plan->count : a.kind == FIELD && plan->count == 1;
    int are_alike = a.kind == b.kind && a.value == b.value && !a.side && b.side;
    return (Symbol){is_all && are_alike ? ORDER : UNKNOWN, 0, plan->count};
}

static Symbol identical(Symbol a, Symbol b, int negated) {
    if (a.kind != b.kind || (a.kind != CLASS && a.kind != OPERAND)) return (Symbol){UNKNOWN};
    return (Symbol){TRUTH, 0, (a.side == b.side) != negated};
}

static Symbol hashed(Plan *plan, Symbol function, Symbol argument) {
    plan->is_tuple = argument.kind == FIELDS;
    int is_all = plan->is_tuple ? argument.value == plan->count : argument.kind == FIELD && plan->count == 1;
    return (Symbol){function.kind == HASH_FUNCTION && is_all ? HASH : UNKNOWN};
}

/* What the method returns for two objects of one class. The bytecode is valid, so the stack never runs out. */
static Symbol run(Plan *plan, AcBytecode b, int first_unequal) {
    Symbol stack[DEEPEST_STACK], *top = stack;
    while (top < stack + DEEPEST_STACK) {
        AcInstruction next = ac_next_instruction(&b);
        Symbol made = {UNKNOWN};
        switch (next.opcode) {
        case RETURN_VALUE: return top[-1];
        case POP_TOP: top--; continue;
#if AC_SINCE(13)
        case TO_BOOL: made = *--top, made.kind = made.kind == TRUTH ? TRUTH : UNKNOWN; break;
#endif
        case POP_JUMP_IF_FALSE:
            if ((--top)->kind != TRUTH) break;
            if (!top->value) b.unit += 2 * next.argument;
            continue;
#if !AC_SINCE(12)
        case JUMP_IF_FALSE_OR_POP:
            if (top[-1].kind != TRUTH) break;
            if (top[-1].value) top--;
            else b.unit += 2 * next.argument;
            continue;
#endif
        case COPY: made = top[-next.argument]; break;
        case LOAD_FAST: made = (Symbol){next.argument < b.code->co_argcount ? OPERAND : UNKNOWN, next.argument}; break;
        case LOAD_CONST: made = (Symbol){PyBool_Check(next.object) ? TRUTH : UNKNOWN, 0, next.object == Py_True}; break;
        case LOAD_ATTR: made = read_field(plan, *--top, next); break;
        case BUILD_TUPLE: made = pack(top -= next.argument, next.argument); break;
        case IS_OP: top -= 2, made = identical(top[0], top[1], next.argument); break;
        case COMPARE_OP:
            if (next.argument != plan->op) break;
            top -= 2, made = plan->op == Py_EQ ? compare(top[0], top[1], first_unequal) : ordered(plan, top[0], top[1]);
            break;
        case LOAD_GLOBAL:
            if (b.code->co_argcount == 1 && next.argument && !PyUnicode_CompareWithASCIIString(next.object, "hash"))
                plan->hash_name = next.object, made.kind = HASH_FUNCTION;
            break;
        case CALL:
            if (next.argument == 1) top -= 2, made = hashed(plan, top[0], top[1]);
            break;
        }
        if (made.kind == UNKNOWN) break;
        *top++ = made;
    }
    return (Symbol){UNKNOWN};
}

static int is_proven(Plan *plan, AcBytecode b) {
    Symbol result = run(plan, b, ALL_EQUAL);
    if (plan->op == HASHING) return result.kind == HASH;
    if (plan->op != Py_EQ) return result.kind == ORDER && result.value == plan->count;
    int count = plan->count, holds = result.kind == TRUTH && result.value;
    for (int i = 0; holds && i < count; i++) holds = (result = run(plan, b, i)).kind == TRUTH && !result.value;
    return holds && plan->count == count;
}

/* ---- Plans ---- */

/* Borrowed; NULL if the class leaves it to `object`. */
static PyObject *own_method(PyTypeObject *type, int op) {
    static const char *const texts[] = {"__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__", "__hash__"};
    static PyObject *names[HASHING + 1];
    if (!ac_interned(&names[op], texts[op])) return PyErr_Clear(), Py_None;
    PyObject *method = _PyType_Lookup(type, names[op]);
    return method == _PyType_Lookup(&PyBaseObject_Type, names[op]) ? NULL : method;
}

AC_NOINLINE static void make_plan(Plan *plan, PyTypeObject *type, int op) {
    static PyObject *class_name;
    static unsigned evictions;
    if (plan->type_key && plan->type_key != ac_type_key(type) && evictions++ % 16) return;
    if (!ac_interned(&class_name, "__class__")) return PyErr_Clear();
    PyObject *function = own_method(type, op);
    int is_reflected = !function && op == Py_GT, operands = op == HASHING ? 1 : 2;
    if (is_reflected) function = own_method(type, op = Py_LT);
    ac_release_code(plan->code);
    *plan = (Plan){ac_cacheable_key(type), .op = op, .is_reflected = is_reflected};
    if (!function || !ac_is_function(function) || type->tp_getattro != PyObject_GenericGetAttr ||
        _PyType_Lookup(type, class_name) != _PyType_Lookup(&PyBaseObject_Type, class_name))
        return;
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    if (code->co_argcount != operands || code->co_kwonlyargcount) return;
    PyObject *bytes = PyCode_GetCode(code);
    if (!bytes) return PyErr_Clear();
    if (is_proven(plan, ac_open_bytecode(code, bytes))) {
        plan->function = (PyFunctionObject *)function;
        plan->code = Py_NewRef(code);
    }
    Py_DECREF(bytes);
}

/* NULL if the method must be run. */
AC_INLINE Plan *plan_for(PyTypeObject *type, int op) {
    static uintptr_t quiet_version;
    Plan *plan = &method_plans[op][ac_type_key(type) % PLAN_COUNT];
    if (ac_unlikely(plan->type_key != ac_type_key(type) || (plan->function && plan->function->func_code != plan->code)))
        make_plan(plan, type, op);
    if (plan->type_key != ac_type_key(type) || !plan->function || plan->function->func_code != plan->code) return NULL;
    return ac_may_skip_frame((PyCodeObject *)plan->code, &quiet_version) ? plan : NULL;
}

AC_INLINE int read_fields(Plan *plan, PyObject *o, PyObject **fields) {
    for (int i = 0; i < plan->count; i++)
        if (!(fields[i] = ac_peek_attribute(o, &plan->caches[i])) &&
            !(fields[i] = ac_attribute_look(o, plan->names[i], &plan->caches[i])))
            return 0;
    return 1;
}

/* ---- Following them ---- */

static int means_hash(Plan *plan) {
    static PyObject *real;
    PyObject *found = ac_global_of(plan->function->func_globals, plan->function->func_builtins, &plan->hash_name,
                                   &plan->hash_cache);
    return found && ac_is_known(found, &real, "builtins", "hash");
}

int ac_equality_hashed_fields(PyObject *o, PyObject **fields, int *is_tuple) {
    Plan *plan = plan_for(Py_TYPE(o), HASHING);
    if (!plan || !means_hash(plan) || !read_fields(plan, o, fields)) return 0;
    *is_tuple = plan->is_tuple;
    return plan->count;
}

/* Only where == and the comparison of tuples, which tries identity first, agree. */
AC_INLINE int fields_equal(PyObject *a, PyObject *b) {
    if (Py_TYPE(a) != Py_TYPE(b)) return AC_UNSURE;
    if (PyLong_CheckExact(a) || PyUnicode_CheckExact(a)) return ac_lookup_equal(a, b);
    if (PyFloat_CheckExact(a))
        return isnan(PyFloat_AS_DOUBLE(a)) ? AC_UNSURE : PyFloat_AS_DOUBLE(a) == PyFloat_AS_DOUBLE(b);
    return PyBool_Check(a) || Py_TYPE(a)->tp_richcompare == PyBaseObject_Type.tp_richcompare ? a == b : AC_UNSURE;
}

int ac_equality_test(PyObject *a, PyObject *b) {
    PyObject *own[AC_MOST_COMPARED], *others[AC_MOST_COMPARED];
    Plan *plan = a == b ? NULL : plan_for(Py_TYPE(a), Py_EQ);
    if (!plan || !read_fields(plan, a, own) || !read_fields(plan, b, others)) return AC_UNSURE;
    int answer = 1;
    for (int i = 0; answer == 1 && i < plan->count; i++) answer = fields_equal(own[i], others[i]);
    return answer;
}

int ac_equality_order(PyObject *a, PyObject *b, int op) {
    PyObject *own[AC_MOST_COMPARED], *others[AC_MOST_COMPARED];
    Plan *plan = a == b ? NULL : plan_for(Py_TYPE(a), op);
    if (!plan || !read_fields(plan, plan->is_reflected ? b : a, own) ||
        !read_fields(plan, plan->is_reflected ? a : b, others))
        return AC_UNSURE;
    double x, y;
    if (ac_read_real(*own, &x) && ac_read_real(*others, &y) && (x < y || x > y)) return AC_COMPARE(x, y, plan->op);
    /* Tuples take an object to equal itself, even NaN or None. */
    if (!plan->is_tuple && *own == *others && !PyLong_CheckExact(*own) && !PyUnicode_CheckExact(*own)) return AC_UNSURE;
    return ac_compare_fields(own, others, plan->count, plan->op);
}

int ac_equality_ordered_fields(PyObject *o, PyObject **fields) {
    Plan *plan = plan_for(Py_TYPE(o), Py_LT);
    return plan && read_fields(plan, o, fields) ? plan->count : 0;
}

__attribute__((constructor)) static void install(void) {
    AC_INSTALL(equality_hashed_fields);
    AC_INSTALL(equality_test);
    AC_INSTALL(equality_order);
    AC_INSTALL(equality_ordered_fields);
}
