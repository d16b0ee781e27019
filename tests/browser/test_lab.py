"""The live widgets, in a JupyterLab that the test starts on this machine."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

import sumbook
from sumbook.choices import DEFAULT_MODEL
from sumbook.display.site.address import Address
from sumbook.display.site.downloads import standalone
from sumbook.paths import BOOK

PATIENCE = 180_000  # milliseconds, in which a kernel must start and import the library
STORY = "Police in Lagos arrested 12 people on Monday after a protest against fuel prices."
CELL = """
from sumbook.experiments.chapter.parameters import DEFAULTS
from sumbook.display.chapter.session import start
from sumbook.display.widgets import playground

playground(start("{}", dict(DEFAULTS)))
"""
NO_NEWS = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The server's description of itself. It has settings of its own, and listens on loopback."""
    home = tmp_path_factory.mktemp("lab")
    for plugin, values in NO_NEWS.items():
        file = home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    folders = {f"JUPYTER_{name}_DIR": str(home / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    folders["JUPYTERLAB_SETTINGS_DIR"] = str(home / "settings")
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--ServerApp.port=0", "--LabApp.extension_manager=readonly"]
    with subprocess.Popen(command, cwd=home, env=os.environ | folders) as server:
        try:
            while not list(home.glob("RUNTIME/jpserver-*-open.html")):
                assert server.poll() is None, "JupyterLab did not start. It is the extra `lab`."
                time.sleep(0.2)
            yield json.loads(next(home.glob("RUNTIME/jpserver-*.json")).read_bytes())
        finally:
            server.terminate()


@pytest.fixture
def form(lab, browser):
    """Runs a chapter's form in a notebook, and gives the cell's output."""
    page = browser.new_page(viewport={"width": 1440, "height": 1400})
    page.set_default_timeout(PATIENCE)

    def run(chapter):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL.format(chapter))])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, f"{lab['root_dir']}/{chapter}.ipynb")
        page.goto(f"{lab['url']}lab/tree/{chapter}.ipynb?reset&token={lab['token']}")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-CodeCell .cm-content").press("Control+Enter")
        output = page.locator(".jp-OutputArea .widget-vbox").first
        output.get_by_role("textbox").wait_for()
        return output

    yield run
    page.close()


def shows(form, *texts):
    for text in texts:
        expect(form.locator(".sumbook-results")).to_contain_text(text, timeout=PATIENCE)


def test_two_summarizers_answer_side_by_side_with_their_attention(form):
    form = form("rush2015")
    expect(form.get_by_label("model", exact=True)).to_have_value("the book's rush2015")
    form.get_by_label("beside it").select_option(f"the book's {DEFAULT_MODEL}")
    form.get_by_role("textbox").fill(STORY)
    models = ["rush2015", DEFAULT_MODEL]
    shows(form, *(sumbook.summarize([STORY], model)[0] for model in models))
    left, right = (each.bounding_box() for each in form.get_by_text("attended most to").all())
    assert left["x"] + left["width"] <= right["x"]

    form.get_by_text("Settings", exact=True).click()
    form.get_by_label("tokens").check()
    shows(form, *(sumbook.summarize([STORY], model, tokens=True)[0] for model in models))
    form.get_by_role("textbox").fill("Дождь закрыл порт.")
    shows(form, "knows too few")


def test_the_classifier_shows_the_saliency_of_a_typed_review(form):
    form, review = form("denil2014"), "A superb film. It cost $5, or $6. The music is awful."
    form.get_by_role("textbox").fill(review)
    found = sumbook.explain(review)
    shows(form, found["label"].capitalize(), "against", "It cost $5, or $6.")
    shows(form, *(f"{sentence['score']:.2f}" for sentence in found["sentences"]))


def test_a_downloaded_chapter_opens_on_its_lesson_and_run_all_gives_no_answer_away(lab, browser):
    notebook = standalone(BOOK, "chapters/rush2015.ipynb", Address(), "sumbook.whl")
    nbformat.write(notebook, f"{lab['root_dir']}/lesson.ipynb")
    page = browser.new_page(viewport={"width": 1440, "height": 1400})
    page.set_default_timeout(PATIENCE)
    page.goto(f"{lab['url']}lab/tree/lesson.ipynb?reset&token={lab['token']}")
    page.get_by_text("| Idle").wait_for()
    expect(page.locator("p", has_text="That is our trained ABS.")).to_be_in_viewport()
    expect(page.locator(".cm-content:visible", has_text="import Diagram")).to_have_count(0)

    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click(timeout=20_000)
    page.locator(".jp-CodeCell").last.locator(".jp-OutputArea-child").wait_for(state="attached")

    form = page.locator(".jp-CodeCell", has_text='try_it("rush2015")')
    form.scroll_into_view_if_needed()
    form.get_by_role("textbox", name="text").fill(STORY)
    shows(form, *sumbook.summarize([STORY], "rush2015"))

    solution = page.locator(".jp-CodeCell", has_text="@title Solution 1")
    solution.scroll_into_view_if_needed()
    answer = solution.locator("pre", has_text="man bites dog")
    expect(solution.get_by_text("Show the answer")).to_be_visible()
    expect(answer).to_be_hidden()

    solution.get_by_text("Show the answer").click()
    expect(answer).to_be_visible()
    page.get_by_role("link", name="the batch above").click()
    expect(page.get_by_role("heading", name="One batch, step by step")).to_be_in_viewport()
    page.close()
