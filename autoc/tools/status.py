"""What the cache holds, as plain data and as text."""

import marshal
import os
from datetime import datetime
from itertools import groupby
from textwrap import indent
from typing import Any

from autoc.build.history import is_attempt
from autoc.compiler.diagnostics import Diagnostic
from autoc.errors import render
from autoc.hook.prebuild import sources_at
from autoc.job import state_of
from autoc_cache import Store, size_cap
from autoc_cache.upkeep import items, total_size


def report_of(manifest: dict[str, Any]) -> dict[str, Any]:
    report: dict[str, Any] = marshal.loads(manifest["report"])
    return report


class Selection:
    """The sources at or under some paths; with no path, all. A copied or moved file uses the build of its original."""

    def __init__(self, paths: list[str]) -> None:
        self.tops = [os.path.realpath(path) for path in paths]
        self.by_digest: dict[str | None, list[str]] = {}
        for source in dict.fromkeys(source for path in paths for source in sources_at(os.path.abspath(path))):
            self.by_digest.setdefault(state_of(source), []).append(source)

    def sources_of(self, report: dict[str, Any]) -> list[str]:
        """Those that a build belongs to."""
        original = os.path.realpath(report["path"])
        is_chosen = not self.tops or any(os.path.commonpath([original, top]) == top for top in self.tops)
        ending = f"/{os.path.basename(report['path'])}" if report["cython"] else ".py"  # see Job.key_parts
        copies = [source for source in self.by_digest.get(report.get("source", ""), ())
                  if source.endswith(ending) and os.path.realpath(source) != original]
        return [report["path"]] * is_chosen + copies


def survey(store: Store, paths: list[str]) -> dict[str, Any]:
    """The builds are in order of path, the newest first."""
    sizes = {item.name: item.size for item in items(store, "files")}
    builds: list[dict[str, Any]] = []
    selection, runtime_size = Selection(paths), 0
    for entry in items(store, "entries"):
        for manifest in store.manifests(entry.name):
            if "runtime" in manifest:
                runtime_size += sum(sizes.get(name, 0) for name in manifest["files"])
            elif "report" in manifest:
                report = report_of(manifest)
                size = sum(sizes.get(manifest[field], 0) for field in ("library", "code"))
                build = _build(report, report["built"]) | {
                    "arch": manifest["arch"], "size": size, "used": _when(entry.used), "reason": report["reason"],
                    "seconds": round(report["seconds"], 2), "bytecode": report["bytecode"],
                    "revision": manifest.get("revision", 0), "observed": report.get("observed", []),
                    "forks": [{"function": function, "line": line, "parallel": not reason, "reason": reason or None}
                              for function, line, reason in report.get("forks", ())],
                }
                builds += [build | {"path": path} for path in selection.sources_of(report)]
    # Failures that have no manifest: those of the Cython language, and those that may pass by themselves.
    failed = {(build["path"], build["error"]) for build in builds}
    for memo in filter(is_attempt, (store.recall(item.name) for item in items(store, "memos"))):
        build = _build(memo, memo["attempt"])
        if build["error"] and (build["path"], build["error"]) not in failed and selection.sources_of(memo):
            builds.append(build)
    builds.sort(key=lambda build: build["built"], reverse=True)
    builds.sort(key=lambda build: build["path"])
    return {
        "folder": store.folder, "size": total_size(store), "cap": size_cap(), "runtime_size": runtime_size,
        "entries": builds,
    }


def _build(report: dict[str, Any], built: float) -> dict[str, Any]:
    return {
        "module": report["module"], "path": report["path"], "language": "cython" if report["cython"] else "python",
        "built": _when(built), "error": "\n".join(render(Diagnostic(*fault)) for fault in report["faults"]) or None,
        "arch": None, "size": 0, "used": None, "reason": None, "seconds": None, "bytecode": {}, "forks": [],
        "revision": 0, "observed": [],
    }


def _when(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="milliseconds")


def describe(facts: dict[str, Any]) -> str:
    lines = [f"{facts['folder']}: {format_size(facts['size'])} of at most {format_size(facts['cap'])}, "
             f"of which the runtime takes {format_size(facts['runtime_size'])}"]
    previous = None
    for build in facts["entries"]:
        if build["path"] != previous:
            lines += ["", f"{build['module']}  {build['path']}"]
        when = build["built"][:19].replace("T", " ")
        if build["error"]:
            lines += [f"  {when}  failed", indent(build["error"], "    ")]
        else:
            lines.append(f"  {when}  {format_size(build['size'])}  {build['arch']}  built in {build['seconds']} s: "
                         f"{build['reason']}")
        if build["path"] != previous:
            lines += [f"    {name} stays bytecode: {why}" for name, why in build["bytecode"].items()]
            lines += [f"    {fork['function']}, line {fork['line']}: the fork "
                      + ("runs in parallel" if fork["parallel"] else f"is not parallel: {fork['reason']}")
                      for fork in build["forks"]]
            for function, observed in groupby(build["observed"], lambda seen: seen["function"]):
                pairs = dict.fromkeys(f"{seen['text']}: {seen['type']}" for seen in observed)
                lines.append(f"    observed in {function}: {'; '.join(pairs)}")
        previous = build["path"]
    return "\n".join(lines if facts["entries"] else [*lines, "no modules"])


def format_size(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size / 1e3:.0f} kB"
