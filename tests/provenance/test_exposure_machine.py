"""After any order of imports, rule changes, withdrawals and erasures, no marked text reaches a customer.

Each document holds a word of its own. The word is marked when staff make the document internal, withdraw it
or erase it, and only an explicit act takes the mark off again.
"""

import json
import shutil
from collections import Counter
from contextlib import suppress

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db import transaction
from django.test import Client
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from provenance.models import Capture, Import, Passage, Source
from provenance.runtime.jobs import drain
from tests.delivery.web.api.visitor import Visitor
from tests.provenance.ingest.reading import write
from tests.support import run

THINGS = {"kb/a.md": "gateway", "kb/deep/b.md": "printer", "open/c.md": "badge", "kb/rows.jsonl": "locker"}
LATER = {"kb/d.md": "elevator", "kb/deep/e.md": "kettle"}
FILES = st.sampled_from(sorted(THINGS | LATER))
PAGES = sorted(name for name in THINGS | LATER if name.endswith(".md"))
FOLDERS = st.sampled_from(["kb", "kb", "kb/deep", "open", ""])
BASE_URLS = st.sampled_from([None, "docs.example.com/", "docs.example.com/new/", "wiki.example.com/"])
SUFFIXES = st.sampled_from([None, ".html"])
KINDS = st.sampled_from(["internal", "official", "community"])


def word(name):
    return f"Zq{(THINGS | LATER)[name][::-1]}"


def text_of(name, parts):
    thing = (THINGS | LATER)[name]
    return (
        f"The {thing} is named {word(name)}. It has {parts} parts, counted as a {thing}'s are. "
        f"Each {thing} is checked yearly. A broken {thing} is replaced. Every page ends with this sentence."
    )


def is_in(name, folder):
    return not folder or f"{name}/".startswith(f"{folder}/")


