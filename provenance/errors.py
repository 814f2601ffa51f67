"""The public path of `Refused`, which outside channels and searchers raise."""

from provenance.runtime.errors import Refused

__all__ = ["Refused"]
