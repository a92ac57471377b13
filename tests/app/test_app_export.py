import pandas as pd
from playwright.sync_api import expect

import docsieve as ds


def test_a_new_column_the_key_and_the_reason_for_a_failed_download(
    app, page, choose, small, tmp_path
):
    news = small.to_pandas().head(120).set_index("doc_id")
    corpus = ds.Corpus.from_pandas(news.drop(columns="label").reset_index())
    project = ds.Project.create(tmp_path / "floods", corpus, "flood*", encoder="none")
    project.add_labels(news["label"][project.draw_audit(40)["doc_id"]].to_dict(), "ana")
    news.assign(desk=["home", "world"] * 60)["desk"].to_csv(file := tmp_path / "desks.csv")

    page.goto(app("metadata", study=project.folder))
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Store these columns").click()
    expect(page.locator(".notice.good")).to_contain_text('"desk" is added, for 120 documents')

    page.get_by_role("link", name="Export").click()
    choose(page.get_by_role("combobox", name="By column"), "desk")
    page.keyboard.press("Escape")
    page.get_by_text("Leave out the texts").click()
    expect(page.get_by_text("Columns kept: desk. Ids are numbers")).to_be_visible()
    for label in ("Download the archive", "Download the key"):
        with page.expect_download() as started:
            page.get_by_role("button", name=label).click()
    assert pd.read_csv(started.value.path())["original"].tolist() == [*news.index, "ana"]

    (project.folder / "study.sqlite").write_text("damaged " * 100)
    page.get_by_role("button", name="Download the report").click()
    expect(page.get_by_role("alert").filter(has_text="The file is damaged")).to_be_visible()