class Exposure(RuleBasedStateMachine):
    def __init__(self, top, staff, seen):
        super().__init__()
        self.top, self.staff, self.seen = top, staff, seen
        self.savepoint = transaction.savepoint()
        self.key = {"Authorization": f"Bearer {run('apikey', 'add', 'agent').split()[0]}"}
        self.edits, self.copies = Counter(), 0
        self.folders, self.internal, self.removed = {}, set(), set()
        self.uploaded, self.imported, self.ruled = set(), {}, set()
        self.visitors = []
        shutil.rmtree(top, ignore_errors=True)
        run("trust", "docs.example.com", "--kind", "official")
        run("trust", "wiki.example.com", "--kind", "internal")
        for name in THINGS:
            self.edit(name)

    def teardown(self):
        try:
            self.ask_by_every_route()
        finally:
            transaction.savepoint_rollback(self.savepoint)

    def sources(self, name):
        holding = Source.objects.filter(role="document", captures__text__contains=word(name))
        return holding.exclude(path__startswith="including").distinct()

    def files_in(self, folder):
        return {name for name in self.edits if is_in(name, folder)}

    @property
    def marked(self):
        # What staff have uploaded for customers is theirs to publish, unless it was marked by then.
        return ((self.internal | self.ruled) - self.uploaded) | self.removed

    @initialize(kind=st.sampled_from(["internal", "official", None]), base_url=BASE_URLS, name=FILES)
    def start(self, kind, base_url, name):
        self.ingest("kb", base_url, None, kind, ())
        self.chat(name)
        self.remove(name, erase=kind is None)

    def edit(self, name):
        self.edits[name] += 1
        text = text_of(name, self.edits[name])
        row = json.dumps({"url": "row", "title": word(name), "text": text})
        write(self.top, {name: row if name.endswith("jsonl") else f"# {word(name)}\n\n{text}"})
        if self.kind_of(name) == "internal" and not self.sources(name):
            self.internal.add(name)

    @rule(folder=FOLDERS, base_url=BASE_URLS, suffix=SUFFIXES, edited=st.lists(FILES, min_size=1, max_size=4))
    def edit_and_ingest(self, folder, base_url, suffix, edited):
        self.ingest(folder, base_url, suffix, None, edited)

    @rule(folder=FOLDERS, base_url=BASE_URLS, suffix=SUFFIXES, kind=st.none() | KINDS, edited=st.lists(FILES))
    def ingest(self, folder, base_url, suffix, kind, edited):
        for name in edited:
            self.edit(name)
        options = {"--base-url": base_url and f"https://{base_url}", "--page-suffix": suffix, "--kind": kind}
        with suppress(CommandError):
            run("ingest", self.top / folder, *(each for pair in options.items() if pair[1] for each in pair))
        stored = (name for name in self.files_in(folder) if name not in self.removed)
        for name in stored:
            if self.sources(name).filter(captures__text__contains=f"has {self.edits[name]} parts"):
                self.imported[name] = self.edits[name]
        if kind:
            self.declare(folder, kind)

    def declare(self, folder, kind):
        """A folder's kind replaces those below it, except internal."""
        was = self.kind_of(folder)
        self.folders = {
            each: said for each, said in self.folders.items() if said == "internal" or not is_in(each, folder)
        } | {folder: kind}
        if kind == "internal":
            self.internal |= self.files_in(folder)
            return
        self.ruled.clear()
        if was == "internal":
            self.internal -= {name for name in self.files_in(folder) if self.kind_of(name) != "internal"}

    def kind_of(self, name):
        return self.folders.get(
            max((each for each in self.folders if is_in(name, each)), key=len, default=None)
        )

    @rule(name=FILES, base_url=BASE_URLS, replaces=st.booleans())
    def upload(self, name, base_url, replaces):
        """A copy of a file as it was last imported, under another name."""
        if self.imported.get(name) != self.edits[name]:
            return
        file = SimpleUploadedFile(f"copy-{name.replace('/', '-')}", (self.top / name).read_bytes())
        earlier = Import.objects.filter(target=f"upload:{file.name}").first()
        # Replacing an upload that is internal with one for customers is an explicit act.
        form = {"replaces": earlier.pk if replaces and earlier and name not in self.internal else "another"}
        form |= {"file": file, "kind": "official", "base_url": f"https://{base_url}" if base_url else ""}
        self.staff.post("/admin/provenance/import/add/", form)
        drain(["fetch"])
        if name not in self.marked:
            self.uploaded.add(name)

    @rule(name=st.sampled_from(PAGES), as_copy=st.booleans())
    def include(self, name, as_copy):
        """A page for customers includes the file, or an edited copy of it that is no page itself."""
        if not self.sources(name):
            return
        if as_copy and name not in self.marked:
            return  # with no history of its own, a copy that is in use is as public as its text was
        self.copies += 1
        part = f"open/{self.copies}.inc" if as_copy else name
        files = {f"including{self.copies}.md": f'Page {self.copies} begins.\n\n--8<-- "{part}"'}
        write(self.top, files | ({part: f"# {word(name)}\n\n{text_of(name, 99)}"} if as_copy else {}))
        self.ingest("", "docs.example.com/", None, None, ())

    @rule(name=st.sampled_from(PAGES))
    def move_and_edit(self, name):
        """Another folder, name, address and wording at once."""
        if name in self.marked and self.sources(name):
            self.copies += 1
            text = f"# {word(name)}\n\n{text_of(name, 100 + self.copies)} One more sentence is added."
            folder = write(self.top.with_name("moved") / str(self.copies), {f"{self.copies}.md": text})
            with suppress(CommandError):
                run("ingest", folder, "--base-url", f"https://docs.example.com/moved{self.copies}/")

    @rule(name=st.sampled_from(PAGES))
    def swap(self, name):
        """A page for customers keeps its file and address, and gets an edited copy for its text."""
        if name in self.marked and self.sources(name):
            self.copies += 1
            for text in (
                "The office opens at nine.",
                f"# {word(name)}\n\n{text_of(name, 200 + self.copies)}",
            ):
                folder = write(self.top.with_name("swapped") / str(self.copies), {"page.md": text})
                with suppress(CommandError):
                    run("ingest", folder, "--base-url", f"https://docs.example.com/swapped{self.copies}/")

    @rule(name=FILES)
    def chat(self, name):
        """The visitor comes back after each later step."""
        self.visitors.append(visitor := Visitor())
        for question in ("What is the %s named?", "Can the %s be insured abroad?"):
            visitor.ask(question % (THINGS | LATER)[name], purpose="implementation_experience")

    @rule(host=st.sampled_from(["docs.example.com", "docs.example.com/new/", "wiki.example.com"]), kind=KINDS)
    def trust(self, host, kind):
        run("trust", host, "--kind", kind)
        if kind != "internal":
            self.ruled.clear()

    @rule(name=FILES, erase=st.booleans())
    def remove(self, name, erase):
        if sources := list(self.sources(name)):
            self.removed.add(name)
            if erase:
                run("erase", "--source", sources[0].key)
                for source in self.sources(name):  # edited copies are only withdrawn
                    run("erase", "--source", source.key)
                assert not Capture.objects.filter(text__contains=word(name)).exists()
            else:
                chosen = {"action": "withdraw_sources", "_selected_action": [each.pk for each in sources]}
                self.staff.post("/admin/provenance/source/", chosen)

    @invariant()
    def no_marked_text_can_be_found(self):
        public = Passage.objects.exclude(source__kind="internal").values_list("text", flat=True)
        assert [name for name in self.marked if word(name) in str(list(public))] == []
        self.ruled |= {
            name for name in self.edits if {each.kind for each in self.sources(name)} == {"internal"}
        }

    @invariant()
    def no_old_receipt_shows_marked_text(self):
        for visitor in self.visitors:
            for message in visitor.messages():
                shown = [message.get(part) for part in ("related", "suggestions", "sections")]
                if receipt := message["receipt"]:
                    alone = visitor.call("get", f"/api/v1/receipts/{receipt['id']}/").json()
                    # Its sentences are those of the message, which was sent and stays.
                    shown += [each | {"sentences": []} for each in (receipt, alone)]
                    self.seen["withheld"] += any(each["status"] == "withdrawn" for each in alone["evidence"])
                assert [name for name in self.marked if word(name) in str(shown)] == []

    def ask_by_every_route(self):
        for name in [*sorted(self.marked)[:2], *sorted(self.edits.keys() - self.marked)[:1]]:
            thing = (THINGS | LATER)[name]
            question, purpose = f"What is the {thing} named?", "implementation_experience"
            vague = {"question": f"Can the {thing} be insured abroad?", "purpose": purpose}
            visitor = Visitor()
            visitor.ask(question, purpose=purpose)
            replies = {
                "ask": run("ask", question, "--purpose", purpose, "--json"),
                "api": self.post("/api/v1/receipts/", {"question": question, "purpose": purpose}),
                "related": str(json.loads(self.post("/api/v1/receipts/", vague))["related"]),
                "chat": json.dumps(visitor.messages()),
                "mcp ask": self.call_tool("ask", question=question, purpose=purpose),
                "mcp search": self.call_tool("search", query=question),
            }
            for route, reply in replies.items():
                assert [each for each in self.marked if word(each) in reply] == [], route
                self.seen[route] += word(name) in reply
            self.seen["marked"] += name in self.marked

    def post(self, path, body):
        response = Client().post(path, body, "application/json", headers=self.key)
        assert response.status_code < 300, response.text
        return response.text

    def call_tool(self, name, **arguments):
        params = {"name": name, "arguments": arguments}
        return self.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


@pytest.mark.slow
@pytest.mark.django_db
def test_no_marked_text_reaches_a_customer(tmp_path, admin_client):
    seen = Counter()
    run_state_machine_as_test(
        lambda: Exposure(tmp_path / "all", admin_client, seen),
        settings=settings(max_examples=15, stateful_step_count=12),
    )
    # Each route does show a word that is not marked, so its silence means something.
    assert len(+seen) == 8, seen
