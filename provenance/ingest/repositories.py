"""Copying the newest files of a git branch. No git program, hook or configuration is involved."""

import errno
import stat
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext as _

from provenance.addresses import canonical_url, host_of, parse_url
from provenance.errors import Refused
from provenance.ingest.archives import MAX_FILES, MAX_FOLDERS_DEEP, UnpackBudget, place_in
from provenance.ingest.fetching.guard import GuardedPool
from provenance.ingest.fetching.safe import MAX_SECONDS, explained
from provenance.ingest.fetching.visitor import MAX_REDIRECTS
from provenance.ingest.git_packs import require_within_limits
from provenance.ingest.summary import Summary
from provenance.outbound import require_no_transaction

MAX_DOWNLOAD_BYTES = 500_000_000
MAX_DOWNLOAD_SECONDS = 600
_LARGEST_TREE = 15_000_000  # bytes; one folder's listing, which would name too many files
_LONGEST_NAME = 300  # bytes; more than any file system takes
_REFS = "/info/refs?service=git-upload-pack"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:"
_FILE_PAGES = {"github.com": "blob", "gitlab.com": "-/blob"}


@dataclass(frozen=True)
class Repository:
    url: str
    branch: str = ""
    folder: str = ""

    @classmethod
    def parse(cls, text: str) -> "Repository | None":
        """`https://host/docs.git#branch:folder`, or None for any other address."""
        address, _mark, place = text.strip().partition("#")
        if not address.rstrip("/").endswith(".git") and not address.startswith("git+"):
            return None
        branch, _mark, folder = place.partition(":")
        return cls(canonical_url(address.removeprefix("git+")).rstrip("/"), branch, folder.strip("/"))

    def __str__(self) -> str:
        url = self.url if self.url.endswith(".git") else f"git+{self.url}"
        return f"{url}#{self.branch}:{self.folder}".removesuffix(":").removesuffix("#")

    @property
    def pages_url(self) -> str:
        """Where its host shows the folder's files, if that is known."""
        if not (pages := _FILE_PAGES.get(host_of(parse_url(self.url)))):
            return ""
        return f"{self.url.removesuffix('.git')}/{pages}/{quote(self.branch or 'HEAD')}/{quote(self.folder)}"


def copy_files(
    repository: Repository,
    headers: Mapping[str, str],
    scratch: Path,
    summary: Summary,
    still_working: Callable[[], None],
) -> Path:
    """Returns the top of the copy."""
    from dulwich.object_store import peel_sha  # slow to import, and seldom needed
    from dulwich.repo import Repo

    (files := scratch / "files").mkdir()
    with closing(Repo.init_bare(scratch / "objects", mkdir=True)) as copy:
        commit: Any = peel_sha(copy.object_store, _download(repository, headers, copy, still_working))[1]
        for name, mode, sha in _listing(copy.object_store, commit.tree):
            is_wanted = name.startswith(repository.folder)
            if not stat.S_ISREG(mode):
                if is_wanted:
                    summary.skip(name, _("It is a link or a submodule."))
            elif (data := copy.object_store.get_raw(sha)[1]).startswith(_LFS_POINTER):
                if is_wanted:
                    summary.skip(name, _("It is kept in Git LFS, which is not fetched."))
            else:
                try:
                    place_in(files, name).write_bytes(data)
                except OSError as error:
                    if error.errno != errno.ENAMETOOLONG:  # a full disk must not pass for deleted files
                        raise
                    if is_wanted:
                        summary.fail(name, error.strerror)
            still_working()
    return files


