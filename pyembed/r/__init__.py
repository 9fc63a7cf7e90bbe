"""R's files and functions from Python, through rpy2.

R runs inside this process, so it must not start Python in turn: the process would hang at exit.
Code that uses reticulate, as the R package pyembed does, is refused. Run that with Rscript.
"""

from pyembed.r._calls import call
from pyembed.r._files import read, read_corpus, read_counts, read_embedding, write_rds

__all__ = ["call", "read", "read_corpus", "read_counts", "read_embedding", "write_rds"]
