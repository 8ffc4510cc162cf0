"""Downloads files from the Hugging Face hub, with its client's telemetry switched off.

The client has one switch for a whole process, and one transfer session that keeps the setting it
started with. So this file runs as a process of its own, and the caller's client is left as it was.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

# hf_xet, the hub's transfer library, needs its own variable: older hub clients don't pass theirs on
# to it.
_NO_TELEMETRY = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_XET_TELEMETRY_ENABLED": "0"}


def download(repository: str, revision: str, files: Sequence[str], cache: Path | None) -> Path:
    """Return the folder that holds the files, in `cache` or the hub's own. Raises `OSError`."""
    from huggingface_hub import constants

    if not sys.executable or getattr(sys, "frozen", False):
        raise OSError("this program has no Python interpreter to download with")
    request = {
        "import_path": [str(entry) for entry in sys.path],
        "files": files,
        "arguments": {
            "repo_id": repository,
            "revision": revision,
            "cache_dir": str(cache or constants.HF_HUB_CACHE),
            "endpoint": constants.ENDPOINT,
        },
    }
    offline = {"HF_HUB_OFFLINE": "1"} if constants.HF_HUB_OFFLINE else {}
    child = subprocess.run(
        [sys.executable, "-EP", __file__],
        input=json.dumps(request).encode(),
        stdout=subprocess.PIPE,
        env=os.environ | offline | _NO_TELEMETRY,
        check=False,
    )
    if child.returncode:
        raise OSError(f"the process that downloads ended with status {child.returncode}")
    reply = json.loads(child.stdout.splitlines()[-1])
    if "error" in reply:
        raise OSError(reply["error"])
    return Path(reply["last_file"].removesuffix(str(Path(files[-1]))))


def _answer_request() -> dict[str, str]:
    request = json.load(sys.stdin)
    sys.path[:] = request["import_path"]
    try:
        from huggingface_hub import hf_hub_download

        paths = [hf_hub_download(filename=x, **request["arguments"]) for x in request["files"]]
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        return {"error": str(error)}
    return {"last_file": paths[-1]}


if __name__ == "__main__":
    print(json.dumps(_answer_request()))
