"""Results as text for a terminal."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from metafas.detector.outcome import outcome_of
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


def lesson(provenance: list[dict[str, Any]], operating_point: str) -> str:
    """What `adapt` found out, in counts, since a bare 0% of five pictures would mislead. It ends with the outcome."""
    facts, number = provenance[-1], len(provenance) - 1
    labels, share = list(facts["pictures"].values()), facts["share_of_update"]
    lines = [f"Lesson {number} has {labels.count('live')} live and {labels.count('attack')} attack pictures."]
    if not share:
        lines.append(
            "WARNING: nothing was learned, as any update would harm the guard set. Check the examples' labels."
        )
    elif share < 1:
        lines.append(f"The update was held back to {share:.0%}, since more would harm the guard set.")
    rows: list[Sequence[object]] = [
        ("Your examples", "wrong", facts["wrong_before"], facts["still_wrong"], len(labels))
    ]
    for key, title in (("left_out", "Your examples, each left out"), ("guard", "The guard set")):
        for label, error in (("attack", "attacks accepted"), ("live", "live faces rejected")):
            if facts[key] and (after := facts[key][label]).total:
                rows.append((title, error, facts[f"{key}_before"][label].wrong, *after))
    lines.append(columns(("", "", "before", "after", "of"), rows))
    if facts["left_out"]["attack"].total + facts["left_out"]["live"].total < len(labels):
        lines.append("When left out, near copies count as one, and pictures of earlier lessons do not count.")
    return "\n".join([*lines, f"Operating point: {operating_point}.", outcome_of(facts)])


def withdrawal(provenance: list[dict[str, Any]]) -> str:
    lessons = {number: len(entry["pictures"]) for number, entry in enumerate(provenance) if entry.get("pictures")}
    left = f"{sum(lessons.values())}, in lesson {some(list(lessons), 20)}" if lessons else "none"
    return f"Pictures withdrawn: {provenance[-1]['withdrawn']}. Pictures left: {left}. Earlier copies still hold them."


def described(facts: dict[str, Any]) -> str:
    told = {
        "lesson": "holds {live} live and {attack} attack pictures",
        "withdrawal": "{pictures} pictures",
        "calibration": "{target}",
    }
    data = "the synthetic demo" if facts["synthetic"] else ""
    lines = [
        f"Detector: {facts['detector']}",
        f"Network: {facts['network']}, on crops of {facts['crop_size']} pixels",
        f"Trained as: {', on '.join(filter(None, [facts['origin'], data]))}",
        f"Threshold: {facts['threshold']:.4g}",
        f"Operating point: {facts['operating_point']}",
    ]
    rows = [(e["number"], e["date"], e["kind"], told[e["kind"]].format(**e)) for e in facts["history"]]
    return "\n".join([*lines, columns(("number", "date", "change", ""), rows) if rows else "It has had no lesson."])


def checked(result: dict[str, Any]) -> str:
    heading = "Detector {detector}, with the threshold {threshold:.4g}".format(**result)
    parts = [heading, _rates(result)]
    if len(result["by_domain"]) > 1:
        rows = [(name, *map(_count, rates.values())) for name, rates in result["by_domain"].items()]
        parts.append(columns(("domain", "live faces rejected", "attacks accepted"), rows))
    if steps := result["trade_off"]:
        now = {result["threshold"]: "now"}
        trades = [
            (f"{s['threshold']:.4f}", f"{s['pooled_apcer']:.1f}%", f"{s['bpcer']:.1f}%", now.get(s["threshold"]))
            for s in steps
        ]
        table = columns(("threshold", "attacks accepted", "live faces rejected", ""), trades)
        parts.append(
            f"{table}\nThose thresholds fit just these files. To set one with a margin, use `metafas calibrate`."
        )
    return "\n\n".join([*parts, _remarks(result)])


def compared(result: dict[str, Any], names: Sequence[str]) -> str:
    rows = [
        (
            name,
            each["detector"],
            f"{each['threshold']:.4g}",
            _count(each["bpcer"]),
            _count(each["pooled_apcer"]),
            *(None if each[key] is None else f"{each[key]:.1f}%" for key in ("acer", "auc")),
        )
        for name, each in zip(names, result["detectors"], strict=True)
    ]
    changes = [
        (name, error, f"{c['difference']:+.1f}", "{:+.1f} to {:+.1f}".format(*c["interval"]), c["verdict"])
        for name, each in zip(names[1:], result["differences"], strict=True)
        for error, c in (
            ("live faces rejected", each["bpcer"]),
            ("attacks accepted", each["pooled_apcer"]),
            *((f"  {kind}", c) for kind, c in each["apcer_by_type"].items() if len(each["apcer_by_type"]) > 1),
        )
        if c
    ]
    parts = [
        columns(("", "detector", "threshold", "live faces rejected", "attacks accepted", "ACER", "AUC"), rows),
        columns((f"against {names[0]}", "", "points", "paired 95% interval", ""), changes),
    ]
    return "\n\n".join([*parts, _remarks(result["detectors"][0])])


def _count(errors: dict[str, Any] | None) -> str | None:
    return "{wrong} of {total} ({rate:.1f}%)".format(**errors) if errors else None


def _rates(result: dict[str, Any]) -> str:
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
        lines.append(f"AUC, the chance that a live face outscores an attack: {result['auc']:.1f}%")
    return "\n".join(lines)


def _remarks(result: dict[str, Any]) -> str:
    lines = ["The intervals take files to be independent, which frames of one recording are not."]
    if learned := result["learned_from"]:
        lines.insert(0, f"Left out, as a detector learned from them or from near copies: {some(learned)}.")
    return "\n".join(lines)
