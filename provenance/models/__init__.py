from provenance.models.sources import AppendOnly, Capture, Passage, Source, TrustRule

__all__ = ["AppendOnly", "Capture", "Passage", "Source", "TrustRule"]
