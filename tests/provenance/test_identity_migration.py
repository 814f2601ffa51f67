"""Sources that were internal, withdrawn or erased before they had an identity stay so."""

import json

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from provenance.models import Import, Passage, Source
from tests.importing import ingest
from tests.provenance.ingest.reading import write
from tests.provenance.ingest.test_copies import SECRET
from tests.support import trust

DOCS = "https://docs.example.com/"


def migrate(*targets):
    executor = MigrationExecutor(connection)
    return executor.migrate(list(targets) or executor.loader.graph.leaf_nodes()).apps.get_model


@pytest.mark.slow
def test_what_was_decided_holds_at_a_new_address(transactional_db, tmp_path):
    try:
        model = migrate(("provenance", "0008_terms"))
        now = timezone.now()

        def old(name, key="", **fields):
            location, path = str(tmp_path / name), "" if name.endswith("l") else name.partition("/")[2]
            described = {"key": key or f"file:{location}", "url": key, "location": location, "path": path}
            model("provenance", "Source").objects.create(**described, checked_at=timezone.now(), **fields)

        internal = {"kind": "internal", "declared_kind": "internal"}
        old("kb/deep/a.md", **internal)
        old("kb/leaked.md", withdrawn_at=now, **internal)
        old("kb/leaked.md", f"{DOCS}leaked", kind="official")
        old("staff/rows.jsonl", f"{DOCS}row", **internal)
        old("docs/withdrawn.md", f"{DOCS}withdrawn", withdrawn_at=now, excluded=True)
        old("docs/erased.md", f"{DOCS}erased", erased_at=now)
        old("docs/erased.md", f"{DOCS}erased.html", kind="official")
        old("docs/api/v2/open.md", f"{DOCS}api/v2/open", kind="official", version="2")
        stored = model("provenance", "Source").objects.get(path="deep/a.md")
        stored.current = stored.captures.create(number=1, title="Overrides", text=SECRET)
        stored.save()
        model("provenance", "Import").objects.create(target=DOCS, scope="site", kind="internal", state="done")
    finally:
        migrate()

    assert Source.objects.get(key=f"{DOCS}leaked").kind == "internal"
    assert (Source.objects.get(version="2").manual, Import.objects.get().kind) == ("docs.example.com/api", "")
    trust("docs.example.com", "official")
    names = ["kb/deep/a", "kb/leaked", "kb/new", "docs/withdrawn", "docs/erased", "docs/api/v2/open"]
    write(tmp_path, {f"{name}.md": name for name in names})
    write(tmp_path, {"staff/rows.jsonl": json.dumps({"url": "row", "text": "Row."})})
    write(tmp_path, {"docs/moved.md": SECRET.replace("50", "60")})
    ingest(tmp_path, base_url=f"{DOCS}new/")
    assert list(Passage.objects.exclude(source__kind="internal").values_list("text")) == [
        ("docs/api/v2/open",)
    ]
    assert Source.objects.get(key=f"{DOCS}erased.html").withdrawn_at
