"""Run all twelve vignettes at full size: python tests/python/run_vignettes.py FOLDER

FOLDER gets each script's output and figures, and each R Markdown file's page. Where the reference
data is at hand, it stands in for the downloads.
"""

import os
import subprocess
import sys
from pathlib import Path

import stand_ins
from support import DATA, ROOT

RENDER = (
    "at <- commandArgs(TRUE); rmarkdown::render(at[1], output_dir = at[2], knit_root_dir = at[2], "
    "quiet = TRUE)"
)

if __name__ == "__main__":
    folder = Path(sys.argv[1]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    if all((DATA / name).exists() for name in stand_ins.NEEDED):
        stand_ins.fill_cache(folder / "downloads")
        os.environ["PYEMBED_CACHE"] = str(folder / "downloads")
    for script in sorted((ROOT / "vignettes").glob("*.py")):
        print(script.stem, flush=True)
        with open(folder / f"{script.stem}.txt", "w") as output:
            subprocess.run([sys.executable, script], cwd=folder, stdout=output, check=True)
        subprocess.run(["Rscript", "-e", RENDER, script.with_suffix(".Rmd"), folder], check=True)
    print(f"The results are in {folder}")
