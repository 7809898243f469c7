"""The HTML report in a real browser."""

import os
import shutil
from dataclasses import replace

import pytest
from sample_reports import (
    ARM_ONLY,
    CHANGE,
    LEAK,
    LIBRARY,
    MACRO,
    SURFACE,
    diff_report,
    many,
    report_of,
    report_saying,
    row,
    vendor_report,
    with_unchecked,
)

from headerlint.model.report import CompilerRow, Severity, Status
from headerlint.output import render
from headerlint.triage.severity import as_stale

ACME = report_of(MACRO, ARM_ONLY, LEAK, LIBRARY)
PIXEL_UNDER = """([x, y]) => {
  const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.drawImage(canvas, Math.round(box.x - x), Math.round(box.y - y));
  const [r, g, b] = pen.getImageData(0, 0, 1, 1).data;
  return `rgb(${r}, ${g}, ${b})`;
}"""
COLOUR_OF = "node => getComputedStyle(node).backgroundColor"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page()
    page.set_default_timeout(10_000)
    return page


@pytest.fixture
def show(tab, tmp_path):
    """Opens a report. Any script error, policy violation or request fails the test."""
    path = tmp_path / "report.html"
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda r: r.url.startswith(path.as_uri()) or trouble.append(r.url),
    }

    def show(report, width=1400, scheme="light", address=""):
        path.write_text(render(report, "html"), encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 1000})
        tab.emulate_media(color_scheme=scheme)
        tab.goto(path.as_uri() + address)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not trouble


def go_back(page):
    """Steps back from within the page. Playwright's own `go_back` asks the browser process for the
    history, and that process may not have heard of the latest entry yet."""
    page.evaluate("new Promise(done => { onpopstate = () => done(); history.back(); })")


def rules(page):
    return page.locator(".finding .tags b").all_text_contents()


def headers(page):
    return page.locator("#matrix tbody th").all_text_contents()


def test_a_finding_shows_its_line_its_chain_and_its_fix(show):
    page = show(ACME)
    assert page.inner_text("#verdict") == "Failed 3 errors, 1 warning"
    assert rules(page) == [LEAK.rule, LIBRARY.rule, ARM_ONLY.rule, MACRO.rule]
    card = page.locator(".finding").first
    assert card.locator("pre code").inner_text() == "std::vector<cuda::Event> events;"
    assert card.locator("mark").inner_text() == "cuda::Event"
    assert card.locator(".chain .path").all_text_contents() == ["acme/all.h:3", "acme/trace.h:12"]
    assert card.locator(".help code").inner_text() == "#ifdef ACME_CUDA"
    page.get_by_text("Covers 6 names").click()
    assert page.get_by_text("acme::Store::method5()").inner_text()


def test_the_matrix_has_each_header_by_config_worst_first(show):
    page = show(with_unchecked(ACME))
    assert page.inner_text("#verdict strong") == "Incomplete"
    assert headers(page)[0] == "acme/bomb.h"
    cells = page.get_by_role("row").filter(has_text="simd.h").get_by_role("cell")
    assert cells.all_text_contents() == ["clean", "failed", "1"]


def test_search_and_filters_narrow_both_lists(show):
    page = show(ACME)
    page.keyboard.press("/")
    page.keyboard.type("ALL.h event")
    assert (rules(page), headers(page)) == ([LEAK.rule], ["acme/all.h"])
    page.click("#clear")
    page.select_option("#severity", "warning")
    assert (rules(page), headers(page)) == ([MACRO.rule], ["acme/log.h"])
    page.click("#clear")
    page.select_option("#status", "differs")
    assert headers(page) == ["acme/math/simd.h"]
    page.locator(".config").first.click()
    assert ARM_ONLY.rule not in rules(page)


def test_the_address_keeps_the_view(show):
    page = show(ACME)
    page.select_option("#rule", MACRO.rule)
    page.reload()
    assert rules(page) == [MACRO.rule]
    go_back(page)
    assert len(rules(page)) == 4


def test_a_cell_of_the_map_has_its_headers_colour_and_leads_to_its_findings(show):
    page = show(ACME)
    tile = page.locator(".tile[aria-label^='acme/math']").bounding_box()
    point = (tile["x"] + 12, tile["y"] + 28)
    for status in ("failed", "clean"):
        legend = page.locator(f"#legend .{status}").evaluate(COLOUR_OF)
        assert page.evaluate(PIXEL_UNDER, point) == legend
        page.locator(".config").first.click()
    page.mouse.click(*point)
    assert "failed under aarch64" in page.inner_text("#chosen")
    assert rules(page) == [ARM_ONLY.rule]


