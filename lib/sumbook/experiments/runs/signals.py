"""Ctrl-C and SIGTERM, held back until the work is saved."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def held_back(on_signal: Callable[[int], None] = lambda number: None) -> Iterator[list[int]]:
    """Gives the list of the signals that have come. When the block ends, the first has the effect
    that it would have had. `on_signal` is told of each as it comes.

    Only the main thread can take signals. One that is being ignored stays ignored.
    """
    caught: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()

    def note(number: int, frame: Any) -> None:
        caught.append(number)
        on_signal(number)

    try:
        with ExitStack() as undo:
            for number in (signal.SIGINT, signal.SIGTERM):
                if is_main and signal.getsignal(number) not in (signal.SIG_IGN, None):
                    earlier = signal.signal(number, note)
                    undo.callback(signal.signal, number, earlier)
            yield caught
    except KeyboardInterrupt:
        if caught and caught[0] != signal.SIGINT:
            signal.raise_signal(caught[0])
        raise
    if caught:
        signal.raise_signal(caught[0])


@contextmanager
def stopping_gently() -> Iterator[list[int]]:
    """Within the block, SIGTERM first unwinds the stack as Ctrl-C does. Gives the signals."""

    def unwind(number: int) -> None:
        raise KeyboardInterrupt

    with held_back(unwind) as caught:
        yield caught
