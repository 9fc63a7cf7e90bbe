import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "waitid"), reason="needs fork and waitid")
def test_kills_a_shared_cache_and_a_full_disk_harm_nothing(tmp_path):
    command = [
        sys.executable,
        "-Werror::UserWarning",
        Path(__file__).with_name("faults.py"),
        tmp_path,
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    passed = ["kill_studies", "kill_saves", "share_a_cache", "fill_the_disk"]
    assert done.stdout.split() == passed, done.stderr
