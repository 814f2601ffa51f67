"""Finding and reading labelled sets."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import unquote

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from provenance.addresses import canonical_url
from provenance.errors import Refused
from provenance.ingest.readers.decoding import decode
from provenance.text.characters import is_storable
from receipts.evaluation.scratch import CORPUS_URL
from receipts.exchange.requests import EarlierTurn, ScopeShape
from receipts.validation import MAX_QUESTION

MAX_FILE_BYTES = 100_000_000
_CORPORA = ("corpus.jsonl", "corpus", "docs")
Text = Annotated[str, Field(min_length=1)]
OptionalText = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Texts = Annotated[
    list[Text], BeforeValidator(lambda value: [value] if value and isinstance(value, str) else value or [])
]


class LabelledRow(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)
    id: str = ""


class QuestionRow(LabelledRow):
    question: Annotated[Text, Field(max_length=MAX_QUESTION)]
    answerable: bool
    urls: Texts = []
    pages: Texts = []  # read into `urls`
    answers: Texts = []
    reference_answer: OptionalText = ""
    conversation: list[EarlierTurn] | None = None
    scope: ScopeShape | None = None
    type: Annotated[OptionalText, Field(validation_alias=AliasChoices("type", "kind"))] = ""

    @property
    def has_gold_answer(self) -> bool:
        return bool(self.answers or self.reference_answer)


class DraftRow(LabelledRow):
    question: Text
    evidence: Annotated[Texts, Field(min_length=1)]
    draft: Text
    faithful: bool


class GroundingRow(LabelledRow):
    evidence: Annotated[Texts, Field(min_length=1)]
    claim: Text
    supported: bool


class ConflictRow(LabelledRow):
    question: str | None = None
    a: Text
    b: Text
    conflict: bool
    clear: bool | None = None


R = TypeVar("R", bound=LabelledRow)


@dataclass(frozen=True)
class QuestionSet:
    name: str
    corpus: Path | None  # None stands for the install's own sources
    rows: list[QuestionRow]


@dataclass(frozen=True)
class RowSet:
    """Drafts, claims or pairs of texts. Each row brings its own evidence, so there is no corpus."""

    name: str
    rows: list[Any]  # all of one class


LabelledSet = QuestionSet | RowSet
_FORMATS = (
    "A set is a folder with questions.jsonl and either corpus.jsonl or docs/, or a JSON Lines file whose "
    'rows have "evidence", "draft" and "faithful", or "evidence", "claim" and "supported", or "a", "b" and '
    '"conflict". '
    "A file of questions alone needs --docs or --live."
)


def find_sets(path: Path, *, docs: Sequence[Path] = (), live: bool = False) -> list[LabelledSet]:
    """The set at `path`, or those directly inside it. All are read now, so a bad row costs no waiting."""
    for each in (path, *docs):
        if not os.path.exists(each):
            raise Refused(f"{each} does not exist.")
    try:
        if found := _set_at(path, docs, live, named=True):
            return [found]
        inside = sorted(path.iterdir()) if path.is_dir() else []
        sets = [found for each in inside if (found := _set_at(each, docs, live, named=False))]
    except OSError as error:
        raise Refused(f"{error.filename}: {error.strerror}.") from error
    if not sets:
        raise Refused(f"{path} holds no labelled set. {_FORMATS}")
    return sets


def page_of(url: str) -> str:
    """Labels name pages, while an answer cites a section."""
    return canonical_url(url, CORPUS_URL).partition("#")[0] if url else ""


def _set_at(path: Path, docs: Sequence[Path], live: bool, *, named: bool) -> LabelledSet | None:
    if path.is_dir():
        questions = path / "questions.jsonl"
        return _question_set(questions, docs, live) if questions.exists() else None
    if not named and (path.suffix.lower() != ".jsonl" or path.name.startswith(".")):
        return None
    try:
        fields = next(_objects(path), (0, {}))[1].keys()
    except Refused:
        if named or path.name.startswith(("drafts", "grounding", "conflict")):
            raise
        return None
    if fields & {"draft", "faithful"}:
        return RowSet(path.stem, _rows(path, DraftRow))
    if fields & {"claim", "supported"}:
        return RowSet(path.stem, _rows(path, GroundingRow))
    if "conflict" in fields or fields >= {"a", "b"}:
        return RowSet(path.stem, _rows(path, ConflictRow))
    is_wanted = named or bool(docs) or live
    return _question_set(path, docs, live) if is_wanted and "question" in fields else None


def _question_set(questions: Path, docs: Sequence[Path], live: bool) -> QuestionSet:
    folder, rows = questions.absolute().parent, _rows(questions, QuestionRow)
    name = folder.resolve().name if questions.stem == "questions" else questions.stem
    if live:
        return QuestionSet(name, None, rows)
    if docs:
        return QuestionSet(name, max(docs, key=lambda each: _pages_in(each, rows)), rows)
    corpus = next((folder / each for each in _CORPORA if (folder / each).exists()), None)
    if corpus is None:
        raise Refused(
            f"{questions} needs a corpus.jsonl, or a folder named docs or corpus, beside it, "
            "or --docs or --live."
        )
    return QuestionSet(folder.resolve().name, corpus, rows)


def _pages_in(folder: Path, rows: list[QuestionRow]) -> int:
    paths = {unquote(url.removeprefix(CORPUS_URL)) for row in rows for url in row.urls}
    return sum(os.path.exists(folder / path) for path in paths)


def _rows(path: Path, shape: type[R]) -> list[R]:
    rows = []
    for number, values in _objects(path):
        try:
            row = shape.model_validate(values | {"id": values.get("id") or number})
            if isinstance(row, QuestionRow):
                row.urls = [page_of(url) for url in (*row.urls, *row.pages)]
                if row.answerable and not row.urls:
                    raise Refused('An answerable question needs "urls" or "pages": those that answer it.')
        except ValidationError as error:
            fault = error.errors()[0]
            raise Refused(f'{path}, line {number}: "{fault["loc"][0]}": {fault["msg"]}.') from None
        except Refused as refusal:
            raise Refused(f"{path}, line {number}: {refusal}") from None
        rows.append(row)
    if not rows:
        raise Refused(f"{path} holds no rows.")
    return rows


def _objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Refused(f"{path} is larger than {MAX_FILE_BYTES // 1_000_000} MB.")
    try:
        text = decode(path.read_bytes())
    except Refused as refusal:
        raise Refused(f"{path}: {refusal}") from None
    # Not splitlines(), which would also cut at a U+2028 inside a string.
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            values = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            values = None
        if not isinstance(values, dict):
            raise Refused(f"{path}, line {number}: It is not a JSON object. Put one object on each line.")
        written = json.dumps(values, ensure_ascii=False)
        if not is_storable(written) or "\\u0000" in written.replace("\\\\", ""):
            raise Refused(f"{path}, line {number}: It holds a NUL or a broken character.")
        yield number, {name.strip().lower(): value for name, value in values.items()}
