"""``python -m carmen_seq2seq`` is the ``carmen-seq2seq`` command."""

import sys

from carmen_seq2seq.cli import main

if __name__ == "__main__":
    sys.exit(main())
