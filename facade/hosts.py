"""Keep memories honest where they already live: write a `Host`, and give it to a `Mirror`."""

from stilltrue.application.mirror import Mirror, Synced
from stilltrue.application.ports.host import Copy, Host, HostError, Item, WritableHost
from stilltrue.application.queries.hosted import marks

__all__ = ["Copy", "Host", "HostError", "Item", "Mirror", "Synced", "WritableHost", "marks"]
