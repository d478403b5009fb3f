"""Tell a run that is running from one whose process is gone."""

import contextlib
import hashlib
import os
import platform
import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from avp.errors import AvpError

BEAT_SECONDS = 15.0
# Several beats, and longer than a writer may have to wait for its turn.
LOST_AFTER = timedelta(seconds=120)


def now() -> datetime:
    """The time in UTC, with no zone attached, as both databases store it."""
    return datetime.now(UTC).replace(tzinfo=None)


def this_process() -> str:
    """``MACHINE:PID``. The machine's name is hashed, since databases get passed around."""
    return f"{hashlib.sha256(platform.node().encode()).hexdigest()[:12]}:{os.getpid()}"


def is_lost(process: str, heartbeat: datetime) -> bool:
    if now() - heartbeat > LOST_AFTER:
        return True
    machine, _, pid = process.partition(":")
    if not this_process().startswith(f"{machine}:"):
        return False
    import psutil

    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


class Heartbeat(threading.Thread):
    """Calls ``beat`` at intervals until stopped."""

    def __init__(self, beat: Callable[[], None]) -> None:
        super().__init__(name="avp-heartbeat", daemon=True)
        self._beat = beat
        self._stopped = threading.Event()

    def run(self) -> None:
        while not self._stopped.wait(BEAT_SECONDS):
            # A fault that lasts is reported by the run's own next write.
            with contextlib.suppress(AvpError):
                self._beat()

    def stop(self) -> None:
        self._stopped.set()
        if self.is_alive():  # Ctrl-C may have come while it was starting.
            self.join()
