"""The build finds the built-in fonts and their licences where each system's packages put them."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "src/text/fonts.cmake"
SANS, MONO = ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf"], ["DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf"]
INTER_4 = ["InterVariable.ttf", "InterVariable-Italic.ttf"]

# The fonts by folder, in the order that they are embedded, and then the two licences.
SYSTEMS = {
    "debian": ({"usr/share/fonts/truetype/dejavu": SANS + MONO,
                "usr/share/fonts/truetype/inter-vf": ["Inter.var.ttf"]},
               ["usr/share/doc/fonts-dejavu-core/copyright", "usr/share/doc/fonts-inter-variable/copyright"]),
    "fedora": ({"usr/share/fonts/dejavu-sans-fonts": SANS, "usr/share/fonts/dejavu-sans-mono-fonts": MONO,
                "usr/share/fonts/rsms-inter-vf-fonts": INTER_4},
               ["usr/share/licenses/dejavu-sans-fonts/LICENSE",
                "usr/share/licenses/rsms-inter-vf-fonts/LICENSE.txt"]),
    "arch": ({"usr/share/fonts/TTF": SANS + MONO, "usr/share/fonts/inter": INTER_4},
             ["usr/share/licenses/ttf-dejavu/LICENSE", "usr/share/licenses/inter-font/LICENSE.txt"]),
    "homebrew": ({"Users/me/Library/Fonts": SANS + MONO + INTER_4},
                 ["opt/homebrew/Caskroom/font-dejavu/2.37/dejavu-fonts-ttf-2.37/LICENSE",
                  "opt/homebrew/Caskroom/font-inter/4.1/LICENSE.txt"]),
}


def search(root, files, *options):
    for name in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / "search.cmake").write_text(f"""cmake_minimum_required(VERSION 3.20)
        function(anim_embed target symbol file)
          message(STATUS "${{file}}")
        endfunction()
        function(set_source_files_properties)
        endfunction()
        set(ENV{{HOME}} /Users/me)
        include("{SCRIPT}")
        message(STATUS "${{ANIM_FONT_LICENSE}}")
        message(STATUS "${{ANIM_INTER_LICENSE}}")""")
    result = subprocess.run(["cmake", f"-DANIM_FONT_ROOT={root}", *options, "-P", root / "search.cmake"],
                            capture_output=True, text=True, check=False)
    return [line.removeprefix(f"-- {root}/") for line in result.stdout.splitlines()], result


def files_of(system):
    fonts, licences = SYSTEMS[system]
    return [f"{folder}/{name}" for folder, names in fonts.items() for name in names] + licences


@pytest.mark.parametrize("system", SYSTEMS)
def test_fonts_and_licences_are_found(system, tmp_path):
    found, result = search(tmp_path, files_of(system))
    assert (found, result.returncode) == (files_of(system), 0), result.stderr


def test_a_named_folder_comes_first(tmp_path):
    found, _ = search(tmp_path, [*files_of("debian"), "my fonts/InterVariable.ttf"],
                      f"-DANIM_FONT_DIR={tmp_path}/my fonts")
    assert found[:5] == [*files_of("debian")[:4], "my fonts/InterVariable.ttf"]


@pytest.mark.parametrize("name, package", [("DejaVuSansMono.ttf", "dejavu-sans-mono-fonts"),
                                           ("InterVariable.ttf", "fonts-inter-variable")])
def test_a_missing_font_is_named_with_its_packages(name, package, tmp_path):
    _, result = search(tmp_path, [file for file in files_of("fedora") if not file.endswith(name)])
    assert result.returncode != 0
    assert name in result.stderr and package in result.stderr and "-DANIM_FONT_DIR" in result.stderr
