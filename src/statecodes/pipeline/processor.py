"""Making every x86-64 processor with AVX2 round alike. This module must not load NumPy.

Wider vectors add in another order, and a search for a subspace then ends in another optimum.
"""

import platform
import re
from contextlib import suppress
from pathlib import Path

from llvmlite.binding import get_host_cpu_features

_X86_64_V3 = ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")
# NumPy 2.4's names, and then those of earlier versions. Each version passes over the others'.
_WIDER_THAN_AVX2 = "X86_V4 AVX512_ICL AVX512_SPR AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL"
_PINS = {
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_ENABLE_CPU_FEATURES": "",
    "NPY_DISABLE_CPU_FEATURES": _WIDER_THAN_AVX2,
}


def pins() -> dict[str, str]:
    """Return the variables that hold the libraries to AVX2, or none if this processor lacks it."""
    with suppress(RuntimeError):
        features = get_host_cpu_features()
        if all(features.get(name) for name in _X86_64_V3):
            return _PINS
    return {}


def describe_processor() -> str:
    """Name this processor, and say whether its arithmetic is pinned."""
    name = platform.processor()
    with suppress(OSError, IndexError):
        name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    state = "pinned to AVX2" if pins() else "not pinned, since it is no x86-64 with AVX2"
    return f"{name or 'unnamed'} ({platform.machine()}), {state}"
