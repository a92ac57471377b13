"""The worker process: it embeds R and answers calls to the functions of ``bridge.R``.

Requests arrive pickled on standard input. Replies leave pickled on standard output as
``("output", text)`` any number of times, then ``("value", dict)`` or ``("error", text)``.
If rpy2 cannot load R, the only reply is ``("no_start", text)``.
"""

import os
import pickle
import signal
import sys
from pathlib import Path
from typing import Any


def serve() -> None:
    """Answer requests until standard input closes."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever R's compiled code prints must stay out of the replies

    def reply(kind: str, content: Any) -> None:
        pickle.dump((kind, content), replies)
        replies.flush()

    try:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import callbacks, embedded
    except Exception as error:  # cffi's errors share no narrower class with the loader's
        pickle.load(sys.stdin.buffer)  # or the sender of a long request would find the pipe broken
        reply("no_start", str(error))
        return

    callbacks.consolewrite_print = lambda text: reply("output", text)
    callbacks.consolewrite_warnerror = lambda text: reply("output", text)
    rinterface.initr()
    # After R: NumPy's wheel would load the system's libstdc++, which may be too old for R.
    import numpy as np

    rinterface.evalr(Path(__file__).with_name("bridge.R").read_text("utf-8"))

    def to_r(value: Any) -> Any:
        if isinstance(value, list):
            return rinterface.StrSexpVector([text.replace("\0", " ") for text in value])
        if isinstance(value, np.ndarray):
            return rinterface.FloatSexpVector.from_memoryview(value.astype(float).data)
        return value

    def from_r(vector: Any) -> Any:
        if isinstance(vector, rinterface.StrSexpVector):
            return list(vector)
        return np.array(vector.memoryview()) if len(vector) else np.zeros(0, int)

    while True:
        try:
            function, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        signal.signal(signal.SIGINT, signal.default_int_handler)
        outcome: tuple[str, Any]
        try:
            answer = rinterface.globalenv[function](**{k: to_r(v) for k, v in arguments.items()})
            outcome = "value", dict(zip(answer.names, map(from_r, answer), strict=True))
        except embedded.RRuntimeError as error:
            outcome = "error", str(error).strip()
        # From the reply on, the user's prompt is idle, and Ctrl-C there reaches this process too.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        reply(*outcome)


if __name__ == "__main__":
    serve()
