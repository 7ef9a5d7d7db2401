"""The report of a budget plan."""

from typing import TYPE_CHECKING

from wuglab.formats.output import Output
from wuglab.report.figures import GREY, add_figures, new_figure
from wuglab.report.page import Section, page
from wuglab.report.simulation import add_legend, draw_curves
from wuglab.simulation.planning import STRATEGIES, Plan

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plan_figure(plan: Plan) -> "Figure":
    """Mean ARI by judgments per word, with a panel for each number of judgments per pair."""
    panels = plan.results.curves("ari", ["annotators", "strategy"]).groupby("annotators")
    figure, axes = new_figure(1, len(panels), 2 + 3 * len(panels), 3.8, sharey=True, squeeze=False)
    for panel, (per_pair, curves) in zip(axes.flat, panels):
        draw_curves(panel, curves, "strategy", list(STRATEGIES))
        panel.axhline(plan.target, color=GREY, linestyle="--", label="target")
        panel.set(title=f"{per_pair} per pair", xlabel="Judgments per word")
    axes[0, 0].set_ylabel("ARI, all uses")
    add_legend(figure)
    return figure


def add_plan(output: Output, plan: Plan, figures: str | None = None) -> None:
    figure = plan_figure(plan)
    output.table("plan.tsv", plan.table)
    output.table("results.tsv", plan.results.table)
    add_figures(output, {"plan": figure}, figures)
    costs = plan.table.filter(like="cost").columns if plan.table.cost_low.isna().all() else []
    sections = [
        Section(
            "Judgments needed",
            figure,
            plan.table.drop(columns=costs).rename(
                columns=lambda name: name.replace("_", " ").replace("ari", "ARI")
            ),
            [
                "Judgments: per word, until the mean adjusted Rand index (ARI) with the true senses "
                "reaches the target. Low and high bound its 90% interval.",
                "Easy word and hard word: one word in ten needs fewer, and one in ten needs more.",
                f"An empty cell means more than {plan.budget:,} judgments per word. "
                "Final ARI is the mean there.",
            ],
        ),
        Section(
            "What the plan rests on",
            f"The simulated words are fitted to {plan.source}. Senses that those judgments missed are "
            "missing here too, and they are the costly ones, so a thin pilot gives a low estimate. Simulated "
            "annotators add their errors to weights that already hold real ones, which raises it.",
        ),
    ]
    output.add("report.html", page("Budget plan", sections, plan.summary()))
