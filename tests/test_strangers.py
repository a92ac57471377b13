"""What others wrote stays data: their models run no code, and their texts steer no terminal."""

import json
import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner

import docsieve as ds
from docsieve.cli import app
from docsieve.errors import DownloadError, InputError
from docsieve.features.vectors import hub

COMMANDS = "\x1b]0;title\x07\x9b2J\x08"


@pytest.mark.torch
def test_a_model_brings_neither_code_nor_a_pickle(tmp_path, monkeypatch):
    import torch
    from transformers import BertConfig, BertModel

    sizes = {"hidden_size": 4, "num_attention_heads": 1, "intermediate_size": 4}
    network = BertModel(BertConfig(vocab_size=8, num_hidden_layers=1, **sizes))
    network.save_pretrained(plain := tmp_path / "plain")
    assert hub.pretrained("AutoModel", str(plain)).config.hidden_size == 4

    def variant(name, **settings):
        folder = shutil.copytree(plain, tmp_path / name)
        config = json.loads((folder / "config.json").read_text()) | settings
        (folder / "config.json").write_text(json.dumps(config))
        for file in ("pytorch_model.bin", "adapter_model.bin"):
            torch.save(network.state_dict(), folder / file)
        (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        return folder

    (variant("pickled") / "model.safetensors").unlink()
    variant("named", transformers_weights="adapter_model.bin")
    variant("coded", model_type="own", auto_map={"AutoConfig": "own.A", "AutoModel": "own.B"})
    (variant("sharded") / "model.safetensors").unlink()
    shards = {
        "metadata": {},
        "weight_map": dict.fromkeys(network.state_dict(), "adapter_model.bin"),
    }
    (tmp_path / "sharded" / "model.safetensors.index.json").write_text(json.dumps(shards))
    monkeypatch.setattr("builtins.input", lambda *_: "y")
    for name in ("pickled", "named", "coded", "sharded"):
        with pytest.raises(DownloadError, match="safetensors weights, and need no code"):
            hub.pretrained("AutoModel", str(tmp_path / name))
    assert not (tmp_path / "ran").exists()


def test_control_characters_reach_no_terminal(tmp_path, capsys):
    frame = pd.DataFrame({"text": ["A flood came.", "A vote.", "Floods rose.", "Rain fell."] * 6})
    frame["text"] += COMMANDS
    frame["doc_id"] = [f"{number}{COMMANDS}x" for number in range(len(frame))]
    frame[f"party{COMMANDS}"] = [f"left{COMMANDS}", "right"] * 12
    project = ds.Project.create(
        tmp_path, ds.Corpus.from_pandas(frame), "flood*", instructions=COMMANDS, encoder="none"
    )
    for coder, label in {f"ab{COMMANDS}": True, "cd": False}.items():
        project.add_labels({frame["doc_id"][0]: label}, coder, note=COMMANDS)
    project.add_labels(dict.fromkeys(project.draw_audit(20)["doc_id"], True))

    shown, by = [], ["--by", f"party{COMMANDS}", "--retrieval", "keywords-alone"]
    for verb, *options in [
        ["status"],
        ["label", "--settle"],
        ["browse"],
        ["codebook"],
        ["explain", frame["doc_id"][1]],
        ["audit", *by],
        ["findings", *by, "--first", f"left{COMMANDS}"],
    ]:
        done = CliRunner().invoke(app, [verb, str(tmp_path), *options], input="q\n", color=True)
        assert done.exit_code == 0, done.output
        shown.append(done.output)
    ds.Corpus.from_pandas(frame[["text"]].rename(columns={"text": f"body{COMMANDS}"}))
    shown.append(capsys.readouterr().err)
    with pytest.raises(InputError, match="party") as caught:
        ds.Corpus.from_pandas(frame, text="missing")
    for text in [*shown, str(caught.value)]:
        assert not any(part in text for part in ("\x1b]", "\x07", "\x9b", "\x08")), text
