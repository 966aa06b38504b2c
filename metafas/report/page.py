"""Write the report: one HTML page that needs no network, and DVC's files beside it."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from metafas.episodes.checks import find_copies
from metafas.episodes.fold import load_fold
from metafas.paper.settings import differences
from metafas.records.split import ZERO_SHOT
from metafas.report.charts import acer_chart, det_chart, learning_chart, score_chart, step_chart
from metafas.report.commit import commit
from metafas.report.data_summary import count_sets
from metafas.report.dvc_files import write_dvc_files
from metafas.report.pictures import contact_sheet, depth_chart
from metafas.report.results import Curve, Result, across_folds, gather_curves, gather_results, paired_differences
from metafas.runtime.metadata import read_metadata, write_metadata
from metafas.runtime.outputs import output
from metafas.runtime.sorting import grouped
from metafas.settings.params import Params

PAGE = "index.html"
SKIPS_SHOWN = 50


def build_report(params: Params, folder: Path) -> str:
    """Returns the headline figures as text."""
    split = read_metadata(output("split"), "split") | read_metadata(output("notes"), "notes")
    synthetic, zero_shot = split["synthetic"], split["protocol"] == ZERO_SHOT
    results, curves = gather_results(params, zero_shot), gather_curves(params)
    titles = {k: f"zero-shot, {k}-shot training" if zero_shot else f"{k}-shot" for k in params.compare.shots}
    folds = [_fold(n, results, curves, titles, params) | {"notes": split["notes"][n - 1]} for n in params.compare.folds]
    caveats = split["caveats"]
    if len(folds) < len(split["notes"]):
        caveats.append("Only some of its folds were run.")
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    page = Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template("page.html")
    html = page.render(
        params=params,
        synthetic=synthetic,
        zero_shot=zero_shot,
        caveats=caveats,
        titles=titles,
        commit=commit(),
        depth=read_metadata(output("depth"), "depth"),
        folds=folds,
        overall=across_folds(results, params.split.benchmark),
        differences=differences(params),
    )
    (folder / PAGE).write_text(html, encoding="utf-8", errors="replace")
    write_dvc_files(results, curves, synthetic, folder)
    write_metadata(folder, "report", synthetic=synthetic, caveats=caveats)
    width = max(len(result.title) for result in results)
    lines = [
        f"fold {r.fold}  {titles[r.shots]}  {r.title:{width}}  {r.mean('acer'):6.2f} ± {r.draws.interval:.2f}"
        for r in results
    ]
    return "\n".join([f"Test ACER in percent{', on SYNTHETIC demo data' if synthetic else ''}:", *lines])


def _fold(
    number: int, results: list[Result], curves: list[Curve], titles: dict[int, str], params: Params
) -> dict[str, Any]:
    data = load_fold(output("split"), output("crop"), output("depth"), number)
    of_fold, synthetic = [result for result in results if result.fold == number], data.synthetic
    groups = grouped(of_fold, lambda result: titles[result.shots])
    faces = params.report.faces or synthetic  # the demo is never mixed with real data
    charts = {"acer": acer_chart(groups, synthetic), "det": det_chart(groups, synthetic)}
    charts["scores"] = score_chart(groups, synthetic)
    if any(len(result.first.get("acer_by_step", ())) > 1 for result in of_fold):
        charts["steps"] = step_chart(groups, synthetic)
    if curves:
        charts["learning"] = learning_chart([curve for curve in curves if curve.fold == number], synthetic)
    images = {name: _embedded(svg, "svg+xml") for name, svg in charts.items()}
    if faces:
        contact_sheet(data).save(sheet := io.BytesIO(), "png")
        images["faces"] = _embedded(sheet.getvalue(), "png")
    copies = find_copies(data, output("crop"))
    mapped = [r for r in of_fold if r.first.get("shown_crops") and r.shots == max(titles)]
    return {
        "number": number,
        "smoke_test": of_fold[0].first["smoke_test"],
        "groups": {title: (group, paired_differences(group)) for title, group in groups.items()},
        "images": images,
        "depth_maps": [_embedded(depth_chart(r, titles[r.shots], data, faces=faces), "svg+xml") for r in mapped],
        "sets": count_sets(data),
        "copies": {"show the very same picture": copies.certain, "look alike": copies.possible},
        "lost": data.lost[:SKIPS_SHOWN],
        "lost_count": len(data.lost),
    }


def _embedded(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
