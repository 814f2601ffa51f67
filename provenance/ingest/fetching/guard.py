"""Connections that go only to an address that was checked."""

import os
import socket
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any

import certifi
import urllib3
from AntiSSRF import IPAddressRanges
from django.conf import settings
from django.utils.translation import gettext as _

from provenance.addresses import parse_url
from provenance.errors import Refused
from provenance.outbound import USER_AGENT, Deadline

SECONDS_TO_CONNECT = 5  # while the host has another address to try
_NOT_PUBLIC = [ip_network(each) for each in IPAddressRanges.recommended_latest]
_AUTHORITIES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


class PrivateAddress(Exception):
    pass


def allowed_networks() -> list[IPv4Network | IPv6Network]:
    """The private networks that the operator lets us fetch from."""
    allowed = []
    for network in filter(None, map(str.strip, settings.COUNTERFOIL_FETCH_ALLOW)):
        try:
            allowed.append(ip_network(network, strict=False))
        except ValueError:
            reason = _("COUNTERFOIL_FETCH_ALLOW holds %r, which is not a network like 10.0.0.0/8.")
            raise Refused(reason % network) from None
    return allowed


class GuardedPool(urllib3.PoolManager):
    """Follows no redirect, and takes no proxy, cookie or login from anywhere."""

    def __init__(self, deadline: Deadline | None = None) -> None:
        trusted = next(filter(None, map(os.environ.get, _AUTHORITIES)), certifi.where())
        authorities: dict[str, Any] = {"ca_cert_dir" if os.path.isdir(trusted) else "ca_certs": trusted}
        super().__init__(**authorities)
        self._allowed, self._deadline = allowed_networks(), deadline

    def urlopen(self, method: str, url: str, redirect: bool = False, **options: Any) -> Any:  # type: ignore[override]
        target = parse_url(url)
        scheme, host = target.protocol[:-1], target.hostname.strip("[]")
        port = int(target.port or (443 if scheme == "https" else 80))
        found = dict.fromkeys(
            str(each[4][0]) for each in socket.getaddrinfo(host, port, 0, socket.SOCK_STREAM)
        )
        if not (addresses := list(filter(self._may_reach, found))):
            raise PrivateAddress
        seconds = options["timeout"]
        headers = {**(options.get("headers") or {}), "Host": target.host, "User-Agent": USER_AGENT}
        options |= {"headers": headers, "redirect": False, "retries": False, "assert_same_host": False}
        name = {"server_hostname": host.removesuffix(".")} if scheme == "https" else {}
        for address in addresses:
            is_last = address == addresses[-1]
            connect = seconds if is_last else min(SECONDS_TO_CONNECT, seconds / len(addresses))
            options["timeout"] = urllib3.Timeout(connect=connect, read=seconds)
            pool = self.connection_from_host(address, port, scheme, pool_kwargs=name)
            if self._deadline:
                self._deadline.watch(pool)
            try:
                return pool.urlopen(method, target.pathname + target.search, **options)
            except urllib3.exceptions.ConnectTimeoutError:  # which a refused connection is too
                if is_last:
                    raise

    def _may_reach(self, text: str) -> bool:
        address = ip_address(text)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in each for each in self._allowed) or not any(
            address in each for each in _NOT_PUBLIC
        )
