"""The CPU levels that a build can target, each with the features that it needs, as /proc/cpuinfo names them."""

import os

from autoc.job import cpu_features

_V1 = "cmov cx8 fpu fxsr mmx sse sse2"
_V2 = f"{_V1} cx16 lahf_lm pni popcnt sse4_1 sse4_2 ssse3"
_V3 = f"{_V2} abm avx avx2 bmi1 bmi2 f16c fma movbe xsave"
_V4 = f"{_V3} avx512bw avx512cd avx512dq avx512f avx512vl"

# The first level of each machine is the one that prebuilds use.
LEVELS = {
    "x86_64": {"x86-64-v2": _V2, "x86-64": _V1, "x86-64-v3": _V3, "x86-64-v4": _V4},
    "aarch64": {"armv8-a": "asimd fp", "armv8.1-a": "asimd asimdrdm atomics crc32 fp"},
}.get(os.uname().machine, {})
GENERIC = "generic"  # whatever the compiler targets by default


def portable_target() -> str:
    return next(iter(LEVELS), GENERIC)


def features_of(arch: str) -> str:
    return cpu_features() if arch == "native" else LEVELS.get(arch, "")


def flags_of(arch: str) -> list[str]:
    return [f"-march={arch}"] if LEVELS and arch != GENERIC else []


def check_target(arch: str) -> None:
    if arch not in ("native", GENERIC, *LEVELS):
        raise ValueError(f"AUTOC_ARCH is {arch!r}; it must be one of {', '.join(['native', *sorted(LEVELS), GENERIC])}")


def core_count() -> int:
    return len(os.sched_getaffinity(0))
