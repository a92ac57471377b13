"""Posts on Twitter, Reddit, Mastodon and Telegram, as they were shown."""

import re
from typing import Any

import pandas as pd

from docsieve.corpus.columns import column_key, is_text_name
from docsieve.corpus.files import File
from docsieve.corpus.formats.paragraphs import paragraphs_in, parse_page, without_markup
from docsieve.errors import InputError, counted
from docsieve.progress import say

TELEGRAM_MARK = re.compile(r'<div class="message default clearfix')

_TWARC_CSV = "referenced_tweets.retweeted.id"  # such a table has \n for a line break
_TWEET_FIELDS = {
    _TWARC_CSV,
    *("id_str", "retweet_count", "retweeted_status", "referenced_tweets", "possibly_sensitive"),
    *("edit_history_tweet_ids", "public_metrics.retweet_count", "note_tweet.text"),
}
_MASTODON_FIELDS = {"account.acct", "reblog", "reblog.content", "reblogs_count", "spoiler_text"}
_HTML = r"(?is)\s*<(?:p|div|h[1-6]|ul|ol|blockquote|figure)[\s>].*</[a-z]\w*>\s*$"
_WRAPPERS = ("", "data.", "tweet.")  # what a stream, a listing or an archive nests a record in
_SENT = re.compile(r"^(\d\d)\.(\d\d)\.(\d{4}) (\S+)(?: UTC(\S+))?.*")
_RETWEET = re.compile(r"RT @\w+: ")
_CUT_RETWEET = r"(?s)RT @\w+: .*…$"
_ESCAPED = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}  # all that Twitter and Reddit escape


def complete_tweets(records: list[Any], included: Any = None) -> None:
    """Put the whole text in each tweet, from wherever the API has left it.

    ``included`` is the ``includes`` of a page from version 2 of the API.
    """
    tweets = [record for record in records if isinstance(record, dict)]
    others = _dicts(included.get("tweets")) if isinstance(included, dict) else []
    by_id = {str(tweet.get("id")): tweet for tweet in [*tweets, *others]} if others else {}
    for tweet in tweets:
        text = _own_text(tweet)
        if start := _RETWEET.match(text):
            original = _own_text(_original(tweet, by_id))
            text = start[0] + original if original else text
        for name in ("text", "full_text"):
            if text and name in tweet and ("id_str" in tweet or name == "text"):
                tweet[name] = text


