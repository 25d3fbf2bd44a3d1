"""Checkpoints, the networks that run them, the beam search in a trie of labels, ranking and calibration."""
