"""How `provenance` tells the packages above it. Each is sent inside the transaction that made the change."""

from django.dispatch import Signal

# With `source`: a new capture replaces an earlier one, it was withdrawn or is back, or its kind changed.
source_changed = Signal()
