from argparse import ArgumentParser
from typing import Any

from config.http.serving import serve
from provenance.management.base import CounterfoilCommand


class Command(CounterfoilCommand):
    help = "Runs the web server. With no broker, it also runs the background work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")

    def handle(self, *args: Any, port: int, host: str, **options: Any) -> None:
        serve(port, host)
