"""Keep memories honest where they already live: write a `Host`, and give it to a `Mirror`."""

from stilltrue.application.mirror import Host, HostError, Item, Mirror, Synced

__all__ = ["Host", "HostError", "Item", "Mirror", "Synced"]
