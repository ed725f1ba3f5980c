"""Receives reports of how far a running step is. The collection's module_utils/activity.py sends them."""

import contextlib
import os
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator

VARIABLE = "ROCMENV_ACTIVITY_SOCKET"
LONGEST_BYTES = 500


@contextlib.contextmanager
def listening(on_activity: Callable[[str], None]) -> Iterator[dict[str, str]]:
    """Passes reports to `on_activity`, and yields the variables that tell the steps where to send them.

    That is a socket's path, because sudo closes every spare descriptor.
    """
    with contextlib.ExitStack() as stack:
        try:
            address = os.path.join(stack.enter_context(tempfile.TemporaryDirectory(prefix="rocmenv-")), "activity")
            receiver = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
            receiver.bind(address)
        except OSError:
            # A full disk or a very long TMPDIR costs only the detail.
            variables = {}
        else:
            variables = {VARIABLE: address}
            thread = threading.Thread(target=_pass_on, args=(receiver, on_activity), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(receiver.shutdown, socket.SHUT_RD)
        yield variables


def _pass_on(receiver: socket.socket, on_activity: Callable[[str], None]) -> None:
    while data := receiver.recv(LONGEST_BYTES):
        on_activity("".join(filter(str.isprintable, data.decode(errors="replace"))))
