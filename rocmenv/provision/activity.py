"""Hears how far a running step is. module_utils/rocmenv_activity.py is the other side."""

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
    """Gives the variables that lead the steps here. sudo closes every spare descriptor, so it is a socket's path."""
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
