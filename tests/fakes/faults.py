"""The faults of every fake channel service. They are shipped, for adapters in other packages."""

from delivery.channels.testing.faults import Fault, Faults

__all__ = ["Fault", "Faults"]
