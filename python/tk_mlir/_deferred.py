"""Errors that kernels leave on a device, and waiting for streams."""

import weakref
from collections import deque
from contextlib import suppress
from contextvars import ContextVar, Token

from ._device import Place, Stream
from ._error import Error
from ._native import Library

# A library's device type, and a device's id.
_Device = tuple[int | None, int]

# A record that no kernel writes to, for each device.
_idle: dict[_Device, tuple[Library, int]] = {}


def wait_for(stream: Stream, library: Library, device_id: int) -> None:
    """The runtime waits only to collect a record, so it gets an empty one."""
    device = library.device_type, device_id
    if device not in _idle:
        _idle[device] = library, library.create_deferred(device_id)
    creator, address = _idle[device]
    creator.wait(address, stream.handle)


class _Record:
    """A TkDeferred. Only the library that created it may wait for or destroy it."""

    def __init__(self, library: Library, place: Place) -> None:
        self._library, self._place = library, place
        self.address = library.create_deferred(place.device_id)
        # The stream of the last call, until that is known to have finished.
        self._pending: Stream | None = None
        self.is_in_graph = False

    def note_call(self, place: Place, stream: Stream) -> None:
        self._place = place
        if place.is_capturing():
            self.is_in_graph = True
        else:
            self._pending = stream

    def wait(self) -> None:
        # A graph is replayed on the current stream.
        current = self._place.current_stream()
        if self._pending != current:
            self._finish_calls()
        self._library.wait(self.address, current.handle)
        self._pending = None

    def destroy(self) -> None:
        self._finish_calls()
        self._library.destroy_deferred(self.address)

    def _finish_calls(self) -> None:
        if self._pending:
            wait_for(self._pending, self._library, self._place.device_id)
            self._pending = None


_dropped: deque[_Record] = deque()


def _drop(records: dict[_Device, _Record]) -> None:
    """This may run during any capture, so it asks nothing of the driver.

    A graph may be replayed at any time, so its record is never reused.
    """
    _dropped.extend(each for each in records.values() if not each.is_in_graph)


def _destroy_dropped() -> None:
    # Another thread may take the last one.
    with suppress(IndexError):
        for _ in range(len(_dropped)):
            record = _dropped.popleft()
            try:
                record.destroy()
            except Error:  # Its stream is being captured.
                _dropped.append(record)


class DeferredErrors:
    """Lets calls on device tensors return before their data has been checked.

    Calls within `with errors:` do not wait for the device, and so can be captured
    in a CUDA graph. `errors.wait()` raises the first failure among them.
    """

    __module__ = "tk_mlir"

    def __init__(self) -> None:
        self._tokens: list[Token[DeferredErrors | None]] = []
        self._records: dict[_Device, _Record] = {}
        weakref.finalize(self, _drop, self._records)

    def __enter__(self) -> "DeferredErrors":
        self._tokens.append(_current.set(self))
        return self

    def __exit__(self, *exception: object) -> None:
        _current.reset(self._tokens.pop())

    def wait(self) -> None:
        """Waits for the calls and the current stream; raises and clears a failure."""
        for record in list(self._records.values()):
            record.wait()

    def _attach(self, library: Library, place: Place, stream: Stream) -> int:
        device = library.device_type, place.device_id
        if device not in self._records:
            if not place.is_capturing():
                _destroy_dropped()
            self._records.setdefault(device, _Record(library, place))
        record = self._records[device]
        record.note_call(place, stream)
        return record.address


_current: ContextVar[DeferredErrors | None] = ContextVar("deferred", default=None)


def find_deferred(library: Library, place: Place, stream: Stream) -> int:
    """The address of the TkDeferred for a call on `stream`, or 0."""
    errors = _current.get()
    if not errors and place.framework:
        context = place.framework.inherited_context()
        errors = context.get(_current) if context else None
    return errors._attach(library, place, stream) if errors else 0
