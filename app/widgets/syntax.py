"""How the app names the arguments and calls in a message: by its controls and pages."""

from docsieve.cli.syntax import ShellSyntax
from docsieve.messages import Message

_CONTROLS = {
    "at": "From this date on",
    "by": "By column",
    "alone": "Read them myself",
    "coder": "Your name",
    "coders": "The team",
    "columns": "Also keep",
    "n": "Documents",
    "new": "Start a new audit",
    "description": "Or a description, or both",
    "encoder": "The learner reads",
    "encoding": "Sheet and encoding",
    "folder": "The project's folder",
    "id": "Id",
    "key_variable": "Key",
    "label": "Earlier labels",
    "positive": "Value that means relevant",
    "sheet": "Sheet and encoding",
    "strategy": "Order",
    "url": "Server",
}
_PAGES = {
    "New project": ["Project.create"],
    "Query": ["revise", "add_subject", "read_keywords"],
    "Codebook": ["codebook", "add_question"],
    "Browse": ["browse", "correct"],
    "Review": ["review"],
    "Label": ["next_batch", "add_labels", "undo"],
    "Audit": ["draw_audit", "audit_batch", "reread_batch", "plan"],
    "Estimates": ["estimate", "audit", "audits"],
    "Readers": ["ask", "add_predictions", "retrieve_by_reader"],
    "Coders": ["settle", "set_gold"],
    "Metadata": ["set_metadata"],
    "Export": ["retrieve", "export", "report", "archive"],
    "Findings": ["prevalence", "answers", "contrast", "regression", "plausible_values"],
}
_CODEBOOK = ("description", "instructions", "new_meaning")
_PAGE_OF = {call: page for page, calls in _PAGES.items() for call in calls}
_PLACES = {call: f"the {page} page" for call, page in _PAGE_OF.items()}
_OPENERS = ["Project.open", "Results.open", "TransferResults.open"]
_PLACES |= dict.fromkeys(_OPENERS, "the menu on the left")


def page_of(call: str) -> str:
    """The name of the page that does what this call does."""
    return _PAGE_OF[call]


class AppSyntax(ShellSyntax):
    """What the app has no page for is done in the shell."""

    def argument(self, name: str, value: str = "") -> str:
        """A control, by its label."""
        if name == "new_meaning":
            return "“The meaning changed”" if value == "True" else "“Only the wording changed”"
        label = _CONTROLS.get(name, name.replace("_", " ").capitalize())
        setting = {"True": "on", "False": "off"}.get(value, value)
        is_button = name in ("alone", "new")
        return f"“{label}” set to {setting}" if value and not is_button else f"“{label}”"

    def call(self, name: str) -> str:
        """A page."""
        return _PLACES.get(name) or super().call(name)


class _CodebookSyntax(AppSyntax):
    """Query revises the keywords, and Codebook the rest."""

    def argument(self, name: str, value: str = "") -> str:
        return "“Definition”" if name == "description" else super().argument(name, value)

    def call(self, name: str) -> str:
        return super().call("codebook" if name == "revise" else name)


def syntax_for(text: str) -> AppSyntax:
    """The words for this message."""
    remedy = text.remedy if isinstance(text, Message) else ""
    in_codebook = "{revise()}" in remedy and any(f"{{{name}=" in remedy for name in _CODEBOOK)
    return _CodebookSyntax() if in_codebook else AppSyntax()
