"""Compiles kernels with numba, and keeps each on disk for as long as no source file of this package changes.

numba's own cache looks at the kernel's file alone, though the machine code holds callees and constants of other files.
The two libraries may not import each other, so both have this file, and a test keeps the copies equal.
"""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

# Read at import, with the code: a process that runs through an upgrade must not file old kernels as new ones.
_SOURCE = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.py"))))).hexdigest()[:12]


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Use it in place of `njit(cache=True, **options)`."""

    def compile_on_first_use(function: Callable[..., Any]) -> Any:
        dispatcher: Any = njit(nogil=True, **options)(function)
        dispatcher._cache = _PackageCache(function)
        return dispatcher

    return compile_on_first_use


class _PackageCache(NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def _disk(self) -> Any:
        try:
            disk = FunctionCache(self._function)
        except RuntimeError:  # Neither the package nor the user's cache folder can be written.
            return None
        disk._cache_file = IndexDataCacheFile(disk.cache_path, f"{_SOURCE}-{disk._impl.filename_base}", _SOURCE)
        return disk

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            if self._disk and (compiled := self._disk.load_overload(sig, target_context)):
                return compiled
        _announce(is_kept=self._disk is not None)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if self._disk:
            with suppress(OSError):  # A full disk costs only the next start its time.
                for path in Path(self._disk.cache_path).glob("*.nb[ci]"):
                    if not path.name.startswith(_SOURCE):
                        path.unlink(missing_ok=True)
                self._disk.save_overload(sig, cres)


@cache
def _announce(is_kept: bool) -> None:
    again = "once after an install or upgrade" if is_kept else "every time: set NUMBA_CACHE_DIR to a writable folder"
    logging.getLogger(__name__).warning(
        "Compiling %s, which can take half a minute. This happens %s.", __package__, again
    )
