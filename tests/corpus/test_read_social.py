"""Tweets, Reddit and Telegram."""

import json

import pandas as pd
import pytest
from saving import read

from docsieve.corpus import files, streams
from docsieve.corpus.dates import read_dates

SENT = "Rain &amp; wind, &amp;lt; 3 &copy, and at last the levee broke."
WHOLE = "Rain & wind, &lt; 3 &copy, and at last the levee broke."
CUT = "Rain &amp; wind…"
DAY = "Wed Mar 04 20:19:24 +0000 2020"
RETWEET = {"text": f"RT @a: {CUT}", "referenced_tweets": [{"type": "retweeted", "id": "0"}]}
LONG = {"text": CUT, "note_tweet": {"text": SENT}}
ORIGINAL = {"tweets": [{"id": "0", **LONG}]}
STREAMED = {"id_str": "0", "text": CUT, "extended_tweet": {"full_text": SENT}}
TWEETS = {
    "search": [
        {"id_str": "1", "full_text": f"RT @a: {CUT}", "retweeted_status": STREAMED},
        {"id_str": "2", "full_text": SENT, "quoted_status": {"id_str": "3", "full_text": "No"}},
    ],
    "stream": [{"id_str": "1", "text": f"RT @a: {CUT}", "retweeted_status": STREAMED}, STREAMED],
    "page": [{"data": [RETWEET, LONG], "includes": ORIGINAL}],
    "pages": [{"data": [RETWEET], "includes": ORIGINAL}, {"data": [LONG]}],
    "stream 2": [{"data": RETWEET, "includes": ORIGINAL}, {"data": LONG}],
    "flat": [RETWEET | {"referenced_tweets": [{"type": "retweeted", "text": SENT}]}, LONG],
}


def as_lines(records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("name", TWEETS)
def test_tweets_are_whole_and_decoded_once(tmp_path, monkeypatch, name):
    expected = [f"RT @a: {WHOLE}", WHOLE]
    text = "full_text" if name == "search" else None
    assert read(tmp_path, "a.jsonl", as_lines(TWEETS[name]), text=text)["text"].tolist() == expected
    monkeypatch.setattr(streams, "READ_WHOLE_UP_TO", 0)
    assert (
        pd.concat(streams.stream_tables(tmp_path / "a.jsonl", [], None))["text"].tolist()
        == expected
    )


def test_a_list_of_pages(tmp_path):
    frame = read(tmp_path, "a.json", json.dumps(TWEETS["pages"]))
    assert frame["text"].tolist() == [f"RT @a: {WHOLE}", WHOLE]


def test_a_retweet_that_the_file_has_only_in_part_is_counted(tmp_path, capsys):
    frame = read(tmp_path, "a.csv", f"text,retweet_count,created_at\nRT @a: {CUT},1,{DAY}\n")
    assert frame["text"].tolist() == ["RT @a: Rain & wind…"]
    assert "1 retweet may be cut short" in capsys.readouterr().err
    assert read_dates(frame["created_at"]).first.tolist() == [pd.Timestamp(2020, 3, 4)]


def test_other_texts_keep_their_entities(tmp_path):
    assert read(tmp_path, "a.jsonl", as_lines([{"id": 1, "text": SENT}]))["text"][0] == SENT


REDDIT = [
    {"title": "Wet &amp; cold", "selftext": "It rose.", "created_utc": 1583353164},
    {"title": "A picture", "selftext": "[removed]", "created_utc": "1583353165"},
    {"body": "&gt; It rose", "created_utc": 1583353166.0},
]
LISTING = {"kind": "Listing", "data": {"children": [{"data": post} for post in REDDIT]}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", as_lines(REDDIT)),
        ("RS_2020-03.zst", files.zstd.compress(as_lines(REDDIT).encode())),
        ("a.json", json.dumps(LISTING)),
        ("a.csv", pd.DataFrame(REDDIT).to_csv(index=False)),
    ],
    ids=range(4),
)
def test_reddit_titles_go_with_posts(tmp_path, name, content):
    frame = read(tmp_path, name, content)
    assert frame["text"].tolist() == ["Wet & cold\n\nIt rose.", "A picture", "> It rose"]
    days = read_dates(frame.filter(like="created_utc").squeeze()).first
    assert days.tolist() == [pd.Timestamp(2020, 3, 4)] * 3


SENDER = {"type": "message", "from": "Ann", "date": "2020-03-04T09:15:00"}
MESSAGES = [
    {"id": 1, **SENDER, "text": ["Warning:\nat the ", {"type": "bold", "text": "bridge"}, "!"]},
    {"id": 2, **SENDER, "text": "Rain & wind"},
]
CHAT = {"name": "Town", "type": "public_channel", "messages": MESSAGES}
SENT_AT = '<div class="pull_right date details" title="04.03.2020 09:15:00 UTC+01:00">09:15</div>'
CHAT_PAGE = f"""<div class="page_header"><div class="text bold">Town</div></div>
<div class="message service"><div class="body details">4 March 2020</div></div>
<div class="message default clearfix" id="message1"><div class="body">{SENT_AT}
<div class="from_name">Ann </div><div class="text">Warning:<br>at the <b>bridge</b>!</div>
</div></div>
<div class="message default clearfix joined" id="message2"><div class="body">{SENT_AT}
<div class="text">Rain &amp; wind</div></div></div>"""
TELEGRAM = {
    "chat.json": json.dumps(CHAT),
    "account.json": json.dumps({"about": "Here is all of it.", "chats": {"list": [CHAT]}}),
    "messages.html": CHAT_PAGE,
}


@pytest.mark.parametrize("name", TELEGRAM)
def test_telegram(tmp_path, name):
    frame = read(tmp_path, name, TELEGRAM[name], id="id")
    assert frame[["doc_id", "text", "from", "chat"]].to_numpy().tolist() == [
        ["1", "Warning:\nat the bridge!", "Ann", "Town"],
        ["2", "Rain & wind", "Ann", "Town"],
    ]
    assert read_dates(frame["date"]).first.tolist() == [pd.Timestamp(2020, 3, 4)] * 2
