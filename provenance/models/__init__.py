from provenance.models.erasures import Erasure, ErasureBatch
from provenance.models.heartbeats import Heartbeat
from provenance.models.imports import Exclusion, Import, Lead, Place
from provenance.models.index import CaptureLanguage, Embedding, IndexEntry
from provenance.models.limits import Allowance
from provenance.models.sources import AppendOnly, Capture, Passage, Source, TrustRule
from provenance.models.synonyms import OtherName, Synonyms
from provenance.models.vaults import Vault, VaultFile

__all__ = [
    "Allowance",
    "AppendOnly",
    "Capture",
    "CaptureLanguage",
    "Embedding",
    "Erasure",
    "ErasureBatch",
    "Exclusion",
    "Heartbeat",
    "Import",
    "IndexEntry",
    "Lead",
    "OtherName",
    "Passage",
    "Place",
    "Source",
    "Synonyms",
    "TrustRule",
    "Vault",
    "VaultFile",
]
