import base64
import hashlib
import hmac
import json
import zlib

_TENCENT_BASE64 = str.maketrans("+/=", "*-_")


def user_sig(*, secret_key: str, user: str, app_id: int, now: int, lifetime: int) -> str:
    claims = {"TLS.identifier": user, "TLS.sdkappid": app_id, "TLS.time": now, "TLS.expire": lifetime}
    signed = "".join(f"{name}:{value}\n" for name, value in claims.items())
    digest = hmac.digest(secret_key.encode(), signed.encode(), "sha256")
    document = json.dumps({"TLS.ver": "2.0", **claims, "TLS.sig": base64.b64encode(digest).decode()})
    return base64.b64encode(zlib.compress(document.encode())).decode().translate(_TENCENT_BASE64)


def callback_sign(token: str, request_time: str) -> str:
    return hashlib.sha256(f"{token}{request_time}".encode()).hexdigest()
