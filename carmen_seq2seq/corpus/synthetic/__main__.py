"""Write the sample of pairs that fine-tuning replays, from a synthetic corpus."""

import argparse
from pathlib import Path

from carmen_seq2seq.corpus import replay, store
from carmen_seq2seq.corpus.synthetic import Generator, Knowledge

parser = argparse.ArgumentParser(prog="python -m carmen_seq2seq.corpus.synthetic", description=__doc__)
parser.add_argument("corpus", type=Path, help="a folder from `carmen-seq2seq corpus --synthetic`")
parser.add_argument("folder", type=Path, help="where to write; the package reads carmen_seq2seq/data")
args = parser.parse_args()
replay.write_replay(Generator(Knowledge.load(args.corpus / store.KNOWLEDGE)), args.folder / replay.FILE)
