"""Every visible string can be translated, and is."""

import ast
import os
import plistlib
import re
import string
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest

import pgmstudio as pgm
from pgmstudio import i18n
from pgmstudio.formats.examples import bundled_files, example_to_show
from pgmstudio.formats.typed.arrays import read_array
from pgmstudio.formats.typed.names import read_states, read_variables
from pgmstudio.formats.wording import NAME, PROSE, reworded, translated, words
from pgmstudio.model.following import matching
from scripts import translate
from scripts.translate import calls, forms, is_literal, sources

RUN_THE_SCRIPT = "Run python scripts/translate.py, and translate what it lists."
VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
each_language = pytest.mark.parametrize("code", translate.TRANSLATED)
read = cache(translate.read)


@pytest.fixture(autouse=True)
def back_to_english():
    yield
    i18n.use_language("en")


@cache
def imported_by(tree):
    names = {node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    paths = {name.replace(".", "/") + ".py" for name in names}
    return [sources()[path] for path in paths & sources().keys()]


@cache
def sees_marked_text(tree):
    users = [each for each in sources().values() if tree in imported_by(each)]
    trees = [tree, *imported_by(tree), *users]
    return any(function == "N_" for each in trees for function, _texts in calls(each))


def untranslatable(tree):
    """Besides a literal, `_` may take a plain reference where `N_` marks text within reach."""
    return [
        argument.lineno
        for function, arguments in calls(tree)
        for argument in arguments
        if not is_literal(argument)
        and not (
            function == "_"
            and isinstance(argument, ast.Name | ast.Attribute | ast.Subscript)
            and sees_marked_text(tree)
        )
    ]


def frozen(node):
    """Lines that translate as the module is imported, and so cannot follow a switch."""
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        return frozen(node.args)
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "ngettext", "pgettext"):
        return [node.lineno]
    return [line for child in ast.iter_child_nodes(node) for line in frozen(child)]


@pytest.mark.parametrize(
    "source",
    [
        '_(f"{n} nodes")',
        '_("{} nodes".format(n))',
        '_("Delete " + name)',
        "_(unmarked)",
        'ngettext("a node", f"{n} nodes", n)',
        'pgettext("noun", word)',
        "N_(name)",
    ],
)
def test_built_text_is_caught(source):
    assert untranslatable(ast.parse(source)) == [1]


def test_every_message_is_literal_or_marked():
    assert not {path: lines for path, tree in sources().items() if (lines := untranslatable(tree))}


def test_only_the_command_line_translates_at_import():
    assert frozen(ast.parse('A = _("a")\ndef f(b=_("b")):\n    return _("c")')) == [1, 2]
    switchable = {path: tree for path, tree in sources().items() if "/cli" not in path}
    assert not {path: lines for path, tree in switchable.items() if (lines := frozen(tree))}


@each_language
def test_every_message_is_translated(code):
    def keys(messages):
        return {(each.context, *forms(each.id)) for each in messages if each.id}

    done = keys(read(code)) - keys(translate.unfinished(read(code)))
    assert keys(translate.wanted(code)) == done, RUN_THE_SCRIPT


@each_language
def test_the_compiled_catalogue_is_up_to_date(code):
    path = translate.po_path(code).with_suffix(".mo")
    assert path.read_bytes() == translate.compiled(read(code)), RUN_THE_SCRIPT


@each_language
def test_labels_that_key_one_dict_stay_different(code):
    """Forms are dicts by label, so two labels translated alike would lose a row."""
    known = i18n.catalogue(code)
    for path, tree in sources().items():
        for node in (node for node in ast.walk(tree) if isinstance(node, ast.Dict)):
            marked = (texts for key in node.keys if key for _function, texts in calls(key))
            labels = {texts[0].value for texts in marked if is_literal(texts[0])}
            assert len(set(map(known.gettext, labels))) == len(labels), (path, labels)


def slots(text):
    """The placeholders with their formats, and the menu key."""
    try:
        fields = {part[1:] for part in string.Formatter().parse(text) if part[1] is not None}
    except ValueError:
        fields = {"unpaired brace"}
    return fields, re.findall(r"&(\w)", text.upper())


