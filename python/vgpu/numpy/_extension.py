"""Gives the extension what it calls back for."""

import signal
import threading

from vgpu import _core

from ._conversion import as_array, as_index, warn_of_imaginary_parts
from ._errors import exception_for
from ._host import known_dtype
from ._ufuncs import apply_operator, check_output_type, resolve_dtypes


def stops_at_interrupt() -> bool:
    """Whether Ctrl-C would raise KeyboardInterrupt in this thread."""
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler


_core.package_items.update(
    apply_operator=apply_operator,
    as_index=as_index,
    asarray=as_array,
    check_output_type=check_output_type,
    exception_for=exception_for,
    known_dtype=known_dtype,
    resolve_dtypes=resolve_dtypes,
    stops_at_interrupt=stops_at_interrupt,
    warn_of_imaginary_parts=warn_of_imaginary_parts,
)
