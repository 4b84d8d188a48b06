"""The factors of the conditional that a chain has just drawn from."""

import numpy as np

from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.flat_kernels import read_parts
from pgmstudio.inference.sampling.blocks import BlockPlan
from pgmstudio.inference.sampling.draws import Part
from pgmstudio.model.model import Model


def parts_of(model: Model, plan: BlockPlan, bucket: int, state: Ints) -> tuple[Part, ...]:
    flat, buckets = plan.flat, plan.buckets
    variable = buckets.variables[bucket]
    edges = buckets.edges[buckets.edge_start[bucket] : buckets.edge_start[bucket + 1]]
    rows, parts = np.zeros((len(edges), flat.sizes[variable])), []
    read_parts(flat, edges, state, rows)
    for factor, logs in zip(flat.edge_factor[edges].tolist(), rows, strict=True):
        if factor in plan.summed:
            parts.append(Part(None, logs, (plan.summed[factor],)))
        else:
            parts.append(Part(model.factors[plan.origins.get(factor, factor)].id, logs))
    finding = flat.log_likelihoods[flat.states_of(variable)]
    return (*parts, Part(None, finding.copy())) if finding.any() else tuple(parts)
