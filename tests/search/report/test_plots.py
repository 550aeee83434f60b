from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import sexpr
from sexpr.search.plotting.canvas import as_svg, canvas, legend
from sexpr.search.report import plots
from sexpr.search.report.typesetting import typeset

pytestmark = pytest.mark.filterwarnings("error")


def lines(figure):
    return {line.get_label(): line.get_ydata() for line in figure.axes[0].lines}


def test_the_lines_are_the_history(run):
    result = run("mux6", "gp")
    history = result.history
    for plot, best, mean in [
        (plots.error, history.best_error, history.mean_error),
        (plots.fitness, (65 - history.best_error) / 0.65, (65 - history.mean_error) / 0.65),
        (plots.hits, history.best_hits, history.mean_hits),
        (plots.size, history.best_size, history.mean_size),
        (plots.height, history.best_height, history.mean_height),
        (
            plots.size_per_height,
            history.best_size / np.maximum(1, history.best_height),
            history.mean_size_per_height,
        ),
    ]:
        drawn = lines(plot(result))
        np.testing.assert_allclose(drawn["best so far"], best)
        np.testing.assert_allclose(drawn["population mean"], mean)


@pytest.mark.parametrize("trait", ["hits", "size", "height"])
def test_a_distribution_holds_every_member_of_each_generation(run, trait):
    result = run("mux6", "gp")
    figure = plots.distribution(result, trait)
    censuses = result.history.censuses
    shares = figure.axes[0].collections[0].get_array()
    np.testing.assert_allclose(shares.sum(axis=0), [100] * len(censuses))
    assert [*lines(figure)["median"]] == [np.median(getattr(each, trait)) for each in censuses]


def test_the_traces_of_walks(run):
    annealed, climbed = run("mux6", "sa"), run("mux6", "(sihc 100)")
    assert "current" in lines(plots.error(annealed))
    [cooling] = plots.annealing(annealed).axes[1].lines
    np.testing.assert_array_equal(cooling.get_ydata(), annealed.history.temperature)
    assert len(lines(plots.climbs(climbed))) - 1 == climbed.counters["climbs"] > 3


def test_a_plot_that_does_not_apply_says_why(run):
    for plot, result, cause in [
        (plots.annealing, run("mux6", "gp"), "no temperature"),
        (plots.climbs, run("mux6", "sa"), "not a hill climber"),
        (plots.fit, run("mux6", "gp"), "no Float output"),
        (plots.fitness, run("quartic", "gp"), ":worst"),
        (lambda result: plots.distribution(result, "size"), run("mux6", "sa"), "generation"),
    ]:
        with pytest.raises(plots.NothingToPlot, match=cause):
            plot(result)


@pytest.mark.parametrize(
    "errors", [[np.inf, np.inf], [1.7e308, 1e-300], [0, 0], [-1e9, -5], [1e40, 0], [5e-324, 0]]
)
def test_any_errors_can_be_drawn(run, errors):
    result = run("mux6", "gp")
    best = np.resize(np.array(errors, float), len(result.history))
    history = replace(result.history, best_error=best, mean_error=best[::-1])
    assert "best so far" in as_svg(plots.error(replace(result, history=history)))


def test_a_wild_mean_does_not_flatten_the_best(run):
    result = run("mux6", "gp")
    mean = result.history.mean_error.copy()
    mean[2] = 1e60
    figure = plots.error(replace(result, history=replace(result.history, mean_error=mean)))
    low, high = figure.axes[0].get_ylim()
    assert low < result.score.error < mean[1] < high < 1_000


def test_a_mean_that_is_always_wild_is_said_to_be_out_of_view(run):
    result = run("mux6", "gp")
    mean = np.full(len(result.history), 1e10)
    figure = plots.error(replace(result, history=replace(result.history, mean_error=mean)))
    assert figure.axes[0].get_ylim()[1] < 1_000
    assert "population mean, off the top" in lines(figure)


