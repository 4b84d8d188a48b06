from dataclasses import replace

import numpy as np
from hypothesis import given

from pgmstudio.inference.derived import derived
from pgmstudio.inference.effects import effect
from pgmstudio.model.evidence import forced, hard, soft
from tests.support import random_model, seeds


@given(seeds)
def test_a_finding_changes_nothing_beyond_its_reach(seed):
    source, rng = random_model(seed, zeros=False), np.random.default_rng(seed)
    variables = list(source.variables.values())
    kinds = [hard, lambda v, _state: soft(v, rng.uniform(0.1, 1, len(v.states)))]
    kinds += [forced] * source.model.directed
    found = [variables[index] for index in rng.permutation(len(variables))[:3]]
    findings = {v.id: kinds[rng.integers(len(kinds))](v, 0) for v in found}
    before, after, reach = effect(derived(replace(source, findings=findings)), found[0].id)
    for variable in variables:
        if variable not in (found[0], *reach):
            assert np.allclose(before[variable.name], after[variable.name], atol=1e-12)
