"""Run vignettes at full size and write their pages: python run_vignettes.py FOLDER [NAME ...]

FOLDER keeps what they write, and their trained fits. The reference data stands in for downloads.
"""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import textwrap
import warnings
from pathlib import Path

import guide
import pandas as pd
import stand_ins
from PIL import Image
from support import DATA, R_WITH_THIS_CORE

WIDTH = 100
RUN_IN_R = """
options(width = 130, digits = 3)
place <- new.env()
n_figures <- 0
results <- lapply(jsonlite::read_json("cells.json"), function(code) {
  printed <- figures <- character()
  for (part in evaluate::evaluate(code, place, stop_on_error = 2)) {
    if (is.character(part)) printed <- c(printed, part)
    if (inherits(part, "warning")) printed <- c(printed, sprintf("Warning: %s\\n", part$message))
    if (inherits(part, "recordedplot")) {
      figures <- c(figures, file <- sprintf("r%d.png", n_figures <<- n_figures + 1))
      png(file, 7.5, 5, "in", res = 130)
      replayPlot(part)
      dev.off()
    }
  }
  list(jsonlite::unbox(paste(printed, collapse = "")), figures)
})
jsonlite::write_json(results, "results.json")
"""


def run_in_python(cells):
    names = {}
    for file in Path().glob("*.png"):
        file.unlink()
    for code in cells:
        earlier, printed = set(Path().glob("*.png")), io.StringIO()
        with contextlib.redirect_stdout(printed), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"Warning: {message}")
            exec(code, names)
        figures = sorted(set(Path().glob("*.png")) - earlier, key=os.path.getmtime)
        yield printed.getvalue(), figures


def run_in_r(cells):
    Path("cells.json").write_text(json.dumps(cells))
    Path("run.R").write_text(R_WITH_THIS_CORE + RUN_IN_R)
    subprocess.run(["Rscript", "run.R"], check=True)
    return json.loads(Path("results.json").read_text())


def published(results, prefix):
    """Wrap the long lines of prose, and put compact copies of the figures beside the pages."""
    n_figures = 0
    for printed, figures in results:
        names = [f"figures/{prefix}-{n_figures + at}.png" for at in range(1, len(figures) + 1)]
        for file, name in zip(figures, names, strict=True):
            Image.open(file).convert("RGB").quantize().save(guide.PAGES / name, optimize=True)
        n_figures += len(figures)
        lines = (x.rstrip() if "  " in x else textwrap.fill(x, WIDTH) for x in printed.splitlines())
        yield "\n".join(lines).strip("\n"), names


def write_page(name):
    for file in guide.PAGES.glob(f"figures/{name}-*"):
        file.unlink()
    python, r = (
        [text for kind, text in cells(name) if kind == "code"]
        for cells in (guide.python_cells, guide.r_cells)
    )
    python_results = list(published(run_in_python(python), f"{name}-python"))
    r_results = published(run_in_r(r), f"{name}-r")
    (guide.PAGES / f"{name}.md").write_text(guide.page(name, python_results, r_results))


if __name__ == "__main__":
    (folder := Path(sys.argv[1]).absolute()).mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    os.environ["PYEMBED_CACHE"] = str(folder / "downloads")
    pd.set_option("display.width", 130, "display.max_columns", None)
    if not (folder / "downloads").exists():
        stand_ins.fill_cache(folder / "downloads")
    with tarfile.open(DATA / "tei_samples.tar.xz") as archive:
        archive.extractall(filter="data")
    shutil.copytree("tei_samples/ParlaMint-ES.TEI", "ParlaMint-ES.TEI", dirs_exist_ok=True)
    if not (folder / "pm-transcripts").exists():
        stand_ins.write_transcripts(folder, pd.read_parquet(DATA / "pm_transcripts.parquet"))
    pd.read_parquet(DATA / "uk_manifestos.parquet").to_csv("manifestos.csv", index=False)
    (guide.PAGES / "figures").mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or guide.NAMES:
        print(name, flush=True)
        write_page(name)
