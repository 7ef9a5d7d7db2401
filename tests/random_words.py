"""Small words with every oddity that real data has, for property tests."""

from hypothesis import strategies as st

from wuglab import Use, Word


@st.composite
def random_words(draw, name="word", uses=7, values=(0, 1, 2, 3, 4)):
    groupings = draw(st.lists(st.sampled_from(["1", "1", "2", "2", "10", ""]), max_size=uses))
    ids = [f"u{number}" for number in range(len(groupings))]
    pairs = [(a, b) for a in ids for b in ids if a != b]
    row = st.tuples(st.sampled_from(pairs or [None]), st.sampled_from("abcd"), st.sampled_from(values))
    size = draw(st.sampled_from([0, 1, 5, 20, 40])) if pairs else 0
    rows = [(*pair, who, value) for pair, who, value in draw(st.lists(row, min_size=size, max_size=size))]
    return Word.from_judgments(rows, map(Use, ids, groupings), name)
