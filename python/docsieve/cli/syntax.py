"""How the shell spells the arguments and calls that a message names."""

import shlex
from collections.abc import Collection

from docsieve.messages import Syntax

# By a call's Python name, the command that does the same.
COMMANDS = {
    **{verb: verb for verb in ("compare", "transfer", "apply", "embed", "report", "export")},
    **{verb: verb for verb in ("retrieve", "revise", "archive", "ask", "doctor", "explore")},
    "Project.create": "init",
    "Project.open": "status",
    "Results.open": "results",
    "TransferResults.open": "results",
    "add_documents": "add",
    "add_labels": "label --import",
    "add_predictions": "predictions",
    "add_question": "questions --add",
    "add_subject": "subjects --add",
    "answers": "findings --question",
    "audit": "audit --number",
    "audit_batch": "label --audit",
    "audits": "audit",
    "browse": "browse",
    "codebook": "codebook",
    "contrast": "findings",
    "correct": "label --review --import",
    "describe": "status",
    "draw_audit": "audit --draw",
    "estimate": "audit",
    "next_batch": "label",
    "pick": "retrieve --topic",
    "plan": "plan",
    "plausible_values": "plausible-values",
    "prevalence": "findings",
    "read_keywords": "retrieve --keywords",
    "regression": "regression",
    "reread_batch": "label --reread",
    "retrieve_by_reader": "readers --retrieve",
    "review": "label --review",
    "set_gold": "coders --gold",
    "set_metadata": "metadata",
    "settle": "label --settle",
    "subjects": "subjects",
    "top_terms": "retrieve --method topics",
    "undo": "label --undo",
}
# Python's name for an argument, and what a command that lacks it may call it instead.
_SYNONYMS = {
    "random_state": ["seed"],
    "n": ["size", "draw"],
    "project": ["folder"],
    "formula": ["regression"],
    "audit": ["number"],
}


class ShellSyntax(Syntax):
    """For the running command, given its flags and its ARGUMENTS."""

    def __init__(self, takes: Collection[str] = ()) -> None:
        self._takes = takes

    def argument(self, name: str, value: str = "") -> str:
        """A flag, a positional argument, or else a setting if the command has those."""
        value = value[1:-1].replace(", ", ",") if value.startswith("[") else value.strip("\"'")
        for known in [name, *_SYNONYMS.get(name, [])]:
            if _flag(known) in self._takes:
                return _flag(known, value)
            if known.upper() in self._takes:
                return known.upper()
        if "--set" in self._takes:
            return f"--set {name}={value and shlex.quote(value)}"
        return _flag(name, value)

    def call(self, name: str) -> str:
        """A command."""
        return f"docsieve {COMMANDS[name]}" if name in COMMANDS else super().call(name)


def _flag(name: str, value: str = "") -> str:
    flag = name.replace("_", "-")
    if value == "False":
        return f"--no-{flag}"
    return f"--{flag}" if value in ("", "True") else f"--{flag} {shlex.quote(value)}"
