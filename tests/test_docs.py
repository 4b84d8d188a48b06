import re
import shlex

import pytest

import pgmstudio as pgm
from pgmstudio import cli
from pgmstudio.formats.native.records import SavedFile
from scripts import translate
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    """Each link within the project, as a path and an anchor."""
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_code_and_commands_run_in_order(page, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in re.findall(r"```(\w*)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(code, names)
        for command in re.findall(r"^pgmstudio (.*)", code, re.MULTILINE):
            assert cli.main(shlex.split(command, comments=True)) == 0, command


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_and_picture_is_linked():
    linked = {target for page in PAGES for target, _anchor in links(page)}
    assert {*PAGES[1:], *(ROOT / "docs" / "images").iterdir()} <= linked


@each_page
def test_controls_are_named_as_in_the_window(page):
    """Bold type is for controls and keys. The catalogue lists all of the window's words."""
    messages = translate.read(translate.TRANSLATED[0])
    labels = {translate.forms(each.id)[0].replace("&", "").rstrip("… ▾") for each in messages}
    bold = re.findall(r"\*\*([A-Z].+?)\*\*", " ".join(page.read_text("utf-8").split()))
    named = {name.rstrip("…") for path in bold for name in path.split(" > ")}
    assert not {name for name in named - labels if not re.fullmatch(r"F\d", name)}


def test_every_public_name_is_documented():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert set(pgm.__all__) <= set(re.findall(r"(?:(?<=pgm\.)|(?<=`))\w+", text))


def test_every_part_of_the_native_file_is_documented():
    text = (ROOT / "docs" / "topics" / "formats.md").read_text("utf-8")
    assert set(SavedFile.__struct_fields__) <= set(re.findall(r"`(\w+)`", text))
