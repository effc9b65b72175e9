from bs4 import BeautifulSoup

from nemo_sklearn.filters import FastTextLangId, NumbersFilter, WordCountFilter


def parsed(page):
    return BeautifulSoup(page, "html.parser")


def test_documents_and_names_stay_text(report_of):
    text = "</blockquote><script>x()</script><img src=x> &amp; {{ 7 * 7 }}"
    name = '"><u>name'
    page = parsed(report_of((name, WordCountFilter()), [text]).to_html())
    assert (page.blockquote.text, page.h3.text) == (text, name)
    assert not page.select("script, img, u")


def test_the_page_refers_to_nothing_outside_itself(corpus, report_of):
    page = parsed(report_of("english", corpus).to_html())
    targets = [tag["href"] for tag in page.select("[href]")]
    assert targets == [f"#{section['id']}" for section in page.select(".filter")]
    assert not page.select("script, [src]")
    assert "url(" not in page.style.text
    assert len(page.select(".chart:has(line.threshold)")) == 28


def test_the_funnel_shows_the_counts(report_of):
    report = report_of([WordCountFilter(2), NumbersFilter()], ["1", "a", "1 2", "é b", None])
    rows = parsed(report.to_html()).select("tbody tr")
    assert [row.text.split() for row in rows[-1:]] == [["Kept", "1", "4", "B"]]
    cells = [cell.text.strip() for cell in rows[3].select("th, td")]
    assert cells == ["numbers", "1", "2", "1", "1", "4 B"]


def test_a_saved_page_quotes_the_start_of_any_text(report_of, tmp_path):
    report_of(WordCountFilter(), ["茶\0\ud83c" + "x" * 5000]).save(tmp_path / "report.html")
    page = parsed((tmp_path / "report.html").read_bytes())
    assert page.blockquote.text == "茶\ufffd\ufffd" + "x" * 397 + "…"


def test_rounding_hides_no_difference(report_of):
    texts = ["1" * 15_001 + "a" * 85_000, *["a"] * 2000]
    page = parsed(report_of(NumbersFilter(), texts).to_html())
    assert page.select_one(".reject figcaption b").text == "0.15001"
    assert page.select_one(".totals b").text == ">99.9%"


def test_a_notebook_gets_the_page_in_a_sandboxed_frame(report_of):
    report = report_of(WordCountFilter(), ['"quoted" </iframe>'])
    (frame,) = parsed(report._repr_html_()).children
    assert (frame.name, frame["sandbox"]) == ("iframe", [])
    assert parsed(frame["srcdoc"]).body == parsed(report.to_html()).body


def test_a_cascade_with_no_filter_keeps_everything(report_of):
    assert parsed(report_of([], [""]).to_html()).select_one(".totals b").text == "100%"


def test_parameters_are_spelt_for_the_command_and_paths_are_left_out(report_of, lid_path):
    report = report_of([("german", FastTextLangId(lid_path, 0.5, lang="de"))], ["Guten Tag"])
    shown = [code.text for code in parsed(report.to_html()).select(".parameters code")]
    assert shown == ["german.min_langid_score=0.5", "german.lang=de"]