def test_the_keyboard_opens_a_folder_and_a_header(show):
    page = show(ACME)
    page.get_by_role("button", name="acme/cuda: 1 backend").press("Enter")
    assert headers(page) == ["acme/cuda/event.h"]
    assert page.evaluate("document.activeElement.textContent") == "cuda"
    page.get_by_role("button", name="event.h").press("Enter")
    assert "backend under nocuda: needs cuda_runtime.h" in page.inner_text(":focus")


def test_known_and_fixed_findings_are_apart_from_new_ones(show):
    report = diff_report()
    page = show(replace(report, findings=(*report.findings, replace(MACRO, baselined=True))))
    assert rules(page) == [LEAK.rule, "header-removed"]
    for state, finding in (("fixed", ARM_ONLY), ("known", MACRO)):
        page.select_option("#state", state)
        assert rules(page) == [finding.rule]


def test_a_vendor_gets_releases_by_configs(show):
    page = show(vendor_report())
    assert page.locator("#releases td").all_text_contents() == [
        "includes ok",
        "includes ok",
        "ok",
        "1 error",
    ]
    assert "ops/add.cpp:7" in page.inner_text(".finding")


def test_hostile_text_stays_text(show):
    text = "</script><img src=x onerror=alert(1)><!--]]>"
    page = show(report_saying(f"{text}\n\u202e\udcff"))
    assert page.locator("img").count() == 0
    for part in ("h1", "#notices", ".message", "pre", ".chain", "#matrix tbody", "#releases"):
        assert rf"{text}\n\u202e\xff" in page.text_content(part)


def test_the_theme_follows_the_system_until_it_is_switched(show):
    light = show(ACME).locator("body").evaluate(COLOUR_OF)
    page = show(ACME, scheme="dark")
    assert page.locator("body").evaluate(COLOUR_OF) != light
    page.click("#theme")
    assert page.locator("body").evaluate(COLOUR_OF) == light


def test_a_phone_needs_no_scrolling_sideways(show):
    assert show(ACME, width=360).evaluate("document.documentElement.scrollWidth") <= 360


def test_an_empty_report_says_so(show):
    assert show(report_of(headers=())).inner_text("#findings") == "Nothing to report."


def test_a_large_tree_makes_a_small_document_in_which_all_can_be_found(show):
    rows = tuple(
        row(f"lib/{n % 7}/{n % 90}/op{n}.h", Status.CLEAN if n % 5 else Status.FAILED, config)
        for config in ("nocuda", "aarch64", "thirdparty")
        for n in range(9400)
    )
    page = show(report_of(*many(LEAK, 2000), headers=rows))
    assert page.locator("*").count() < 3000
    labels = page.locator(".tile").evaluate_all("tiles => tiles.map(tile => tile.ariaLabel)")
    assert (
        sum(int(w.replace(",", "")) for t in labels for w in t.split(": ")[1].split()[::2]) == 9400
    )
    page.click("#more-findings")
    assert len(rules(page)) == 50
    page.fill("#search", "op9399")
    assert headers(page) == ["lib/5/39/op9399.h"]


def test_back_returns_to_the_view_before(show):
    page = show(ACME)
    page.select_option("#rule", MACRO.rule)
    page.click("#clear")
    go_back(page)
    assert rules(page) == [MACRO.rule]
    go_back(page)
    page.locator(".names").get_by_role("button", name="acme/all.h").click()
    assert rules(page) == [LEAK.rule]
    go_back(page)
    assert len(rules(page)) == 4
    page.locator("#search").press_sequentially("simd")
    go_back(page)
    assert (page.input_value("#search"), len(rules(page))) == ("", 4)


def test_a_partial_run_says_so(show):
    page = show(report_of(partial=True, only=("acme/*.h",)))
    assert page.inner_text("#verdict") == "Passed no findings; partial run of 6 headers"
    assert "Partial run: only acme/*.h." in page.inner_text("#answer")


