"""Every declaration of libcpp is used once in C++, with sample types for its template parameters."""

import ast
import itertools

from c_checks import INCLUDE, PRELUDE, compile_c

from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.semantics import files
from autoc.compiler.semantics.directives import DEFAULTS
from autoc.compiler.semantics.program import Program, position
from autoc.compiler.syntax import nodes

MODULES = sorted((INCLUDE / "libcpp").glob("*.pxd"))
SUPPORT = """
#include <chrono>
#include <type_traits>
using namespace std;
using namespace std::execution;
using bint = bool;
using object = PyObject *;
struct Callable { template <class... A> int operator()(A &&...) const noexcept; };
struct Base { virtual ~Base(); };
struct Derived : Base {};
template <class Real, class Declared> constexpr bool fits =
    is_convertible_v<Real, remove_cvref_t<Declared>> || is_same_v<Real, Declared> || is_same_v<Declared, bool>;
template <class Real, class Declared> constexpr bool agrees = fits<Real, Declared>
    && (is_lvalue_reference_v<Real> || !is_lvalue_reference_v<Declared>)
    && (!is_arithmetic_v<Declared> || is_same_v<Declared, bool> || sizeof(Real) >= sizeof(Declared));
"""
SAMPLES = {
    **dict.fromkeys("T U Key Size To From E Other".split(), "int"),
    **dict.fromkeys("It It2 Out Out2".split(), "int *"),
    **dict.fromkeys("Predicate Compare Function Combine Convert Deleter Callback Completion".split(), "Callable"),
    **dict.fromkeys("Engine Random".split(), "std::mt19937"),
    "Input": "value_type *", "Range": "std::vector<int>", "Container": "std::list<int>", "Signature": "int(int)",
    "Policy": "const sequenced_policy &", "Mutex": "std::shared_timed_mutex", "How": "defer_lock_t",
    "Condition": "std::condition_variable", "Lock": "std::unique_lock<std::mutex>",
    "Duration": "chrono::seconds", "Time": "chrono::steady_clock::time_point",
}
REAL_VALUED = "uniform_real exponential gamma weibull extreme_value normal lognormal chi_squared cauchy fisher_f"
# By the name of a module, class or function.
OTHER_SAMPLES = {
    "function": {"Other": "int(long)"},
    **{f"{name}_distribution": {"T": "double"} for name in [*REAL_VALUED.split(), "student_t"]},
    "complex": {"T": "double"}, "bit": {"T": "unsigned"}, "array": {"Size": "3"},
    "priority_queue": {"Container": "std::vector<int>"}, "iterator_traits": {"It": "int *"},
    "inserter": {"It": "std::list<int>::iterator"}, "scoped_lock": {"A": "std::mutex"},
    "memory": {"T": "Base", "U": "Base", "Other": "Derived", "Deleter": "std::default_delete<Base>"},
    "owner_before": {"Other": "std::shared_ptr<Base>"}, "unique_lock": {"Mutex": "std::timed_mutex"},
    "py_safe_construct_unique_lock": {"Mutex": "std::mutex"},
    **dict.fromkeys(["dynamic_cast", "const_cast", "reinterpret_cast", "static_cast"], {"T": "Base *"}),
}
# What stands for `...`, if something must.
VARIADIC = {
    "lock": "m, m", "try_lock": "m, m", "py_safe_lock": "m, m", "scoped_lock": "m", "try_emplace": "1",
    **dict.fromkeys(["dynamic_cast", "const_cast", "reinterpret_cast", "static_cast"], "(Base *)0"),
}
EXPLICIT = {"make_unique", "make_shared", "make_optional", "make_any", "any_cast", "bit_cast", "forward"}
ONLY_FOR_VOID = {"set_value", "set_value_at_thread_exit"}  # when they take nothing


