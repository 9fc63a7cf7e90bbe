"""Write the running environment's versions into the lock files beside this. See `make lock`."""

import json
import sys
from importlib import metadata
from pathlib import Path

HEADING = "# The test environment on Linux for x86-64. `make lock` writes this file.\n"


def write(name, lines):
    Path(__file__).with_name(name).write_text(HEADING + "".join(f"{x}\n" for x in sorted(lines)))


records = (json.loads(x.read_bytes()) for x in Path(sys.prefix, "conda-meta").glob("*.json"))
write("conda.txt", (f"{x['name']}={x['version']}={x['build']}" for x in records))
by_pip = (x for x in metadata.distributions() if (x.read_text("INSTALLER") or "").strip() == "pip")
write("pip.txt", {f"{x.name.lower()}=={x.version}" for x in by_pip if x.name != "pyembed"})
