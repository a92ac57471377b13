"""What a packet holds, and the file that it would save. All coders here are simulated."""

import json
import re
from itertools import count
from pathlib import Path

_clock = count(1)


def content(packet):
    page = Path(packet).read_text("utf-8")
    return json.loads(re.search(r'id="content">(.*?)</script>', page, re.S)[1])


def texts(packet):
    return [document["text"] for document in content(packet)["documents"]]


def saved(packet, says, n=None):
    """`says` gives a text's label, which goes for every subject that is asked. Each question that
    follows gets its first answer."""
    held, answers = content(packet), []
    for place, document in enumerate(held["documents"][:n]):
        label = "relevant" if says(document["text"]) else "irrelevant"
        asked = document["questions"] if label == "relevant" or not document["open"] else []
        answer = {
            "place": place,
            "labels": {dict(held["subjects"])[name]: label for name in document["open"]},
            "answers": {question["name"]: question["choices"][0][0] for question in asked},
            "note": "",
            "answered": next(_clock),
            "seconds": 7,
        }
        answers.append(answer)
    file = Path(packet).with_suffix(f".{next(_clock)}.json")
    file.write_text(json.dumps({"docsieve_packet": held["token"], "answers": answers}), "utf-8")
    return file