@pytest.mark.parametrize("name", sorted({*plots.__all__} - {"NothingToPlot"}))
def test_a_plot_of_the_wrong_thing_says_what_it_takes(name):
    with pytest.raises(sexpr.Error, match=r"expected a .*, not Problem"):
        getattr(plots, name)(sexpr.load("mux6"), *["size"] * (name == "distribution"))


def test_a_fit_of_one_input_is_a_curve():
    axes = plots.fit(sexpr.load("quartic").parse("(* x x)")).axes[0]
    x, y = axes.lines[0].get_data()
    np.testing.assert_allclose(y, x * x)
    assert len(axes.collections[0].get_offsets()) == 20


def test_a_fit_of_several_inputs_and_outputs_is_against_the_actual():
    problem = sexpr.loads(
        "(input a b Float) (output p Float a) (output q Float (+ a b)) (use Float +)"
        "(cases (rows (0 1) (2 1) (4 1)))"
    )
    axes = plots.fit(problem.parse("(values b a)"), "q").axes[0]
    assert sorted(axes.collections[0].get_offsets().tolist()) == [[1, 0], [3, 2], [5, 4]]
    assert axes.get_legend().get_texts()[0].get_text() == "training, R² 0.625"


def test_residuals_are_plotted_against_the_predictions():
    problem = sexpr.loads("(input a Float) (output y Float (* a a)) (cases (rows (1) (3)))")
    axes = plots.residuals(problem.parse("a")).axes[0]
    assert sorted(axes.collections[0].get_offsets().tolist()) == [[1, 0], [3, 6]]


def test_a_formula_is_typeset_with_its_names_as_text():
    problem = sexpr.loads("(input |<b>| Float) (output y Float) (use Float + / pow) (literals 2.0)")
    assert (
        "<mfrac><mn>2</mn><mrow><msup><mi>&lt;b&gt;</mi><mn>2</mn></msup><mo>+</mo><mn>2</mn>"
        in typeset(problem.parse("2/(`<b>`^2 + 2)"))
    )


def test_the_front_with_its_holdout(run):
    result = run("quartic", "gp")
    problem, drawn = result.program.problem, lines(plots.front(result))
    assert [*drawn["training"]] == [each.score.error for each in result.front]
    assert drawn["holdout"][-1] == problem.score(result.program, problem.holdout).error


def test_success_rises_at_each_solution_within_wilsons_band(comparison):
    axes = plots.success(comparison).axes[0]
    for records, line, band in zip(
        comparison.cells.values(), axes.lines, axes.collections, strict=True
    ):
        solved = sorted(run.processed for run in records if run.solved)
        assert [*line.get_xdata()] == [0, *solved, 25_500]
        assert [*line.get_ydata()] == [12.5 * k for k in (*range(len(solved) + 1), len(solved))]
        corners = band.get_paths()[0].vertices
        interval = stats.binomtest(len(solved), 8).proportion_ci(method="wilson")
        assert {*corners[corners[:, 0] == 25_500, 1]} == {100 * end for end in interval}


def test_one_of_several_problems_must_be_named(comparison):
    records = [*comparison.records, replace(comparison.records[0], problem="other", error=None)]
    with pytest.raises(sexpr.Error, match="name one of the problems: mux6, other"):
        plots.success(records)
    assert len(plots.final_errors(records, "other").axes[0].collections) == 1


def test_drawing_on_given_axes(run):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert plots.size(run("mux6", "gp"), axes=right) is figure
    assert right.lines and not left.lines


def test_labels_are_neither_mathtext_nor_tex():
    name = r"_$\input{x}^$"
    with matplotlib.rc_context({"text.usetex": True}):
        axes = canvas(name, name, name)
        legend(axes, [(axes.plot([1])[0], name)])
    labels = [text for text in axes.findobj(matplotlib.text.Text) if text.get_text() == name]
    assert len(labels) == 4
    assert not any(text.get_usetex() or text.get_parse_math() for text in labels)
