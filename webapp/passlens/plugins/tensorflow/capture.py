"""The variables that make TensorFlow dump its graphs at every pass."""

from __future__ import annotations

from dataclasses import replace

from passlens.pipeline.capture import Invocation, Recipe

_GROUPS = "main,graph_opt_pass,bridge_phase1_clustering,runtime_lowering,bridge_phase1_executor_export"


def _with_variables(plan: Invocation) -> Invocation:
    verbose = filter(None, [plan.environment.get("TF_CPP_VMODULE"), "meta_optimizer=4"])
    environment = {
        "TF_DUMP_GRAPH_NAME_FILTER": "*",
        "TF_DUMP_GRAPH_GROUPS": _GROUPS,
        **plan.environment,
        "TF_DUMP_GRAPH_PREFIX": str(plan.directory),
        "TF_CPP_VMODULE": ",".join(verbose),
        "TF_CPP_MIN_LOG_LEVEL": "0",  # Its log gives the order of Grappler's dumps.
    }
    return replace(plan, environment=environment)


RECIPE = Recipe(_with_variables, "TensorFlow dumps when a tf.function or a Session runs.")
