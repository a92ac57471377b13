"""A real Ollama on loopback, serving a small real model from the Hugging Face hub."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from docsieve.features.vectors.hub import model_file

FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
MODELFILE = '''FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


@contextmanager
def serving(folder: Path, model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"):
    """Gives the server's address. There, the model is called ``small``."""
    for name in FILES:
        shutil.copyfile(model_file(model, name, ""), folder / name)
    (folder / "Modelfile").write_text(MODELFILE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "HOME": str(folder)}
    env = os.environ | own | {"OLLAMA_MODELS": str(folder / "models")}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(["ollama", "serve"], env=env, stdout=log, stderr=log) as server,
    ):
        try:
            while subprocess.run(["ollama", "list"], env=env, capture_output=True).returncode:
                assert server.poll() is None, (folder / "log").read_text()
                time.sleep(0.2)
            create = ["ollama", "create", "small"]
            subprocess.run(create, env=env, cwd=folder, stdout=log, stderr=log, check=True)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()
