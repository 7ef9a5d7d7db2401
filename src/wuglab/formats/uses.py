"""From a table of uses to `Use` objects."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from wuglab.data import Use
from wuglab.data.use import Span
from wuglab.formats import limits
from wuglab.formats.columns import PAIR, SENTENCE, TARGET
from wuglab.formats.problems import Problems
from wuglab.formats.table import Table
from wuglab.formats.text import clean, each, fold, number, shown

# A spreadsheet that took 25:31 for a time saves it as 25:31:00.
_SPAN = re.compile(r"\s*(\d{1,9})\s*:\s*(\d{1,9})(?::00)?\s*(?:,\s*\d+:\d+\s*)*")
_FIELDS = ("identifier", "grouping", "context", TARGET, SENTENCE)


def read_span(text: str) -> Span | None:
    """The first span of a cell."""
    match = _SPAN.fullmatch(text)
    return (int(match[1]), int(match[2])) if match else None


def read_uses(table: Table, problems: Problems) -> list[Use]:
    limits.check(len(table), limits.WORD_USES, "uses of a word", table.source)
    groupings = each(clean, table["grouping"])
    for message, line in lookalikes("groupings", groupings, table):
        problems.error(f"{message}; spell them alike, or clearly apart", table.source, line)
    grouped = any(groupings)
    names = [name for name in table.columns if name not in _FIELDS]
    rows = zip(table.lines, groupings, *(table[name] for name in (*_FIELDS, *names)))
    uses, seen = [], dict[str, int]()
    for line, grouping, identifier, _, context, target_text, sentence_text, *others in rows:
        if not identifier.strip():
            problems.error("the identifier is empty", table.source, line)
            continue
        if seen.setdefault(identifier, line) != line:
            message = f"the identifier {shown(identifier)} is already used in line {seen[identifier]}"
            problems.error(message, table.source, line)
            continue
        if grouped and not grouping:
            problems.warn("the grouping is empty, so the use is in no period", table.source, line)
        extra = dict(zip(names, others))
        target, sentence = read_span(target_text), read_span(sentence_text)
        for name, text, span in ((TARGET, target_text, target), (SENTENCE, sentence_text, sentence)):
            if "," in text if span else text.strip():
                extra[name] = text  # more than a Span can hold
                if not span:
                    problems.warn(f"{name} is not of the form start:end", table.source, line)
        if fault := span_fault(context, target, sentence):
            problems.warn(fault, table.source, line)
        uses.append(Use(identifier, grouping, context, target, sentence, extra))
    return uses


def span_fault(context: str, target: Span | None, sentence: Span | None) -> str | None:
    for span in (target, sentence):
        if span and not span[0] <= span[1] <= len(context):
            return "a span does not lie within the context"
    if target and sentence and not (sentence[0] <= target[0] and target[1] <= sentence[1]):
        return "the target lies outside its sentence"
    return None


def spans_fit(table: Table) -> int:
    """Evidence for a reading of a table: how well its spans fit its contexts."""
    fit = 0
    for context, lemma, *texts in zip(table["context"], table["lemma"], table[TARGET], table[SENTENCE]):
        target, sentence = map(read_span, texts)
        if sentence:
            fit += (sentence[1] <= len(context)) + (sentence[1] == len(context))
        if target:
            start, end = target
            token = context[start:end]
            fit += token[:1].isalnum() and not context[start - 1 : start].isalnum()
            fit += token[-1:].isalnum() and not context[end : end + 1].isalnum()
            fit += bool(token) and token[:2].casefold() == lemma[:2].casefold()
    return fit


def implied_uses(judgments: Table) -> list[Use]:
    """The uses that judgments name, where there is no table of them."""
    named = dict.fromkeys(chain.from_iterable(zip(*(judgments[name] for name in PAIR))))
    limits.check(len(named), limits.WORD_USES, "uses of a word", judgments.source)
    spellings = {clean(text): text.strip() for text in sorted(named)}
    return [Use(name) for name in dict.fromkeys(spellings[clean(text)] for text in named) if name]


def sense_nodes(senses: Table, uses: list[Use], judgments: Table, problems: Problems) -> list[Use]:
    """The senses as nodes, if the judgments compare uses with them."""
    described = dict(zip(map(clean, senses["identifier_sense"]), senses["description_sense"]))
    described.pop("", None)
    taken = described.keys() & {use.identifier for use in uses}
    first, second = ({clean(text) for text in set(judgments[name])} for name in PAIR)
    if taken and second and second <= described.keys():
        problems.error(f"{shown(min(taken))} names both a sense and a use; rename one", senses.source)
    if not (first | second) & (described.keys() - taken):
        return []
    return [Use(name, context=text, is_sense=True) for name, text in described.items() if name not in taken]


def lookalikes(what: str, labels: list[str], table: Table) -> Iterable[tuple[str, int]]:
    """A message and line for each label that is probably a slip for a more frequent one."""
    usual: dict[object, str] = {}
    for label, _ in Counter(labels).most_common():
        value = number(label)
        key = value if value == value else (fold(label), *re.findall(r"-?\d+", label))
        if label and usual.setdefault(key, label) != label:
            message = f"the {what} {shown(label)} and {shown(usual[key])} differ only in spelling"
            yield message, table.lines[labels.index(label)]