@pytest.mark.parametrize(
    "report",
    [
        report_of(replace(LEAK, baselined=True)),
        replace(diff_report(), findings=(), unchanged=(LEAK,)),
    ],
    ids=["baseline", "diff"],
)
def test_a_failed_header_shows_its_known_finding(show, report):
    page = show(report)
    assert rules(page) == []
    page.locator("#matrix").get_by_role("button", name="trace.h").click()
    assert rules(page) == [LEAK.rule]


def test_a_header_that_compiles_with_an_error_stands_out(show):
    page = show(report_of(replace(LIBRARY, path="acme/log.h")))
    cells = page.get_by_role("row").filter(has_text="log.h").get_by_role("cell")
    assert cells.all_text_contents() == ["flawed", "flawed", "1"]
    assert (
        len({page.locator(f"#glossary .{s}").evaluate(COLOUR_OF) for s in ("flawed", "clean")}) == 2
    )
    page.click("#glossary summary")
    assert set(page.locator("#glossary dt").all_inner_texts()) == {*Status, "flawed"}
    assert all(page.locator("#glossary dd").all_inner_texts())


def test_an_exact_path_comes_first(show):
    users = tuple(f"acme/user{n}.h" for n in range(80))
    rows = (row("acme/log.h", Status.CLEAN), *(row(path, Status.FAILED) for path in users))
    page = show(report_of(replace(MACRO, affected=users), headers=rows))
    page.fill("#search", "acme/log.h")
    assert (headers(page)[0], page.inner_text("#matrix-count")) == ("acme/log.h", "81")


def test_the_header_that_breaks_most_leads_the_table(show):
    schemas = [replace(ARM_ONLY, path="acme/all.h", subject=f"S{n}", affected=()) for n in range(9)]
    assert headers(show(report_of(*schemas, LEAK)))[0] == LEAK.path


def test_leaks_are_filtered_by_backend(show):
    page = show(report_of(LEAK, MACRO, replace(ARM_ONLY, backend="x86")))
    page.select_option("#backend", "cuda")
    assert (rules(page), sorted(headers(page))) == ([LEAK.rule], ["acme/all.h", "acme/trace.h"])


@pytest.mark.parametrize(
    ("label", "number"), [("lib (rest)", 45), ("(the rest)", 20), ("lib/ops", 900)]
)
def test_a_tile_opens_what_it_counted(show, label, number):
    sizes = {"lib/ops/": 900, "lib/": 45, "": 20}
    rows = tuple(row(f"{f}h{n}.h", Status.CLEAN) for f, size in sizes.items() for n in range(size))
    page = show(report_of(headers=rows))
    page.get_by_role("button", name=f"{label}: {number} clean").click(position={"x": 12, "y": 8})
    assert page.inner_text("#matrix-count") == f"{number} of 965"


def test_a_shared_link_shows_its_header_in_a_narrow_window(show):
    page = show(ACME, width=360, address="#header=acme/trace.h")
    page.set_viewport_size({"width": 360, "height": 500})
    page.reload()
    box = page.locator("#chosen").bounding_box()
    assert -1 <= box["y"] < 500 - box["height"]


def test_the_first_tab_skips_to_the_findings(show):
    page = show(ACME)
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert LEAK.rule in page.inner_text(":focus")


def test_fixed_findings_look_fixed(show):
    page = show(diff_report())
    ink = "node => getComputedStyle(node).color"
    error = page.locator(".severity").first.evaluate(ink)
    page.select_option("#state", "fixed")
    assert page.text_content(".severity") == "fixed"
    assert page.locator(".severity").evaluate(ink) != error


def test_roles_compilers_and_api_changes_are_shown(show):
    gcc = CompilerRow(name="g++ 15", config="nocuda", checked=2, failed=("acme/log.h",))
    page = show(report_of(CHANGE, surface=SURFACE, compilers=(gcc,)))
    assert page.locator(".config b").all_inner_texts() == [
        "nocuda",
        "nocuda with g++ 15",
        "aarch64",
    ]
    before, after = (
        page.locator(f".changes .{side}").bounding_box() for side in ("before", "after")
    )
    assert before["y"] == after["y"] and before["x"] < after["x"]
    page.select_option("#role", "part")
    page.locator("#matrix").get_by_role("button", name="ops-inl.h").click()
    assert "part: only log.h includes it" in page.inner_text("#chosen")


