"""Signals only raise a flag; the ranks act on it together, between two steps."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from real_hpc.errors import Stopped

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)


@dataclass
class StopRequest:
    signal_number: int = 0

    def note(self, signal_number: int, _frame: object) -> None:
        if signal_number == self.signal_number == signal.SIGINT:
            raise KeyboardInterrupt
        self.signal_number = signal_number


@contextmanager
def catching_signals() -> Iterator[StopRequest]:
    """A second Ctrl-C does not wait for the checkpoint."""
    request = StopRequest()
    caught = STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, request.note) for number in caught}
    try:
        yield request
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def stopped(signal_number: int, when: str) -> Stopped:
    name = signal.Signals(signal_number).name
    return Stopped(f"Stopped by {name} {when}. The same command carries on.", signal_number)
