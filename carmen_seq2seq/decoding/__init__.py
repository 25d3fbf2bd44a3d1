"""The trie of labels and the beam search. They see token ids only, and no text or places."""
