"""One install of Counterfoil, driven as an operator and a visitor would."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.processes import ROOT, Process, environment, free_port, wait_for

CHECKOUT = Path(os.environ.get("SURFACE_CHECKOUT", ROOT))
OUTSIDE = Path(__file__).parent / "outside"


class Install:
    def __init__(self, folder, checkout=CHECKOUT, **settings):
        self.folder = Path(folder)
        self.program = [sys.executable, str(Path(checkout, "manage.py"))]
        self.environment = environment(
            folder, COUNTERFOIL_EMBEDDINGS="off", PYTHONPATH=f"{checkout}{os.pathsep}{OUTSIDE}", **settings
        )

    def run(self, *arguments, stdin=""):
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def ask(self, *questions):
        lines = [json.dumps({"question": question, "purpose": "product_spec"}) for question in questions]
        printed = self.run("ask", "--batch", "-", stdin="\n".join(lines))
        return [json.loads(line) for line in printed.splitlines()]

    @contextmanager
    def serving(self):
        port = free_port()
        command = [*self.program, "serve", "--port", str(port)]
        with Process(command, self.folder / "serve.log", port=port, env=self.environment, cwd=self.folder):
            yield Site(f"http://127.0.0.1:{port}")


class Site:
    def __init__(self, url):
        self.url = url

    def api(self, method, path, token="", **body):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        sent = None if method == "GET" else body
        response = requests.request(method, f"{self.url}/api/v1/{path}", headers=headers, json=sent)
        assert response.ok, response.text
        return response.json()

    def transcript(self, visitor):
        return self.api("GET", f"conversations/{visitor['id']}/messages/", visitor["token"])

    def say(self, visitor, text):
        """Gives the reply."""
        path = f"conversations/{visitor['id']}/messages/"
        asked = self.api("POST", path, visitor["token"], text=text, purpose="product_spec", ai_consent=True)
        later = f"{path}?after={asked['id']}"
        return wait_for(lambda: self.api("GET", later, visitor["token"])["results"], "a reply")[0]

    def signed_in(self, username, password):
        staff, login = requests.Session(), f"{self.url}/admin/login/"
        token = staff.get(login).cookies["csrftoken"]
        staff.post(login, {"username": username, "password": password, "csrfmiddlewaretoken": token})
        assert "sessionid" in staff.cookies
        return staff
