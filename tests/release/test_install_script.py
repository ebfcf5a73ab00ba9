import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from scripts import install
from scripts.install import System

ROOT = Path(__file__).parents[2]
LINUX = System((3, 11), "linux", "x86_64", (2, 36))
MAC = System((3, 14), "darwin", "arm64", (14, 0))
MACOS_13 = System((3, 13), "darwin", "arm64", (13, 6))
WINDOWS = System((3, 12), "win32", "amd64", ())


@pytest.mark.parametrize(
    "system", [LINUX, LINUX._replace(processor="aarch64", release=(2, 28)), MAC, MACOS_13, WINDOWS]
)
def test_a_system_with_wheels_is_accepted(system):
    assert install.refusal(system) is None


def test_the_system_that_runs_these_tests_is_accepted():
    assert install.refusal(install.this_system()) is None


@pytest.mark.parametrize(
    ("system", "said"),
    [
        (LINUX._replace(python=(3, 10)), "3.11 to 3.14, and this is 3.10"),
        (WINDOWS._replace(python=(3, 15)), "3.11 to 3.14, and this is 3.15"),
        (MACOS_13._replace(python=(3, 14)), "3.11 to 3.13, and this is 3.14"),
        (MAC._replace(processor="x86_64"), "Apple silicon"),
        (MAC._replace(release=(12, 7)), "macOS 13"),
        (WINDOWS._replace(processor="arm64"), "64-bit Python for Intel and AMD"),
        (LINUX._replace(release=(2, 17)), "glibc 2.28"),
        (LINUX._replace(release=()), "glibc 2.28"),
        (LINUX._replace(processor="armv7l"), "64-bit Linux"),
    ],
)
def test_any_other_system_gets_a_sentence_before_anything_is_made(system, said, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["install.py"])
    monkeypatch.setattr(install, "this_system", lambda: system)
    monkeypatch.setattr(install, "install", lambda *_, **__: pytest.fail("the install began"))
    with pytest.raises(SystemExit, match=said):
        install.main()


def test_the_script_the_package_and_the_pins_agree():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"] == f">=3.{install.OLDEST_PYTHON[1]},<3.{install.NEWEST_PYTHON[1] + 1}"
    pinned = [pin.split("==")[0] for pin in install.pinned_libraries(LINUX)]
    assert pinned == [dependency.split(">=")[0] for dependency in project["dependencies"]]


@pytest.fixture
def torch_asked_for(monkeypatch):
    """Installs with commands that do nothing. Returns each one's tool and what it asked of torch."""

    def run_install(system, *, gpu=False, failing=()):
        asked = []

        def run(command, **_):
            words = [word for word in command if word.startswith(("torch=", "--torch-backend", "cpu"))]
            if words:
                asked.append(" ".join([command[2], *words]))
            return subprocess.CompletedProcess(command, any(word.endswith(failing) for word in words))

        monkeypatch.setattr(subprocess, "run", run)
        monkeypatch.setattr(install.venv, "create", lambda *_, **__: None)
        install.install(system, gpu=gpu)
        return asked

    return run_install


[TORCH] = [pin for pin in install.pinned_libraries(LINUX) if pin.startswith("torch==")]


def test_linux_takes_a_cpu_build_that_pip_already_has_without_asking_elsewhere(torch_asked_for):
    assert torch_asked_for(LINUX) == [f"pip {TORCH}+cpu", f"pip {TORCH}"]


def test_linux_otherwise_takes_the_cpu_build_through_uv(torch_asked_for):
    asked = torch_asked_for(LINUX, failing=("+cpu",))
    assert asked == [f"pip {TORCH}+cpu", f"uv --torch-backend cpu {TORCH}", f"pip {TORCH}"]


def test_the_large_build_is_never_fetched_unasked(torch_asked_for):
    with pytest.raises(SystemExit, match="GPU=1"):
        torch_asked_for(LINUX, failing=("cpu",))


def test_a_gpu_and_other_systems_take_the_usual_build(torch_asked_for):
    assert torch_asked_for(LINUX, gpu=True) == [f"pip {TORCH.replace('==', '===')}"]
    assert torch_asked_for(MAC) == torch_asked_for(WINDOWS) == [f"pip {TORCH}"]
    assert torch_asked_for(MACOS_13) == []
