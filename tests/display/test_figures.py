from sumbook.display.figures.canvas import Picture, canvas
from sumbook.display.figures.pictures import training_curves
from sumbook.display.tables.examples import sample_rows, where_settings_differ, worst_summaries
from sumbook.display.tables.recipes import recipe_table, settings_table
from sumbook.experiments.records.record import read_record
from sumbook.experiments.runs.writer import Writer
from sumbook.papers import chapters, get_paper
from sumbook.scoring.summaries import rouge1


def test_a_picture_s_words_stay_text():
    with canvas(2, 1) as figure:
        figure.subplots().set_title("$x^$ --><b>")
    page = Picture(figure, '"><script>', "<b>")._repr_html_()
    assert "<b>" not in page and 'alt="&quot;&gt;&lt;script&gt;"' in page


def test_the_worst_summaries_are_the_worst(trained):
    writer, rows = Writer.load(trained()), sample_rows()
    written = writer.summarize([row["source"] for row in rows])
    every = sorted(rouge1(text, row["targets"], "gigaword") for text, row in zip(written, rows))
    shown = worst_summaries(writer, 20).rows
    assert [rouge1(row["Model"], [row["Reference"]], "gigaword") for row in shown] == every[:20]


def test_each_line_of_a_search_table_has_its_own_settings(trained):
    settings = {str(n): {"min_length": n, "max_length": n} for n in (2, 5)}
    table = where_settings_differ(Writer.load(trained()), settings)
    assert [len(row["Summary"].split()) for row in table.rows] == [2, 5]


def test_a_table_of_beam_against_greedy_search_shows_two_different_headlines():
    settings = {"Beam": {}, "Greedy": {"beam": 1}}
    beam, greedy = where_settings_differ(Writer.load("chopra2016", "cpu"), settings).rows
    assert beam["Summary"] != greedy["Summary"]


def test_the_curves_draw_the_record_s_points_and_flag_a_smoke_run(trained):
    record = read_record(trained())
    picture = training_curves("rush2015", [record], show=["valid_loss"])
    drawn = picture.figure.axes[0].lines[0].get_ydata().tolist()
    assert drawn == [point.valid_loss for point in record.run.curve]
    assert "Not a result" in picture.caption
    assert "no curves" in training_curves("rush2015", [])


def test_the_recipe_table_lists_what_differs_and_nothing_else():
    rows = {row["Setting"]: row for row in recipe_table("rush2015").rows}
    assert (rows["optimizer"]["paper"], rows["optimizer"]["cpu"]) == ("sgd", "adam")
    assert "window" not in rows


def test_every_setting_is_explained():
    for chapter in chapters():
        assert all(row["Meaning"] for row in settings_table(get_paper(chapter).recipe).rows)
