"""The report's page, in a browser."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ROOT, npu_command
from test_model import ON_HOST, subtraction

import npu

TWO_LAYERS = ROOT / "test" / "Inputs" / "two-layers.mlir"
PING_PONG = ROOT / "examples" / "pingpong.mlir"

# The middle of each lane of the timeline, in pixels from its top, and where its cycles begin.
LANES = {"load": 75, "matrix": 97, "vector": 119, "store": 141, "control": 163}
SRAM_BOTTOM = 405
LEFT, RIGHT_MARGIN = 136, 8


@pytest.fixture(scope="module")
def browser():
    names = ("chromium-headless-shell", "chromium", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab, which fails the test if it logs anything or asks for more than its own file."""
    tab = browser.new_page(viewport={"width": 1400, "height": 1100}, offline=True)
    messages, requests = [], []
    tab.on("console", lambda message: messages.append(message.text))
    tab.on("pageerror", lambda error: messages.append(error.stack))
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    tab.evaluate("new Promise(requestAnimationFrame)")
    address = tab.url
    tab.close()
    assert messages == []
    assert requests == [address]


@pytest.fixture
def show(page, tmp_path):
    """Opens the page of a model, and returns its report."""

    def show(source, *arguments, **options):
        model = npu.compile(source, *arguments, timing_only=True, **options)
        model.save_page(tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        return model.report

    return show


def get_column(page, title):
    index = page.locator("th").all_inner_texts().index(title)
    return page.locator(f"td:nth-child({index + 1})").all_inner_texts()


def get_visible_cycles(page):
    page.evaluate("new Promise(requestAnimationFrame)")
    ticks = page.locator("#timeline svg > g").first.locator("text").all_text_contents()
    cycles = [int(tick.replace(",", "")) for tick in ticks]
    return min(cycles), max(cycles)


def point_at(page, share, y):
    """Moves the pointer to a share of the timeline's width, and returns the tooltip."""
    box = page.locator("#timeline").bounding_box()
    x = LEFT + share * (box["width"] - LEFT - RIGHT_MARGIN)
    page.mouse.move(box["x"] + x, box["y"] + y)
    return page.locator("#tooltip")


def find_painted(page, share, heights):
    """Returns the names of the heights at which a share of the timeline's width has ink."""
    page.evaluate("new Promise(requestAnimationFrame)")
    canvas = page.locator("canvas")
    x = LEFT + share * (canvas.bounding_box()["width"] - LEFT - RIGHT_MARGIN)
    read = "(canvas, x) => [...canvas.getContext('2d').getImageData(x, 0, 1, canvas.height).data]"
    alphas = canvas.evaluate(read, x)[3::4]
    return {name for name, y in heights.items() if alphas[y]}


def test_table_has_the_report_and_sorts(page, show):
    report = show(TWO_LAYERS, "micro", fuse=False)
    layers = sorted(report["layers"], key=lambda layer: -layer["cycles"])
    assert get_column(page, "Name") == [layer["name"] for layer in layers]
    assert get_column(page, "Cycles") == [f"{layer['cycles']:,}" for layer in layers]
    assert [bound.lower() for bound in get_column(page, "Bound by")] == [
        layer["bound"].replace("_", " ") for layer in layers
    ]
    expect(page.locator("#limits")).to_contain_text(f"{report['cycles']:,} cycles")
    expect(page.locator("#roofline circle")).to_have_count(2)

    page.get_by_role("button", name="Cycles").click()
    assert get_column(page, "Name") == [layer["name"] for layer in reversed(layers)]
    page.get_by_label("Filter by name").fill("CONV_1")
    assert get_column(page, "Name") == ["conv_1"]


def test_groups_join_their_layers(page, show):
    report = show(TWO_LAYERS)
    (group,) = report["groups"]
    names = ", ".join(layer["name"] for layer in report["layers"])
    page.get_by_label("Groups that run together").check()
    assert get_column(page, "Cycles") == [f"{group['cycles']:,}"]
    page.locator("#roofline circle").click()
    expect(page.locator("#explanation")).to_contain_text(f"Group 0: {names}")
    expect(page.locator("tr.chosen")).to_have_count(1)


def test_timeline_zooms(page, show):
    report = show(TWO_LAYERS, "micro", fuse=False)
    whole = get_visible_cycles(page)
    page.locator("tr", has_text="conv_1").click()
    expect(page.locator("#explanation")).to_contain_text("conv_1 holds up the run")
    assert get_visible_cycles(page)[0] > 0.8 * report["groups"][-1]["start_cycle"]

    page.get_by_role("button", name="Whole run").click()
    assert get_visible_cycles(page) == whole
    point_at(page, 0.5, LANES["matrix"])
    page.mouse.wheel(0, -1000)
    expect(page.locator("#timeline .tick text").first).not_to_have_text("0")
    first, last = get_visible_cycles(page)
    assert 0.3 * report["cycles"] < first < last < 0.7 * report["cycles"]


def test_shows_the_overlap_of_a_program_written_by_hand(page, show, tmp_path):
    report = show(PING_PONG)
    npu.compile(PING_PONG).save_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    first = next(event["args"] for event in events if event.get("cat") == "vector")
    share = (first["start"] + first["end"]) / 2 / report["cycles"]

    # The second tile loads while the first is computed, from the first slot.
    painted = find_painted(page, share, {**LANES, "sram": SRAM_BOTTOM - 10})
    assert painted - {"control"} == {"load", "vector", "sram"}
    expect(point_at(page, share, LANES["load"])).to_contain_text("32 KiB at")
    expect(point_at(page, share, LANES["vector"])).to_contain_text(f"Cycles {first['start']:,} to")
    expect(point_at(page, share, SRAM_BOTTOM - 10)).to_contain_text("32 KiB at address 0; 64 KiB")


@pytest.mark.parametrize(
    ("literal", "name"),
    [
        ("</script><img src=x onerror=alert(1)>",) * 2,
        ("<!--<script>{{data}}&amp;",) * 2,
        ("\\22'\\\\`${x}", "\"'\\`${x}"),
        ("слой 層 🧮\\E2\\80\\A8", "слой 層 🧮\u2028"),
        ("a\\FFb", "a\ufffdb"),
    ],
    ids=["element", "comment", "quotes", "unicode", "invalid"],
)
def test_names_stay_text(page, show, literal, name):
    show(subtraction("64x64xf32").replace("difference", literal))
    row = page.locator("tbody tr").filter(has=page.get_by_title(name, exact=True)).first
    row.click()
    assert page.locator("#explanation strong").text_content() == name
    page.get_by_role("button", name="Whole run").click()
    assert point_at(page, 0.1, LANES["load"]).locator("div").first.text_content() == name
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)