@each_language
def test_translations_keep_their_placeholders_and_menu_keys(code):
    assert slots("{count:,} &rows") not in (slots("{count} 行(&R)"), slots("{count:,} 行"))
    messages = (each for each in read(code) if each.id)
    assert not [
        (each.id, text)
        for each in messages
        for text in forms(each.string)
        if text and slots(text) != slots(forms(each.id)[-1])
    ]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh_CN"),
        ({"LANG": "zh_SG"}, "zh_CN"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_GB", "LANGUAGE": "de:zh_CN:en"}, "zh_CN"),
        ({"LANG": "zh_CN", "LANGUAGE": "en:zh_CN"}, "en"),
    ],
)
def test_the_environment_chooses_the_language(monkeypatch, variables, expected):
    for name in VARIABLES:
        monkeypatch.setenv(name, variables.get(name, ""))
    assert i18n.system_language() == expected


def test_macos_and_windows_are_asked_when_no_variable_is_set(monkeypatch, tmp_path):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(i18n.Path, "home", lambda: tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert i18n.system_language() == "en"
    stored = tmp_path / "Library/Preferences/.GlobalPreferences.plist"
    stored.parent.mkdir(parents=True)
    stored.write_bytes(plistlib.dumps({"AppleLanguages": ["zh-Hans-CN", "en-GB"]}))
    assert i18n.system_language() == "zh_CN"

    class Windows:
        class kernel32:
            def GetUserDefaultUILanguage():
                return 0x0804

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(i18n.ctypes, "windll", Windows, raising=False)
    assert i18n.system_language() == "zh_CN"


def test_the_command_line_follows_the_system():
    def run(*arguments):
        command = [sys.executable, "-m", "pgmstudio", *arguments]
        chinese = os.environ | {"LANGUAGE": "zh_CN", "PYTHONUTF8": "1"}
        done = subprocess.run(command, env=chinese, capture_output=True, encoding="utf-8")
        return done.stdout + done.stderr

    assert "没有名为“Q”的变量" in run("query", "asia", "-e", "Q=yes")
    assert all(text in run("query", "--help") for text in ("用法", "显示此帮助", "输出 JSON"))


@pytest.mark.parametrize("name", bundled_files())
def test_a_bundled_document_changes_its_words_and_nothing_else(name):
    def parts(document):
        variables = [(v.name, v.states) for v in document.variables.values()]
        tables = [(f.id, f.ids) for f in document.all_tables.factors]
        return variables, tables, document.findings, document.positions, document.template

    english = pgm.example(name)
    i18n.use_language("zh_CN")
    chinese = pgm.example(name)
    assert parts(chinese) == parts(english)


@pytest.mark.parametrize("name", [*bundled_files(), "denoising"])
def test_the_window_gets_chinese_names_which_lead_back_to_the_english(name):
    english = example_to_show(name)
    i18n.use_language("zh_CN")
    chinese = example_to_show(name)
    assert not [each for each in words(chinese) if re.fullmatch(r"[A-Za-z ,.]{3,}|no", each[1])]
    if chinese.data:
        codes = [matching(each.data, each).coded().codes.tolist() for each in (chinese, english)]
        assert codes[0] == codes[1]
    back = dict(zip(words(chinese), words(english), strict=True))
    assert words(reworded(chinese, lambda *said: back.get(said, said)[1])) == words(english)


def test_the_users_own_data_are_read_as_the_translated_states(tmp_path):
    (path := tmp_path / "cases.csv").write_text("Smoke,lung\nYES,no\nno,no\n")
    document = replace(pgm.example("asia"), data=pgm.read_data(path))
    i18n.use_language("zh_CN")
    chinese = translated(document, [PROSE, NAME])
    data = matching(chinese.data, chinese).coded()
    assert [variable.name for variable in data.variables] == ["吸烟", "肺癌"]
    assert data.codes.tolist() == [[0, 1], [1, 1]]


def test_the_marks_of_a_chinese_input_method_part_lists():
    model = pgm.example("asia").model
    assert read_states(model, "smoke＝yes，xray = no；tub=no") == {"smoke": 0, "xray": 1, "tub": 1}
    assert [v.name for v in read_variables(model, "smoke；xray、tub")] == ["smoke", "xray", "tub"]
    assert read_array("【1，2】；【3，4】").tolist() == [[1, 2], [3, 4]]
