import subprocess
import sys

import pytest

from stilltrue import instructions


@pytest.mark.subprocess
@pytest.mark.parametrize("module", ["adapters.entrypoints.cli.main", "instructions.hooks.cold"])
def test_neither_a_command_nor_a_hook_loads_the_checker_until_it_is_needed(module):
    code = f"import sys, stilltrue.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert f"stilltrue.{module}" in loaded
    assert "stilltrue.instructions.checker.checking" not in loaded


def test_each_public_name_is_there_and_no_other():
    assert [getattr(instructions, name).__name__ for name in instructions.__all__] == [
        *("Finding", "StaleReference", "Statement", "doubts", "findings", "statements")
    ]
    assert not hasattr(instructions, "Check")
