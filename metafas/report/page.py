"""Write the report: one HTML page that needs no network, and DVC's files beside it."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from metafas.data.copies import find_copies
from metafas.data.groups import grouped
from metafas.data.placements import ZERO_SHOT
from metafas.data.pool import load_pool
from metafas.paper.settings import differences
from metafas.report.charts import acer_chart, det_chart, learning_chart, score_chart, step_chart
from metafas.report.commit import commit
from metafas.report.comparisons import across_folds, paired_differences
from metafas.report.contact_sheet import contact_sheet
from metafas.report.data_summary import count_sets
from metafas.report.depth_by_step import depth_chart
from metafas.report.dvc_files import write_dvc_files
from metafas.report.results import Curve, Result, gather_curves, gather_results
from metafas.settings.params import Params
from metafas.storage.outputs import output
from metafas.storage.stamp import read_stamp, write_stamp

PAGE = "index.html"
SKIPS_SHOWN = 50


def build_report(params: Params, folder: Path) -> str:
    """Returns the headline figures as text."""
    split = read_stamp(output("split"), "split") | read_stamp(output("notes"), "notes")
    synthetic, zero_shot = split["synthetic"], split["protocol"] == ZERO_SHOT
    results, curves = gather_results(params, zero_shot), gather_curves(params)
    titles = {k: f"zero-shot, {k}-shot training" if zero_shot else f"{k}-shot" for k in params.compare.shots}
    folds = [_fold(n, results, curves, titles, params) | {"notes": split["notes"][n - 1]} for n in params.compare.folds]
    caveats = split["caveats"] + ["Only some of its folds were run."] * (len(folds) < len(split["notes"]))
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    page = Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template("page.html")
    html = page.render(
        params=params,
        synthetic=synthetic,
        zero_shot=zero_shot,
        caveats=caveats,
        titles=titles,
        commit=commit(),
        depth=read_stamp(output("depth"), "depth"),
        folds=folds,
        overall=across_folds(results, params.split.benchmark),
        differences=differences(params),
    )
    (folder / PAGE).write_text(html, encoding="utf-8", errors="replace")
    write_dvc_files(results, curves, synthetic, folder)
    write_stamp(folder, "report", synthetic=synthetic, caveats=caveats)
    width = max(len(result.title) for result in results)
    lines = [
        f"fold {r.fold}  {titles[r.shots]}  {r.title:{width}}  {r.mean('acer'):6.2f} ± {r.draws.interval:.2f}"
        for r in results
    ]
    return "\n".join([f"Test ACER in percent{', on SYNTHETIC demo data' if synthetic else ''}:", *lines])


def _fold(
    number: int, results: list[Result], curves: list[Curve], titles: dict[int, str], params: Params
) -> dict[str, Any]:
    pool = load_pool(output("split"), output("crop"), output("depth"), number)
    own, synthetic = [result for result in results if result.fold == number], pool.synthetic
    groups = grouped(own, lambda result: titles[result.shots])
    faces = params.report.faces or synthetic  # the demo is never mixed with real data
    charts = {"acer": acer_chart(groups, synthetic), "det": det_chart(groups, synthetic)}
    charts["scores"] = score_chart(groups, synthetic)
    if any(len(result.first.get("acer_by_step", ())) > 1 for result in own):
        charts["steps"] = step_chart(groups, synthetic)
    if curves:
        charts["learning"] = learning_chart([curve for curve in curves if curve.fold == number], synthetic)
    images = {name: _embedded(svg, "svg+xml") for name, svg in charts.items()}
    if faces:
        contact_sheet(pool).save(sheet := io.BytesIO(), "png")
        images["faces"] = _embedded(sheet.getvalue(), "png")
    copies = find_copies(pool, output("crop"))
    mapped = [r for r in own if r.first.get("shown_crops") and r.shots == max(titles)]
    return {
        "number": number,
        "smoke_test": own[0].first["smoke_test"],
        "groups": {title: (group, paired_differences(group)) for title, group in groups.items()},
        "images": images,
        "depth_maps": [_embedded(depth_chart(r, titles[r.shots], pool, faces=faces), "svg+xml") for r in mapped],
        "sets": count_sets(pool),
        "copies": {"show the very same picture": copies.certain, "look alike": copies.possible},
        "lost": pool.lost[:SKIPS_SHOWN],
        "lost_count": len(pool.lost),
    }


def _embedded(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
