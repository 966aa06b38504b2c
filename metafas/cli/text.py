"""Results as text for a terminal."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from metafas.errors import some


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def columns(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """An aligned table. Columns that are empty throughout are left out."""
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    kept = [[name, *column] for name, *column in zip(header, *cells, strict=True) if any(column)]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in kept]
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def duration(seconds: float) -> str:
    units = (("days", 86400), ("h", 3600), ("min", 60))
    unit, length = next(((name, length) for name, length in units if seconds >= 2 * length), ("s", 1))
    return f"{seconds / length:,.0f} {unit}"


def size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"


def error_rates(result: dict[str, Any]) -> str:
    rates = {
        "APCER": result["apcer"],
        **{f"  {kind}": rate for kind, rate in result["apcer_by_type"].items()},
        "  pooled": result["pooled_apcer"],
        **{name.upper(): result[name] for name in ("bpcer", "acer", "hter", "auc")},
    }
    width = max(9, *map(len, rates))
    lines = ["These scores are from synthetic data."] if "data" in result else []
    lines.append(f"{'threshold':{width}} {result['threshold']:.6g} ({result['threshold_rule']})")
    lines += [f"{name:{width}} {rate:6.2f}%" for name, rate in rates.items()]
    if episodes := result.get("episodes"):
        lines.append("Mean ACER of {count} episodes: {acer:.2f}% ± {interval:.2f}".format(**episodes))
    return "\n".join(lines)


def lesson(facts: dict[str, Any], operating_point: str) -> str:
    """What `adapt` found out. It gives counts and bounds, since a bare 0% of five pictures would mislead."""
    labels, share = list(facts["pictures"].values()), facts["share_of_update"]
    lines = [f"Learned from {labels.count('live')} live and {labels.count('attack')} attack pictures."]
    if not share:
        lines = ["WARNING: nothing was learned, as any update would harm the guard set or an earlier lesson."]
        lines.append("Check the examples' labels, or adapt the meta-learner to all your examples at once.")
    elif share < 1:
        lines.append(
            f"The update was held back to {share:.0%}, since more would harm the guard set or an earlier lesson."
        )
    if facts["still_wrong"]:
        lines.append(f"WARNING: the detector still gets {facts['still_wrong']} of these very pictures wrong.")
    lines.append("Your new examples, left out in turn, with near copies counted as one:")
    errors = {"attack": "attacks accepted", "live": "live faces rejected"}
    lines += [f"  {words}: {facts['left_out'][label]}" for label, words in errors.items() if label in labels]
    lines.append("The guard set, of other people and earlier attacks:")
    lines += [
        f"  {words}: {facts['guard'][label]}; before, {facts['guard_before'][label].wrong}"
        for label, words in errors.items()
        if facts["guard"][label].total
    ]
    return "\n".join([*lines, f"Operating point: {operating_point}."])


def checked(result: dict[str, Any]) -> str:
    rates = {"BPCER": result["bpcer"], "APCER, all attacks": result["pooled_apcer"]}
    rates |= {f"APCER, {kind}": errors for kind, errors in result["apcer_by_type"].items()}
    rows = [
        (
            name,
            "{wrong} of {total}".format(**errors),
            f"{errors['rate']:.1f}%",
            "{:.1f} to {:.1f}%".format(*errors["interval"]),
            errors.get("retake"),
            errors.get("no_face"),
            errors.get("unreadable"),
        )
        for name, errors in rates.items()
        if errors
    ]
    lines = [columns(("", "wrong", "rate", "95% interval", "retake", "no face", "unreadable"), rows)]
    if result["acer"] is not None:
        lines.append(f"ACER, with the worst attack type: {result['acer']:.1f}%")
    if learned := result["learned_from"]:
        lines.append(f"Left out, as the detector learned from them or from near copies: {some(learned)}.")
    return "\n".join([*lines, "The intervals take files to be independent, which frames of one recording are not."])
