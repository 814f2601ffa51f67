"""The JSON that programs exchange with us: requests in, and decisions and receipts out."""

from typing import Any

from receipts.exchange.presenting import decision_json
from receipts.exchange.requests import parse_request
from receipts.models import Receipt
from receipts.pipeline import decide


def decision_for(data: Any, via: str = Receipt.Via.PROGRAM) -> dict[str, Any]:
    """A request's JSON in, its decision's JSON out. A malformed request raises `Refused`."""
    request = parse_request(data)
    return decision_json(decide(request.inquiry(via)), request.id)
