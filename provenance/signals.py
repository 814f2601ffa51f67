"""How `provenance` tells the packages above it. Each is sent inside the transaction that made the change."""

from django.dispatch import Signal

# With `source`: it has a new capture that replaces an earlier one, or it was withdrawn.
source_changed = Signal()
