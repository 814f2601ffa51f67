"""A web site whose pages a test sets and edits."""

from hashlib import sha256

from delivery.channels.testing.server import FakeServer, Response


def page(title, text, *links):
    menu = "".join(f'<a href="{link}">Menu</a>' for link in links)
    return f"<title>{title}</title><nav>{menu}</nav><main><h1>{title}</h1><p>{text}</p></main>"


def redirect(location, status=302):
    return Response(status=status, headers={"Location": location})


class FakeSite(FakeServer):
    """A page is HTML, a `Response`, a function that gives one, or a list of them to give in turn."""

    def __init__(self):
        super().__init__()
        self.pages = {}

    def respond(self, request):
        found = self.pages.get(request.path, Response("Not found", 404))
        if isinstance(found, list):
            found = found.pop(0) if len(found) > 1 else found[0]
        if not isinstance(found, str):
            return found() if callable(found) else found
        etag = f'"{sha256(found.encode()).hexdigest()}"'
        if request.headers.get("If-None-Match") == etag:
            return Response(status=304)
        return Response(found, headers={"ETag": etag})

    def visits(self, path):
        return [request for request in self.requests if request.path == path]
