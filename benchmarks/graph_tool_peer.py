"""graph-tool's side of benchmarks/blocks.py. It runs in graph-tool's own interpreter, without wuglab.

Reads graphs as JSON lines, and answers each with the partition found and the CPU seconds that it took.
"""

import json
import sys
import time

import graph_tool.all as graph_tool

graph_tool.openmp_set_num_threads(1)
for line in sys.stdin:
    task = json.loads(line)
    graph_tool.seed_rng(task["seed"] + 1)  # 0 would mean a seed from the system
    graph = graph_tool.Graph(task["size"], directed=False)
    graph.add_edge_list(task["edges"])
    values = graph.new_edge_property("int", vals=task["values"])
    began = time.process_time()
    state = graph_tool.minimize_blockmodel_dl(
        graph,
        state_args={"deg_corr": False, "recs": [values], "rec_types": ["discrete-binomial"]},
        multilevel_mcmc_args={
            "B_min": 1,
            "B_max": 30,
            "niter": 100,
            "entropy_args": {"adjacency": False, "degree_dl": False},
        },
    )
    seconds = time.process_time() - began
    answer = {
        "labels": state.get_blocks().a.tolist(),
        "seconds": seconds,
        "version": graph_tool.__version__.split()[0],
    }
    print(json.dumps(answer), flush=True)
