"""Keep memories honest where they already live: write a `Host`, and give it to a `Mirror`."""

from stilltrue.application.mirror import Mirror, Synced
from stilltrue.application.ports.host import Host, HostError, Item

__all__ = ["Host", "HostError", "Item", "Mirror", "Synced"]
