"""What an install on another day or another machine depends on."""

import ast
import io
import shutil
import sys
import tomllib
from importlib.metadata import packages_distributions, version
from pathlib import Path

import av
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from yt_assets import settings
from yt_assets.containers import open_container
from yt_assets.doctor.programs import check_ffmpeg
from yt_assets.errors import YtError
from yt_assets.media import programs
from yt_assets_tests.conftest import cli, need, not_on_windows

ROOT = Path(__file__).parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
GROUPS = [PYPROJECT["project"]["dependencies"], *PYPROJECT["project"]["optional-dependencies"].values()]
REQUIREMENTS = [Requirement(line) for group in GROUPS for line in group]
PACKAGES = {"yt_assets", "mcp_bridge"}


def imported_modules():
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_every_imported_package_is_declared():
    declared, providers = {canonicalize_name(each.name) for each in REQUIREMENTS}, packages_distributions()
    foreign = {module.partition(".")[0] for module in imported_modules()} - sys.stdlib_module_names - PACKAGES
    assert "duckdb" in foreign
    assert not {name for name in foreign if not declared & set(map(canonicalize_name, providers.get(name, [name])))}


def test_only_yt_dlp_lacks_a_floor_or_a_ceiling():
    bounded = ({">=", "<"}, {"=="})
    assert [each.name for each in REQUIREMENTS if {bound.operator for bound in each.specifier} not in bounded] == [
        "yt-dlp"
    ]


def test_version():
    assert cli("--version").stdout == f"yt-ai {version('yt-assets')}\n"


def test_a_recording_with_tags_in_an_old_encoding_opens():
    with av.open(file := io.BytesIO(), "w", format="wav") as output:
        output.metadata["title"] = "TITLE!"
        stream, silence = output.add_stream("pcm_s16le", 8000), av.AudioFrame("s16", "stereo", 800)
        silence.sample_rate = 8000
        output.mux(stream.encode(silence))
    assert b"TITLE!" in file.getvalue()
    with open_container(io.BytesIO(file.getvalue().replace(b"TITLE!", "빵굽기".encode("cp949")))) as container:
        assert sum(frame.samples for frame in container.decode(audio=0)) == 800


@not_on_windows("a script cannot be a program there")
def test_an_ffmpeg_without_libass_is_named_and_homebrews_full_one_is_found(tmp_path, monkeypatch):
    need("ffmpeg")
    full = Path(shutil.which("ffmpeg"))
    (plain := tmp_path / "ffmpeg").write_text(
        f"#!{sys.executable}\nimport subprocess, sys\n"
        f"command = [{str(full)!r}, *(word.replace(']ass=', ']absent=') for word in sys.argv[1:])]\n"
        "done = subprocess.run(command, stdout=subprocess.PIPE)\n"
        "sys.stdout.buffer.write(done.stdout.replace(b' ass ', b' '))\nsys.exit(done.returncode)"
    )
    plain.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs, "_PREFERRED_FOLDERS", [])
    with pytest.raises(YtError, match="without libass"):
        check_ffmpeg(settings.load())
    monkeypatch.setattr(programs, "_PREFERRED_FOLDERS", [str(full.parent)])
    assert check_ffmpeg(settings.load()) == f"{full} draws text"