def _listing(store: Any, top: bytes) -> list[tuple[str, int, Any]]:
    """Measured before anything is written: a few objects can name one another a billion times over."""

    @cache
    def size(sha: bytes) -> int:
        return len(store.get_raw(sha)[1])

    @cache
    def entries(tree: bytes) -> list[Any]:
        return store[tree].items()

    found, waiting, budget, folders = [], [("", top)], UnpackBudget(), 0
    while waiting:
        folder, tree = waiting.pop()
        folders += 1
        if (
            folders + len(waiting) > MAX_FILES
            or folder.count("/") > MAX_FOLDERS_DEEP
            or size(tree) > _LARGEST_TREE
        ):
            raise Refused(_("It holds too many folders, or they are too large or too deep."))
        for path, mode, sha in entries(tree):
            name = folder + path[:_LONGEST_NAME].decode(errors="replace")
            if stat.S_ISDIR(mode):
                waiting.append((f"{name}/", sha))
            else:
                budget.take(1, size(sha) if stat.S_ISREG(mode) else 0)
                found.append((name, mode, sha))
    return sorted(found)


def _located(url: str, pool: GuardedPool) -> str:
    """A repository that was renamed redirects. Its token must not follow it to another origin."""
    for _step in range(MAX_REDIRECTS):
        with pool.urlopen(
            "GET", url + _REFS, headers=pool.headers, timeout=MAX_SECONDS, preload_content=False
        ) as response:
            status, location = response.status, response.get_redirect_location()
        if status in (200, 401, 404):  # dulwich's own request tells these apart
            return url
        if not location:
            raise Refused(_("The server answered HTTP %d.") % status)
        target = parse_url(location, url + _REFS)
        moved = target.origin + target.pathname.removesuffix("/info/refs")
        if target.origin != parse_url(url).origin or not target.pathname.endswith("/info/refs"):
            raise Refused(_("It redirects elsewhere, to %s.") % moved)
        url = moved
    raise Refused(_("It redirects more than %d times.") % MAX_REDIRECTS)


def _download(
    repository: Repository, headers: Mapping[str, str], copy: Any, still_working: Callable[[], None]
) -> Any:
    from dulwich.client import HTTPProxyUnauthorized, HTTPUnauthorized, Urllib3HttpGitClient
    from dulwich.errors import GitProtocolError, NotGitRepository

    require_no_transaction()
    branch, deadline = repository.branch, time.monotonic() + MAX_DOWNLOAD_SECONDS
    names = [f"refs/{kind}/{branch}".encode() for kind in ("heads", "tags")] if branch else [b"HEAD"]
    wanted: list[Any] = []

    def wants(refs: Any, depth: int | None = None) -> list[Any]:
        wanted.extend([refs[name] for name in names if refs.get(name)][:1])
        if not wanted:
            raise Refused(_("The repository has no branch or tag %s.") % (branch or "HEAD"))
        return wanted

    def write(data: bytes) -> int:
        still_working()
        if pack.tell() > MAX_DOWNLOAD_BYTES or time.monotonic() > deadline:
            reason = _("It is larger than %(size)d MB, or takes over %(minutes)d minutes to fetch.")
            raise Refused(
                reason % {"size": MAX_DOWNLOAD_BYTES // 1_000_000, "minutes": MAX_DOWNLOAD_SECONDS // 60}
            )
        return pack.write(data)

    pack, finish, _abort = copy.object_store.add_pack()
    with GuardedPool() as pool, explained(repository.url), pack:
        pool.headers = dict(headers)
        url = _located(repository.url, pool)
        client = Urllib3HttpGitClient(url, pool_manager=pool, timeout=MAX_SECONDS)
        try:
            client.fetch_pack(parse_url(url).pathname, wants, copy.get_graph_walker(), write, depth=1)
        except (HTTPUnauthorized, HTTPProxyUnauthorized):
            raise Refused(_("The server asks for a login. Give a token.")) from None
        except (GitProtocolError, NotGitRepository) as error:
            if error.__cause__:
                raise error.__cause__ from None
            raise Refused(_("There is no git repository that can be read at this address.")) from None
        try:
            require_within_limits(pack)
        except zlib.error:
            raise Refused(_("There is no git repository that can be read at this address.")) from None
        finish()
    return wanted[0]
