import json
import os
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from provenance.ingest import passage_rows, store
from provenance.models import Passage, Source
from tests.importing import ingest
from tests.provenance.ingest.reading import sections, write

pytestmark = pytest.mark.django_db


def test_an_earlier_import_that_overlaps_withdraws_nothing(tmp_path):
    ingest(write(tmp_path, {"a.md": "A.", "b.md": "B."}))
    earlier, overlaps = Source.objects.all()[0].checked_at, []

    def set_the_dates_back(execute, sql, *rest):
        """Just before the import looks for what it has not seen."""
        if '"checked_at" <' in sql:
            overlaps.append(Source.objects.update(checked_at=earlier))
        return execute(sql, *rest)

    with connection.execute_wrapper(set_the_dates_back):
        summary = ingest(tmp_path)
    assert (overlaps, summary.unchanged, summary.gone, summary.error) == ([2], 2, 0, "")


def test_a_long_document_is_written_in_turns_and_completed_after_a_crash(tmp_path, monkeypatch):
    def crash_on_the_second_turn(documents, write_rows=passage_rows.write):
        if Passage.objects.exists():
            raise KeyboardInterrupt
        write_rows(documents)

    monkeypatch.setattr(passage_rows, "AT_ONCE", 2)
    write(tmp_path, {"a.md": "".join(f"# {number}\nText.\n" for number in range(5))})
    with monkeypatch.context() as patch:
        patch.setattr(passage_rows, "write", crash_on_the_second_turn)
        with pytest.raises(CommandError, match="Interrupted"):
            ingest(tmp_path)
    assert Passage.objects.count() == 2
    ingest(tmp_path)
    assert sections() == [(str(number), "Text.") for number in range(5)]
    assert ingest(tmp_path).unchanged == Source.objects.get().captures.count() == 1


@pytest.mark.slow
def test_other_processes_read_as_this_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "BATCH_DOCUMENTS", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    rows = [
        json.dumps({"url": f"https://docs.example.com/{number}", "text": "**Row**."}) for number in range(3)
    ]
    write(
        tmp_path, {"a.jsonl": "\n".join(rows), "b.md": '--8<-- "c.py"', "c.py": "Included.", "d.pdf": "junk"}
    )
    summary = ingest(tmp_path)
    assert (summary.new, summary.failed) == (4, 1)
    assert [text for _heading, text in sections()] == ["Included.", "Row.", "Row.", "Row."]
    assert ingest(tmp_path).unchanged == 4


def test_rows_that_are_stored_together_keep_their_own_values(tmp_path):
    call_command("trust", "docs.example.com", kind="official")
    texts = ["NULL", 'A "b", {c} and 100%s.', "日本語です。"]
    rows = [
        {"url": f"https://{host}.example.com/{number}", "title": text, "text": text, "expires": end}
        for number, (host, text, end) in enumerate(
            zip(["docs", "forum", "docs"], texts, ["", "2999-01-01T09:00:00+09:00", ""], strict=True)
        )
    ]
    ingest(write(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, rows))}))
    stored = Passage.objects.order_by("pk")
    assert [(each.source.title, each.source.current.text, each.text) for each in stored] == [
        (text, text, text) for text in texts
    ]
    assert [(each.source.kind, each.expires_at, each.capture.redirects) for each in stored] == [
        ("official", None, []),
        ("community", datetime(2999, 1, 1, tzinfo=UTC), []),
        ("official", None, []),
    ]
