"""The ways in which a post goes wrong, shared by every fake channel service."""

import threading
import time
from collections import deque
from enum import StrEnum

from delivery.channels.testing.server import RESET, Response


class Fault(StrEnum):
    STORED_THEN_504 = "stored_then_504"
    STORED_THEN_RESET = "stored_then_reset"
    STORED_THEN_SILENCE = "stored_then_silence"
    STORED_THEN_GARBAGE = "stored_then_garbage"
    STORED_LATE = "stored_late"  # a 504 now; the post appears at `store_late_posts()`
    NOT_STORED = "not_stored"
    RATE_LIMIT = "rate_limit"
    REFUSED = "refused"


class Faults:
    """Put it before `FakeServer` in a fake's bases.

    The fake passes each posting call through `take_post`, answers its reads with `OUTAGE` while
    `reads_fail` is set, and writes `rate_limited` and `refused` in its service's own words.
    """

    OUTAGE = Response("<h1>Service Unavailable</h1>", 503)
    silence = 1.0  # seconds; longer than the timeout of a test that uses it

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.post_calls = 0
        self.stored_count = 0
        self.reads_fail = False
        self._faults = deque()
        self._late = []
        self._posting = threading.RLock()

    def rate_limited(self):
        raise NotImplementedError

    def refused(self):
        raise NotImplementedError

    def fail_next(self, *faults):
        self._faults.extend(faults)

    def next_fault(self, request):
        """Override it to choose a fault by request."""
        return self._faults.popleft() if self._faults else None

    def take_post(self, request, store):
        """`store()` keeps the post and returns the service's normal response."""
        with self._posting:
            self.post_calls += 1
        fault = self.next_fault(request)
        if fault == Fault.RATE_LIMIT:
            return self.rate_limited()
        if fault == Fault.REFUSED:
            return self.refused()
        if fault == Fault.NOT_STORED:
            return self.OUTAGE
        response = None
        if fault == Fault.STORED_LATE:
            self._late.append(store)
        else:
            response = self._keep(store)
        if fault == Fault.STORED_THEN_SILENCE:
            time.sleep(self.silence)
        gateway_timeout = Response("<h1>Gateway Timeout</h1>", 504)
        return {
            Fault.STORED_THEN_504: gateway_timeout,
            Fault.STORED_LATE: gateway_timeout,
            Fault.STORED_THEN_RESET: RESET,
            Fault.STORED_THEN_GARBAGE: Response("<html>OK</html>", 200),
        }.get(fault, response)

    def store_late_posts(self):
        while self._late:
            self._keep(self._late.pop(0))

    def _keep(self, store):
        with self._posting:
            self.stored_count += 1
            return store()
