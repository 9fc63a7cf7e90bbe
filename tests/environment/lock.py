"""Write the versions of the running environment into the lock files beside this. See `make lock`.

The arguments are the conda packages that the Makefile installs without their dependencies.
"""

import json
import sys
from importlib import metadata
from pathlib import Path

HEADING = "# The test environment on Linux for x86-64. `make lock` writes this file.\n"


def write(name, lines):
    Path(__file__).with_name(name).write_text(HEADING + "".join(f"{x}\n" for x in sorted(lines)))


apart = {each.partition("=")[0] for each in sys.argv[1:]}
records = (json.loads(x.read_bytes()) for x in Path(sys.prefix, "conda-meta").glob("*.json"))
write(
    "conda.txt",
    (f"{x['name']}={x['version']}={x['build']}" for x in records if x["name"] not in apart),
)
by_pip = (x for x in metadata.distributions() if (x.read_text("INSTALLER") or "").strip() == "pip")
write("pip.txt", {f"{x.name.lower()}=={x.version}" for x in by_pip if x.name != "pyembed"})
