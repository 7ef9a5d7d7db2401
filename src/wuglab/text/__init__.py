"""Texts: from a corpus to uses, from uses to vectors, and the keywords of a sense."""

from wuglab.text.collocates import common_words, keywords

__all__ = ["common_words", "keywords"]
