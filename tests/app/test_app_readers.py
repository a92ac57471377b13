from threading import Event

from chat_server import serving
from playwright.sync_api import expect

import docsieve as ds


def test_from_a_preview_through_a_stopped_run_to_readers_side_by_side(app, page, small, tmp_path):
    def fill(label, value, tab=page):
        tab.get_by_label(label, exact=True).first.fill(value)

    def button(name, tab=page):
        return tab.get_by_test_id("stMain").get_by_role("button", name=name, exact=True)

    truth = small.labels.set_axis(small.ids)
    project = ds.Project.create(
        tmp_path / "p", small, "levee", description="Floods", encoder="none"
    )
    project.add_labels(truth[project.next_batch(40)["doc_id"]], "ab")
    project.add_labels(truth[project.draw_audit(100)["doc_id"]], "ab")
    reached, go_on = Event(), Event()
    with serving() as first, serving() as server:
        server.fault = lambda text, body: reached.set() or (go_on.wait(120) and None)
        other_tab = page.context.new_page()
        for tab, url in ((other_tab, server.url), (page, first.url)):
            tab.goto(app("readers", study=project.folder))
            fill("Model", "<b>m</b>", tab)
            fill("Server", url, tab)
            fill("Documents", "20", tab)
            tab.get_by_text("The prompt, and further settings").click()
            fill("Prompt", "Be strict. {codebook}", tab)
            button("Preview", tab).click()
            expect(tab.get_by_text(f"to read 20 documents at {url}")).to_be_visible()
        fill("Server", server.url)
        button("Send 20 documents").click()  # before the page has seen the change
        expect(button("Send")).to_be_disabled()
        button("Preview").click()
        expect(page.get_by_text(f"to read 20 documents at {server.url}")).to_be_visible()
        assert first.texts == server.texts == []

        button("Send 20 documents").dblclick()
        assert reached.wait(120)
        button("Send 20 documents", other_tab).click()
        button("Stop", other_tab).click()
        expect(button("Stopping", other_tab)).to_be_disabled()
        other_tab.close()
        go_on.set()
        expect(page.get_by_role("alert")).to_contain_text("Stopped")
        assert len(server.texts) == len(project.predictions()) == 1
        expect(page.get_by_text("<b>m</b> has 19 documents left")).to_be_visible()
        page.get_by_text("Ask a language model").click()
        expect(page.get_by_label("Model", exact=True)).to_have_value("<b>m</b>")

        page.reload()
        expect(button("Resume")).to_be_visible()
        fill("Server", server.url)
        button("Resume").click()
        expect(page.get_by_text("Answers stored: 19.")).to_be_visible()
        expect(page.get_by_text("Used 19 calls")).to_be_visible()
    assert (first.texts, len(server.texts), len(set(server.texts))) == ([], 20, 20)
    assert "Be strict." in server.requests[-1][1]["messages"][0]["content"]
    button("Freeze it as a retrieval").click()
    expect(page.get_by_text("It is frozen as <b>m</b> + learner")).to_be_visible()

    page.get_by_text("Add answers that were made elsewhere").click()
    for name, answers in {"answers": ~truth, "answers-2": truth}.items():
        content = answers.rename("relevant").rename_axis("doc_id").to_csv().encode()
        file = {"name": "answers.csv", "mimeType": "text/csv", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text("Answers stored: 900.")).to_have_count(0)
        button("Add the answers").click()
        expect(page.get_by_role("cell", name=name, exact=True)).to_have_count(2)
    assert project.frozen("answers")["relevant"].tolist() == (~truth).tolist()
    expect(page.get_by_text("answers have changed since <b>m</b> + learner")).to_be_visible()

    page.get_by_test_id("stPopoverButton").filter(has_text="Remove").first.click()
    page.get_by_role("button", name="Remove this reader").click()
    expect(page.get_by_role("cell", name="<b>m</b>")).to_have_count(0)
    assert project.readers()["reader"].tolist() == ["answers", "answers-2"]
