"""An OpenID Connect provider on loopback that signs in whoever `claims` says, and can be told to misbehave."""

import base64
import hashlib
import secrets
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.support.remote import Remote, reply

CLIENT_ID, CLIENT_SECRET = "stepwell", "client-secret"


def new_key():
    return RSAKey.generate_key(2048, {"kid": "one"})


class Provider(Remote):
    def __init__(self):
        super().__init__()
        self.key = self.signing_key = new_key()
        self.claims = {}
        self._grants = {}
        endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        metadata = {"issuer": self.url, **{name: f"{self.url}/{path}" for name, path in endpoints.items()}}
        self.script("/.well-known/openid-configuration", reply(metadata))
        self.script("/keys", reply({"keys": [self.key.as_dict(private=False)]}))
        self.routes |= {"/authorize": self._authorize, "/token": self._token}

    @property
    def environment(self):
        return {
            "STEPWELL_OIDC_ISSUER": self.url,
            "STEPWELL_OIDC_CLIENT_ID": CLIENT_ID,
            "STEPWELL_OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "STEPWELL_OIDC_NAME": "Company ID",
        }

    def _authorize(self, call):
        asked, code = dict(parse_qsl(urlsplit(call.path).query)), secrets.token_urlsafe()
        self._grants[code] = asked
        back = urlencode({"code": code, "state": asked["state"]})
        return reply(status=302, Location=f"{asked['redirect_uri']}?{back}")

    def _token(self, call):
        given = dict(parse_qsl(call.body.decode()))
        asked = self._grants.pop(given["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(given["code_verifier"].encode()).digest()).rstrip(b"=")
        credentials = "Basic " + base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        expected = (asked.get("code_challenge"), asked.get("redirect_uri"), credentials)
        if (challenge.decode(), given["redirect_uri"], call.headers["Authorization"]) != expected:
            return reply({"error": "invalid_grant"}, 400)
        now = int(time.time())
        claims = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 300, "nonce": asked["nonce"]}
        id_token = jwt.encode({"alg": "RS256", "kid": "one"}, {**claims, **self.claims}, self.signing_key)
        return reply({"access_token": "unused", "token_type": "Bearer", "id_token": id_token})
