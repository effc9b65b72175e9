"""Ray asks cloud metadata services when it starts, so it gets a network of its own."""

import os

_UNSHARE = ["unshare", "--net"] if os.geteuid() == 0 else ["unshare", "--net", "--map-root-user"]

LOOPBACK_ONLY = [*_UNSHARE, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
"""Put this before a command."""
