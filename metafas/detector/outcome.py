"""A lesson's report in one sentence, for the terminal and for the page."""

from typing import Any

from metafas.records.labels import ATTACK, LIVE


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
    if not (guard := facts["guard"]):
        return f"The detector is {yours}."
    passed, rejected = (guard[label].wrong - facts["guard_before"][label].wrong for label in (ATTACK, LIVE))
    if passed * rejected < 0:  # their sum would hide that more attacks get in
        lives, attacks = (f"{abs(count)} {'more' if count > 0 else 'fewer'}" for count in (rejected, passed))
        return f"The detector is {yours}. On other people it accepts {attacks} attacks and rejects {lives} live faces."
    return f"The detector is {yours}, and {change('other people', *totals('guard'))}."
