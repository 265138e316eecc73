"""The manual stays short, its links lead somewhere, and its commands are the program's."""

import itertools
import re
import shlex

import pytest

from anyply.engine import main
from support import ROOT

MANUAL = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
MANUAL.remove(ROOT / "docs/architecture.md")  # which is for contributors
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "evaluators/shipped/README.md"]


def manual_text():
    return "\n".join(page.read_text("utf-8") for page in MANUAL)


def commands_of(page):
    """The arguments of each `anyply` in the page's shell blocks."""
    for kind, block in re.findall(r"```(sh|console)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        for line in block.replace("\\\n", "").splitlines():
            if kind == "sh" or line.startswith("$ "):
                words = shlex.split(line.removeprefix("$ "), comments=True)
                for _, group in itertools.groupby(words, lambda word: word == "|"):
                    program, *arguments = group
                    if program == "anyply":
                        yield arguments


def answer_to(arguments, capsys):
    """What the parsers print as they exit."""
    with pytest.raises(SystemExit):
        main(arguments)
    return capsys.readouterr()


def test_a_newcomer_can_finish_the_manual():
    assert 1 < len(MANUAL) <= 20
    assert len(manual_text().split()) <= 28_000


def test_the_readme_leads_to_every_page_of_the_manual():
    linked = re.findall(r"\]\((docs/[\w-]+\.md)", (ROOT / "README.md").read_text("utf-8"))
    assert {ROOT / name for name in ["README.md", *linked]} >= set(MANUAL)


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / (file or page.name)
            if not target.exists():
                broken.append((page.name, file))
            elif anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                if anchor not in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]:
                    broken.append((page.name, file, anchor))
    assert not broken


def test_every_command_is_parsed(capsys):
    """An unknown flag keeps a command from running, and must be the only thing wrong with it."""
    commands = [arguments for page in PAGES for arguments in commands_of(page)]
    assert len(commands) > 50
    for arguments in commands:
        error = answer_to([*arguments, "--unknown"], capsys).err
        if {"--help", "--version"} & set(arguments):
            assert error == "", arguments
        else:
            assert error.endswith("unrecognized arguments: --unknown\n"), arguments


def test_every_subcommand_and_flag_is_in_the_manual(capsys):
    manual, pending, missing = manual_text(), [[]], []
    for words in pending:
        text = answer_to([*words, "--help"], capsys).out
        usage = text.partition("\n\n")[0]
        names = [" ".join(["anyply", *words]), *re.findall(r"--[a-z-]+", usage)]
        missing += [name for name in names if not re.search(rf"{name}(?![\w-])", manual)]
        if not words:
            listing = text.partition("\nsubcommands")[2].partition("\n\n")[0]
            pending += [[name] for name in re.findall(r"(?m)^  (\w+) ", listing)]
        elif "KIND" in usage:
            pending += [[*words, kind] for kind in re.findall(r"(?m)^    (\w+)\s", text)]
    assert ["train", "matchbox"] in pending and not missing
