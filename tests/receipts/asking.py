from django.test import Client

from receipts.models import ApiKey
from tests.support import sha256

KEY = "cfk_for-tests"
# Shared, because each new client loads the middleware again.
PROGRAM = Client(headers={"Authorization": f"Bearer {KEY}"})
OFFICIAL = {
    "id": "a",
    "title": "Limits",
    "url": "https://docs.example.com/limits",
    "excerpt": "A group holds up to 200 members.",
}
COMMUNITY = {
    "id": "b",
    "title": "Notes",
    "url": "https://blog.example.net/notes",
    "excerpt": "Large groups felt slow on old phones.",
}


def decision(question="How many members can a group hold?", purpose="product_spec", **fields):
    """As a program gets it from the API."""
    ApiKey.objects.get_or_create(name="asking", key_hash=sha256(KEY))
    response = PROGRAM.post(
        "/api/v1/receipts/", {"question": question, "purpose": purpose, **fields}, "application/json"
    )
    assert response.status_code == 201, response.text
    return response.json()


def checked(text, ids=(), candidates=(OFFICIAL, COMMUNITY), limitations=(), **fields):
    draft = {"text": text, "used_evidence_ids": list(ids), "limitations": list(limitations)}
    return decision(candidates=list(candidates), draft=draft, **fields)


def codes(result):
    return [blocker["code"] for blocker in result["receipt"]["blockers"]]


def on_pages(text, *pages, question="How does it work?", limitations=(), **fields):
    """A supplied draft that cites official pages a, b, …"""
    ids = "abcdef"[: len(pages)]
    candidates = [
        {"id": name, "url": f"https://docs.example.com/{name}", "excerpt": page, **fields}
        for name, page in zip(ids, pages, strict=True)
    ]
    return checked(text, ids, candidates, limitations, question=question)


def reasons(result):
    return " ".join(blocker["message"] for blocker in result["receipt"]["blockers"])