def test_command_writes_a_page_beside_json(page, tmp_path):
    model = tmp_path / "<b>&.mlir"
    model.write_text(ON_HOST)
    paths = [tmp_path / "page.HTML", tmp_path / "report.json"]
    assert npu_command("run", model, *(f"--report={path}" for path in paths)).returncode == 0
    (layer,) = json.loads(paths[1].read_text())["layers"]
    page.goto(paths[0].as_uri())
    assert page.title() == "<b>&.mlir on edge"
    assert get_column(page, "Bound by") == ["host"]
    page.locator("tbody tr").click()
    expect(page.locator("#explanation")).to_contain_text(f"On the host: {layer['host_reason']}")
    expect(point_at(page, 0.5, LANES["control"])).to_contain_text("Host op")


def test_model_without_commands(page, show):
    show("func.func @main() { return }")
    expect(page.locator("#explanation")).to_contain_text("It has no commands")
    assert not re.search("NaN|undefined|Infinity", page.locator("body").inner_text())


def test_long_run_makes_a_small_page(page, show, tmp_path):
    steps = 66_000
    source = PING_PONG.read_text().replace("64x1024", f"{8 * steps}x1024")
    report = show(source.replace("%steps = arith.constant 8", f"%steps = arith.constant {steps}"))
    assert report["descriptors"] == 2 * steps
    assert (tmp_path / "page.html").stat().st_size < 8e6
    expect(page.locator("#coarse")).to_be_visible()
    expect(point_at(page, 0.5, LANES["load"])).to_contain_text(re.compile(r"\d+ commands"))
    expect(point_at(page, 0.5, SRAM_BOTTOM - 10)).to_contain_text(re.compile(r"About \d+ KiB of"))


def test_notebook_gets_an_isolated_frame(page, tmp_path):
    model = npu.compile(subtraction("4xf32").replace("difference", "\\22></iframe><img>"))
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8>{model._repr_html_() * 2}", encoding="utf-8")
    page.goto(notebook.as_uri())
    assert page.locator("body > *").count() == 2
    for frame in page.main_frame.child_frames:
        expect(frame.locator("tbody")).to_contain_text('"></iframe><img>')
        assert frame.evaluate("origin") == "null"


def test_notebook_is_told_why_there_is_no_page():
    model = npu.compile(subtraction("?x?xf32"))
    assert "give input_shapes" in model._repr_html_()
