"""Copying the newest files of a git branch. No git program, hook or configuration is involved."""

import errno
import stat
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext as _

from provenance.addresses import canonical_url, host_of, parse_url
from provenance.ingest.archives import UnpackBudget, place_in
from provenance.ingest.fetching.guard import GuardedPool
from provenance.ingest.fetching.safe import MAX_SECONDS, explained
from provenance.ingest.summary import Summary
from provenance.outbound import require_no_transaction
from provenance.runtime.errors import Refused

MAX_DOWNLOAD_BYTES = 500_000_000
MAX_DOWNLOAD_SECONDS = 600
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
    from dulwich.object_store import iter_tree_contents, peel_sha  # slow to import, and seldom needed
    from dulwich.repo import Repo

    (files := scratch / "files").mkdir()
    with closing(Repo.init_bare(scratch / "objects", mkdir=True)) as copy:
        commit: Any = peel_sha(copy.object_store, _download(repository, headers, copy, still_working))[1]
        allowance = UnpackBudget()
        for entry in iter_tree_contents(copy.object_store, commit.tree):
            name = entry.path.decode(errors="replace")
            if stat.S_ISREG(entry.mode):
                data = copy.object_store[entry.sha].as_raw_string()
                allowance.take(1, len(data))
                try:
                    place_in(files, name).write_bytes(data)
                except OSError as error:
                    if error.errno != errno.ENAMETOOLONG:  # a full disk must not pass for deleted files
                        raise
                    if name.startswith(repository.folder):
                        summary.fail(name, error.strerror)
                still_working()
            elif name.startswith(repository.folder):
                summary.skip(name, _("It is a link or a submodule."))
    return files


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
        client = Urllib3HttpGitClient(repository.url, pool_manager=pool, timeout=MAX_SECONDS)
        try:
            client.fetch_pack(
                parse_url(repository.url).pathname, wants, copy.get_graph_walker(), write, depth=1
            )
        except (HTTPUnauthorized, HTTPProxyUnauthorized):
            raise Refused(_("The server asks for a login. Give a token.")) from None
        except (GitProtocolError, NotGitRepository) as error:
            if error.__cause__:
                raise error.__cause__ from None
            raise Refused(_("There is no git repository that can be read at this address.")) from None
        finish()
    return wanted[0]
