"""The public surface, used from outside: commands, HTTP and the public protocols, and no other import.

With SURFACE_CHECKOUT=FOLDER the tests run another checkout, which shows that they hold for a release.
"""
