#!/usr/bin/env python3
"""Run CPython's own tests on pure-Python standard modules that autoc has compiled.

Usage: stdlib_tests.py [--fast] [-v] [MODULE ...]

Needs the interpreter's `test` package. Each module's tests run twice, in fresh processes: interpreted and compiled. A
module passes if its functions are native and no test fails that passes interpreted. Times are CPU seconds of the tests.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile

# Each with its test module, where that is not test_<name>. None of these tests uses the network.
MODULES = {
    **dict.fromkeys("""argparse base64 calendar cmd colorsys configparser contextlib copy csv dataclasses difflib enum
        fileinput fnmatch fractions getopt gettext glob graphlib ipaddress netrc optparse plistlib pprint quopri random
        reprlib shlex statistics string textwrap tomllib wave""".split(), ""),
    "html.parser": "test_htmlparser", "urllib.parse": "test_urlparse", "http.cookies": "test_http_cookies",
    "_strptime": "test_strptime", "xml.dom.minidom": "test_minidom"}

CHILD = """
import sys
name, tests, engine, report = sys.argv[1:]
del sys.argv[1:]
import autoc
if engine == "autoc":
    autoc.install(include=[name], wait=True)
sys.modules.pop(name, None)
__import__(name)

import gc, json, time, types, unittest
namespaces = {id(vars(module)) for key, module in sys.modules.items() if key == name or key.startswith(name + ".")}
functions = [each for each in gc.get_objects() if isinstance(each, types.FunctionType)
             and id(each.__globals__) in namespaces and not each.__code__.co_filename.startswith("<")]
native = sum(map(autoc.is_native, functions))
suite = unittest.defaultTestLoader.loadTestsFromName("test." + tests)
start = time.process_time()
result = unittest.TextTestRunner(stream=sys.stdout).run(suite)
with open(report, "w") as file:
    json.dump({"seconds": time.process_time() - start, "run": result.testsRun, "native": native,
               "functions": len(functions), "failed": [test.id() for test, _ in result.failures + result.errors]}, file)
"""


def run_tests(name: str, engine: str, fast: bool) -> tuple[dict | None, str]:
    """The child's report, or None if it crashed; and its output."""
    with tempfile.TemporaryDirectory() as folder:
        report = os.path.join(folder, "report.json")
        done = subprocess.run([sys.executable, "-c", CHILD, name, MODULES[name] or f"test_{name}", engine, report],
                              cwd=folder, env=os.environ | ({"CFLAGS": "-O0"} if fast else {}), text=True,
                              errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT)
        if done.returncode:
            return None, done.stdout
        with open(report) as file:
            return json.load(file), done.stdout


def check(name: str, fast: bool, verbose: bool) -> bool:
    (plain, plain_output), (compiled, output) = (run_tests(name, engine, fast) for engine in ("cpython", "autoc"))
    if plain is None or compiled is None:
        print(f"FAIL {name}: the {'compiled' if plain else 'interpreted'} run crashed")
        print(output if plain else plain_output)
        return False
    broken = sorted(set(compiled["failed"]) - set(plain["failed"]))
    passed = not broken and compiled["run"] == plain["run"] > 0 and compiled["native"] > 0.9 * compiled["functions"]
    print(f"{'ok  ' if passed else 'FAIL'} {name:16} {compiled['run']:5} tests, {len(broken)} broken, "
          f"{len(plain['failed'])} fail interpreted; {compiled['native']}/{compiled['functions']} functions native; "
          f"{compiled['seconds']:.2f} s against {plain['seconds']:.2f} s", *broken, sep="\n       ", flush=True)
    if verbose and not passed:
        print(output)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     usage=argparse.SUPPRESS)
    parser.add_argument("modules", nargs="*", metavar="MODULE")
    parser.add_argument("--fast", action="store_true", help="compile with -O0")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the output of modules that fail")
    args = parser.parse_args()
    if unknown := set(args.modules) - set(MODULES):
        parser.error(f"not among the modules: {' '.join(sorted(unknown))}")
    results = [check(name, args.fast, args.verbose) for name in args.modules or MODULES]
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
