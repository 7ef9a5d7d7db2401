"""Colours that pages and figures share. They stay apart under the common kinds of colour blindness."""

# The colours of Okabe and Ito, with their pale yellow last.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#222222", "#e3d317")
GREY = "#999999"