def test_the_summary_counts_the_leaks_that_the_filter_shows(show):
    note = replace(LEAK, subject="other", severity=Severity.NOTE)
    page = show(report_of(LEAK, note, rules=(LEAK.rule,)))
    page.select_option("#backend", "cuda")
    assert len(rules(page)) == 2
    assert "Backend leaks: 2 (cuda 2), breaking 2 headers; 1 is only a note" in page.inner_text(
        "#answer"
    )


def test_a_header_with_a_known_error_has_no_new_one(show):
    known = replace(LIBRARY, path="acme/log.h", baselined=True)
    page = show(report_of(known), address="#header=acme/log.h")
    assert ("no new error" in page.inner_text("#chosen"), rules(page)) == (True, [known.rule])


def test_a_filter_says_when_known_findings_are_hidden(show):
    page = show(report_of(replace(LEAK, baselined=True), MACRO))
    page.select_option("#backend", "cuda")
    assert page.inner_text("#findings").startswith("1 known, hidden")
    page.locator("#findings").get_by_role("button", name="Show").click()
    assert rules(page) == [LEAK.rule]


def test_a_stale_entry_shows_the_severity_that_it_had(show):
    page = show(report_of(stale=as_stale([(LEAK, Severity.ERROR)])), address="#state=stale")
    assert "was: error" in page.inner_text(".finding .tags")


@pytest.mark.parametrize("typed", ["acme/log.h", "<acme/log.h>", '#include "acme/log.h"'])
def test_a_search_lists_the_matching_headers_and_enter_opens_the_first(show, typed):
    page = show(report_of(LEAK))
    page.fill("#search", typed)
    assert page.inner_text("#matches") == "acme/log.h"
    page.keyboard.press("Enter")
    assert page.inner_text("#chosen h3") == "acme/log.h"


def test_back_returns_to_a_folder_between_two_searches(show):
    page = show(ACME)
    page.fill("#search", "h")
    page.get_by_role("button", name="acme/cuda: 1 backend").press("Enter")
    page.fill("#search", "simd")
    go_back(page)
    assert (page.input_value("#search"), headers(page)) == ("h", ["acme/cuda/event.h"])


def test_a_folder_keeps_the_focus_when_the_window_is_resized(show):
    page = show(ACME)
    page.get_by_role("button", name="acme/cuda: 1 backend").focus()
    page.evaluate("dispatchEvent(new Event('resize'))")
    page.keyboard.press("Enter")
    assert headers(page) == ["acme/cuda/event.h"]


def _long_report():
    rows = tuple(row(f"lib/d{n % 3}/h{n:03}.h", Status.CLEAN) for n in range(200))
    return report_of(*many(LEAK, 60), MACRO, headers=rows)


def test_back_returns_to_the_same_place_in_a_long_list(show):
    page = show(_long_report())
    for _ in range(2):
        page.click("#more-headers")
    chosen = page.locator("#matrix tbody button").nth(150)
    chosen.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    chosen.click()
    go_back(page)
    assert (len(headers(page)), page.evaluate("scrollY")) == (180, top)


@pytest.mark.parametrize(("control", "value"), [("role", "entry-point"), ("status", "failed")])
def test_role_and_status_filter_the_findings(show, control, value):
    page = show(report_of(LEAK, MACRO, surface=SURFACE[:1]))
    page.select_option(f"#{control}", value)
    assert rules(page) == [LEAK.rule]


def test_a_chosen_header_counts_its_findings_among_all(show):
    assert (
        show(ACME, address="#header=acme/log.h&search=log").inner_text("#findings-count")
        == "1 of 4"
    )


def test_the_folder_menu_opens_on_enter(show):
    page = show(_long_report(), address="#folder=lib/")
    page.get_by_label("Subfolder").focus()
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    assert page.inner_text("#matrix-count") == "200"
    page.keyboard.press("Enter")
    assert headers(page)[0].startswith("lib/d1/")


def test_a_filter_brings_its_results_into_view(show):
    page = show(_long_report())
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.select_option("#severity", "error")
    assert 0 < page.locator(".finding").first.bounding_box()["y"] < 500


def test_a_link_to_an_unknown_header_says_so(show):
    assert "not in this report" in show(ACME, address="#header=acme/none.h").inner_text("#chosen")


def test_the_summary_of_a_diff_starts_with_the_api(show):
    report = replace(diff_report(), findings=(CHANGE,), rules=(CHANGE.rule,))
    assert show(report).inner_text("#answer").startswith("API: ")
