"""An OpenID provider: discovery, the code flow with PKCE, signed ID tokens and userinfo."""

import base64
import hashlib
import secrets
import time
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import ECKey

from delivery.channels.testing.server import FakeServer, Response

CLIENT_ID, CLIENT_SECRET = "counterfoil", "client-secret-for-tests"


def new_key():
    return ECKey.generate_key("P-256", {"kid": "current"})


class FakeProvider(FakeServer):
    """Whoever comes is `person`. `userinfo` is what only that endpoint tells."""

    def __init__(self):
        super().__init__()
        self.published_key = self.signing_key = new_key()
        self.person, self.userinfo, self.codes = {}, {}, {}

    def respond(self, request):
        match request.path:
            case "/.well-known/openid-configuration":
                endpoints = {
                    f"{name}_endpoint": f"{self.url}/{name}"
                    for name in ("authorization", "token", "userinfo")
                }
                algorithms = {"id_token_signing_alg_values_supported": ["ES256"]}
                return Response(
                    {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **endpoints, **algorithms}
                )
            case "/keys":
                return Response({"keys": [self.published_key.as_dict(private=False)]})
            case "/authorization":
                code = secrets.token_hex(8)
                self.codes[code] = request.query
                answer = urlencode({"code": code, "state": request.query["state"]})
                return Response(status=302, headers={"Location": f"{request.query['redirect_uri']}?{answer}"})
            case "/token":
                return self._token(request)
            case "/userinfo" if request.headers["Authorization"] == "Bearer access":
                return Response({"sub": self.person["sub"], **self.userinfo})
        return Response(status=404)

    def _token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        login = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {login}":
            return Response({"error": "invalid_client"}, 401)
        asked = self.codes.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        if (asked.get("code_challenge"), asked.get("redirect_uri")) != (
            challenge.decode().rstrip("="),
            form["redirect_uri"],
        ):
            return Response({"error": "invalid_grant"}, 400)
        now = int(time.time())
        claims = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 300, "nonce": asked["nonce"]}
        token = jwt.encode({"alg": "ES256", "kid": "current"}, claims | self.person, self.signing_key)
        return Response({"access_token": "access", "token_type": "Bearer", "id_token": token})
