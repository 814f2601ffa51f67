import json
from datetime import UTC, datetime

import pytest
from django.core.management import call_command

from provenance.ingest import ingest_path, passage_rows, store
from provenance.models import Passage, Source
from tests.provenance.ingest.reading import sections, write

pytestmark = pytest.mark.django_db


def test_an_earlier_import_that_overlaps_withdraws_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "BATCH_DOCUMENTS", 1)
    ingest_path(write(tmp_path, {"a.md": "A.", "b.md": "B."}))
    earlier = Source.objects.all()[0].checked_at
    summary = ingest_path(tmp_path, progress=lambda *state: Source.objects.update(checked_at=earlier))
    assert (summary.unchanged, summary.gone) == (2, 0)


def test_a_long_document_is_written_in_turns_and_completed_after_a_crash(tmp_path, monkeypatch):
    def crash_on_the_second_turn(documents, write_rows=passage_rows.write):
        if Passage.objects.exists():
            raise KeyboardInterrupt
        write_rows(documents)

    monkeypatch.setattr(passage_rows, "AT_ONCE", 2)
    write(tmp_path, {"a.md": "".join(f"# {number}\nText.\n" for number in range(5))})
    with monkeypatch.context() as patch:
        patch.setattr(passage_rows, "write", crash_on_the_second_turn)
        with pytest.raises(KeyboardInterrupt):
            ingest_path(tmp_path)
    assert Passage.objects.count() == 2
    ingest_path(tmp_path)
    assert sections() == [(str(number), "Text.") for number in range(5)]
    assert ingest_path(tmp_path).unchanged == Source.objects.get().captures.count() == 1


@pytest.mark.slow
def test_other_processes_read_as_this_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "BATCH_DOCUMENTS", 1)
    rows = [
        json.dumps({"url": f"https://docs.example.com/{number}", "text": "**Row**."}) for number in range(3)
    ]
    write(
        tmp_path, {"a.jsonl": "\n".join(rows), "b.md": '--8<-- "c.py"', "c.py": "Included.", "d.pdf": "junk"}
    )
    summary = ingest_path(tmp_path, processes=1)
    assert (summary.new, summary.failed) == (4, 1)
    assert [text for _heading, text in sections()] == ["Included.", "Row.", "Row.", "Row."]
    assert ingest_path(tmp_path).unchanged == 4


def test_rows_that_are_stored_together_keep_their_own_values(tmp_path):
    call_command("trust", "docs.example.com", kind="official")
    texts = ["NULL", 'A "b", {c} and 100%s.', "日本語です。"]
    rows = [
        {"url": f"https://{host}.example.com/{number}", "title": text, "text": text, "expires": end}
        for number, (host, text, end) in enumerate(
            zip(["docs", "forum", "docs"], texts, ["", "2999-01-01T09:00:00+09:00", ""], strict=True)
        )
    ]
    ingest_path(write(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, rows))}))
    stored = Passage.objects.order_by("pk")
    assert [(each.source.title, each.source.current.text, each.text) for each in stored] == [
        (text, text, text) for text in texts
    ]
    assert [(each.source.kind, each.expires_at, each.capture.redirects) for each in stored] == [
        ("official", None, []),
        ("community", datetime(2999, 1, 1, tzinfo=UTC), []),
        ("official", None, []),
    ]
