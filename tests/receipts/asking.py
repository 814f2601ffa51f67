from receipts.pipeline import decide
from receipts.presenting import decision_json
from receipts.requests import parse_request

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
    request = parse_request({"question": question, "purpose": purpose, **fields})
    return decision_json(decide(request.inquiry()), request.id)


def checked(text, ids=(), candidates=(OFFICIAL, COMMUNITY), limitations=(), **fields):
    draft = {"text": text, "used_evidence_ids": list(ids), "limitations": list(limitations)}
    return decision(candidates=list(candidates), draft=draft, **fields)


def codes(result):
    return [blocker["code"] for blocker in result["receipt"]["blockers"]]
