"""The reports in headless Chromium."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from microclust.corpora import SAMPLE, Columns, read_catalog
from microclust.flows import Options, cluster_catalog
from microclust.reporting import write_comparison_report
from microclust.taxonomy import NO_NODE, Result, Status, compute_changes

XSS_PAYLOAD = '</script><img src=x onerror=alert(1)><!--<a href="javascript:alert(2)">{{ 7 * 7 }}'


def count_charts(page):
    return page.locator(".chart:has(polyline)").count()


def locate_unit(page, unit_id):
    """Return the viewport coordinates of a unit's point on the map."""
    page.locator("canvas").scroll_into_view_if_needed()
    box = page.locator("canvas").bounding_box()
    x, y = page.evaluate("id => map.at(units.find(unit => unit.id === id))", unit_id)
    return box["x"] + x, box["y"] + y


def measure_scale(page):
    """Return the distance in pixels between the first two units."""
    return np.hypot(*np.subtract(locate_unit(page, "u0"), locate_unit(page, "u1")))


def test_sample_report_loads_and_fits_narrow_viewport(write_report, open_report):
    result = cluster_catalog(read_catalog([SAMPLE], Columns()).units, Options(), Result())
    path = write_report(result)
    page = open_report(path)
    assert path.stat().st_size < 300_000
    assert count_charts(page) == 3
    page.set_viewport_size({"width": 360, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    page.wait_for_function("() => document.documentElement.scrollWidth === 360")
    assert page.locator("#panel button").count() == len(result.tree.get_children(NO_NODE))


def test_search_and_selection_work_with_keyboard(make_result, write_report, open_report):
    result = make_result()
    result.units.loc[9, ["title", "link"]] = ["Marées de l’Été", "https://example.org/9"]
    result.units.loc[[2, 9], "opening"] = ["Les marees en ete", "Pourquoi la mer monte"]
    page = open_report(write_report(result))
    page.fill("#search", "ETE marees")
    assert page.inner_text("#status") == "2 units found"
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    panel_text = " ".join(page.inner_text("#panel").split())
    assert panel_text.startswith(
        "Marées de l’Été Pourquoi la mer monte Subject 1 Subject 1 Topic Topic 2 Confidence 90%"
    )
    assert "Second best 2 Subject 2 Placed by tide, moon" in panel_text
    assert page.get_attribute("#panel a", "href") == "https://example.org/9"
    page.keyboard.press("Escape")
    assert page.locator("#panel button:focus").inner_text().startswith("Marées")
    page.fill("#search", "nowhere")
    assert page.inner_text("#status") == "0 units found"


def test_map_supports_hover_selection_and_zoom(make_result, write_report, open_report):
    page = open_report(write_report(make_result()))
    page.mouse.move(*locate_unit(page, "u17"))
    assert page.inner_text("#tip b") == "Lesson 17"
    page.mouse.click(*locate_unit(page, "u17"))
    assert page.inner_text("#panel h3") == "Lesson 17"
    initial_scale = measure_scale(page)
    page.keyboard.press("+")
    assert measure_scale(page) == pytest.approx(1.6 * initial_scale)
    page.click("text=Fit")
    assert measure_scale(page) == pytest.approx(initial_scale)
    page.click("#subjects summary")
    page.click("#subjects >> text=Topic 1")
    assert page.inner_text("#status") == "15 units in Topic 1"
    assert measure_scale(page) > initial_scale
    page.click("#subjects .unit")
    page.click("text=Back")
    assert page.locator("#subjects .unit:focus").count() == 1


def test_markup_in_catalog_is_escaped(make_result, write_report, open_report):
    before, result = make_result(), make_result()
    result.units[["title", "words", "course", "truth"]] = XSS_PAYLOAD
    result.units["id"] += XSS_PAYLOAD
    result.units["link"], result.units["opening"] = "javascript:alert(3)//https://", XSS_PAYLOAD
    result.tree[0].generated_name = result.tree[4].generated_name = XSS_PAYLOAD
    result.tree[0].terms, result.diagnostics[0].key_terms = [XSS_PAYLOAD], {XSS_PAYLOAD: [XSS_PAYLOAD]}
    page = open_report(write_report(result, compute_changes(before, result), notes=[XSS_PAYLOAD]))
    page.mouse.click(*locate_unit(page, "u0" + XSS_PAYLOAD))
    assert page.inner_text("#panel h3") == page.text_content("#subjects bdi") == XSS_PAYLOAD
    assert "javascript:alert(3)" in page.inner_text("#panel")
    assert page.locator("img, a:not([href^='#'])").count() == 0
    assert page.locator("script").count() == 2


def add_second_language(result):
    result.sample.loc[result.get_assignments()["cluster"] > 1, "language"] = "spanish"
    result.diagnostics.append(replace(result.diagnostics[0], language="spanish"))


def clear_diagnostics(result):
    result.diagnostics[0] = replace(result.diagnostics[0], swarm={}, scores={}, key_terms={})


def unassign_all_units(result):
    result.units[["node", "second_subject", "confidence", "status"]] = [NO_NODE, NO_NODE, np.nan, Status.NO_TEXT]


@pytest.mark.parametrize(
    ("shape", "modify_result", "expected_entry_count"),
    [
        ((1, 1, 0), clear_diagnostics, 1),
        ((1500, 500, 0), clear_diagnostics, 500),
        ((120, 4, 2), add_second_language, 4),
        ((9, 2, 0), unassign_all_units, 1),
    ],
)
def test_map_handles_degenerate_results(
    make_result, write_report, open_report, shape, modify_result, expected_entry_count
):
    result = make_result(*shape)
    modify_result(result)
    page = open_report(write_report(result))
    assert page.locator("#panel button").count() == expected_entry_count
    for _ in range(2):
        page.locator("#panel button").first.click()
    assert page.inner_text("#panel h3").startswith("Lesson")


@pytest.mark.parametrize("has_truth", [True, False])
def test_comparison_plots_each_selector_and_control(tmp_path, open_report, has_truth):
    trials = [(name, size) for name in ("random", "abbpso", XSS_PAYLOAD) for size in (50, 25)] + [("none", 900)]
    table = pd.DataFrame(
        [(*row, fold) for row in trials for fold in (True, False)], columns=["selector", "features", "fold"]
    )
    for name in ("accuracy", "nmi", "ari", "clarity", "seconds"):
        is_defined = has_truth or name in ("clarity", "seconds")
        table[name], table[f"{name}_sd"] = (table["features"] / 10, 0.5) if is_defined else (np.nan, np.nan)
    table["error"] = ""
    table.loc[len(table), ["selector", "features", "fold", "error"]] = ["udfs", 25, True, XSS_PAYLOAD]
    run = {"inputs": ["a.csv"], "units": 90, "clusters": 3, "seeds": 2, "recommendation": "Keep abbpso.", "notes": []}
    write_comparison_report(tmp_path / "report.html", table, run)

    page = open_report(tmp_path / "report.html")
    assert page.inner_text(".lead") == "Keep abbpso."
    assert page.inner_text("#quality h2").startswith("Accuracy" if has_truth else "Clarity")
    assert count_charts(page) == 4
    figure = page.locator("figure").first
    legend = ["abbpso", XSS_PAYLOAD, "all terms (control)", "random terms (control)"]
    assert figure.locator(".legend bdi").all_text_contents() == legend
    (left, low), (right, high) = figure.locator("polyline").first.evaluate(
        "line => [...line.points].map(p => [p.x, p.y])"
    )
    assert left < right
    assert high < low
    assert page.inner_text("#figures li") == f"udfs, with folding, 25 terms: {XSS_PAYLOAD}"
    assert page.locator("img, .chart a").count() == 0


def test_pinch_gesture_zooms_map(make_result, write_report, open_report):
    page = open_report(write_report(make_result()))
    (x, y), initial_scale, session = locate_unit(page, "u0"), measure_scale(page), page.context.new_cdp_session(page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    for event_type, span in (("touchStart", 40), ("touchMove", 80), ("touchMove", 120)):
        touch_points = [{"x": x, "y": y}, {"x": x + span, "y": y}]
        session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": touch_points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert measure_scale(page) == pytest.approx(3 * initial_scale, rel=0.05)


def test_scroll_position_survives_back_and_zoom_survives_resize(make_result, write_report, open_report):
    page = open_report(write_report(make_result(400)))
    page.locator("#panel button").first.click()
    page.locator("#panel button").nth(60).scroll_into_view_if_needed()
    scroll_top, scale = page.evaluate("panel.scrollTop"), measure_scale(page)
    page.locator("#panel button").nth(60).click()
    page.click("text=Back")
    assert page.evaluate("panel.scrollTop") == scroll_top > 0
    page.set_viewport_size({"width": 1100, "height": 700})
    page.wait_for_function("() => map.width === map.canvas.clientWidth")
    assert measure_scale(page) == pytest.approx(scale)


def test_topic_labels_stay_on_their_discs(make_result, write_report, open_report):
    page = open_report(write_report(make_result(unit_count=2400, topics_per_subject=12)))
    offsets = page.evaluate("""async () => {
        const offsets = [];
        map.pen.fillText = (text, x, y) => {
            const disc = map.topics.find(circle => data.topics[circle.topic] === text);
            if (!disc) return;
            const [[left, top], [right]] = [map.at(disc), map.at({x: disc.x + disc.r, y: disc.y})];
            offsets.push(Math.hypot(x - left, y - top) / (right - left + 1));
        };
        for (const factor of [1.6, 1.6, 1.6]) {
            map.zoom(factor);
            await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
        }
        return offsets;
    }""")
    assert len(offsets) > 10
    assert max(offsets) <= 1


def test_sources_table_keeps_its_headings_on_a_phone(cli_runner, open_report):
    for index, name in enumerate(("first.csv", "second.csv")):
        cli_runner.three_subjects[index:40:2].to_csv(name, index=False)
    cli_runner.invoke("run", "first.csv", "second.csv", "--out", "out")
    page = open_report(Path("out/report.html").resolve())
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.locator("#sources thead").get_by_text("second").is_visible()
