"""What topics do while they are hidden, restyled, or left behind by another document."""

from pgmstudio.gui.activities.steps.methods import cluster_graph
from pgmstudio.model.selection import Selection


def test_selecting_a_clique_builds_no_cluster_graph(user, monkeypatch):
    steps = user.example("asia").window.steps
    steps.switch.choose("junction-tree")
    user.window.show_activity("steps")
    user.settle()
    steps.player.finish()
    built, usual = [], cluster_graph.of_clusters
    monkeypatch.setattr(cluster_graph, "of_clusters", lambda d: built.append(d) or usual(d))
    user.session.select(Selection((-1,)))
    assert steps.page == "details" and not built
