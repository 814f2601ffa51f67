from provenance.admin import captures, imports, sources, trust_rules

__all__ = ["captures", "imports", "sources", "trust_rules"]
