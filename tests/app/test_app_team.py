"""Packets in the browser, and the Coders page. All coders here are simulated."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from packing import saved
from playwright.sync_api import expect

import docsieve as ds

HOSTILE = '</script><img src="pixel.png" onerror="document.title=1"><!-- {{ 7*7 }} flood'


@pytest.fixture(scope="module")
def news(small):
    news = small.to_pandas().drop_duplicates("text").head(300)[["doc_id", "text", "label"]]
    news.loc[news.index[0], ["text", "label"]] = [HOSTILE, True]
    return news.astype({"label": bool})


def start(folder, news):
    corpus = ds.Corpus.from_pandas(news[["doc_id", "text"]], id="doc_id")
    project = ds.Project.create(folder, corpus, "flood*", encoder="none", instructions=HOSTILE)
    project.add_question("damage", ["slight", "severe"])
    return project


def gold_of(news):
    return news.groupby("label").head(4)[["doc_id", "label"]].assign(reason="See <b>rule</b> 2")


class Assistant:
    """Works in a browser without a network, and takes five seconds for a document."""

    def __init__(self, browser, news, is_wrong):
        self.context = browser.new_context(offline=True)
        self.context.clock.install()
        self.requests, self.errors = [], []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.context.on("weberror", lambda error: self.errors.append(error.error))
        self.says = {row.text: row.label ^ is_wrong(row.text) for row in news.itertuples()}

    def open(self, packet):
        self.tab = self.context.new_page()
        self.tab.goto(Path(packet).as_uri())

    def answer(self, n=1000):
        tab = self.tab
        while n and tab.locator(".desk").get_attribute("data-document"):
            self.context.clock.fast_forward(5000)
            tab.keyboard.type("y2" if self.says[tab.locator(".desk .text").text_content()] else "n")
            if tab.locator("#feedback").is_visible():
                expect(tab.locator("#reason")).to_have_text("See <b>rule</b> 2")
                self.verdict = tab.locator("#verdict").text_content()
                tab.keyboard.type("nb\n")  # only Enter does anything now
            n -= 1

    def save(self, folder):
        with self.tab.expect_download() as download:
            self.tab.get_by_role("button", name="Save my answers").click()
        download.value.save_as(file := folder / download.value.suggested_filename)
        return file

    def in_python(self, batch):
        labels = batch["text"].map(self.says).astype(bool)
        return batch.assign(label=labels, damage=labels.map({True: "severe"}))


def test_two_assistants_train_and_code_an_audit_and_its_check(browser, news, tmp_path):
    project, twin = start(tmp_path / "packets", news), start(tmp_path / "python", news)
    team = {
        "ana": Assistant(browser, news, lambda text: False),
        "Bén": Assistant(browser, news, lambda text: len(text) % 7 == 0),
    }

    def play_round(**options):
        packets = project.hand_out(tmp_path, list(team), **options)
        for packet in packets.itertuples():
            coder = team[packet.coder]
            coder.open(packet.file)
            if packet.task == "audit" and packet.coder == "ana":
                coder.answer(6)
                coder.tab.close()
                coder.open(packet.file)
                expect(coder.tab.locator("#count")).to_contain_text("6 of ")
                coder.context.clock.fast_forward(1000)
                coder.tab.keyboard.press("b")
                expect(coder.tab.locator("#count")).to_contain_text("5 of ")
            coder.answer()
            project.add_labels(file := coder.save(tmp_path))
            assert project.add_labels(file) == 0
            coder.tab.close()
        return packets

    project.set_gold(gold_of(news))
    assert play_round(practice=True)["task"].tolist() == ["practice"] * 2
    assert team["ana"].verdict == "Right."
    twin.set_gold(gold_of(news))
    for name, coder in team.items():
        twin.add_labels(coder.in_python(twin.practice_batch(coder=name)), name)
    drawn = project.draw_audit(30)
    assert len(drawn) < 30  # the gold answers for those that were met in practice
    pd.testing.assert_frame_equal(twin.draw_audit(30), drawn)
    play_round()
    half = -(-len(drawn) // 2)
    for (name, coder), share in zip(team.items(), (drawn[:half], drawn[half:]), strict=True):
        twin.add_labels(coder.in_python(share), name)
    while not project.audit().is_finished():
        assert set(play_round()["task"]) == {"check"}
        for name, batch in {name: twin.audit().reread_batch(coder=name) for name in team}.items():
            if len(batch):
                twin.add_labels(team[name].in_python(batch), name)

    assert twin.audit().is_finished()
    pd.testing.assert_frame_equal(project.estimate(), twin.estimate(), check_exact=True)
    columns = ["doc_id", "label", "coder", "audit", "rereading", "damage"]
    pd.testing.assert_frame_equal(project.labels()[columns], twin.labels()[columns])
    assert project.agreement() == twin.agreement()
    assert project.coders()["seconds"].between(5, 10).all()
    assert (project.coders()["n_gold"] > 4).all()
    for coder in team.values():
        assert all(url.startswith("file:") and url.endswith(".html") for url in coder.requests)
        assert coder.errors == []
        coder.context.close()


def test_a_packet_shows_text_as_text_and_moves_to_another_computer(app, browser, news, tmp_path):
    project = start(tmp_path / "floods", news)
    packet = project.write_sheet(news[:3], tmp_path / "ana.html", coder="<i>ana")
    home, office = (Assistant(browser, news, lambda text: False) for _ in range(2))
    home.open(packet)
    expect(home.tab.locator(".desk .text")).to_have_text(HOSTILE)
    expect(home.tab.locator("#codebook")).to_contain_text(HOSTILE)
    assert home.tab.title() == "<i>ana: training packet 1"
    home.tab.keyboard.type("/Odd\n")
    home.answer(2)
    file = home.save(tmp_path)
    assert home.requests == [packet.as_uri()]

    office.context.set_offline(False)
    office.context.add_init_script("Storage.prototype.setItem = () => { throw new Error() }")
    office.open(packet)
    expect(office.tab.locator("#warning")).to_contain_text("does not keep your progress")
    asking = "address => fetch(address, {mode: 'no-cors'}).then(() => 'sent', () => 'refused')"
    assert office.tab.evaluate(asking, app()) == "refused"
    office.tab.locator("#load").set_input_files(file)
    expect(office.tab.locator("#count")).to_have_text("2 of 3 answered")
    office.answer()
    assert len(json.loads(office.save(tmp_path).read_text("utf-8"))["answers"]) == 3
    assert project.add_labels(file) == 3
    assert project.labels()["note"].tolist() == ["Odd", "", ""]
    for one in (home, office):
        one.context.close()


def test_the_page_hands_out_and_takes_back_a_round(app, page, news, tmp_path):
    project = start(tmp_path / "floods", news)
    gold_of(news).to_csv(tmp_path / "gold.csv", index=False)
    page.goto(app("coders", study=project.folder))
    page.get_by_role("radio", name="Gold").click()
    expect(page.get_by_text("Gold documents")).to_be_visible()
    page.locator(".st-key-gold input").set_input_files(tmp_path / "gold.csv")
    page.get_by_role("button", name="Add to the gold").click()
    expect(page.get_by_text("now 8 gold documents")).to_be_visible()

    page.get_by_role("radio", name="Rounds").click()
    for name in ("ana", "ben"):
        page.locator(".st-key-team input").click()
        page.keyboard.type(name)
        page.get_by_role("option", name=name).click()
        expect(page.locator(".st-key-team")).to_contain_text(name)
        page.keyboard.press("Escape")
    page.get_by_text("A practice round").click()
    expect(page.get_by_text("practise on")).to_be_visible()
    page.get_by_role("button", name="Write the packets").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the packets").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    expect(page.get_by_role("cell", name="4 in practice packet 1")).to_have_count(2)

    (foreign := tmp_path / "cy.json").write_text('{"docsieve_packet": "0", "answers": []}')
    files = [foreign, saved(tmp_path / "ana-practice-1.html", lambda text: True)]
    page.locator(".st-key-returned input").set_input_files(files)
    expect(page.get_by_text("Store 2 files")).to_be_visible()
    page.get_by_role("button", name="Store 2 files").click()
    expect(page.get_by_text("that this project did not write")).to_be_visible()
    expect(page.get_by_text("ana matched the gold on")).to_be_visible()
    expect(page.get_by_text("Store 2 files")).to_have_count(0)
    expect(page.get_by_role("cell", name="4 in practice packet 1")).to_have_count(1)
    page.get_by_role("radio", name="Accuracy and agreement").click()
    expect(page.get_by_role("row", name="ana gold 4")).to_be_visible()
