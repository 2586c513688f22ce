"""Redis's clock, as seen from here, and when Redis or the replicas were last away."""

import time
from time import monotonic

# Sweeps come twice a second. A gap this long between them is an outage.
OUTAGE = 1_500


class Clock:
    def __init__(self) -> None:
        self._offset = time.time() - monotonic()
        self._swept = self._resumed = 0
        self._failed = False

    def now(self) -> int:
        return int((monotonic() + self._offset) * 1000)

    def saw(self, redis_time: int, sent: float) -> None:
        """Redis read its clock between `sent` and now. An estimate that fits that is kept, so that it never jitters."""
        seconds = redis_time / 1000
        self._offset = min(max(self._offset, seconds - monotonic()), seconds + 0.001 - sent)

    def failed(self) -> None:
        self._failed = True

    def swept(self, redis_time: int, resumed: int) -> None:
        self._resumed = max(self._resumed, redis_time if self._failed else resumed)
        self._swept, self._failed = redis_time, False

    def resumed(self) -> int:
        """When players could last be served again after a break; the present, until a sweep shows otherwise."""
        now = self.now()
        return now if self._failed or now - self._swept > OUTAGE else self._resumed
