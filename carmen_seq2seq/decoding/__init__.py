"""From token ids to places: the trie, the beam search and the choice of level."""
