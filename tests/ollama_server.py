"""A real Ollama and a real llama.cpp on loopback, with a small model from the Hugging Face hub."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from docsieve.features.vectors.hub import model_file

FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
CONTEXT = 512  # tokens: small, so that a document that is too long is quick to read
MODELFILE = '''FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def running(command, env, log: Path, ready: str):
    """A server's process, once it answers at the address ``ready``."""
    with log.open("w") as out, subprocess.Popen(command, env=env, stdout=out, stderr=out) as server:
        try:
            while True:
                assert server.poll() is None, log.read_text()
                with suppress(OSError), build_opener(ProxyHandler({})).open(ready):
                    break
                time.sleep(0.2)
            yield
        finally:
            server.terminate()


@contextmanager
def serving(folder: Path, model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"):
    """Gives Ollama's address. There, the model is called ``small``."""
    for name in FILES:
        shutil.copyfile(model_file(model, name, ""), folder / name)
    (folder / "Modelfile").write_text(MODELFILE)
    host = f"127.0.0.1:{free_port()}"
    env = os.environ | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1", "HOME": str(folder)}
    env |= {"OLLAMA_MODELS": str(folder / "models"), "OLLAMA_CONTEXT_LENGTH": str(CONTEXT)}
    with running(["ollama", "serve"], env, folder / "log", f"http://{host}"):
        create = ["ollama", "create", "small"]
        subprocess.run(create, env=env, cwd=folder, capture_output=True, check=True)
        yield f"http://{host}/v1"


@contextmanager
def serving_llama_cpp(folder: Path):
    """Gives llama.cpp's address, for the model that `serving` has converted in this folder."""
    blobs = (folder / "models" / "blobs").iterdir()
    model, port = max(filter(_is_gguf, blobs), key=os.path.getsize), free_port()
    command = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(port), "--offline"]
    command += ["-c", str(CONTEXT), "-np", "1", "-t", "1", "--chat-template", "chatml"]
    with running(command, os.environ, folder / "llama.log", f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}/v1"


def _is_gguf(file: Path):
    with file.open("rb") as opened:
        return opened.read(4) == b"GGUF"
