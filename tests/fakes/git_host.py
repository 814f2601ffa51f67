"""Git hosts. One runs git. The other sends the objects it is given, even ones that git would not write."""

import subprocess
import zlib
from hashlib import sha1

from delivery.channels.testing.server import FakeServer, Response
from tests.provenance.ingest.reading import write

_MODES = {"tree": b"40000", "blob": b"100644"}


def id_of(kind, data):
    return sha1(b"%s %d\0%s" % (kind.encode(), len(data), data))


def tree_of(entries):
    """Each name has its kind, "tree" or "blob", and its content."""
    return b"".join(
        b"%s %s\0%s" % (_MODES[kind], name.encode(), id_of(kind, data).digest())
        for name, (kind, data) in entries.items()
    )


def object_header(kind, size):
    header, size = [kind << 4 | size & 15], size >> 4
    while size:
        header[-1] |= 128
        header.append(size & 127)
        size >>= 7
    return bytes(header)


def _line(data):
    return b"%04x%s" % (len(data) + 4, data)


class GitHost(FakeServer):
    """Serves one repository with git's own program."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.others = folder, {}
        self.git("init", "--initial-branch=main")

    def git(self, *arguments, body=None):
        identity = ("-c", "user.name=A", "-c", "user.email=a@example.com")
        return subprocess.run(
            ["git", *identity, *arguments], cwd=self.folder, input=body, capture_output=True, check=True
        ).stdout

    def commit(self, files):
        write(self.folder, files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Edit")

    def respond(self, request):
        if not request.path.startswith("/docs.git/"):
            return self.others.get(request.path.split("/")[1], Response("", 404))
        if request.method == "GET":
            refs = self.git("upload-pack", "--stateless-rpc", "--advertise-refs", ".")
            body, kind = b"001e# service=git-upload-pack\n0000" + refs, "advertisement"
        else:
            body, kind = self.git("upload-pack", "--stateless-rpc", ".", body=request.body), "result"
        return Response(body, headers={"Content-Type": f"application/x-git-upload-pack-{kind}"})


class PackHost(FakeServer):
    """`objects` are (2, tree) and (3, blob), with the top tree last. `also` is one that is already packed."""

    def __init__(self, objects, also=b""):
        super().__init__()
        top, author = id_of("tree", objects[-1][1]).hexdigest(), "A <a@example.com> 0 +0000"
        commit = f"tree {top}\nauthor {author}\ncommitter {author}\n\nAdd\n".encode()
        self.head = id_of("commit", commit).hexdigest().encode()
        packed = [
            object_header(kind, len(data)) + zlib.compress(data) for kind, data in [(1, commit), *objects]
        ]
        pack = b"PACK\0\0\0\2" + (len(packed) + bool(also)).to_bytes(4) + b"".join(packed) + also
        self.pack = pack + sha1(pack).digest()

    def respond(self, request):
        if request.method == "GET":
            refs = _line(self.head + b" HEAD\0shallow\n") + b"0000"
            body, kind = _line(b"# service=git-upload-pack\n") + b"0000" + refs, "advertisement"
        else:
            body, kind = b"0000" + _line(b"NAK\n") + self.pack, "result"
        return Response(body, headers={"Content-Type": f"application/x-git-upload-pack-{kind}"})
