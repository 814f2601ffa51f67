import io
import json
import re
import shutil

import pytest
import yaml
from django.core.management import CommandError, call_command
from hypothesis import example, given
from hypothesis import strategies as st

from delivery.models import Attempt
from provenance.runtime.jobs import CHORES
from provenance.vault.notes import safe_name
from tests.delivery import at_the_desk
from tests.delivery.chatting import REFUND, ask
from tests.delivery.factories import ConversationFactory
from tests.delivery.public.conftest import qiita  # noqa: F401
from tests.delivery.public.replying import reply
from tests.fakes.qiita import READER
from tests.importing import import_page
from tests.support import run, sha256

THREAD = "conversations/qiita/qiita"
ROOT, COMMENT = "a1b2c3d4e5f607182901", "a1b2c3d4e5f607182902"


@pytest.fixture
def vault(qiita, tmp_path):  # noqa: F811
    """An article, a comment that was seen three times, and the held reply for which they were read."""
    run("account", "set", "qiita", "--mode", "review")
    qiita.items[ROOT] = qiita.add_item("Root") | {"id": ROOT}
    for text in ("A", "```\n![[embed]]\r\n", "A"):
        qiita.comments[ROOT] = [{"id": COMMENT, "body": text, "user": READER | {"id": "aoi: ---"}}]
        reply(f"https://qiita.com/aoi/items/{ROOT}", "--again")
    run("vault", "export", tmp_path / "vault")
    return tmp_path / "vault"


def problems_in(vault):
    output = io.StringIO()
    with pytest.raises(CommandError):
        call_command("vault", "verify", str(vault), stdout=output)
    return output.getvalue().splitlines()


def test_each_capture_is_a_note_with_front_matter_and_working_links(vault):
    notes = sorted((vault / THREAD / COMMENT).iterdir())
    assert [note.name for note in notes] == ["capture-001.md", "capture-002.md", "capture-003.md"]
    content = notes[1].read_bytes().decode()
    facts = yaml.safe_load(content.split("\n---\n")[0])
    assert (facts["author"], facts["sha256"]) == ("aoi: ---", sha256("```\n![[embed]]\r\n"))
    assert "````text\n```\n![[embed]]\r\n\n````" in content
    linked = [(notes[1].parent / link).resolve() for link in re.findall(r"\]\((.+)\)", content)]
    assert linked == [vault / THREAD / ROOT / "capture-001.md", notes[0]]


def test_documentation_and_the_ledger_are_kept_apart_and_current(pages, settings, tmp_path):
    settings.COUNTERFOIL_VAULT_SYNC, settings.COUNTERFOIL_VAULT_DIR = True, tmp_path
    import_page(url="https://docs.example.com/limits", title="Limits", text="Now 50.")
    ask(ConversationFactory(), REFUND, "billing")
    CHORES["keep_vaults_current"]()
    assert len(list(tmp_path.glob("sources/docs-example-com-limits*/capture-*.md"))) == 2
    draft = Attempt.objects.get(state="held")
    at_the_desk.approve(draft)
    CHORES["keep_vaults_current"]()
    assert json.loads((tmp_path / f"delivery/attempt-{draft.pk:03}.json").read_text())["state"] == "verified"
    assert "as they were written" in run("vault", "verify")


def test_verify_names_each_altered_and_missing_note_and_export_overwrites_none(vault):
    (vault / THREAD / ROOT / "capture-001.md").write_text("mine")
    (vault / THREAD / COMMENT / "capture-002.md").unlink()
    altered = f"altered: {THREAD}/{ROOT}/capture-001.md"
    assert problems_in(vault) == [altered, f"missing: {THREAD}/{COMMENT}/capture-002.md"]
    run("vault", "export", vault)
    assert (vault / THREAD / ROOT / "capture-001.md").read_text() == "mine"
    assert problems_in(vault) == [altered]


def test_a_moved_vault_still_verifies_and_another_folder_is_refused(vault, tmp_path):
    moved = shutil.move(vault, tmp_path / "moved")
    assert "All 5 files" in run("vault", "verify", moved)
    assert "Wrote 0 files" in run("vault", "export", moved)
    with pytest.raises(CommandError, match="not a vault"):
        run("vault", "verify", tmp_path)


@given(st.text())
@example("con")
@example("../..")
@example("NUL.txt")
@example("料金" * 200)
def test_names_are_safe_everywhere_and_distinct_whatever_their_case(name):
    assert re.fullmatch(r"[a-z0-9][a-z0-9_~-]{0,63}", safe_name(name))
    assert safe_name(name) not in ("con", "nul")
    assert safe_name(f"a{name}") != safe_name(f"A{name}")
