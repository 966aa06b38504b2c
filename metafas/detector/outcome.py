"""A lesson's report in one sentence, for the terminal and for the page."""

from typing import Any


def outcome_of(facts: dict[str, Any]) -> str:
    """Examples that were left out are the fairer test, so they speak first."""

    def totals(key: str) -> tuple[int, int, int]:
        before, after = facts[f"{key}_before"].values(), facts[key].values()
        return sum(c.wrong for c in before), sum(c.wrong for c in after), sum(c.total for c in after)

    def change(where: str, before: int, after: int, total: int) -> str:
        if before == after:
            return f"the same on {where} ({after} of {total} wrong)"
        word, way = ("better", "down") if after < before else ("worse", "up")
        return f"{word} on {where} ({after} of {total} wrong, {way} from {before})"

    before, after, total = totals("left_out")
    if before != after:
        yours = change("examples of yours that it had not seen", before, after, total)
    else:
        yours = change("the examples themselves", facts["wrong_before"], facts["still_wrong"], len(facts["pictures"]))
    others = f", and {change('other people', *totals('guard'))}" if facts["guard"] else ""
    return f"The detector is {yours}{others}."
