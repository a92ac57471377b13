from threading import Event

from chat_server import serving
from playwright.sync_api import expect

import docsieve as ds


def test_from_a_preview_through_a_stopped_run_to_readers_side_by_side(app, page, small, tmp_path):
    truth = small.labels.set_axis(small.ids)
    project = ds.Project.create(
        tmp_path / "p", small, "levee", description="Floods", encoder="none"
    )
    project.add_labels(truth[project.next_batch(40)["doc_id"]], "ab")
    project.add_labels(truth[project.draw_audit(100)["doc_id"]], "ab")
    reached, go_on = Event(), Event()
    with serving() as server:
        server.fault = lambda text, body: reached.set() or (go_on.wait(120) and None)
        page.goto(app("readers", study=project.folder))
        page.get_by_label("Model", exact=True).fill("<b>m</b>")
        page.get_by_label("Server", exact=True).fill(server.url)
        page.get_by_role("button", name="Preview").last.click()
        expect(page.get_by_text(f"to read 900 documents at {server.url}")).to_be_visible()
        assert server.texts == []
        page.get_by_role("button", name="Send 900 documents").click()
        assert reached.wait(120)
        page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
        expect(page.get_by_role("button", name="Stopping")).to_be_disabled()
        go_on.set()
        expect(page.get_by_role("alert")).to_contain_text("Stopped")
    assert len(server.texts) == len(project.predictions()) == 1
    expect(page.get_by_role("cell", name="<b>m</b>").first).to_be_visible()

    answers = (~truth).rename("relevant").rename_axis("doc_id")
    answers.to_csv(tmp_path / "contrary.csv")
    page.get_by_text("Add answers that were made elsewhere").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "contrary.csv")
    page.get_by_role("button", name="Add the answers").click()
    expect(page.get_by_role("row").filter(has_text="contrary")).to_have_count(2)
    assert project.frozen("contrary")["relevant"].tolist() == answers.tolist()
