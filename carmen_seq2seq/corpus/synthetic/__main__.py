"""Make the package's index of names, and the pairs that fine-tuning replays, from a synthetic corpus."""

import argparse
from pathlib import Path

from carmen_seq2seq.build.names.index import build_index
from carmen_seq2seq.corpus import replay, store
from carmen_seq2seq.corpus.synthetic import Generator, Knowledge
from carmen_seq2seq.lookup import names
from carmen_seq2seq.resources import write_arrays

parser = argparse.ArgumentParser(prog="python -m carmen_seq2seq.corpus.synthetic", description=__doc__)
parser.add_argument("corpus", type=Path, help="a folder from `carmen-seq2seq corpus --synthetic`")
parser.add_argument("folder", type=Path, help="where to write; the package reads carmen_seq2seq/data")
args = parser.parse_args()
knowledge = Knowledge.load(args.corpus / store.KNOWLEDGE)
write_arrays(args.folder / names.FILE, build_index(knowledge))
replay.write_replay(Generator(knowledge), args.folder / replay.FILE)