class Writer:
    def __init__(self):
        self.program = Program(Request("m", SourceFile("m.pyx", b""), True, False, {}, lambda *_: None), DEFAULTS)
        self.head, self.lines, self.numbers = [PRELUDE], [], itertools.count()

    def module(self, path):
        for block in files.read(self.program, SourceFile(str(path), path.read_bytes()), 3):
            if isinstance(block, nodes.CExtern):
                self.head += [f"#include {block.header}"] * bool(block.header) + [block.verbatim or ""]
                for node in block.body:
                    self.declaration(node, block.namespace, SAMPLES | OTHER_SAMPLES.get(path.stem, {}), None)

    def add(self, node, text):
        file, line = position(node)
        self.lines.append(f'#line {line} "{self.program.files[file].path}"\n{text}')

    def declaration(self, node, namespace, samples, owner):
        name = getattr(node, "name", None)
        qualified = getattr(node, "c_name", None) or f"{owner or namespace or ''}::{name}"
        samples = samples | OTHER_SAMPLES.get(name, {})
        match node:
            case nodes.CppClass(body=[*_]):
                self.cpp_class(node, qualified, samples)
            case nodes.CVariable(type=nodes.CFunctionType()):
                self.function(node, qualified, samples, owner)
            case nodes.CVariable():
                value = f"declval<Self &>().{name}" if owner else qualified.removeprefix("::")
                self.add(node, f"static_assert(agrees<decltype({value}), {spell(node.type)}>);")
            case nodes.CEnum():
                home = qualified if node.scoped else namespace
                self.add(node, "".join(f"static_assert(sizeof({home}::{item.name}));" for item in node.items))
            case nodes.CTypedef() if owner:
                self.add(node, f"using {name} = {spell(node.type)}; static_assert(fits<{qualified}, {name}>);")

    def cpp_class(self, node, qualified, samples):
        given = list(itertools.takewhile(lambda name: name in samples and (name != "Compare" or "queue" in node.name),
                                         node.templates))
        arguments = f"<{', '.join(samples[name] for name in given)}>" * bool(node.templates)
        self.add(node, f"namespace check{next(self.numbers)} {{ using Self = {qualified}{arguments};")
        self.add(node, f"using {node.name} = Self; static_assert(sizeof(Self));")
        self.add(node, "".join(f"using {name} = {samples[name]};" for name in given if not samples[name].isdigit()))
        if "Allocator" in node.templates:
            self.add(node, "using Allocator = Self::allocator_type;")
        inner = {member.name: None for member in node.body if isinstance(member, nodes.CppClass)}
        self.add(node, "".join(f"using {name} = Self::{name};" for name in inner))
        for member in node.body:
            self.declaration(member, None, samples, f"{qualified}{arguments}")
        self.lines.append("}")

    def function(self, node, qualified, samples, owner):
        kind, name = node.type, node.name
        if name in ONLY_FOR_VOID and not kind.params:
            return self.add(node, f"void f{next(self.numbers)}(std::promise<void> &self) {{ self.{name}(); }}")
        types = [spell(parameter.type or nodes.CTypeName(parameter.name)) for parameter in kind.params]
        arguments = [f"static_cast<decltype(a{index}) &&>(a{index})" for index in range(len(types))]
        arguments += [VARIADIC[name]] if kind.varargs and name in VARIADIC else []
        explicit = name in EXPLICIT or name.endswith("_cast") or (kind.varargs and not kind.params and kind.templates)
        call = f"{f'<{kind.templates[0]}>' if explicit else ''}({', '.join(arguments)})"
        if owner and name == owner.partition("<")[0].rpartition("::")[2] or kind.returns is None:
            call, result = f"new Self{call}", "void"
        elif name.startswith("operator"):
            call, result = operation(name[8:], ["self"] * bool(owner) + arguments), spell(kind.returns)
        else:
            callee = f"self.{node.c_name or name}" if owner else qualified.removeprefix("::")
            call, result = callee + call, spell(kind.returns)
        parameters = [f"{'const ' * kind.const}Self &self"] * bool(owner) + ["std::mutex &m"]
        parameters += [f"{text} a{index}" for index, text in enumerate(types)]
        check = f"static_assert(agrees<decltype({call}), {result}>);" * (result != "void")
        aliases = "".join(f"using {item} = {samples[item]};" for item in kind.templates)
        self.add(node, f"namespace check{next(self.numbers)} {{ {aliases} "
                       f"void f({', '.join(parameters)}) {{ (void)({call}); {check} }} }}")


def operation(symbol, operands):
    first, rest = operands[0], ", ".join(operands[1:])
    if symbol in ("()", "[]"):
        return f"{first}{symbol[0]}{rest}{symbol[1]}"
    if symbol == " bool":
        return f"bool({first})"
    return f"{symbol}{first}" if not rest else first + symbol + rest * (symbol not in ("++", "--"))


def spell(node):
    match node:
        case nodes.CTypeName(name) | ast.Name(name):
            return name
        case nodes.CConst(base):
            return f"{spell(base)} const"
        case nodes.CPointer(nodes.CFunctionType()):
            return "add_pointer_t<void()>"
        case nodes.CPointer(base):
            return f"{spell(base)} *"
        case nodes.CReference(base):
            return f"{spell(base)} &"
        case nodes.CRvalueReference(base):
            return f"{spell(base)} &&"
        case nodes.CIndexed(base, arguments):
            return f"std::{spell(base)}<{', '.join(map(spell, arguments))}>"
    raise AssertionError(ast.dump(node))


def test_declarations_agree_with_the_standard_library():
    writer = Writer()
    for path in MODULES:
        writer.module(path)
    writer.program.raise_problems()
    assert len(writer.lines) > 3000
    compile_c("\n".join([*writer.head, SUPPORT, "using py_safe_once_flag = ac_safe_once_flag;", *writer.lines]),
              "-fsyntax-only", "-std=c++2b", "-Wno-unused", language="c++")
