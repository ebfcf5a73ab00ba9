"""Installs kcdash with its tested libraries into `.venv`: `python scripts/install.py [--gpu]`.

It needs only the standard library, and runs on Python 3.7 so that it can say when Python is too old.
"""

from __future__ import annotations

import argparse
import platform
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
# The pinned releases of these have no wheel for macOS 13, where pip takes the last that have one.
UNPINNED_ON_MACOS_13 = ("onnxruntime==", "torch==")


class System(NamedTuple):
    python: tuple[int, ...]
    name: str  # "linux", "darwin" or "win32"
    processor: str  # the one that this Python was built for
    release: tuple[int, ...]  # of macOS, or of glibc on Linux; empty elsewhere

    @property
    def is_macos_13(self) -> bool:
        return self.name == "darwin" and self.release[0] == 13


def this_system() -> System:
    # Windows reports the real processor even to an emulated Python.
    processor = sysconfig.get_platform().split("-")[-1] if sys.platform == "win32" else platform.machine()
    library, version = platform.libc_ver()
    release = version if library == "glibc" else platform.mac_ver()[0]
    numbers = tuple(int(number) for number in release.split(".")[:2] if number)
    return System(sys.version_info[:2], sys.platform, processor, numbers)


def refusal(system: System) -> str | None:
    """Why the libraries have no wheels for this system, or None if they have."""
    newest = (3, 13) if system.is_macos_13 else NEWEST_PYTHON
    if system.name == "darwin" and system.processor != "arm64":
        return "On a Mac, kcdash needs Apple silicon and a Python built for it: PyTorch has dropped Intel."
    if system.name == "darwin" and system.release < (13,):
        return "kcdash needs macOS 13 or newer."
    if system.name == "win32" and system.processor != "amd64":
        return "On Windows, kcdash needs the 64-bit Python for Intel and AMD processors."
    if system.name not in ("darwin", "win32") and (
        system.processor not in ("x86_64", "aarch64") or system.release < (2, 28)
    ):
        return "kcdash needs macOS, Windows, or 64-bit Linux with glibc 2.28 or newer, such as Ubuntu 20.04."
    if not OLDEST_PYTHON <= system.python <= newest:
        oldest, last, found = (".".join(map(str, one)) for one in (OLDEST_PYTHON, newest, system.python))
        return (
            f"On this system kcdash needs Python {oldest} to {last}, and this is {found}. "
            f"Choose another, as in `make run PYTHON=python{last}`."
        )
    return None


def pinned_libraries(system: System) -> list[str]:
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = [line for line in lines if line and not line.startswith("#")]
    return [pin for pin in pins if not (system.is_macos_13 and pin.startswith(UNPINNED_ON_MACOS_13))]


def install_cpu_torch(python: Path, pin: str) -> None:
    """Take PyTorch's CPU build from pip's own sources if they have it, and otherwise through uv."""
    pip = [str(python), "-m", "pip", "install"]
    if subprocess.run([*pip, "--no-deps", f"{pin}+cpu"], stderr=subprocess.DEVNULL).returncode == 0:
        return
    subprocess.run([*pip, "uv>=0.7"], check=True)
    uv = [str(python), "-m", "uv", "pip", "install", "--python", str(python)]
    if subprocess.run([*uv, "--no-deps", "--torch-backend", "cpu", pin]).returncode:
        sys.exit(
            "PyTorch's CPU build could not be downloaded from its makers. Check the connection, or use "
            "`make run GPU=1`, whose build comes from pip's usual source and is about 3 GB larger."
        )


def install(system: System, *, gpu: bool) -> None:
    python = ROOT / ".venv" / ("Scripts/python.exe" if system.name == "win32" else "bin/python")
    if not any(python.parent.glob("pip*")):
        venv.create(ROOT / ".venv", with_pip=True, symlinks=system.name != "win32")
    pins = pinned_libraries(system)
    if system.name == "linux":  # elsewhere the usual build has no CUDA libraries
        [torch] = [pin for pin in pins if pin.startswith("torch==")]
        if gpu:
            pins[pins.index(torch)] = torch.replace("==", "===")  # which an installed +cpu does not satisfy
        else:
            print("Installing PyTorch's CPU build. For an NVIDIA card, use `make run GPU=1`.", flush=True)
            install_cpu_torch(python, torch)
    print("Installing kcdash and its libraries. The first time, this takes a few minutes.", flush=True)
    subprocess.run([str(python), "-m", "pip", "install", *pins, "--editable", str(ROOT)], check=True)
    print("Compiling the code for maps and scores. The first time, this takes a minute.", flush=True)
    subprocess.run(
        [str(python), "-m", "kcdash.warm_up"]
    )  # if it fails, the first use tries again and says why


def main() -> None:
    parser = argparse.ArgumentParser(description="Install kcdash into .venv.")
    parser.add_argument("--gpu", action="store_true", help="on Linux, take PyTorch's build for NVIDIA cards")
    gpu = parser.parse_args().gpu
    system = this_system()
    reason = refusal(system)
    if reason:
        sys.exit(reason)
    try:
        install(system, gpu=gpu)
    except subprocess.CalledProcessError:
        sys.exit("kcdash was not installed. The lines above say why.")


if __name__ == "__main__":
    main()