def _dicts(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _own_text(tweet: Any) -> str:
    if not isinstance(tweet, dict):
        return ""
    for holder, name in (("extended_tweet", "full_text"), ("note_tweet", "text")):
        if isinstance(inner := tweet.get(holder), dict) and isinstance(inner.get(name), str):
            return inner[name]
    text = ("id_str" in tweet and tweet.get("full_text")) or tweet.get("text")
    return text if isinstance(text, str) else ""


def _original(retweet: dict[str, Any], by_id: dict[str, Any]) -> Any:
    for reference in _dicts(retweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            return by_id.get(str(reference.get("id")), reference)  # twarc puts it in place
    return retweet.get("retweeted_status")


def with_post_texts(table: pd.DataFrame, file: File) -> pd.DataFrame:
    """A table of posts with each whole post in ``text``, and any table with its HTML as text."""
    if not table.columns.is_unique:
        return table
    for prefix in _WRAPPERS:
        fields = {str(name).removeprefix(prefix) for name in table if str(name).startswith(prefix)}
        if fields & _TWEET_FIELDS and fields & {"text", "full_text"}:
            return _tweets(table, prefix, file)
        if "selftext" in fields or ("body" in fields and fields & {"subreddit", "created_utc"}):
            return _reddit(table, prefix)
        if "content" in fields and fields & _MASTODON_FIELDS:
            return _mastodon(table, prefix)
    # What docsieve wrote starts with doc_id, and must read back as it is.
    return table if list(table.columns[:1]) == ["doc_id"] else _without_html(table, file)


def _without_html(table: pd.DataFrame, file: File) -> pd.DataFrame:
    """Blogs, forums and news services give each text as a piece of HTML."""
    named = set(map(column_key, file.columns))
    for name in table.columns:
        is_text = column_key(name) in named or any(map(is_text_name, str(name).split(".")))
        if not is_text or not isinstance(table[name].dtype, pd.StringDtype):
            continue
        if (is_html := table[name].str.match(_HTML, na=False).to_numpy(bool)).any():
            table.loc[is_html, name] = table[name][is_html].map(without_markup).array
            say(f'{file.name}: the HTML in "{name}" is read as a browser shows it.')
    return table


def _mastodon(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """A boost has no content of its own, so its text is that of the post that it passes on."""
    texts = pd.Series("", index=table.index, dtype="string")
    for name in (f"{prefix}content", f"{prefix}reblog.content"):
        if name in table:
            shown = table[name].astype("string").fillna("").map(without_markup)
            table[name] = shown.astype("string")
            texts = texts.mask(texts == "", table[name])
    if "text" not in table or (table["text"].astype("string").fillna("") == "").all():
        table["text"] = texts
    return table


def _unescape(table: pd.DataFrame, names: list[str]) -> list[str]:
    """Decode those of the columns that the table has, and name them."""
    names = [name for name in names if name in table]
    for name in names:
        table[name] = table[name].astype("string")
        for entity, character in _ESCAPED.items():
            table[name] = table[name].str.replace(entity, character, regex=False)
    return names


def _tweets(table: pd.DataFrame, prefix: str, file: File) -> pd.DataFrame:
    first, *other = _unescape(table, [f"{prefix}full_text", f"{prefix}text"])
    texts = table[first]
    if other:
        texts = texts.mask(texts.fillna("") == "", table[other[0]])
    if _TWARC_CSV in table:
        texts = texts.str.replace("\\n", "\n", regex=False)
    if cut := int(texts.str.match(_CUT_RETWEET, na=False).sum()):
        say(
            f"{file.name}: {counted(cut, 'retweet')} may be cut short, "
            "and the file holds no more of the text."
        )
    table["text"] = texts
    return table


def _reddit(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    texts = pd.Series("", index=table.index, dtype="string")
    for name in _unescape(table, [f"{prefix}{name}" for name in ("title", "selftext", "body")]):
        table[name] = table[name].mask(table[name].isin(["[removed]", "[deleted]"]), "")
        texts = (texts + "\n\n" + table[name].fillna("")).str.strip()
    if "text" not in table:
        table["text"] = texts
    return table


def telegram_messages(export: Any) -> list[dict[str, Any]] | None:
    """The messages of one chat or of a whole account, each with its ``chat``; else None."""
    if not isinstance(export, dict):
        return None
    lists = (export.get(name) for name in ("chats", "left_chats"))
    chats = [chat for one in lists if isinstance(one, dict) for chat in _dicts(one.get("list"))]
    messages = [
        message | {"text": _joined(message.get("text")), "chat": chat.get("name")}
        for chat in chats or [export]
        if "type" in chat
        for message in _dicts(chat.get("messages"))
    ]
    return messages if any(message.get("type") == "message" for message in messages) else None


def _joined(text: Any) -> Any:
    """A message with links or bold words is a list of its parts."""
    if not isinstance(text, list):
        return text
    return "".join(str(part.get("text", "") if isinstance(part, dict) else part) for part in text)


def read_telegram_page(file: File) -> pd.DataFrame:
    """A row per message of an export as HTML, with the columns of one as JSON."""
    page = parse_page(file)

    def words(element: Any, path: str) -> str:
        return "\n\n".join(text for inner in element.xpath(path) for text in paragraphs_in(inner))

    chat, sender, rows = words(page, "//div[@class='page_header']"), "", []
    for message in page.xpath("//div[starts-with(@class, 'message default')]"):
        # A message that follows one from the same sender does not name them again.
        sender = words(message, "div[@class='body']/div[@class='from_name']") or sender
        sent = message.xpath("string(div/div[contains(@class, ' date ')]/@title)")
        rows.append(
            {
                "id": message.get("id", "").removeprefix("message"),
                "date": _SENT.sub(r"\3-\2-\1T\4\5", sent),
                "from": sender,
                "text": words(message, ".//div[@class='text']"),
                "chat": chat,
            }
        )
    if not rows:
        raise InputError(f"{file.name} holds no messages. Export the chat again, as JSON.")
    return pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype="string")
