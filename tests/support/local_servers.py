"""Real Ollama and llama.cpp, each on a free loopback port with a home folder of its own."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx2

from kcdash.llm.download import download, find_folder
from kcdash.progress import silent

SOURCE = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL = "small"
CONTEXT = 512  # tokens, so that a question that does not fit is quick to read
# A model this small repeats itself without end unless it is penalised.
MODELFILE = """\
FROM {folder}
PARAMETER temperature 0
PARAMETER repeat_penalty 1.3
PARAMETER num_thread 1
"""


@contextmanager
def ollama(home):
    """Yield the address, and the GGUF file into which Ollama has converted the model."""
    address = _free_address()
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": address,
        "OLLAMA_MODELS": str(home / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT),
    }

    def command(*arguments):
        done = subprocess.run(["ollama", *arguments], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    # Ollama does not follow the links in Hugging Face's cache.
    folder = shutil.copytree(find_folder(SOURCE) or download(SOURCE, silent), home / "source")
    (home / "Modelfile").write_text(MODELFILE.format(folder=folder))
    with _serving(["ollama", "serve"], environment, f"http://{address}/", home):
        command("create", MODEL, "-f", home / "Modelfile", "--quantize", "q8_0")
        gguf = re.search(r"^FROM (.+)", command("show", MODEL, "--modelfile"), re.MULTILINE)[1]
        yield f"http://{address}/v1", gguf


@contextmanager
def llama_cpp(home, gguf, context=CONTEXT):
    """Yield the address."""
    address = _free_address()
    host, port = address.split(":")
    options = f"--host {host} --port {port} --offline --no-webui --ctx-size {context} --parallel 1"
    sampling = "--threads 1 --temp 0 --repeat-penalty 1.3"
    command = ["llama-server", "--model", gguf, *options.split(), *sampling.split()]
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "MKL_NUM_THREADS": "1"}
    with _serving(command, environment, f"http://{address}/health", home):
        yield f"http://{address}/v1"


def _free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def _serving(command, environment, health_url, home):
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        deadline = time.monotonic() + 120
        while not _is_up(health_url):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)  # with the child in which Ollama runs the model
        server.wait()


def _is_up(url):
    try:
        return httpx2.get(url, trust_env=False).is_success
    except httpx2.TransportError:
        return False
