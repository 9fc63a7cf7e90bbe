"""What is refused at once, rather than tried. docs/files.md has the table."""

MAX_DIMENSIONS = 16_384
MAX_WORDS = 500_000_000
MAX_TOKEN_LENGTH = 200_000  # characters; the longest word in print has 189,819
MAX_NGRAM = 100
MAX_WINDOW = 1000
MAX_NEGATIVE = 10_000
MAX_PERIODS = 1000
MAX_SUBGROUPS = 1000
MAX_CELLS = 20_000  # of a study: its periods times its subgroups
MAX_SPECIFICATIONS = 10_000
MAX_LEVELS = 20  # of a variable in a regression
MAX_TERMS = 200

# Text packs about 4 to 1. A file that is made to fill the memory packs 1,000 to 1 or more.
MAX_PACKING = 200
ALWAYS_UNPACKED = 250_000_000  # bytes
